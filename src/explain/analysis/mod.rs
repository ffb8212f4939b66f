//! A filter against a stream of documents, in memory that does not grow with the stream.

mod profile;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use serde::Serialize;

use super::facts::{Facts, FieldFacts, Others};
use super::{condition_matcher, label, lint, similar};
use crate::ast::Expr;
use crate::field_name::is_field_name;
use crate::{Diagnostic, Document, Filter, Matcher, Record};
pub(super) use profile::Profile;

/// Field names remembered for suggestions. Beyond these, only names near the filter's are kept.
const MAX_NAMES: usize = 1_000;

/// Counts what each clause of a filter keeps, and looks for the reasons. Give it only documents
/// that the reader of the result may see: the result quotes names and values.
#[derive(Debug)]
pub struct Analysis<'f> {
    filter: &'f Filter,
    root: Counter<'f>,
    documents: u64,
    profiles: BTreeMap<&'f str, Profile>,
    names: HashSet<String>,
    now: Option<i64>,
}

/// The result of an [`Analysis`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// How many documents were read.
    pub documents: u64,
    /// How many pass the filter.
    pub matches: u64,
    /// The filter's clauses with their counts.
    pub clause: Clause,
    /// The filter's [`warnings`](super::warnings), and those that the documents show.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

/// One clause with its counts.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Clause {
    /// The clause on one line.
    pub text: String,
    /// How many documents pass this clause by itself.
    pub keeps: u64,
    /// How many would match if it were left out of the `$and` or `$or` that it stands in.
    pub without: Option<u64>,
    /// Whether nothing matches, and this clause is a cause.
    pub empties: bool,
    /// The clauses inside this one.
    pub parts: Vec<Clause>,
}

impl<'f> Analysis<'f> {
    /// An analysis that has seen no documents.
    pub fn new(filter: &'f Filter) -> Self {
        let mut profiles: BTreeMap<_, Profile> = BTreeMap::new();
        for condition in filter.expr().conditions() {
            profiles.entry(condition.field()).or_default().watch(condition.operator());
        }
        let root = Counter::new(filter.expr());
        Self { filter, root, documents: 0, profiles, names: HashSet::default(), now: None }
    }

    /// The time, in microseconds since 1970. With it, a relative date gets a repair.
    #[must_use]
    pub fn with_now(self, now: Option<i64>) -> Self {
        Self { now, ..self }
    }

    /// Takes one document's metadata into account.
    pub fn add(&mut self, document: &impl Record) {
        self.documents += 1;
        let matches = self.root.evaluate(document);
        self.root.count_without(matches, true);
        for (name, stored) in document.entries() {
            if let Some(profile) = self.profiles.get_mut(name) {
                profile.add(&stored);
            }
            let resembles = |wanted: &&str| similar::name_distance(wanted, name).is_some();
            let is_near = || self.profiles.keys().take(20).any(resembles);
            let has_room =
                || self.names.len() < MAX_NAMES || (self.names.len() < 2 * MAX_NAMES && is_near());
            if !self.names.contains(name) && is_field_name(name) && has_room() {
                self.names.insert(name.to_owned());
            }
        }
    }

    /// The counts and warnings for the documents so far.
    pub fn finish(&self) -> Findings {
        let present = self.profiles.iter().filter(|(_, profile)| profile.present > 0);
        let names: BTreeSet<&str> = self.names.iter().map(String::as_str).collect();
        let facts = Facts {
            lacks: "no document has the field",
            names: names.into_iter().collect(),
            others: Others::Unlikely,
            fields: present.map(|(name, profile)| (*name, FieldFacts::observed(profile))).collect(),
        };
        let facts = (self.documents > 0).then_some(&facts);
        let is_empty = self.root.keeps == 0 && self.documents > 0;
        Findings {
            documents: self.documents,
            matches: self.root.keeps,
            clause: self.root.clause(false, is_empty),
            warnings: lint::run_on_documents(self.filter, facts, self.documents, self.now),
        }
    }
}

/// Whether an `And`, `Or` or `Not` holds, given whether its parts do.
pub(super) fn combine(group: &Expr, mut parts: impl Iterator<Item = bool>) -> bool {
    match group {
        Expr::Or(_) => parts.any(|holds| holds),
        Expr::Not(_) => !parts.any(|holds| holds),
        _ => parts.all(|holds| holds),
    }
}

#[derive(Debug)]
struct Counter<'f> {
    expr: &'f Expr,
    matcher: Option<Matcher>,
    parts: Vec<Self>,
    /// For the current document.
    holds: bool,
    keeps: u64,
    without: u64,
}

impl<'f> Counter<'f> {
    fn new(expr: &'f Expr) -> Self {
        let matcher = matches!(expr, Expr::Condition(_)).then(|| condition_matcher(expr));
        let parts = expr.parts().iter().map(Self::new).collect();
        Self { expr, matcher, parts, holds: false, keeps: 0, without: 0 }
    }

    fn evaluate(&mut self, document: &impl Document) -> bool {
        for part in &mut self.parts {
            part.evaluate(document);
        }
        self.holds = match &self.matcher {
            Some(matcher) => matcher.matches(document),
            None => combine(self.expr, self.parts.iter().map(|part| part.holds)),
        };
        self.keeps += u64::from(self.holds);
        self.holds
    }

    /// `is_pivot` says whether the whole filter would flip if this clause did. Leaving a part out
    /// flips its group exactly if that part alone decided the group.
    fn count_without(&mut self, matches: bool, is_pivot: bool) {
        let deciding = matches!(self.expr, Expr::Or(_));
        let deciders = self.parts.iter().filter(|part| part.holds == deciding).count();
        for part in &mut self.parts {
            let decides = part.holds == deciding;
            let part_is_pivot = is_pivot && deciders == usize::from(decides);
            part.without += u64::from(matches != (part_is_pivot && decides));
            part.count_without(matches, part_is_pivot);
        }
    }

    /// `is_suspect`: nothing matches, and this clause must hold for anything to.
    fn clause(&self, is_removable: bool, is_suspect: bool) -> Clause {
        let is_and = matches!(self.expr, Expr::And(_));
        // A part that keeps nothing is a cause by itself. Failing that, parts only clash.
        let has_empty_part = self.parts.iter().any(|part| part.keeps == 0);
        let part = |part: &Self| {
            let is_cause = if has_empty_part { part.keeps == 0 } else { part.without > 0 };
            part.clause(self.parts.len() > 1, is_suspect && is_and && is_cause)
        };
        let parts = self.parts.iter().map(part).collect();
        Clause {
            text: label(self.expr),
            keeps: self.keeps,
            without: is_removable.then_some(self.without),
            empties: is_suspect && !is_and,
            parts,
        }
    }
}
