//! wirefilter has neither lists nor missing fields, so it gets a field for each place in the list
//! of tags, and a flag for the optional date. Its documents hold only the fields that are tested.

use filterc::Canonical;
use wirefilter::{ExecutionContext, Scheme, Type};

use super::contender::{Contender, bitset};
use crate::Result;
use crate::data::{APRIL, MARCH, NOW, Query, long_list};

const FIELDS: [(&str, &str); 8] = [
    ("team", "/team"),
    ("tag0", "/tags/0"),
    ("tag1", "/tags/1"),
    ("tag2", "/tags/2"),
    ("date", "/date"),
    ("status", "/okf_status"),
    ("stale", "/okf_stale_after"),
    ("source", "/source"),
];

pub fn scheme() -> Result<Scheme> {
    let fields =
        FIELDS.iter().map(|(name, _)| (*name, Type::Bytes)).chain([("lasting", Type::Bool)]);
    let scheme = Scheme::try_from_iter(fields.map(|(name, kind)| (name.to_owned(), kind)));
    Ok(scheme.map_err(|error| error.to_string())?)
}

pub fn documents<'a>(
    documents: &'a [Canonical],
    scheme: &'a Scheme,
) -> Result<Vec<ExecutionContext<'a>>> {
    let context = |document: &'a Canonical| {
        let (document, mut context) = (document.as_value(), ExecutionContext::new(scheme));
        for (name, pointer) in FIELDS {
            let text = document.pointer(pointer).and_then(|value| value.as_str());
            context.set_field_value(name, text.unwrap_or_default())?;
        }
        context
            .set_field_value("lasting", document.get("okf_stale_after").is_none())
            .map(|()| context)
    };
    documents
        .iter()
        .map(|document| Ok(context(document).map_err(|error| error.to_string())?))
        .collect()
}

pub fn contender<'a>(
    query: Query,
    scheme: &'a Scheme,
    documents: &'a [ExecutionContext<'a>],
) -> Result<Contender<'a>> {
    let text = match query {
        Query::Equality => r#"team == "team-7""#.to_owned(),
        Query::InTags => {
            [0, 1, 2].map(|at| format!(r#"tag{at} == "tag-7" or tag{at} == "tag-21""#)).join(" or ")
        }
        Query::DateRange => format!(r#"date >= "{MARCH}" and date < "{APRIL}""#),
        Query::Freshness => format!(r#"status != "draft" and (lasting or stale > "{NOW}")"#),
        _ => format!(r#"source in {{"{}"}}"#, long_list().join(r#"" ""#)),
    };
    let filter = scheme.parse(&text).map_err(|error| error.to_string())?.compile();
    Ok(Box::new(move || bitset(documents, |context| filter.execute(context).unwrap_or_default())))
}
