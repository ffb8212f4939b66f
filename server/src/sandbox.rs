//! Runs risky work in a process of its own, so that no file and no query can crash or hang ours.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::ingest::formats::{self, Format};
use crate::tables::query;

pub const COMMAND: &str = "sandbox";

#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Reads the file that comes as the payload.
    Extract(Format),
    /// Runs the request that comes as the payload.
    Query,
}

impl Job {
    /// Seconds and MiB.
    fn limits(&self) -> (u64, u64) {
        match self {
            Self::Extract(_) => (120, 4096),
            Self::Query => (30, 2048),
        }
    }
}

/// The outer error is ours; the inner one says what is wrong with the file or query.
pub fn run<T: DeserializeOwned>(job: &Job, payload: &[u8]) -> Result<Result<T>> {
    let (seconds, mebibytes) = job.limits();
    // On Linux, this name still works after an upgrade has replaced the file.
    let program =
        if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
    let mut command = Command::new(program);
    command.args([COMMAND, &serde_json::to_string(job)?]).env_clear();
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (Some(mut input), Some(mut output)) = (child.stdin.take(), child.stdout.take()) else {
        bail!("the child process has no pipes")
    };

    let (done, finished) = mpsc::channel();
    let answer = std::thread::scope(|scope| {
        scope.spawn(move || {
            let _ = input.write_all(payload);
            drop(input);
            let mut answer = Vec::new();
            let _ = output.read_to_end(&mut answer);
            done.send(answer)
        });
        let answer = finished.recv_timeout(Duration::from_secs(seconds));
        let _ = child.kill();
        answer
    });
    child.wait()?;
    Ok(match answer.map(|answer| serde_json::from_slice::<Result<T, String>>(&answer)) {
        Ok(Ok(result)) => result.map_err(|problem| anyhow!(problem)),
        Ok(Err(_)) => {
            Err(anyhow!("it crashed its reader or needs more than {mebibytes} MiB of memory"))
        }
        Err(_) => Err(anyhow!("it takes more than {seconds} seconds")),
    })
}

/// The child's side.
pub fn serve(job: &str) -> Result<()> {
    let job: Job = serde_json::from_str(job)?;
    #[cfg(unix)]
    {
        // The processor limit ends us even if our parent was killed. Not every system has all three.
        let (seconds, mebibytes) = job.limits();
        for (resource, limit) in [
            (rlimit::Resource::AS, mebibytes << 20),
            (rlimit::Resource::CPU, 2 * seconds),
            (rlimit::Resource::CORE, 0),
        ] {
            let _ = resource.set(limit, limit);
        }
    }
    let mut payload = Vec::new();
    std::io::stdin().read_to_end(&mut payload)?;
    match job {
        Job::Extract(format) => reply(formats::extract(format, payload)),
        Job::Query => reply(query::run(&serde_json::from_slice(&payload)?)),
    }
}

fn reply(result: Result<impl Serialize>) -> Result<()> {
    let answer = serde_json::to_vec(&result.map_err(|error| format!("{error:#}")))?;
    Ok(std::io::stdout().write_all(&answer)?)
}
