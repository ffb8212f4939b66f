//! The `filterc` command, run as users run it.
#![allow(clippy::unwrap_used, clippy::panic)]

mod commands;
mod compare;
mod conformance;
mod explain;
mod files;
mod json_schemas;
mod manual;
mod tables;
mod tool;
mod translate;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

const DOCUMENTS: &str = "examples/documents.jsonl";

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("not JSON: {}{}", self.stdout, self.stderr))
    }

    #[track_caller]
    fn success(self) -> String {
        assert_eq!(self.status, 0, "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    fn fails(&self, status: i32, cause: &str) {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert!(
            self.status == status && said.contains(cause),
            "wanted {status} and {cause:?}, got {}: {said}",
            self.status
        );
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_filterc"));
    command.args(arguments);
    piped(command)
}

fn piped(mut command: Command) -> Command {
    command.current_dir(root()).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn finish(mut command: Command, input: &[u8]) -> Run {
    let mut child = command.spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.to_vec());
    std::thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

fn filterc(arguments: &[&str]) -> Run {
    finish(command(arguments), b"")
}

fn with_input(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    finish(command(arguments), input.as_ref())
}

/// A file that lasts as long as the value.
struct Scratch(tempfile::NamedTempFile);

impl Scratch {
    fn new(content: impl AsRef<[u8]>) -> Self {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(content.as_ref()).unwrap();
        Self(file)
    }

    fn path(&self) -> &str {
        self.0.path().to_str().unwrap()
    }
}
