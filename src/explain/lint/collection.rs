//! Conditions that do not fit what the collection holds.

use super::{Leaf, Linter};
use crate::ast::{Condition, Expr, Operator};
use crate::explain::analysis::Profile;
use crate::explain::dates::{self, Spelling};
use crate::explain::facts::{Facts, FieldFacts, Others};
use crate::explain::similar::{Difference, convert, name_distance, numbers};
use crate::schema::TimestampFormat;
use crate::wording::{count, name, value, values};
use crate::{Code, Diagnostic, Scalar, ScalarType};

const MAX_SUGGESTIONS: usize = 3;
const LISTED_NAMES: usize = 12;

impl<'a> Linter<'a> {
    pub(super) fn check_against_collection(&mut self, leaf: Leaf<'a>) {
        let Some(facts) = self.facts else { return };
        let Some(field) = self.field(&leaf.condition.field) else {
            return self.unknown_field(leaf, facts);
        };
        let before = self.found.len();
        if !self.check_types(leaf, field) {
            match field.profile {
                Some(profile) => self.check_values(leaf, profile),
                None => self.check_declaration(leaf, field),
            }
        }
        if let Some(profile) = field.profile {
            self.check_dates(leaf, profile);
            // Beside a sharper cause, this would only distract.
            if self.found.len() == before {
                self.check_coverage(leaf, profile);
            }
        }
    }

    fn unknown_field(&mut self, leaf: Leaf<'a>, facts: &Facts<'_>) {
        let wanted = leaf.condition.field();
        let mut near: Vec<_> = facts
            .names
            .iter()
            .filter_map(|stored| Some((name_distance(wanted, stored)?, *stored)))
            .collect();
        near.sort_unstable();
        near.truncate(MAX_SUGGESTIONS);
        // Ruling out what nobody has is harmless, and a filter that tests for the field expects it.
        let is_harmless = near.is_empty()
            && match facts.others {
                Others::Expected => true,
                Others::Unlikely => !leaf.is_demand || self.allows_missing(wanted),
                Others::Forbidden => false,
            };
        if is_harmless || !self.is_first_time(Code::UnknownField, wanted) {
            return;
        }
        let listed: Vec<_> =
            facts.names.iter().take(LISTED_NAMES).map(|stored| name(stored)).collect();
        let help = match near.first() {
            Some((_, stored)) => format!("there is a field {}", name(stored)),
            None if listed.is_empty() => "there are no fields at all".to_owned(),
            None => format!(
                "the fields are {}{}",
                listed.join(", "),
                if facts.names.len() > LISTED_NAMES { ", …" } else { "" }
            ),
        };
        let root = self.filter.expr();
        let repairs = near.into_iter().map(|(_, stored)| {
            let renamed = |expr: &Expr| match expr {
                Expr::Condition(condition) if condition.field() == wanted => {
                    Some(Expr::Condition(Condition { field: stored.into(), ..condition.clone() }))
                }
                _ => None,
            };
            (format!("the field {}", name(stored)), root.rewritten(&renamed))
        });
        let warning = Diagnostic::new(
            Code::UnknownField,
            leaf.condition.field_span,
            format!("{} {}", facts.lacks, name(wanted)),
        );
        self.report(warning.with_help(help), root, repairs);
    }

    fn allows_missing(&self, field: &str) -> bool {
        self.filter.expr().conditions().any(|condition| {
            condition.field() == field && condition.operator == Operator::Exists(false)
        })
    }

    /// Reports operands of a type that the field never has, and says whether there were any.
    fn check_types(&mut self, leaf: Leaf<'a>, field: &FieldFacts<'_>) -> bool {
        let (operator, shown) = (&leaf.condition.operator, name(&leaf.condition.field));
        let Some(types) = field.types.as_ref().filter(|types| !types.is_empty()) else {
            return false;
        };
        let is_misfit = |operand: &&Scalar| !types.contains(&operand.scalar_type());
        let Some(misfit) = operator.values().iter().find(is_misfit) else { return false };

        let example = field
            .profile
            .and_then(|profile| profile.types.first())
            .map(|(example, _)| format!(" such as {}", value(example.as_ref())));
        let message = format!(
            "{shown} holds {}s{}, but {} is a {}",
            types[0],
            example.unwrap_or_default(),
            value(misfit.as_ref()),
            misfit.scalar_type()
        );
        let help = match (operator.is_range(), types[0]) {
            (true, ScalarType::String) => {
                "types never convert; as text, \"9\" sorts after \"10\", so store numbers as numbers"
            }
            _ => "types never convert, so this operand fits no stored value",
        };
        let readings = |operand: &Scalar| match (operand, types[0]) {
            _ if !is_misfit(&operand) => Vec::new(),
            (Scalar::String(text), ScalarType::Number) => numbers(text),
            (_, wanted) => Vec::from_iter(convert(operand, wanted)),
        };
        let repairs = (0..readings(misfit).len()).map(|choice| {
            let converted = |operand: &Scalar| {
                let readings = readings(operand);
                readings.get(choice).or(readings.first()).unwrap_or(operand).clone()
            };
            (format!("as a {}", types[0]), leaf.with(operator.with_values(converted)))
        });
        self.report(leaf.warning(Code::TypeMismatch, message).with_help(help), leaf.expr, repairs);
        true
    }

