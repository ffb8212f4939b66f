//! A table of typed columns for a load of documents, so that every case runs on one. A field that
//! no type can hold stays in the JSON column.

use std::collections::BTreeMap;

use filterc::columns::{Column, ColumnType, Columns, Items, Rest, Values, narrow};
use filterc::plan::Check;
use filterc::schema::TimestampFormat;
use filterc::{Canonical, ScalarRef};
use serde_json::{Map, Value};

/// Engines allow some more.
const MAX_COLUMNS: usize = 100;
const MAX_LABEL_BYTES: usize = 63;

/// Whether the target can test a column, or one of arrays, of this type.
pub type CanTest<'a> = &'a dyn Fn(ColumnType, bool) -> bool;

/// Whether even an engine without enums, UUIDs and lists of times can store the type.
pub fn is_in_every_engine(column_type: ColumnType) -> bool {
    use ColumnType::{Boolean, Date, Float32, Float64, Int64, Text};
    matches!(column_type, Text | Boolean | Int64 | Float32 | Float64 | Date)
}

/// Where several types would do, `choice` picks one.
pub fn infer(documents: &[Canonical], choice: usize, can_test: CanTest<'_>) -> Columns {
    let mut stored = BTreeMap::<_, Vec<_>>::new();
    for field in documents.iter().flat_map(Canonical::fields) {
        stored.entry(field.name()).or_default().push(field.json());
    }
    let mut columns = Columns::default();
    columns.rest = Some(Rest::new("metadata", choice.is_multiple_of(2)));
    for (at, (field, stored)) in stored.into_iter().take(MAX_COLUMNS).enumerate() {
        // Among them the names that our own subqueries use.
        let name = ["value", "item", "fv", "a :b%?$1 \"`"]
            .get(at)
            .map_or(format!("c{at}"), |n| n.to_string());
        columns.fields.extend(
            column(name, &stored, choice / 2 + at, can_test).map(|column| (field.into(), column)),
        );
    }
    columns
}

fn column(name: String, stored: &[&Value], choice: usize, can_test: CanTest<'_>) -> Option<Column> {
    let items = stored.iter().flat_map(|value| items(value)).filter(|item| !item.is_null());
    let values: Vec<_> = items.map(ScalarRef::from_json).collect::<Option<_>>()?;
    let format = values.first().and_then(|value| match value {
        ScalarRef::String(text) => TimestampFormat::of(text),
        _ => None,
    });
    let is_array = stored.iter().any(|value| value.is_array());
    let needs_no_value = !is_array && stored.contains(&&Value::Null);

    use ColumnType::{
        Boolean, Date, Decimal, Enum, Float32, Float64, Int64, Text, Timestamp, Uuid,
    };
    let fitting: Vec<_> = [Text, Enum, Uuid, Date, Boolean, Int64, Float32, Float64, Decimal]
        .into_iter()
        .chain([format.map(Timestamp); 2].into_iter().flatten())
        .filter(|&of_type| values.iter().all(|value| holds(of_type, *value)))
        .filter(|&of_type| !needs_no_value || no_value(of_type).is_some())
        .filter(|&of_type| can_test(of_type, is_array))
        .collect();
    let mut column = Column::new(name, *fitting.get(choice.checked_rem(fitting.len())?)?);
    let is_small =
        |value: &ScalarRef<'_>| (ScalarRef::from(-999)..ScalarRef::from(999)).contains(value);
    column.is_array = is_array;
    column.items = match column.column_type {
        Text if is_array && !choice.is_multiple_of(3) => Some(Items::Varchar),
        Int64 if is_array && values.iter().all(is_small) => {
            [None, Some(Items::Smallint), Some(Items::Integer)][choice % 3]
        }
        _ => None,
    };
    if column.column_type == Enum {
        // Not in the order of their text.
        let labels =
            values.iter().filter_map(|value| Value::from(*value).as_str().map(String::from));
        column.labels =
            labels.collect::<std::collections::BTreeSet<_>>().into_iter().rev().collect();
    }
    (column.column_type != Enum || !column.labels.is_empty()).then_some(column)
}

fn items(stored: &Value) -> &[Value] {
    stored.as_array().map_or(std::slice::from_ref(stored), Vec::as_slice)
}

fn holds(column_type: ColumnType, value: ScalarRef<'_>) -> bool {
    let is_short = |text: &str| (1..=MAX_LABEL_BYTES).contains(&text.len());
    match (column_type, value) {
        (ColumnType::Enum, ScalarRef::String(text)) => is_short(text),
        // What DuckDB's widest decimal holds.
        (ColumnType::Decimal, ScalarRef::Number(number)) => {
            let size = number.to_f64().abs();
            number.as_i64().is_some() || (size < 1e15 && format!("{size}").len() <= 18)
        }
        _ => column_type.holds(value),
    }
}

/// What a column holds to be present without a value.
fn no_value(column_type: ColumnType) -> Option<&'static str> {
    match column_type {
        ColumnType::Float32 | ColumnType::Float64 => Some("NaN"),
        ColumnType::Date | ColumnType::Timestamp(_) => Some("infinity"),
        _ => None,
    }
}

/// Takes the typed fields out of a document. Each cell is the text of a value, or a list of those.
pub fn take_cells(document: &mut Value, columns: &Columns) -> Map<String, Value> {
    let mut cells = Map::new();
    for (field, column) in &columns.fields {
        let Some(stored) = document.as_object_mut().and_then(|fields| fields.remove(field)) else {
            continue;
        };
        let text = |item| ScalarRef::from_json(item).map(|value| cell(value, column.column_type));
        let cell = if column.is_array {
            items(&stored).iter().map(text).collect()
        } else {
            text(&stored).or(no_value(column.column_type).map(String::from)).into()
        };
        cells.insert(column.name.clone(), cell);
    }
    cells
}

fn cell(value: ScalarRef<'_>, column_type: ColumnType) -> String {
    let check = Check::OneOf(vec![value.into()]);
    match (narrow(&check, column_type).values(), value) {
        // The start or the very end of the period that the text stands for.
        (Some(Values::Instant(periods)), ScalarRef::String(text))
            if column_type != ColumnType::Date =>
        {
            let is_late = text.bytes().map(usize::from).sum::<usize>() % 2 == 1;
            let micros = if is_late { periods[0].end - 1 } else { periods[0].start };
            TimestampFormat::RFC_3339_MICROS.format(micros)
        }
        (_, ScalarRef::String(text)) => text.to_owned(),
        _ => value.to_string(),
    }
}
