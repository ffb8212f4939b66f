import os
from pathlib import Path

import harness
import pytest
from filterc import testing


@pytest.fixture(scope="module")
def url():
    with harness.database() as url:
        yield url


@pytest.fixture
def tenants(store):
    """The nearest thirty belong to another tenant. Of ours, the five even ones are memos."""
    ours = [{"tenant": "acme", "type": "memo" if at % 2 == 0 else "note"} for at in range(10)]
    store.load([{"tenant": "other", "type": "memo", "secret": 1}] * 30 + ours)
    return store


@pytest.fixture
def passes_the_suite(store):
    """It refuses just the cases that its file in `refusals` lists."""

    def check():
        checks = int(os.environ.get("FILTERC_CHECKS", "100"))
        report = testing.check(store.load, store.wrapped_match, may_refuse=True, random=checks)
        refused = [each["id"] for each in report.results if each["outcome"] == "not_expressible"]
        pinned = Path(__file__).parent / "refusals" / f"{type(store).__name__}.txt"
        if refused and "FILTERC_PIN_REFUSALS" in os.environ:
            pinned.write_text("".join(f"{id}\n" for id in refused))
        assert refused == (pinned.read_text().split() if pinned.exists() else [])

    return check
