//! Another system's filter in our language.

use filterc::translate::{Dialect, Translator};
use serde_json::json;

use crate::Failure;

/// Gives `{"filter", "label", "differences"}`, with the filter as text.
pub fn translate(
    source: &str,
    dialect: &str,
    metadata_key: Option<&str>,
) -> Result<String, Failure> {
    let dialect = Dialect::from_name(dialect).ok_or_else(|| {
        let names = Dialect::NAMES.join(", ");
        Failure::in_argument(format!("there is no dialect {dialect:?}; use one of {names}"))
    })?;
    let translation = Translator::new(dialect).with_metadata_key(metadata_key).translate(source)?;
    let report = json!({
        "filter": translation.filter().to_json(),
        "label": translation.label(),
        "differences": translation.differences(),
    });
    Ok(report.to_string())
}
