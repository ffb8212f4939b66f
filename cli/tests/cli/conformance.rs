//! The runner, against adapters that are right, wrong, and badly behaved.

use serde_json::Value;

use crate::{Run, Scratch, filterc};

const EXAMPLE: &str = "python3 conformance/adapters/example.py";

/// An adapter in the shell that greets and loads properly, and then does `on_match`.
fn fake(on_match: &str, options: &[&str]) -> Run {
    let script = format!(
        r#"while read -r line; do case $line in
            *'"hello"'*) printf '%s\n' '{{"protocol": 1, "name": "fake<\u001b>"}}';;
            *'"load"'*) echo '{{"ok": true}}';;
            *) {on_match};;
        esac; done"#
    );
    filterc(
        &[&["conformance", "--adapter", &script, "--case", "reported-faults/*"], options].concat(),
    )
}

fn outcomes(run: &Run) -> Vec<String> {
    let results = run.json()["backends"][0]["results"].as_array().unwrap().clone();
    results.iter().map(|result: &Value| result["outcome"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn our_own_adapter_passes_everything() {
    let adapter = format!("'{}' adapter --engine memory", env!("CARGO_BIN_EXE_filterc"));
    assert!(
        filterc(&["conformance", "--adapter", &adapter, "--random", "100", "--seed", "1"])
            .success()
            .contains("100 generated filters passed")
    );
}

#[test]
fn the_example_adapter_passes_what_it_says() {
    filterc(&[
        "conformance",
        "--adapter",
        EXAMPLE,
        "--level",
        "required",
        "--random",
        "500",
        "--seed",
        "1",
    ])
    .success();
    let run = filterc(&["conformance", "--adapter", EXAMPLE, "--json"]);
    let results = run.json()["backends"][0]["results"].as_array().unwrap().clone();
    let failed: Vec<_> = results.iter().filter(|result| result["outcome"] != "passed").collect();
    assert!(
        !failed.is_empty() && failed.iter().all(|result| result["expected"]["error"].is_string())
    );
}

#[test]
fn a_wrong_answer_shows_the_filter_the_document_and_the_rule() {
    let run = fake(r#"echo '{"matches": [1]}'"#, &[]);
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(
        run.stdout
            .split("\n\n")
            .enumerate()
            .filter(|(at, block)| *at == 0 || !block.contains("purpose"))
            .map(|(_, block)| block)
            .collect::<Vec<_>>()
            .join("\n\n")
    );
}

#[test]
fn refusing_dying_and_garbage_are_told_apart() {
    for (on_match, outcome) in [
        (r#"echo '{"error": {"code": "unsupported", "message": "no"}}'"#, "refused"),
        ("exit 3", "crashed"),
        ("echo debugging", "crashed"),
        (r#"echo '{"matches": [-1]}'"#, "crashed"),
        (r#"echo '{"matches": [99, 99]}'"#, "wrong"),
        ("yes", "crashed"),
    ] {
        let run = fake(on_match, &["--json"]);
        assert_eq!((run.status, outcomes(&run)), (1, vec![outcome.to_owned(); 13]), "{on_match}");
    }
    fake("exit 3", &[]).fails(1, "the adapter ended (exit status: 3)");
    filterc(&["conformance", "--adapter", "exit 0"]).fails(2, "did not answer `hello`");
    filterc(&["conformance", "--adapter", "cat /dev/zero"]).fails(2, "did not answer `hello`");
}

#[test]
fn a_hanging_adapter_is_given_up_on() {
    let outcomes = outcomes(&fake("sleep 600", &["--timeout", "1", "--json"]));
    assert_eq!(outcomes[2..4], ["timed_out", "not_run"]);
}

#[test]
fn known_failures_must_fail_and_must_exist() {
    let with_known = |text: &str| fake("exit 1", &["--known-failures", Scratch::new(text).path()]);
    with_known("\u{feff}# all of them\r\n\r\nreported-faults/*  # crashes\r\n")
        .fails(0, "0 passed, 13 failed as known");
    with_known("other-backend reported-faults/*").fails(1, "13 crashed");
    with_known("\nno/such-case").fails(2, "line 2");
    let stale = Scratch::new("memory dates");
    filterc(&[
        "conformance",
        "--engine",
        "memory",
        "--case",
        "dates",
        "--known-failures",
        stale.path(),
    ])
    .fails(1, "passed unexpectedly");
    filterc(&["conformance", "--case", "no/such-case"]).fails(2, "--list");
}

#[test]
fn a_partial_backend_may_refuse_but_not_be_wrong_or_refuse_everything() {
    let partial = |refused: &str, otherwise: &str, options: &[&str]| {
        let script = format!(
            r#"while IFS= read -r line; do case $line in
                {refused}) printf '%s\n' '{{"op": "match", "filter": "refuse"}}';;
                *) printf '%s\n' "$line";;
            esac; done | '{}' adapter | sed -u 's/"syntax"/"not_expressible"/; {otherwise}'"#,
            env!("CARGO_BIN_EXE_filterc")
        );
        let run = ["conformance", "--adapter", &script, "--random", "100", "--seed", "1"];
        filterc(&[&run[..], &["--case", "reported-faults/*"], options].concat())
    };
    let (ranges, all) = (r#"*'$gt'*"#, r#"*'"match"'*"#);
    partial(ranges, "", &[]).fails(1, "refused");
    let report = partial(ranges, "", &["--may-refuse", "--json"]);
    let backend = &report.json()["backends"][0];
    let counts =
        ["generated_passed", "generated_refused"].map(|key| backend[key].as_u64().unwrap());
    assert!(report.status == 0 && counts[0] + counts[1] == 100 && counts[1] > 10, "{counts:?}");
    assert!(outcomes(&report).contains(&"not_expressible".to_owned()));

    partial(ranges, r"s/\[0,/[/", &["--may-refuse"]).fails(1, "wrong");
    partial(all, "", &["--may-refuse"]).fails(1, "more than nine in ten");
    partial(all, "", &["--may-refuse", "--junit"]).fails(1, "<failure message=\"failed, since");
}

#[test]
fn a_driver_runs_a_target_and_its_faults_are_no_refusals() {
    let qdrant = "target/tools/drivers/bin/python conformance/drivers/qdrant_driver.py";
    let count = ["match", "amount > 2000", crate::DOCUMENTS, "--count", "--engine"];
    let expected = filterc(&[&count[..], &["memory"]].concat()).success();
    for target in ["qdrant", "qdrant-native"] {
        assert_eq!(
            filterc(&[&count[..], &[target, "--driver", qdrant]].concat()).success(),
            expected
        );
    }

    let failing = r#"while read -r line; do case $line in
        *'"hello"'*) echo '{"driver": 1, "engine": "fake"}';;
        *'"query"'*) echo '{"error": {"code": "not_expressible", "message": "no"}}';;
        *) echo '{"ok": true}';;
    esac; done"#;
    filterc(&[
        "conformance",
        "--engine",
        "sqlite",
        "--driver",
        failing,
        "--may-refuse",
        "--case",
        "eq",
    ])
    .fails(1, "8 crashed");
    filterc(&["match", "true", "--engine", "sqlite", "--driver", "exit 0"])
        .fails(2, "the driver did not answer `hello`");
}

#[test]
fn the_junit_report_is_well_formed_xml() {
    let report = Scratch::new("");
    fake(r#"echo '{"matches": [1]}'"#, &["--junit", report.path()]).fails(1, "wrong");
    let count = "import sys, xml.etree.ElementTree as x; s = x.parse(sys.argv[1]).getroot()[0]; print(len(s), s.get('failures'), len(s.findall('*/failure')))";
    let output =
        std::process::Command::new("python3").args(["-c", count, report.path()]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "13 9 9\n");
}

#[test]
fn a_generated_failure_is_printed_as_a_case_file_that_runs() {
    let run = fake(r#"echo '{"matches": []}'"#, &["--random", "50", "--seed", "2"]);
    let file = Scratch::new(
        run.stdout.split("As a case file:\n").nth(1).unwrap().split("\n\n").next().unwrap(),
    );
    assert!(
        filterc(&["conformance", "--engine", "memory", "--cases", file.path()])
            .success()
            .contains("memory: 1 passed")
    );
}

#[test]
fn the_hint_for_a_missing_engine_names_a_driver_that_exists() {
    for engine in ["duckdb", "mongodb", "opensearch", "chroma-native", "lancedb"] {
        let hint = filterc(&["match", "true", "--engine", engine]).stderr;
        let driver = hint.split([' ', '\'']).find(|word| word.ends_with(".py")).unwrap();
        let driver = crate::root().join(driver);
        assert!(driver.exists() && driver.with_file_name("serve.py").exists(), "{hint}");
    }
}

#[test]
fn a_dirty_run_fails_outside_the_blind_spots_that_it_is_given() {
    let dirty = ["conformance", "--case", "eq", "--dirty", "--random", "30", "--seed", "1"];
    let run = |more: &[&str]| filterc(&[&dirty[..], more].concat());
    assert!(
        run(&["--engine", "sqlite-indexed"]).success().contains("350 filters passed on dirty data")
    );
    let none = crate::Scratch::new("# The engine can tell everything.\n");
    let failed = run(&["--engine", "sqlite-indexed", "--blind-spots", none.path()]);
    assert!(
        failed.status == 1 && failed.stdout.contains("string unencoded under-not"),
        "{}",
        failed.stdout
    );
    let misspelt = crate::Scratch::new("\n* nul range");
    run(&["--engine", "memory", "--blind-spots", misspelt.path()])
        .fails(2, "line 2: \"nul\" is none of");
}
