import subprocess
import sys
from pathlib import Path

import pytest
from filterc import Filter, testing


class Careless:
    """It takes null for a missing field."""

    def load(self, documents):
        self.documents = [{k: v for k, v in each.items() if v is not None} for each in documents]

    def match(self, text):
        filter = Filter.from_json(text)
        return {at for at, each in enumerate(self.documents) if filter.matches(each)}


def test_failures_are_shown_and_can_be_pinned():
    store = Careless()
    failing = [
        each["id"]
        for each in testing.run(store.load, store.match).results
        if each["outcome"] == "wrong"
    ]
    with pytest.raises(AssertionError, match=failing[0]):
        testing.check(store.load, store.match)
    assert testing.check(store.load, store.match, known_failures=failing).passed
    assert not testing.run(
        store.load, store.match, known_failures=[*failing, "operators/eq-number"]
    ).passed
    with pytest.raises(ValueError, match="no case or rule"):
        testing.run(store.load, store.match, known_failures=["other/*"])


def test_an_interruption_ends_the_run():
    def match(filter):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        testing.run(lambda documents: None, match)


def test_the_package_installs_the_command():
    def filterc(*arguments, input=""):
        command = [Path(sys.executable).parent / "filterc", *arguments]
        return subprocess.run(command, input=input, capture_output=True, text=True)

    assert filterc("match", "--count", "a > 1", input='{"a": 2}\n{"a": 1}').stdout == "1\n"
    assert "Selects documents" in filterc("explain", "a > 1").stdout
    assert '"sql"' in filterc("compile", "--target", "duckdb", "a > 1").stdout
    assert (
        "all_of"
        in filterc(
            "tool", "--schema", "-", "--flavor", "gemini", input='{"version": 1, "fields": {}}'
        ).stdout
    )
    assert (
        "118 passed" in filterc("conformance", "--level", "required", "--engine", "memory").stdout
    )
    assert [filterc("check", "a >").returncode, filterc("--nothing").returncode] == [1, 2]


def test_no_framework_is_imported_unasked():
    code = "import filterc.integrations, sys; sys.exit('sqlalchemy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_dirty_run_catches_a_backend_that_takes_an_unencoded_record_for_an_empty_one():
    stored = []

    def load(documents):
        stored[:] = documents

    def match(text):
        return [at for at, each in enumerate(stored) if Filter.from_json(text).matches(each)]

    def careless(documents, schema, unencoded):
        load([{} if at in unencoded else each for at, each in enumerate(documents)])

    def careful(documents, schema, unencoded):
        load(documents)

    assert "dirty data" in testing.check(load, match, level="required", load_dirty=careful).text
    assert "unencoded" in testing.run(load, match, level="required", load_dirty=careless).text
