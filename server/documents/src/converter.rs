//! The admin's own program, which prints a file as Markdown.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{Extracted, Losses, decode, markdown};

/// An argument in which this stands gets the file's path. The file is also on standard input.
const PATH: &str = "{}";
const MAX_OUTPUT_BYTES: u64 = 100 << 20;

/// A program that reads the files of one extension. It is parsed from `EXT=COMMAND`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Converter {
    /// In lower case, without its dot.
    pub extension: String,
    /// The program and its arguments.
    pub command: Vec<String>,
    /// For the file's copy, and for the program's own temporary files.
    folder: PathBuf,
    environment: Vec<(OsString, OsString)>,
}

impl FromStr for Converter {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (extension, command) = text.split_once('=').context("write EXT=COMMAND")?;
        let extension = extension.trim().trim_start_matches(['*', '.']).to_lowercase();
        let command = shell_words::split(command)?;
        let is_plain = !extension.is_empty() && extension.chars().all(char::is_alphanumeric);
        ensure!(
            is_plain && !command.is_empty(),
            "write EXT=COMMAND, with one extension such as png"
        );
        let is_shell = |word: &String| ["|", "&&", ";", ">", "<"].contains(&word.as_str());
        ensure!(!command.iter().any(is_shell), "no shell runs the command; put it into a script");
        Ok(Self { extension, command, folder: PathBuf::new(), environment: Vec::new() })
    }
}

impl Converter {
    /// Gives it our environment without secrets, and a folder to work in. Call it before each file,
    /// outside the sandbox, and keep the folder until that file is read.
    pub fn prepare(&mut self) -> Result<TempDir> {
        let folder = tempfile::tempdir()?;
        let is_secret = |name: &OsString| {
            name.to_str().is_some_and(|name| name.starts_with("FILTERC_") || name == "PGPASSWORD")
        };
        let mut environment: BTreeMap<_, _> =
            std::env::vars_os().filter(|(name, _)| !is_secret(name)).collect();
        environment.insert("TMPDIR".into(), folder.path().into());
        self.environment = environment.into_iter().collect();
        folder.path().clone_into(&mut self.folder);
        Ok(folder)
    }

    pub(super) fn run(&self, bytes: &[u8], losses: &mut Losses) -> Result<Extracted> {
        let output = self.output(bytes)?;
        let text = decode::text(output, losses).context("its converter printed no text")?;
        if !text.contains('\u{c}') {
            return markdown::read(&text, false, losses);
        }
        let pages = text.trim_end_matches('\n').split_terminator('\u{c}').map(str::to_owned);
        Ok(Extracted::of_pages((1..).zip(pages).collect(), losses).titled())
    }

    fn output(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        ensure!(self.folder.is_dir(), "its converter was not prepared");
        let copy = self.folder.join(format!("document.{}", self.extension));
        let log = self.folder.join("log");
        std::fs::write(&copy, bytes)?;
        let (program, arguments) = self.command.split_first().context("there is no command")?;
        let mut child = Command::new(program)
            .args(arguments.iter().map(|word| word.replace(PATH, &copy.to_string_lossy())))
            .envs(self.environment.iter().cloned())
            .stdin(File::open(&copy)?)
            .stdout(Stdio::piped())
            .stderr(File::create(&log)?)
            .spawn()
            .with_context(|| format!("its converter {program} cannot be started"))?;
        let mut output = Vec::new();
        let pipe = child.stdout.take().context("its converter has no output")?;
        pipe.take(MAX_OUTPUT_BYTES + 1).read_to_end(&mut output)?;
        ensure!(output.len() as u64 <= MAX_OUTPUT_BYTES, "its converter prints more than 100 MiB");
        let status = child.wait()?;
        let log = std::fs::read(log)?;
        let log = String::from_utf8_lossy(&log);
        let last_words = log.trim().lines().last().unwrap_or_default();
        ensure!(status.success(), "its converter failed with {status}: {last_words:.300}");
        Ok(output)
    }
}
