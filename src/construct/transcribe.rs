//! Values that are already parsed, back to JSON text, so that one parser and one validator judge
//! every filter. Copying stops just past the nesting limit, which the parser then reports.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::diagnostic::past_limit::nested_too_deep;
use crate::document::write_sorted;
use crate::{Filter, Span, limits};

pub(super) fn value_to_text(value: &Value) -> String {
    let mut text = String::new();
    write_sorted(value, limits::BRACKET_DEPTH + 1, &mut text);
    text
}

/// Reads the JSON form from any self-describing format. Duplicate keys are found if the format
/// passes them on.
impl<'de> Deserialize<'de> for Filter {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = Transcriber { depth: 0 }.deserialize(deserializer)?;
        Self::from_json(text)
            .map_err(|error| de::Error::custom(format!("{}: {error}", error.code())))
    }
}

#[derive(Clone, Copy)]
struct Transcriber {
    depth: usize,
}

impl Transcriber {
    fn inside<E: de::Error>(self) -> Result<Self, E> {
        if self.depth == limits::BRACKET_DEPTH {
            let diagnostic = nested_too_deep(Span::default());
            return Err(E::custom(format!("{}: {diagnostic}", diagnostic.code)));
        }
        Ok(Self { depth: self.depth + 1 })
    }
}

impl<'de> DeserializeSeed<'de> for Transcriber {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Transcriber {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a filter")
    }

    fn visit_unit<E>(self) -> Result<String, E> {
        Ok("null".to_owned())
    }

    fn visit_bool<E>(self, value: bool) -> Result<String, E> {
        Ok(value.to_string())
    }

    fn visit_i64<E>(self, value: i64) -> Result<String, E> {
        Ok(value.to_string())
    }

    fn visit_u64<E>(self, value: u64) -> Result<String, E> {
        Ok(value.to_string())
    }

    fn visit_f64<E>(self, value: f64) -> Result<String, E> {
        // NaN and the infinities print as words, which the parser refuses.
        Ok(format!("{value:?}"))
    }

    fn visit_str<E>(self, value: &str) -> Result<String, E> {
        Ok(Value::from(value).to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<String, A::Error> {
        let inside = self.inside()?;
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(inside)? {
            items.push(item);
        }
        Ok(format!("[{}]", items.join(",")))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<String, A::Error> {
        let inside = self.inside()?;
        let mut entries = Vec::new();
        while let Some((key, value)) = map.next_entry_seed(inside, inside)? {
            entries.push(format!("{key}:{value}"));
        }
        Ok(format!("{{{}}}", entries.join(",")))
    }
}