    fn check_declaration(&mut self, leaf: Leaf<'a>, field: &FieldFacts<'_>) {
        let (operator, shown) = (&leaf.condition.operator, name(&leaf.condition.field));
        if let ([Spelling::Iso(format)], false) = (&field.dates[..], operator.is_range())
            && let Some(misfit) = operator
                .values()
                .iter()
                .find(|operand| operand.as_str().is_some_and(|text| format.parse(text).is_none()))
        {
            let message = format!(
                "{shown} is written as {format}, so it never equals {}",
                value(misfit.as_ref())
            );
            self.report(
                leaf.warning(Code::UnknownValue, message),
                leaf.expr,
                whole_day(leaf, misfit),
            );
        } else if matches!(operator, Operator::Contains(list) if list[0].as_str().is_some())
            && !field.shape.may_be_list()
        {
            let warning = leaf.warning(
                Code::ContainsSubstring,
                format!("{shown} is no list, so `$contains` is plain equality here"),
            );
            self.report(warning.with_help(NO_SUBSTRINGS), leaf.expr, []);
        }
    }

    fn check_values(&mut self, leaf: Leaf<'a>, profile: &Profile) {
        let (operator, shown) = (&leaf.condition.operator, name(&leaf.condition.field));
        if operator.is_range() {
            return self.check_mixed_types(leaf, profile);
        }
        let mut absent: Vec<_> = operator
            .values()
            .iter()
            .take(100)
            .filter_map(|operand| Some((operand, profile.near(operand)?)))
            .collect();
        let spoils = leaf.is_demand
            && (absent.len() == operator.values().len()
                || matches!(operator, Operator::Contains(_)));
        // An absent value that changes nothing is worth a word only if it is nearly a stored one.
        absent.retain(|(_, near)| {
            spoils || near.first().is_some_and(|(difference, _)| *difference < Difference::Longer)
        });
        let Some(&(operand, near)) =
            absent.iter().find(|(_, near)| !near.is_empty()).or(absent.first())
        else {
            return;
        };

        let message = format!("no document has {} in {shown}", value(operand.as_ref()));
        let warning = match near.first() {
            Some((Difference::Longer, stored)) if matches!(operator, Operator::Contains(_)) => {
                let message = format!(
                    "{} is only a part of values of {shown}, such as {}",
                    value(operand.as_ref()),
                    value(stored.as_ref())
                );
                leaf.warning(Code::ContainsSubstring, message).with_help(NO_SUBSTRINGS)
            }
            Some((difference, stored)) => leaf
                .warning(Code::UnknownValue, message)
                .with_help(format!("{} {}", value(stored.as_ref()), difference.describe())),
            None if profile.examples.is_empty() => return,
            None => leaf
                .warning(Code::UnknownValue, message)
                .with_help(format!("it holds {}", values(&profile.examples))),
        };
        let repairs = near.iter().filter_map(|(difference, stored)| {
            if *difference == Difference::TimeOfDay {
                return whole_day(leaf, stored);
            }
            let swapped =
                operator.with_values(|old| if old == operand { stored } else { old }.clone());
            Some((format!("the stored {}", value(stored.as_ref())), leaf.with(swapped)))
        });
        self.report(warning, leaf.expr, repairs);
    }

