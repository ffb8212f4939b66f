//! A filter's meaning, warnings and counts. `now` is in microseconds since 1970.

use filterc::explain::{self, Analysis, Findings, Language, Statement};
use filterc_targets::options::{COLUMNS, CheckedOptions, Fields, OptionKind, OptionSpec, SCHEMA};
use serde_json::{Value, json};

use crate::failure::report_all;
use crate::{Failure, Filter, document, options};

pub(crate) const LANGUAGE: OptionSpec = OptionSpec {
    name: "language",
    kind: OptionKind::Choice { words: &["en", "de"] },
    help: "The language of the meaning",
};

impl Filter {
    /// Gives `{"meaning", "warnings", "counts"}`. The options are `language`, `schema` and `columns`.
    pub fn explain(
        &self,
        options: &str,
        documents: Option<&[String]>,
        now: i64,
    ) -> Result<String, Failure> {
        let options = options::read(options)?.check(&[LANGUAGE, SCHEMA, COLUMNS])?;
        let fields: Fields = options.read()?;
        let filter = self.core();
        let counts = documents.map(|documents| analyse(filter, documents, now)).transpose()?;
        let warnings = match &counts {
            Some(findings) => findings.warnings.clone(),
            None => fields.checker().with_now(Some(now)).warnings(filter),
        };
        let meaning = words(filter, language(&options)?);
        let warnings = report_all(&warnings, filter.source());
        Ok(json!({"meaning": meaning, "warnings": warnings, "counts": counts}).to_string())
    }

    /// Gives how each clause judges one document.
    pub fn trace(&self, document: &str) -> Result<String, Failure> {
        let document = document::read(document)?;
        Ok(json!(explain::trace(self.core(), document.as_value())).to_string())
    }

    /// Gives only the list of warnings. The options are `schema` and `columns`.
    pub fn warnings(&self, options: &str, now: i64) -> Result<String, Failure> {
        let warnings =
            options::fields(options)?.checker().with_now(Some(now)).warnings(self.core());
        Ok(report_all(&warnings, self.core().source()).to_string())
    }

    /// Fails if the filter does not fit the options `schema` and `columns`.
    pub fn check(&self, options: &str, now: i64) -> Result<(), Failure> {
        Ok(options::fields(options)?.checker().with_now(Some(now)).check(self.core())?)
    }
}

pub(crate) fn language(options: &CheckedOptions) -> Result<Language, Failure> {
    let is_german = options.read::<Value>()?[LANGUAGE.name] == "de";
    Ok(if is_german { Language::German } else { Language::English })
}

fn analyse(filter: &filterc::Filter, documents: &[String], now: i64) -> Result<Findings, Failure> {
    let mut analysis = Analysis::new(filter).with_now(Some(now));
    for (index, json) in documents.iter().enumerate() {
        analysis.add(document::read(json).map_err(|failure| failure.at_index(index))?.as_value());
    }
    Ok(analysis.finish())
}

fn words(filter: &filterc::Filter, language: Language) -> String {
    fn outline(statement: &Statement, depth: usize, lines: &mut Vec<String>) {
        let bullet = if depth == 0 { "" } else { "- " };
        lines.push(format!("{}{bullet}{}", "  ".repeat(depth), statement.text));
        statement.parts.iter().for_each(|part| outline(part, depth + 1, lines));
    }
    let meaning = explain::meaning(filter, language);
    let mut lines = Vec::new();
    outline(&meaning.selects, 0, &mut lines);
    lines.extend(meaning.notes);
    lines.join("\n")
}
