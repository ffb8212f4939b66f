//! Reads the options of a call.

use filterc_targets::Options;
use serde_json::{Map, Value};

use crate::Failure;

pub(crate) fn read(json: &str) -> Result<Options, Failure> {
    let options: Map<String, Value> = serde_json::from_str(json)
        .map_err(|_| Failure::in_argument("the options must be an object"))?;
    Ok(options.into())
}
