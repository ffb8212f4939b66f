"""The examples in docs/frameworks."""

import contextlib
import io
import re
from pathlib import Path

DOCS = Path(__file__).parents[3] / "docs/frameworks"


def check_quick_start(module: str) -> None:
    assert len(check_example("frameworks.md", f"integrations.{module} ").splitlines()) == 10


def check_example(page: str, words: str) -> str:
    """The one with these words prints what the comments after its `print` calls show."""
    text = (DOCS / page).read_text(encoding="utf-8")
    examples: list[str] = re.findall(r"^```python\n(.*?)^```", text, re.S | re.M)
    (code,) = [example for example in examples if words in example]
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, {})
    shown = re.findall(r"print\(.*\)  # (.*)$", code, re.M)
    assert shown and printed.getvalue().splitlines() == shown
    return code
