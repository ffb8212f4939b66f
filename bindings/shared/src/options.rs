//! Reads the options of a call.

use filterc_targets::Options;
use filterc_targets::options::{COLUMNS, Fields, SCHEMA};
use serde_json::{Map, Value};

use crate::Failure;

pub(crate) fn read(json: &str) -> Result<Options, Failure> {
    let options: Map<String, Value> = serde_json::from_str(json)
        .map_err(|_| Failure::in_argument("the options must be an object"))?;
    Ok(options.into())
}

/// For a call whose only options are `schema` and `columns`.
pub(crate) fn fields(json: &str) -> Result<Fields, Failure> {
    Ok(read(json)?.check(&[SCHEMA, COLUMNS])?.read()?)
}
