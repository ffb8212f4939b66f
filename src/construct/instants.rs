//! Points in time as operands, for languages that have a type for them.

use crate::ast::{Condition, Expr};
use crate::columns::{Columns, declared};
use crate::schema::{Schema, TimestampFormat, ValueType};
use crate::wording::name;
use crate::{Code, Diagnostic, Error, Filter, Scalar};

impl Filter {
    /// Rewrites points in time in the format of their fields, which the schema or the columns
    /// must give. The JSON Pointers say which operands those are, and each holds a time in UTC,
    /// such as `2026-03-01T10:00:00.5Z`.
    ///
    /// A bound between two stored times selects the same ones as before.
    pub fn with_instants(
        &self,
        pointers: &[String],
        schema: Option<&Schema>,
        columns: Option<&Columns>,
    ) -> Result<Self, Error> {
        let fail = |diagnostic| Error::new(self.source(), diagnostic);
        let tree = self.form().parse(self.source()).map_err(|diagnostic| fail(*diagnostic))?;
        let declared = declared(schema, columns);
        let pointers: foldhash::HashSet<&str> = pointers.iter().map(String::as_str).collect();
        let mut rewritten = foldhash::HashMap::default();
        for condition in self.expr().conditions() {
            let own = tree.pointer_to(condition.span);
            let is_instant =
                |at: usize| pointers.contains(&*own) || pointers.contains(&*format!("{own}/{at}"));
            let values = condition.operator.values().iter().enumerate();
            let instants: Vec<_> =
                values.filter(|(at, _)| is_instant(*at)).map(|(_, v)| v).collect();
            if instants.is_empty() {
                continue;
            }
            let field = declared.as_ref().and_then(|schema| schema.field(condition.field()));
            let Some(ValueType::Timestamp(format)) = field.map(|field| field.value_type()) else {
                return Err(fail(Diagnostic { pointer: own, ..without_format(condition) }));
            };
            rewritten.insert(condition.span.range(), in_format(condition, &instants, format));
        }
        let replacement = |expr: &Expr| match expr {
            Expr::Condition(condition) => rewritten.get(&condition.span.range()).cloned(),
            _ => None,
        };
        Self::from_expr(&self.expr().rewritten(&replacement))
    }
}

fn without_format(condition: &Condition) -> Diagnostic {
    let field = name(condition.field());
    let message = format!("{field} is compared with a point in time, but has no known format");
    let help = "dates are compared as text: pass a schema or columns that declare the field as a \
                timestamp, or write the time as a string in the format that you store";
    Diagnostic::new(Code::InvalidOperand, condition.span, message).with_help(help)
}

fn in_format(condition: &Condition, instants: &[&Scalar], format: TimestampFormat) -> Expr {
    let micros = |value: &Scalar| {
        let text = value.as_str()?;
        TimestampFormat::of(text)?.parse(text)
    };
    let instants: foldhash::HashSet<&str> = instants.iter().filter_map(|v| v.as_str()).collect();
    // A time that the format cannot write stays as it is, and so equals no stored one.
    let as_stored = |value: &Scalar| {
        micros(value)
            .filter(|_| value.as_str().is_some_and(|text| instants.contains(text)))
            .and_then(|instant| format.format_exactly(instant))
            .map_or_else(|| value.clone(), Scalar::String)
    };
    let operator = match condition.operator.values().first().and_then(micros) {
        Some(instant) if condition.operator.is_range() => {
            format.bound(&condition.operator, instant)
        }
        _ => condition.operator.with_values(as_stored),
    };
    Expr::Condition(Condition { operator, ..condition.clone() })
}
