//! The MCP library parses arguments before we see them, which would drop one of two equal keys in a
//! filter and round long integers. So a filter is turned into a string of its own text first.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    params: Params<'a>,
}

#[derive(Deserialize)]
struct Params<'a> {
    #[serde(borrow)]
    arguments: Arguments<'a>,
}

#[derive(Deserialize)]
struct Arguments<'a> {
    #[serde(borrow)]
    filter: &'a RawValue,
}

pub fn preserve(message: &[u8]) -> Cow<'_, [u8]> {
    let filter = serde_json::from_slice::<Message<'_>>(message)
        .map(|message| message.params.arguments.filter.get());
    let Some(filter) = filter.ok().filter(|filter| filter.starts_with(['{', '['])) else {
        return message.into();
    };
    // The filter's text is a part of the message.
    let start = filter.as_ptr().addr() - message.as_ptr().addr();
    let quoted = Value::from(filter).to_string();
    [&message[..start], quoted.as_bytes(), &message[start + filter.len()..]].concat().into()
}
