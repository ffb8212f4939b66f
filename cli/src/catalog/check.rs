use filterc::columns::Columns;

use super::found::{Catalog, Found};
use crate::exit::Result;

/// Each way in which the file no longer fits the table.
pub fn check(table: &mut dyn Catalog, file: &Columns) -> Result<Vec<String>> {
    let found = table.columns();
    let find = |name: &str| found.iter().find(|column| column.name() == name);
    let mut problems = Vec::new();
    let mut fitting = Vec::new();
    for (field, column) in &file.fields {
        let name = &column.name;
        match find(name) {
            None => problems.push(format!("the table has no column `{name}`")),
            Some(_) if table.holds(column) => fitting.push((field, column)),
            Some(_) => problems.push(format!("`{name}` holds something else than the file says")),
        }
    }
    // Without it, every other field is refused.
    let Some(rest) = &file.rest else { return Ok(problems) };

    if table.holds_json(rest) {
        let hidden = table.hidden_keys(rest, &fitting)?;
        problems.extend(hidden.iter().map(|field| {
            format!("the column for `{field}` hides a key of that name in `{}`", rest.name)
        }));
    } else {
        problems.push(format!("`{}` is not the JSON column that the file says", rest.name));
    }
    for name in found.iter().map(Found::name) {
        let is_listed = name == rest.name
            || file.left_out.contains_key(name)
            || file.fields.iter().any(|(field, column)| field == name || column.name == name);
        if !is_listed {
            problems.push(format!(
                "the file lacks the column `{name}`, so filters on it read `{}`; add it to \"fields\" or \"left_out\"",
                rest.name
            ));
        }
    }
    Ok(problems)
}
