"""The examples in docs/frameworks/frameworks.md."""

import contextlib
import io
import re
from pathlib import Path

PAGE = (Path(__file__).parents[3] / "docs/frameworks/frameworks.md").read_text(encoding="utf-8")


def check_quick_start(module: str) -> None:
    """It has ten lines, and prints what the comment after its `print` shows."""
    examples = re.findall(r"^```python\n(.*?)^```", PAGE, re.S | re.M)
    (code,) = [example for example in examples if f"integrations.{module} " in example]
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, {})
    assert len(code.splitlines()) == 10
    assert printed.getvalue().splitlines() == re.findall(r"print\(.*\)  # (.*)$", code, re.M)
