"""Each example in Python in the manual prints what the comments after its `print` calls show."""

import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[3] / "docs"
PAGE = "".join(
    (DOCS / name).read_text(encoding="utf-8")
    for name in (
        "libraries/python.md",
        "language/agents.md",
        "language/translate.md",
        "targets/conformance.md",
    )
)
EXAMPLES = re.findall(r"^```python\n(.*?)^```", PAGE, re.S | re.M)


def test_the_quick_start_has_ten_lines():
    assert len(EXAMPLES[0].splitlines()) == 10


@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_prints_what_it_shows(code, capsys):
    shown = re.findall(r"^ *print\(.*\)  # (.*)$", code, re.M)
    exec(code, {})
    assert shown and capsys.readouterr().out.splitlines() == shown