    fn check_mixed_types(&mut self, leaf: Leaf<'a>, profile: &Profile) {
        let is_other = |example: &Scalar| {
            leaf.condition
                .operator
                .values()
                .iter()
                .all(|bound| bound.scalar_type() != example.scalar_type())
        };
        if let Some((example, documents)) =
            profile.types.iter().find(|(example, _)| is_other(example))
            && self.is_first_time(Code::TypeMismatch, leaf.condition.field())
        {
            let (shown, kind) = (name(&leaf.condition.field), example.scalar_type());
            let message = format!(
                "{shown} is a {kind}, such as {}, in {}",
                value(example.as_ref()),
                self.share(*documents)
            );
            self.report(
                leaf.warning(Code::TypeMismatch, message)
                    .with_help("a range passes over values of another type"),
                leaf.expr,
                [],
            );
        }
    }

    fn check_dates(&mut self, leaf: Leaf<'a>, profile: &Profile) {
        let is_sound = matches!(profile.dates[..], [] | [(Spelling::Iso(_), ..)]);
        if is_sound
            || !leaf.condition.operator.is_range()
            || !self.is_first_time(Code::MixedDateFormats, leaf.condition.field())
        {
            return;
        }
        let kinds: Vec<_> = profile
            .dates
            .iter()
            .map(|(_, example, times)| format!("{} like \"{example}\"", count(*times as usize)))
            .collect();
        let problem = if kinds.len() > 1 {
            "dates in several formats"
        } else {
            "dates in a format that does not sort by time"
        };
        let message = format!(
            "{} holds {problem}: {}",
            name(&leaf.condition.field),
            crate::wording::cut(&kinds.join(", "), 240)
        );
        let help = "dates are compared as text; store them in one ISO format, in UTC";
        self.report(leaf.warning(Code::MixedDateFormats, message).with_help(help), leaf.expr, []);
    }

    fn check_coverage(&mut self, leaf: Leaf<'a>, profile: &Profile) {
        let (field, shown) = (leaf.condition.field(), name(&leaf.condition.field));
        let (missing, blank) =
            (self.documents - profile.present, profile.present - profile.with_value);
        let (warning, repair) = if matches!(leaf.condition.operator, Operator::Exists(_)) {
            if blank * 2 <= profile.present {
                return;
            }
            let message = format!("{shown} is present but null or empty in {}", self.share(blank));
            (
                leaf.warning(Code::MostlyMissing, message)
                    .with_help("`$exists` counts null and [] as present"),
                None,
            )
        } else if leaf.is_demand
            && profile.with_value * 2 < self.documents
            && !self.allows_missing(field)
        {
            let causes = [("missing", missing), ("null or empty", blank)]
                .into_iter()
                .filter(|(_, documents)| *documents > 0);
            let causes: Vec<_> = causes
                .map(|(cause, documents)| format!("{cause} in {}", self.share(documents)))
                .collect();
            let warning =
                leaf.warning(Code::MostlyMissing, format!("{shown} is {}", causes.join(" and ")));
            let or_missing = Expr::any(vec![leaf.expr.clone(), leaf.with(Operator::Exists(false))]);
            let is_only_test = self
                .filter
                .expr()
                .conditions()
                .filter(|condition| condition.field() == field)
                .count()
                == 1;
            let fits =
                missing > 0 && is_only_test && !matches!(leaf.condition.operator, Operator::Ne(_));
            (
                warning.with_help("those documents cannot pass this condition"),
                fits.then(|| ("or the field is missing".to_owned(), or_missing)),
            )
        } else {
            return;
        };
        if self.is_first_time(Code::MostlyMissing, field) {
            self.report(warning, leaf.expr, repair);
        }
    }

    fn share(&self, documents: u64) -> String {
        format!("{} of {} documents", count(documents as usize), count(self.documents as usize))
    }
}

const NO_SUBSTRINGS: &str =
    "`$contains` compares whole values; to find text inside one, search for it";

/// The range for a day, in place of equality with it.
fn whole_day(leaf: Leaf<'_>, timestamp: &Scalar) -> Option<(String, Expr)> {
    let day =
        timestamp.as_str()?.get(..10).filter(|day| TimestampFormat::DATE.parse(day).is_some())?;
    let bounds = [
        Operator::Gte(Scalar::String(day.to_owned())),
        Operator::Lt(Scalar::String(dates::next_day(day)?)),
    ];
    matches!(leaf.condition.operator, Operator::Eq(_)).then(|| {
        (format!("any time on {day}"), Expr::all(bounds.map(|bound| leaf.with(bound)).into()))
    })
}
