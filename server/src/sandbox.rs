//! Runs risky work in a process of its own, so that no file and no query can crash or hang ours.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub const COMMAND: &str = "sandbox";

/// Work for a child process. The command `sandbox` finds it by its name.
pub trait Job: Serialize + DeserializeOwned {
    const NAME: &str;
    const SECONDS: u64;
    const MEBIBYTES: u64;
    type Output: Serialize + DeserializeOwned;

    fn work(self, payload: Vec<u8>) -> Result<Self::Output>;
}

/// In the chain of a job's error if it ran out of time, as it may not on a less busy machine.
#[derive(Debug)]
pub struct TimedOut(u64);

impl std::fmt::Display for TimedOut {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "it takes more than {} seconds", self.0)
    }
}

/// The outer error is ours; the inner one says what is wrong with the file or query.
pub fn run<J: Job>(job: &J, payload: &[u8]) -> Result<Result<J::Output>> {
    // On Linux, this name still works after an upgrade has replaced the file.
    let program =
        if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
    let mut command = Command::new(program);
    command.args([COMMAND, J::NAME, &serde_json::to_string(job)?]).env_clear();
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
        let answer = finished.recv_timeout(Duration::from_secs(J::SECONDS));
        let _ = child.kill();
        answer
    });
    child.wait()?;
    Ok(match answer.map(|answer| serde_json::from_slice::<Result<J::Output, String>>(&answer)) {
        Ok(Ok(result)) => result.map_err(|problem| anyhow!(problem)),
        Ok(Err(_)) => {
            Err(anyhow!("it crashed its reader or needs more than {} MiB of memory", J::MEBIBYTES))
        }
        Err(_) => Err(anyhow!(TimedOut(J::SECONDS))),
    })
}

/// The child's side.
pub fn serve<J: Job>(job: &str) -> Result<()> {
    let job: J = serde_json::from_str(job)?;
    #[cfg(unix)]
    {
        // The processor limit ends us even if our parent was killed. Not every system has all three.
        for (resource, limit) in [
            (rlimit::Resource::AS, J::MEBIBYTES << 20),
            (rlimit::Resource::CPU, 2 * J::SECONDS),
            (rlimit::Resource::CORE, 0),
        ] {
            let _ = resource.set(limit, limit);
        }
    }
    let mut payload = Vec::new();
    std::io::stdin().read_to_end(&mut payload)?;
    let answer = serde_json::to_vec(&job.work(payload).map_err(|error| format!("{error:#}")))?;
    Ok(std::io::stdout().write_all(&answer)?)
}
