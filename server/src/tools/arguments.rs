//! Tool arguments as real clients send them: `null` or `""` for nothing, `"5"` for 5, and a filter
//! as a string of JSON.

use filterc::Filter;
use serde_json::{Map, Value};

use super::error::{Answer, ToolError, refuse};
use super::{filter_help, one_line};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SearchMode {
    Similarity,
    Keyword,
    Hybrid,
}

impl SearchMode {
    pub fn named(name: &str) -> Option<Self> {
        clap::ValueEnum::from_str(&name.trim().to_lowercase(), false).ok()
    }
}

pub struct Arguments<'a>(&'a Map<String, Value>);

impl<'a> Arguments<'a> {
    pub fn new(arguments: &'a Map<String, Value>) -> Self {
        Self(arguments)
    }

    /// Clients add arguments of their own, so unknown ones pass, unless they may be meant as a filter.
    pub fn refuse_lost_filter(&self, tool: &str, known: &[&str]) -> Answer<()> {
        let is_lost_filter = |key: &str, value: &Value| {
            let sounds_like_one =
                key.to_lowercase().contains("filter") || ["where", "metadata"].contains(&key);
            sounds_like_one && !known.contains(&key) && !is_nothing(value)
        };
        let Some((key, _)) = self.0.iter().find(|(key, value)| is_lost_filter(key, value)) else {
            return Ok(());
        };
        let known = known.join(", ");
        refuse(format!("{tool} has no argument `{:.40}`. It takes: {known}.", one_line(key)))
    }

    fn given(&self, name: &str) -> Option<&'a Value> {
        self.0.get(name).filter(|value| !is_nothing(value))
    }

    pub fn text(&self, name: &str) -> Answer<Option<String>> {
        match self.given(name) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text.clone())),
            Some(Value::Number(number)) => Ok(Some(number.to_string())),
            Some(_) => refuse(format!("`{name}` must be a string.")),
        }
    }

    pub fn required_text(&self, name: &str, max_chars: usize) -> Answer<String> {
        match self.text(name)? {
            None => refuse(format!("`{name}` is required.")),
            Some(text) if text.chars().count() > max_chars => {
                refuse(format!("`{name}` may have {max_chars} characters at most."))
            }
            Some(text) => Ok(text),
        }
    }

    /// A fraction is cut off.
    pub fn number(&self, name: &str, default: i64) -> Answer<i64> {
        let Some(value) = self.given(name) else { return Ok(default) };
        match value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()) {
            Some(number) if number.is_finite() => Ok(number as i64),
            _ => refuse(format!("`{name}` must be a number.")),
        }
    }

    pub fn offset(&self) -> Answer<usize> {
        usize::try_from(self.number("offset", 0)?)
            .or_else(|_| refuse("`offset` cannot be negative."))
    }

    /// A filter that cannot be read is an error, never no filter.
    pub fn filter(&self, is_required: bool) -> Answer<Filter> {
        let filter = match (self.given("filter"), self.0.get("filter")) {
            (None, _) if !is_required => return Ok(Filter::default()),
            (_, Some(Value::String(text))) => Filter::from_json(text),
            (Some(value), _) => Filter::from_value(value),
            (None, _) => return refuse("`filter` is required; {} matches every chunk."),
        };
        filter.map_err(|error| ToolError::Refused(filter_help::invalid(&error)))
    }
}

fn is_nothing(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}
