/// Whether a diagnostic stops the filter from running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The filter is invalid, or the target cannot express it.
    Error,
    /// The filter runs, but probably does not mean what its author meant.
    Warning,
}
