//! The manual's examples, run.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{finish, piped, root};

fn pages_in(folder: &Path) -> Vec<PathBuf> {
    let mut pages = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            pages.extend(pages_in(&path));
        } else if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
    pages
}

fn pages() -> Vec<(PathBuf, String)> {
    let mut paths = pages_in(&root().join("docs"));
    paths.extend(["README.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(|name| root().join(name)));
    paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// In a `console` block, each `$ ` line is run by the shell and must print what follows it. A line
/// `...` stands for any lines.
#[test]
fn console_examples_print_what_the_manual_shows() {
    let binaries = Path::new(env!("CARGO_BIN_EXE_filterc")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    assert!(
        binaries.join("filterc-server").exists(),
        "the manual needs the server too; run scripts/test"
    );
    let mut examples = 0;
    for (page, text) in pages() {
        let folder = tempfile::tempdir().unwrap();
        for shared in ["examples", "conformance"] {
            std::os::unix::fs::symlink(root().join(shared), folder.path().join(shared)).unwrap();
        }
        let blocks =
            text.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (line, expected) = example.split_once('\n').unwrap_or((example, ""));
            let mut shell = piped(Command::new("sh"));
            shell
                .args(["-c", &format!("({}) 2>&1", line.replace("cargo run --", "filterc"))])
                .env("PATH", &path)
                .current_dir(folder.path());
            let printed = finish(shell, b"").stdout;
            let [expected, actual] = [expected, &printed]
                .map(|text| text.lines().map(str::trim_end).collect::<Vec<_>>());
            assert!(fits(&expected, &actual), "{}: {line}\n{printed}", page.display());
            examples += 1;
        }
    }
    assert!(examples > 10);
}

fn fits(expected: &[&str], actual: &[&str]) -> bool {
    match expected {
        [] => actual.is_empty(),
        ["...", rest @ ..] => (0..=actual.len()).any(|skipped| fits(rest, &actual[skipped..])),
        [line, rest @ ..] => actual.first() == Some(line) && fits(rest, &actual[1..]),
    }
}

#[test]
fn the_manual_names_every_code_and_rule_and_its_links_lead_somewhere() {
    let pages = pages();
    let all: String = pages.iter().map(|(_, text)| text.as_str()).collect();
    let rules = filterc_conformance::Rule::all().iter().map(|rule| rule.id.as_str());
    for name in filterc::Code::ALL.iter().map(|code| code.as_str()).chain(rules) {
        assert!(all.contains(&format!("`{name}`")), "{name}");
    }
    let table = std::fs::read_to_string(root().join("docs/targets/targets.md")).unwrap();
    for target in filterc_targets::ALL {
        assert!(table.contains(&format!("| [`{}`](", target.name)), "{}", target.name);
    }
    for (page, text) in &pages {
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|link| !link.contains("://"))
        {
            assert!(page.parent().unwrap().join(link).exists(), "{}: {link}", page.display());
        }
    }
}
