"""Signs in with the official Python client, as if a browser had come back with a code."""

import asyncio
import sys
from urllib.parse import parse_qs, urlparse

import httpx2
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata


class Nowhere:
    async def get_tokens(self):
        return None

    async def set_tokens(self, _):
        pass

    get_client_info, set_client_info = get_tokens, set_tokens


async def main(url):
    asked = {}

    async def open_browser(address):
        asked.update(parse_qs(urlparse(address).query))

    async def come_back():
        assert asked["scope"] == ["search"], asked
        return AuthorizationCodeResult(code="code", state=asked["state"][0])

    metadata = OAuthClientMetadata(redirect_uris=["http://127.0.0.1/back"])
    auth = OAuthClientProvider(url, metadata, Nowhere(), open_browser, come_back)
    async with (
        httpx2.AsyncClient(auth=auth) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        print((await client.call_tool("find_content_by_metadata", {"filter": {}})).content[0].text)


asyncio.run(main(sys.argv[1]))
