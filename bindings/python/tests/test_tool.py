import json
import os
import subprocess

import pytest
from filterc import DocumentError, Filter, FilterError, Tool, infer_schema

DOCUMENTS = [{"type": "memo", "year": 2023}, {"type": "memo"}, {"type": "invoice"}]


@pytest.mark.parametrize("flavor", ["plain", "openai-strict", "anthropic", "gemini"])
def test_a_tool_gives_what_the_command_gives(flavor):
    schema = infer_schema(DOCUMENTS, values=True)
    assert schema["fields"]["type"]["values"] == ["invoice", "memo"]
    command = [os.environ["FILTERC"], "tool", "--schema", "-", "--flavor", flavor]

    def printed(*more):
        return subprocess.check_output([*command, *more], input=json.dumps(schema), text=True)

    tool = Tool(schema, flavor)
    assert tool.json_schema() == json.loads(printed())
    assert tool.prompt("de") + "\n" == printed("--prompt", "--lang", "de")


def test_what_does_not_fit_is_an_error_with_repairs():
    tool = Tool(infer_schema(DOCUMENTS))
    assert tool.read({"year": 2023}) == tool.read('{"year": 2023}') == Filter("year = 2023")
    with pytest.raises(FilterError) as caught:
        tool.read({"yaer": {"$ne": 2023}})
    assert caught.value.fixes[0].filter == Filter("year != 2023")
    with pytest.raises(ValueError, match="`flavor`: expected `plain`"):
        Tool(infer_schema([]), "mistral")
    with pytest.raises(DocumentError, match="document 1"):
        infer_schema([{}, ["no mapping"]])
