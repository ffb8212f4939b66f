//! Why a call gets no answer.

use crate::stores::Unavailable;

pub const BUSY: &str = "The server is busy with calls of this kind. Try again in a few seconds.";

pub enum ToolError {
    /// For the agent to read.
    Refused(String),
    /// For the log. It may name paths and addresses, so the agent gets only `summary`.
    Internal {
        summary: &'static str,
        cause: anyhow::Error,
    },
    NoSuchTool,
    /// The call got no turn in time.
    Busy,
}

pub type Answer<T = String> = Result<T, ToolError>;

impl From<anyhow::Error> for ToolError {
    fn from(cause: anyhow::Error) -> Self {
        let summary = if cause.is::<Unavailable>() {
            "The database is not available at the moment. Try again in a few seconds."
        } else {
            "The search failed on the server. Its log has the cause."
        };
        Self::Internal { summary, cause }
    }
}

impl ToolError {
    /// Whether the same call may work in a moment.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Internal { cause, .. } if cause.is::<Unavailable>())
    }
}

pub fn refuse<T>(message: impl Into<String>) -> Answer<T> {
    Err(ToolError::Refused(message.into()))
}
