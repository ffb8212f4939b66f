//! How a command ends: what it prints last, and its exit status.

mod stop;

use crate::output::{self, Page};
pub use stop::{Result, Stop};

pub fn finish(result: Result) -> u8 {
    let mut page = Page::new();
    let status = match result {
        Ok(()) | Err(Stop::ClosedPipe) => 0,
        Err(Stop::Failed) => 1,
        Err(Stop::Filter(error)) => {
            output::diagnostics(&mut page, error.filter_text(), error.diagnostics());
            1
        }
        Err(Stop::Input(message)) => {
            page.line([(output::ERROR, "error"), (output::PLAIN, ": "), (output::PLAIN, &message)]);
            2
        }
    };
    page.to_stderr();
    status
}
