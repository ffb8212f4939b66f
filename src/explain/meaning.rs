//! A filter in plain words.

use serde::Serialize;

use crate::ast::{Condition, Expr, Operator};
use crate::wording::{excerpt, values};
use crate::{Filter, Scalar};

/// A language for [`meaning`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// English.
    #[default]
    English,
    /// German.
    German,
}

/// What a filter selects.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Meaning {
    /// The filter as nested statements.
    pub selects: Statement,
    /// Sentences on documents that lack a field, and on lists.
    pub notes: Vec<String>,
}

/// A sentence, or a lead-in to further statements.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Statement {
    /// The words.
    pub text: String,
    /// The statements that a lead-in speaks of.
    pub parts: Vec<Statement>,
}

/// Puts a filter into words.
pub fn meaning(filter: &Filter, language: Language) -> Meaning {
    let words = Words(language);
    let root = words.statement(filter.expr());
    let selects = match filter.expr() {
        Expr::And(parts) if parts.is_empty() => Statement {
            text: words.pick("Selects every document.", "Findet jedes Dokument.").into(),
            ..root
        },
        Expr::Condition(_) => Statement {
            text: words.pick("Selects documents where:", "Findet Dokumente, für die gilt:").into(),
            parts: vec![root],
        },
        _ => Statement {
            text: format!(
                "{} {}",
                words.pick("Selects documents where", "Findet Dokumente, für die"),
                root.text
            ),
            ..root
        },
    };
    Meaning { selects, notes: words.notes(filter) }
}

#[derive(Clone, Copy)]
struct Words(Language);

impl Words {
    fn pick(self, english: &'static str, german: &'static str) -> &'static str {
        if self.0 == Language::German { german } else { english }
    }

    fn statement(self, expr: &Expr) -> Statement {
        let text = match expr {
            Expr::And(parts) if parts.is_empty() => self.pick("always true", "immer wahr").into(),
            Expr::And(_) => self.pick("all of these hold:", "alles Folgende gilt:").into(),
            Expr::Or(_) => {
                self.pick("at least one of these holds:", "mindestens eines davon gilt:").into()
            }
            Expr::Not(_) => self.pick("this does not hold:", "Folgendes nicht gilt:").into(),
            Expr::Condition(condition) => self.condition(condition),
        };
        let part = |part| {
            let statement = self.statement(part);
            // German puts the verb of a subordinate clause last, so inner lead-ins need a "wenn".
            let needs_if = self.0 == Language::German && !statement.parts.is_empty();
            Statement {
                text: if needs_if { format!("wenn {}", statement.text) } else { statement.text },
                ..statement
            }
        };
        Statement { text, parts: expr.parts().iter().map(part).collect() }
    }

    fn condition(self, Condition { field, operator, .. }: &Condition) -> String {
        let is_text = matches!(operator.values(), [Scalar::String(_)]);
        let phrase =
            match operator {
                Operator::Eq(_) => self.pick("is {}", "ist {}"),
                Operator::Ne(_) => self.pick("is not {}, or is missing", "ist nicht {} oder fehlt"),
                Operator::Gt(_) if is_text => {
                    self.pick("sorts after {} as text", "liegt als Text nach {}")
                }
                Operator::Gte(_) if is_text => self
                    .pick("is {} or sorts after it as text", "ist {} oder liegt als Text danach"),
                Operator::Lt(_) if is_text => {
                    self.pick("sorts before {} as text", "liegt als Text vor {}")
                }
                Operator::Lte(_) if is_text => self
                    .pick("is {} or sorts before it as text", "ist {} oder liegt als Text davor"),
                Operator::Gt(_) => self.pick("is a number above {}", "ist eine Zahl über {}"),
                Operator::Gte(_) => {
                    self.pick("is a number of at least {}", "ist eine Zahl von mindestens {}")
                }
                Operator::Lt(_) => self.pick("is a number below {}", "ist eine Zahl unter {}"),
                Operator::Lte(_) => {
                    self.pick("is a number of at most {}", "ist eine Zahl von höchstens {}")
                }
                Operator::In(list) if list.is_empty() => self.pick(
                    "is in an empty list, which never holds",
                    "steht in einer leeren Liste, was nie gilt",
                ),
                Operator::In(_) => self.pick("is one of {}", "ist einer der Werte {}"),
                Operator::Contains(list) if list.len() == 1 => {
                    self.pick("has {} as a whole value", "hat {} als ganzen Wert")
                }
                Operator::Contains(_) => {
                    self.pick("has each of {} as a whole value", "hat jeden der Werte {}")
                }
                Operator::Exists(true) => {
                    self.pick("is present, even as null", "ist vorhanden, auch als null")
                }
                Operator::Exists(false) => self.pick("is missing", "fehlt"),
            };
        format!("{} {}", excerpt(field), phrase.replace("{}", &values(operator.values())))
    }

    fn notes(self, filter: &Filter) -> Vec<String> {
        let fields: Vec<_> = filter
            .fields()
            .into_iter()
            .map(|field| (without(filter.expr(), field), field))
            .collect();
        let sentences = [
            (
                Some(false),
                self.pick(
                    "A document that lacks {} never matches.",
                    "Ein Dokument, dem {} fehlt, passt nie.",
                ),
            ),
            (
                None,
                self.pick(
                    "A document that lacks {} can still match.",
                    "Ein Dokument, dem {} fehlt, kann trotzdem passen.",
                ),
            ),
            (
                Some(true),
                self.pick(
                    "A document that lacks {} always matches.",
                    "Ein Dokument, dem {} fehlt, passt immer.",
                ),
            ),
        ];
        let mut notes = Vec::new();
        for (outcome, sentence) in sentences {
            let names: Vec<_> = fields
                .iter()
                .filter(|(found, _)| *found == outcome)
                .map(|(_, field)| excerpt(field))
                .collect();
            let listed = match &names[..] {
                [] => continue,
                [only] => only.clone(),
                [others @ .., last] => {
                    format!("{} {} {last}", others.join(", "), self.pick("or", "oder"))
                }
            };
            notes.push(sentence.replace("{}", &listed));
        }
        if filter.expr().conditions().any(|condition| !condition.operator.values().is_empty()) {
            let on_lists = self.pick(
                "In a list, one fitting item is enough; \"is not\" must hold for all.",
                "In einer Liste genügt ein passender Eintrag; „ist nicht“ muss für alle gelten.",
            );
            notes.push(on_lists.into());
        }
        notes
    }
}

/// What `expr` gives when `field` is missing, or `None` if other fields decide.
fn without(expr: &Expr, field: &str) -> Option<bool> {
    let deciding = match expr {
        Expr::Condition(condition) => {
            return (*condition.field == *field).then_some(matches!(
                condition.operator,
                Operator::Ne(_) | Operator::Exists(false)
            ));
        }
        Expr::Not(part) => return without(part, field).map(|holds| !holds),
        Expr::And(_) => false,
        Expr::Or(_) => true,
    };
    let mut outcome = Some(!deciding);
    for part in expr.parts() {
        match without(part, field) {
            Some(holds) if holds == deciding => return Some(deciding),
            Some(_) => {}
            None => outcome = None,
        }
    }
    outcome
}
