//! Runs risky work in a process of its own, so that no file and no query can crash or hang ours.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub const COMMAND: &str = "sandbox";
/// How soon a job ends that no one waits for any more.
const GLANCE: Duration = Duration::from_millis(20);

/// Work for a child process. The command `sandbox` finds it by its name.
pub trait Job: Serialize + DeserializeOwned {
    const NAME: &str;
    const SECONDS: u64;
    const MEBIBYTES: u64;
    /// Above 0, other processes come first.
    const NICENESS: i32 = 0;
    type Output: Serialize + DeserializeOwned + Send + 'static;

    /// It must read all of its input before anything that may take long.
    fn work(self, input: &mut dyn Read) -> Result<Self::Output>;
}

/// In the chain of a job's error if it ran out of time, as it may not on a less busy machine.
#[derive(Debug, thiserror::Error)]
#[error("it takes more than {0} seconds")]
pub struct TimedOut(u64);

pub fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// The outer error is ours; the inner one says what is wrong with the file or query. The job's time
/// runs from when `feed` has written its input.
pub fn run<J: Job>(
    job: &J,
    feed: impl FnOnce(&mut dyn Write) -> Result<()>,
    is_abandoned: &dyn Fn() -> bool,
) -> Result<Result<J::Output>> {
    // On Linux, this name still works after an upgrade has replaced the file.
    let program =
        if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
    let mut command = Command::new(program);
    command.args([COMMAND, J::NAME]).env_clear();
    // So that the programs which it starts end with it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = Running(command.spawn()?);
    let (Some(input), Some(output)) = (child.0.stdin.take(), child.0.stdout.take()) else {
        bail!("the child process has no pipes")
    };
    let (done, finished) = mpsc::channel::<Result<Result<J::Output, String>, _>>();
    std::thread::spawn(move || done.send(rmp_serde::from_read(BufReader::new(output))));
    let mut input = BufWriter::new(input);
    let fed = (input.write_all(&rmp_serde::to_vec_named(job)?).map_err(Into::into))
        .and_then(|()| feed(&mut input))
        .and_then(|()| Ok(input.flush()?));
    drop(input);
    // A child that has stopped reading says why itself.
    fed.or_else(|error| if is_broken_pipe(&error) { Ok(()) } else { Err(error) })?;

    let deadline = Instant::now() + Duration::from_secs(J::SECONDS);
    while Instant::now() < deadline && !is_abandoned() {
        match finished.recv_timeout(GLANCE) {
            Ok(Ok(result)) => return Ok(result.map_err(|problem| anyhow!(problem))),
            Err(RecvTimeoutError::Timeout) => {}
            _ => {
                let limit = J::MEBIBYTES;
                let cause =
                    anyhow!("it crashed its reader or needs more than {limit} MiB of memory");
                return Ok(Err(cause));
            }
        }
    }
    Ok(Err(anyhow!(TimedOut(J::SECONDS))))
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        }
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The child's side.
pub fn serve<J: Job>() -> Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, setpriority_process, setrlimit};
        // The processor limit ends us even if our parent was killed. Not every system has all three.
        for (resource, limit) in [
            (Resource::As, J::MEBIBYTES << 20),
            (Resource::Cpu, 8 * J::SECONDS),
            (Resource::Core, 0),
        ] {
            let _ = setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) });
        }
        let _ = setpriority_process(None, J::NICENESS);
    }
    let mut input = std::io::stdin().lock();
    let job: J = rmp_serde::from_read(&mut input)?;
    let answer = job.work(&mut input).map_err(|error| format!("{error:#}"));
    let mut output = BufWriter::new(std::io::stdout().lock());
    rmp_serde::encode::write_named(&mut output, &answer)?;
    Ok(output.flush()?)
}
