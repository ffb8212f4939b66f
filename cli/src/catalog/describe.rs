use filterc::columns::{Column, ColumnType, Columns, Rest};

use super::found::{Catalog, Found, is_named_like_metadata};
use crate::exit::{Result, Stop};
use crate::output;

/// Says on standard error what it leaves out, and why.
pub fn describe(table: &mut dyn Catalog, wanted_rest: Option<&str>) -> Result<Columns> {
    let found = table.columns();
    let mut columns = Columns::default();
    columns.rest = rest(&found, wanted_rest)?;
    let is_rest = |name: &str| columns.rest.as_ref().is_some_and(|rest| rest.name == name);
    for found in found {
        let (name, reason) = match found {
            Found::Typed(Column { name, .. }) | Found::Json(Rest { name, .. })
                if is_rest(&name) =>
            {
                continue;
            }
            Found::Typed(column) if filterc::field(&column.name).exists().build().is_ok() => {
                columns.fields.insert(column.name.clone(), column);
                continue;
            }
            Found::Typed(column) => {
                (column.name, "no filter can name it; add it under another name".into())
            }
            Found::Json(json) => {
                (json.name, "only one JSON column is read; --rest picks it".into())
            }
            Found::Unfit(name, reason) => (name, reason),
        };
        columns.left_out.insert(name, reason);
    }
    if let Some(rest) = &columns.rest {
        for name in table.hidden_keys(rest, &Vec::from_iter(&columns.fields))? {
            let reason = format!(
                "it hides a key of that name in `{}`; list the column under another name to filter on both",
                rest.name
            );
            columns.fields.remove(&name);
            columns.left_out.insert(name, reason);
        }
    } else {
        output::note("there is no JSON column for other fields, so filters on those are refused");
    }
    for (name, reason) in &columns.left_out {
        output::note(&format!("left out `{name}`: {reason}"));
    }
    Ok(columns)
}

fn rest(found: &[Found], wanted: Option<&str>) -> Result<Option<Rest>> {
    let mut candidates: Vec<_> = (found.iter())
        .filter_map(|found| match found {
            Found::Json(json) => Some(json.clone()),
            Found::Typed(text) if wanted.is_some() && text.column_type == ColumnType::Text => {
                Some(Rest::new(&text.name, false))
            }
            _ => None,
        })
        .collect();
    if let Some(wanted) = wanted {
        let missing =
            || Stop::Input(format!("--rest: the table has no JSON or text column `{wanted}`"));
        return candidates
            .into_iter()
            .find(|json| json.name == wanted)
            .ok_or_else(missing)
            .map(Some);
    }
    if candidates.len() > 1 {
        candidates.retain(|json| is_named_like_metadata(&json.name));
    }
    Ok(candidates.pop().filter(|_| candidates.is_empty()))
}
