//! A child process that cannot block us: threads of their own do its reading and writing.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use crate::Failure;

/// A longer line is cut here, and then fails as garbage.
const MAX_LINE: u64 = 16 << 20;
/// How long a process gets to end by itself once its input is closed.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub(crate) struct Process {
    role: &'static str,
    child: Child,
    requests: Option<Sender<String>>,
    replies: Receiver<Vec<u8>>,
    timed_out: bool,
}

impl Process {
    pub(crate) fn spawn(role: &'static str, command: &str) -> io::Result<Self> {
        let mut child = shell(command).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (Some(mut input), Some(output)) = (child.stdin.take(), child.stdout.take()) else {
            return Err(io::Error::other("the process has no pipes"));
        };
        let (requests, to_write) = channel::<String>();
        thread::spawn(move || {
            to_write.iter().try_for_each(|line| input.write_all((line + "\n").as_bytes()))
        });

        let (read, replies) = sync_channel(1);
        thread::spawn(move || {
            let mut output = BufReader::new(output);
            loop {
                let mut line = Vec::new();
                let length =
                    output.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).unwrap_or(0);
                if length == 0 || read.send(line).is_err() {
                    break;
                }
            }
        });
        Ok(Self { role, child, requests: Some(requests), replies, timed_out: false })
    }

    pub(crate) fn send(&self, request: String) {
        // If it no longer reads, the missing reply tells why.
        let _ = self.requests.as_ref().map(|requests| requests.send(request));
    }

    pub(crate) fn receive(&mut self, timeout: Duration) -> Result<Vec<u8>, Failure> {
        self.replies.recv_timeout(timeout).map_err(|error| match error {
            RecvTimeoutError::Timeout => {
                self.timed_out = true;
                Failure::TimedOut
            }
            RecvTimeoutError::Disconnected => Failure::Crashed(match self.wait_briefly() {
                Some(status) => format!("the {} ended ({status})", self.role),
                None => format!("the {} closed its standard output", self.role),
            }),
        })
    }

    fn wait_briefly(&mut self) -> Option<std::process::ExitStatus> {
        self.requests = None;
        let start = Instant::now();
        loop {
            match self.child.try_wait() {
                // One that goes on printing will not end by itself.
                Ok(None)
                    if !self.timed_out
                        && start.elapsed() < GRACE
                        && self.replies.try_recv().is_err() =>
                {
                    thread::sleep(Duration::from_millis(2));
                }
                status => return status.ok().flatten(),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.wait_briefly().is_none() {
            // The shell's children must go too. They are in its process group.
            #[cfg(unix)]
            let _ = shell(&format!("kill -s KILL -- -{}", self.child.id()))
                .stderr(Stdio::null())
                .status();
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}

fn shell(command: &str) -> Command {
    let (program, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut shell = Command::new(program);
    shell.args([flag, command]);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut shell, 0);
    shell
}
