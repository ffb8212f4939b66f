//! Each test has two arms. One compares `json_extract`, the other searches a list with
//! `json_each`. A list extracts as text that starts with `[`, so one index serves both.

use filterc::plan::{Check, Test};
use filterc_backend::sql::{Bindings, Param};

use super::json_value::{Comparisons, Operand};
use super::spelling::{alias_besides, create_index, identifier};
use crate::dialect::{Lookup, QualifiedColumn};
use crate::indexes::Index;
use crate::terms::{SHORT_LIST, any, quoted};

/// The columns of `json_each`, which would hide an unqualified column of the same name.
const JSON_EACH_COLUMNS: [&str; 13] = [
    "key", "value", "type", "atom", "id", "parent", "fullkey", "path", "json", "root", "rowid",
    "oid", "_rowid_",
];

pub fn index(
    table: &[String],
    column: &str,
    lookup: &Lookup<'_>,
    is_modern: bool,
) -> Option<Index> {
    let field = lookup.test.field();
    if *lookup.test.check() == Check::Exists || lookup.expects_list {
        return None;
    }
    let key = format!("json_extract({}, {})", identifier(column), path(field, is_modern)?);
    let statement = match lookup.test.check() {
        Check::OneOf(values) if values.len() <= SHORT_LIST => {
            create_index(table, &[column, field], &key)?
        }
        // Such an index also answers the term that keeps the test from being null.
        _ => {
            create_index(table, &[column, field, "present"], &key)?
                + &format!(" WHERE {key} IS NOT NULL")
        }
    };
    Some(Index { statement, caveat: None })
}

/// A column of JSON, and how a subquery reaches it.
pub struct JsonSource<'a> {
    column: &'a str,
    alias: &'static str,
    is_hidden: bool,
    is_modern: bool,
}

/// The rows of a `json_each`.
pub struct Each {
    from: String,
    key: String,
    pub row: Operand,
}

impl Each {
    fn new(from: &str, document: &str, path: Option<&str>, row: &str) -> Self {
        let path = path.map(|path| format!(", {path}")).unwrap_or_default();
        Self {
            from: format!("{from}json_each({document}{path}) AS {row}"),
            key: format!("{row}.key"),
            row: Operand::new(document, &format!("{row}.fullkey"))
                .read_as(format!("{row}.atom"), format!("{row}.type")),
        }
    }

    fn has(&self, condition: &str) -> String {
        format!("EXISTS (SELECT 1 FROM {} WHERE {condition})", self.from)
    }

    /// An object's members are no items.
    pub fn has_item(&self, condition: &str) -> String {
        self.has(&format!("{condition} AND typeof({}) <> 'text'", self.key))
    }

    pub fn passes(&self, alternatives: &[Comparisons]) -> String {
        let passes = |one: &Comparisons| one.on_some_row(&self.row, |item| self.has_item(item));
        any(alternatives.iter().map(passes).collect())
    }
}

impl<'a> JsonSource<'a> {
    pub fn new(column: &'a QualifiedColumn<'_>, is_modern: bool) -> Self {
        let is_taken =
            JSON_EACH_COLUMNS.iter().any(|taken| taken.eq_ignore_ascii_case(column.name));
        Self {
            column: &column.sql,
            alias: alias_besides(column.table),
            is_hidden: is_taken && column.table.is_none(),
            is_modern,
        }
    }

    pub fn each(&self, path: Option<&str>) -> Each {
        let Self { column, alias, .. } = self;
        if !self.is_hidden {
            return Each::new("", column, path, alias);
        }
        let from = format!("(SELECT {column} AS doc) AS {alias}_row, ");
        Each::new(&from, &format!("{alias}_row.doc"), path, alias)
    }

    pub fn comparisons(&self, check: &Check, bindings: &mut Bindings) -> Vec<Comparisons> {
        Comparisons::alternatives(check, self.is_modern, bindings)
    }

    pub fn passes(&self, lookup: &Lookup<'_>, bindings: &mut Bindings) -> String {
        let Some(path) = path(lookup.test.field(), self.is_modern) else {
            return self.under_key(lookup.test, bindings);
        };
        let field = Operand::new(self.column, &path);
        if *lookup.test.check() == Check::Exists {
            return format!("({} IS NOT NULL)", field.json_type);
        }
        let alternatives = self.comparisons(lookup.test.check(), bindings);
        // A single value comes out of `json_each` as its one item, and so does a string that only
        // looks like a list.
        let in_list = self.each(Some(&path)).passes(&alternatives);
        if lookup.expects_list {
            // No index narrows down lists.
            return in_list;
        }
        let list = format!(r"({} BETWEEN '[' AND '\' AND {in_list})", field.value);
        if lookup.uses_index {
            return any(alternatives
                .iter()
                .flat_map(|one| one.on_indexed(&field))
                .chain([list])
                .collect());
        }
        let single = alternatives.iter().map(|one| one.on_extracted(&field));
        format!("({} IS 1)", any(single.chain([list]).collect()))
    }

    fn under_key(&self, test: &Test, bindings: &mut Bindings) -> String {
        let entries = self.each(None);
        let entry = self.alias;
        let is_field = format!("{entry}.key = {}", bindings.bind(Param::Text(test.field().into())));
        if *test.check() == Check::Exists {
            return entries.has(&is_field);
        }
        let alternatives = self.comparisons(test.check(), bindings);
        let mut arms: Vec<_> = alternatives.iter().map(|one| one.on_row(&entries.row)).collect();
        let list = format!("iif({entry}.type = 'array', {entry}.value, NULL)");
        arms.push(Each::new("", &list, None, &format!("{entry}_item")).passes(&alternatives));
        entries.has(&format!("{is_field} AND {}", any(arms)))
    }
}

/// Plain names are spelled as people spell them, so that existing indexes match. SQLite before 3.47
/// compares a path with a key as it is escaped, so only names that no writer escapes have one there.
fn path(field: &str, is_modern: bool) -> Option<String> {
    let has_only =
        |others: &str| field.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c));
    if has_only("_") {
        return Some(quoted(&format!("$.{field}"), '\''));
    }
    (is_modern || has_only("_ -"))
        .then(|| quoted(&format!("$.{}", serde_json::Value::from(field)), '\''))
}
