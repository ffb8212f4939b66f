//! Filters from Rust code.

use std::ops::Not;

use crate::ast::{Condition, Expr, Operator};
use crate::diagnostic::past_limit::too_deep;
use crate::wording::name;
use crate::{Code, Diagnostic, Error, Filter, Number, Scalar, Span, limits};

/// No valid filter's expression is taller: each level of JSON adds a conjunction and one operator.
const MAX_HEIGHT: usize = 2 * (limits::DEPTH + 1);

/// Starts a condition on a field.
///
/// ```
/// use filterc::field;
///
/// let recent = field("year").gte(2024).or(!field("year").exists());
/// let filter = field("tags").is_in(["hr", "finance"]).and(recent).build()?;
/// assert_eq!(filter.to_string(), r#"tags in ["hr", "finance"] and (year >= 2024 or not (year exists))"#);
/// # Ok::<(), filterc::Error>(())
/// ```
pub fn field(name: impl Into<String>) -> FieldBuilder {
    FieldBuilder(name.into())
}

/// A field that waits for its operator. See [`field`].
#[derive(Clone, Debug)]
#[must_use]
pub struct FieldBuilder(String);

/// A filter under construction. Faults surface in [`build`](Self::build); `!` negates.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder(Result<Expr, Error>);

/// A string, number or boolean for the builder. NaN, the infinities and integers outside `i64`
/// convert too, and make [`Builder::build`] fail.
#[derive(Clone, Debug)]
pub struct Operand(Result<Scalar, Error>);

macro_rules! comparisons {
    ($($(#[$doc:meta])+ $method:ident => $operator:ident,)+) => {$(
        $(#[$doc])+
        pub fn $method(self, value: impl Into<Operand>) -> Builder {
            self.test(value.into().0.map(Operator::$operator))
        }
    )+};
}

impl FieldBuilder {
    comparisons! {
        /// `$eq`: some value equals this one.
        eq => Eq,
        /// `$ne`: no value equals this one, so also when the field is missing.
        ne => Ne,
        /// `$gt`: some value of the same type is above this one.
        gt => Gt,
        /// `$gte`: some value of the same type is this one or above.
        gte => Gte,
        /// `$lt`: some value of the same type is below this one.
        lt => Lt,
        /// `$lte`: some value of the same type is this one or below.
        lte => Lte,
    }

    /// `$in`: some value equals one of these.
    pub fn is_in(self, values: impl IntoIterator<Item: Into<Operand>>) -> Builder {
        self.test(scalars(values).map(Operator::In))
    }

    /// `$contains`: each of these equals some value.
    pub fn contains(self, values: impl IntoIterator<Item: Into<Operand>>) -> Builder {
        self.test(scalars(values).map(Operator::Contains))
    }

    /// `$exists: true`: the key is present.
    pub fn exists(self) -> Builder {
        self.test(Ok(Operator::Exists(true)))
    }

    /// `$exists: false`: the key is absent.
    pub fn missing(self) -> Builder {
        self.test(Ok(Operator::Exists(false)))
    }

    fn test(self, operator: Result<Operator, Error>) -> Builder {
        // Printed as a key, such a name would turn into an operator.
        if self.0.starts_with('$') {
            let message = format!("a field name cannot start with `$`, as {} does", name(&self.0));
            return Builder(Err(error(Code::InvalidField, message)));
        }
        let field = self.0.into();
        let span = Span::default();
        let condition = |operator| Condition { field, operator, field_span: span, span };
        Builder(operator.map(condition).map(Expr::Condition))
    }
}

impl Builder {
    /// All parts hold. No parts is an error, as `$and: []` is.
    pub fn all(parts: impl IntoIterator<Item: Into<Self>>) -> Self {
        Self::group("all", parts, Expr::all)
    }

    /// At least one part holds. No parts is an error, as `$or: []` is.
    pub fn any(parts: impl IntoIterator<Item: Into<Self>>) -> Self {
        Self::group("any", parts, Expr::any)
    }

    /// Both hold.
    pub fn and(self, other: impl Into<Self>) -> Self {
        Self::all([self, other.into()])
    }

    /// At least one holds.
    pub fn or(self, other: impl Into<Self>) -> Self {
        Self::any([self, other.into()])
    }

    /// Validates the filter, with the same rules and limits as the parser.
    pub fn build(self) -> Result<Filter, Error> {
        Filter::from_expr(&self.0?)
    }

    fn group(
        method: &str,
        parts: impl IntoIterator<Item: Into<Self>>,
        join: fn(Vec<Expr>) -> Expr,
    ) -> Self {
        let parts: Result<Vec<_>, _> = parts.into_iter().map(|part| part.into().0).collect();
        Self(parts.and_then(|parts| {
            if parts.is_empty() {
                return Err(error(Code::EmptyOperand, format!("`Builder::{method}` got no parts")));
            }
            within_height(join(parts))
        }))
    }
}

impl Not for Builder {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.and_then(|expr| within_height(Expr::Not(Box::new(expr)))))
    }
}

impl From<Filter> for Builder {
    fn from(filter: Filter) -> Self {
        Self(Ok(filter.expr))
    }
}

/// Refuses early what `build` would refuse, since printing or dropping a tall tree recurses.
fn within_height(expr: Expr) -> Result<Expr, Error> {
    fn height(expr: &Expr) -> usize {
        expr.parts().iter().map(|part| 1 + height(part)).max().unwrap_or(0)
    }
    if height(&expr) < MAX_HEIGHT {
        Ok(expr)
    } else {
        Err(Error::new("", too_deep(Span::default())))
    }
}

fn scalars(values: impl IntoIterator<Item: Into<Operand>>) -> Result<Vec<Scalar>, Error> {
    values.into_iter().map(|value| value.into().0).collect()
}

fn error(code: Code, message: String) -> Error {
    Error::new("", Diagnostic::new(code, Span::default(), message))
}

macro_rules! operands {
    ($($source:ty),+ => |$value:ident| $convert:expr) => {$(
        impl From<$source> for Operand {
            fn from($value: $source) -> Self {
                Self($convert)
            }
        }
    )+};
}

operands!(Scalar => |value| Ok(value));
operands!(bool => |value| Ok(Scalar::Bool(value)));
operands!(String => |value| Ok(Scalar::String(value)));
operands!(&str, &String => |value| Ok(Scalar::String(value.to_owned())));
operands!(i32, u32 => |value| Ok(Scalar::Number(i64::from(value).into())));
operands!(i64 => |value| Ok(Scalar::Number(value.into())));
operands!(u64, usize => |value| match i64::try_from(value) {
    Ok(integer) => Ok(Scalar::Number(integer.into())),
    Err(_) => Err(error(Code::InvalidOperand, format!("{value} does not fit a 64-bit integer"))),
});
operands!(f64 => |value| match Number::from_f64(value) {
    Some(number) => Ok(Scalar::Number(number)),
    None => Err(error(Code::InvalidOperand, format!("{value} is not a finite number"))),
});
