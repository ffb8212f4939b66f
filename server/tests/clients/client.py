"""Drives the search tools with the official Python client. Arguments: a URL, or a command."""

import asyncio
import sys

from mcp import Client, StdioServerParameters


async def main(target):
    is_url = target[0].startswith("http")
    server = target[0] if is_url else StdioServerParameters(command=target[0], args=target[1:])
    for mode in ("auto", "legacy"):
        async with Client(server, mode=mode) as client:
            tools = (await client.list_tools()).tools
            assert all(tool.annotations.read_only_hint for tool in tools)

            async def call(name, is_error=False, **arguments):
                result = await client.call_tool(name, {"collection": "handbuch", **arguments})
                assert result.is_error == is_error and result.structured_content is None, result
                return result.content[0].text

            found = await call("search_content", query="E-4711", searchMode="keyword", topK=1)
            assert found.startswith("[Source]: it/vpn.md\n[Content]: ")
            assert "30 Urlaubstage" in await call(
                "find_content_by_source", source="personal/urlaub.md"
            )
            assert "Homeoffice" in await call(
                "find_content_by_metadata", filter={"okf_status": "draft"}
            )
            assert "nested_path" in await call("find_content_by_metadata", True, filter={"a.b": 1})
            print(client.protocol_version)


asyncio.run(main(sys.argv[1:]))
