//! Reads the filter of another system, as that system writes it in JSON.
//!
//! ```
//! use filterc::Code;
//! use filterc::translate::{Dialect, Translator};
//!
//! let translator = Translator::new(Dialect::MongoDb);
//! let translation = translator.translate(r#"{"tags": {"$all": ["hr", "it"]}}"#)?;
//! assert_eq!(translation.filter().to_string(), r#"tags contains ["hr", "it"]"#);
//!
//! let error = translator.translate(r#"{"tags": {"$size": 2}}"#).unwrap_err();
//! assert_eq!(error.code(), Code::Untranslatable);
//! # Ok::<(), filterc::Error>(())
//! ```

use serde::Serialize;

use crate::filter::notation::Form;
pub use crate::repair::dialects::{Dialect, Difference, Stored};
use crate::repair::dialects::{Mode, Reader, labelled, untranslatable};
use crate::syntax::{Node, json};
use crate::wording::name;
use crate::{Code, Diagnostic, Error, Filter, Fix, limits, repair, validate};

/// Translates the filters of one dialect.
#[derive(Clone, Copy, Debug)]
pub struct Translator<'a> {
    dialect: Dialect,
    metadata_key: Option<&'a str>,
}

/// A whole filter in our language. It serialises to the JSON of `filterc translate --json`.
#[derive(Clone, Debug, Serialize)]
pub struct Translation {
    filter: Filter,
    label: String,
    differences: Vec<Difference>,
}

impl<'a> Translator<'a> {
    /// For filters that name the metadata's fields as the dialect usually does.
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, metadata_key: None }
    }

    /// For a store that keeps the metadata under a key: with `metadata`, the path `metadata.year`
    /// is the field `year`, and a path outside it is untranslatable.
    #[must_use]
    pub fn with_metadata_key(self, metadata_key: Option<&'a str>) -> Self {
        Self { metadata_key, ..self }
    }

    /// Translates all of the filter, or none.
    ///
    /// The code [`Code::Untranslatable`] says that a part has no exact counterpart, and the error
    /// may then offer a near one as a repair. Any other code says that the source is faulty.
    pub fn translate(&self, source: impl AsRef<[u8]>) -> Result<Translation, Error> {
        let text = validate::checked_text(source.as_ref())?;
        let tree = json::parse(text).map_err(|diagnostic| Error::new(text, *diagnostic))?;
        self.exactly(&tree).map_err(|mut diagnostic| {
            diagnostic.pointer = tree.pointer_to(diagnostic.span);
            if text.len() <= limits::REPAIR_BYTES
                && let Some(fix) = self.nearly(&tree)
            {
                diagnostic.offer(fix);
            }
            Error::new(text, *diagnostic)
        })
    }

    fn exactly(&self, tree: &Node<'_>) -> Result<Translation, Box<Diagnostic>> {
        check_keys(tree)?;
        let mut reader = Reader::new(Mode::Exact, self.metadata_key);
        let json = self.dialect.read(&mut reader, tree)?;
        let filter = validate::read(json.as_bytes(), Some(Form::Json))
            .and_then(|filter| Filter::from_expr(filter.expr()))
            .map_err(|error| {
                untranslatable(tree.span, "the filter").with_help(error.to_string())
            })?;
        let label = labelled(&self.dialect.label(), &reader.differences);
        Ok(Translation { filter, label, differences: reader.differences.into_iter().collect() })
    }

    fn nearly(&self, tree: &Node<'_>) -> Option<Fix> {
        let mut reader = Reader::new(Mode::Guess, self.metadata_key);
        let json = self.dialect.read(&mut reader, tree).ok()?;
        repair::completed(json, &labelled(&self.dialect.label(), &reader.differences))
    }
}

/// Of a key that stands twice, the source's own reader would drop one.
fn check_keys(node: &Node<'_>) -> Result<(), Box<Diagnostic>> {
    let mut seen = foldhash::HashSet::default();
    for member in node.members() {
        if !seen.insert(&member.key) {
            let message = format!("{} appears twice in this object", name(&member.key));
            return Err(Box::new(Diagnostic::new(Code::DuplicateKey, member.key_span, message)));
        }
        check_keys(&member.value)?;
    }
    node.items().iter().try_for_each(check_keys)
}

impl Translation {
    /// The filter in our language.
    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    /// What it was read as and, in words, its [`differences`](Self::differences).
    pub fn label(&self) -> &str {
        &self.label
    }

    /// On documents to which none of these applies, the source and the filter agree.
    pub fn differences(&self) -> &[Difference] {
        &self.differences
    }
}
