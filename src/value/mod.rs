//! The values that filters compare: strings, numbers and booleans.

mod number;
mod scalar;

pub use number::Number;
pub use scalar::{Scalar, ScalarRef, ScalarType};
