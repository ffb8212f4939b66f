//! What a model must know, in words.

use serde_json::json;

use super::Flavor;
use super::offer::{Holds, Offer};
use crate::explain::Language::{self, English, German};

/// How a filter is written.
pub(super) fn rules(flavor: Flavor, language: Language) -> &'static str {
    match (flavor, language) {
        (Flavor::Plain, English) => concat!(
            r#"A filter on metadata: {"FIELD": VALUE, "FIELD": {"$gte": VALUE}}. All entries must hold; {} is no filter. "#,
            "On a field: $eq, $ne (also true without the field), $gt, $gte, $lt, $lte, $in (any of a list), ",
            "$contains (all of a list; never a substring), $exists. $and and $or take a list of filters, $not one.",
        ),
        (Flavor::Plain, German) => concat!(
            r#"Ein Filter auf Metadaten: {"FELD": WERT, "FELD": {"$gte": WERT}}. Alle Einträge müssen gelten; {} filtert nicht. "#,
            "Auf einem Feld: $eq, $ne (gilt auch ohne das Feld), $gt, $gte, $lt, $lte, $in (einer aus einer Liste), ",
            "$contains (alle aus einer Liste; nie ein Teiltext), $exists. $and und $or nehmen eine Liste von Filtern, $not einen.",
        ),
        (_, English) => concat!(
            "A filter on metadata. Every item of all_of must hold, and one holds if any condition in its any_of does; ",
            "an empty all_of is no filter. A condition has a field and a test, and not: true turns it around. ",
            "Tests: eq, ne (also true without the field), gt, gte, lt, lte, in (any of the values), ",
            "contains (all of the values; never a substring), exists. A range is two items of all_of.",
        ),
        (_, German) => concat!(
            "Ein Filter auf Metadaten. Jedes Element von all_of muss gelten, und es gilt, wenn eine Bedingung in seinem any_of gilt; ",
            "ein leeres all_of filtert nicht. Eine Bedingung hat field und test, und not: true kehrt sie um. ",
            "Tests: eq, ne (gilt auch ohne das Feld), gt, gte, lt, lte, in (einer der Werte), ",
            "contains (alle Werte; nie ein Teiltext), exists. Ein Bereich sind zwei Elemente von all_of.",
        ),
    }
}

/// What holds for the collection's fields, a sentence each.
pub(super) fn remarks(offer: &Offer<'_>, language: Language) -> Vec<String> {
    let pick =
        |english: &str, german: &str| if language == German { german } else { english }.to_owned();
    let mut remarks = vec![pick(
        "Text is compared whole, and case counts.",
        "Text wird ganz verglichen, mit Groß- und Kleinschreibung.",
    )];
    if offer.groups.iter().any(|group| matches!(group.holds, Holds::Dates(_))) {
        remarks.push(pick(
            "Dates are compared as text: write them in their field's format or as a start of it, such as 2024-03, never relative. To include a last day, stay below the next.",
            "Daten werden als Text verglichen: schreibe sie im Format ihres Feldes oder als dessen Anfang, etwa 2024-03, nie relativ. Um einen letzten Tag einzuschließen, bleibe unter dem nächsten.",
        ));
    }
    if !offer.lists.is_empty() {
        let lead = pick(
            "In a list one fitting item is enough. Lists include",
            "In einer Liste genügt ein passendes Element. Listen sind etwa",
        );
        remarks.push(format!("{lead} {}.", quoted(&offer.lists)));
    }
    if offer.left_out > 0 {
        let rest = pick("more fields are not shown.", "weitere Felder sind nicht aufgeführt.");
        remarks.push(format!("{} {rest}", offer.left_out));
    }
    remarks
}

pub(super) fn description(offer: &Offer<'_>, flavor: Flavor) -> String {
    format!("{} {}", rules(flavor, English), remarks(offer, English).join(" "))
}

pub(super) fn holds(holds: Holds<'_>, language: Language) -> String {
    let [english, german] = match holds {
        Holds::Values(_) => ["one of", "einer von"],
        Holds::Dates(_) => ["a date as", "ein Datum als"],
        Holds::Strings => ["text", "Text"],
        Holds::Integers => ["a whole number", "eine ganze Zahl"],
        Holds::Numbers => ["a number", "eine Zahl"],
        Holds::Booleans => ["true or false", "true oder false"],
        Holds::Anything => ["any value", "ein beliebiger Wert"],
    };
    let words = if language == German { german } else { english };
    match holds {
        Holds::Values(values) => format!("{words} {}", quoted(values)),
        Holds::Dates(format) => format!("{words} {format}"),
        _ => words.to_owned(),
    }
}

/// As JSON, so that no name or value can pass for our own words.
pub(super) fn quoted(texts: &[impl AsRef<str>]) -> String {
    texts.iter().map(|text| json!(text.as_ref()).to_string()).collect::<Vec<_>>().join(", ")
}

pub(super) fn prompt(offer: &Offer<'_>, flavor: Flavor, language: Language) -> String {
    let heading =
        if language == German { "Es gibt nur diese Felder:" } else { "These are the only fields:" };
    let remarks = remarks(offer, language).join(" ");
    let mut prompt = format!("{}\n{remarks}\n{heading}", rules(flavor, language));
    for group in &offer.groups {
        prompt += &format!("\n- {}: {}", quoted(&group.fields), holds(group.holds, language));
    }
    prompt
}
