//! Chroma's `where`: on derived keys, or on a collection as it is.

mod derived;
mod native;
mod predicate;
mod storable;

use crate::options::{SCHEMA, Values};
use crate::target::Compiler;
use crate::{OptionError, Spec, Stores};

pub const DERIVED: Spec = Spec {
    name: "chroma",
    engine: "chroma",
    about: "Derived keys in Chroma",
    complete: false,
    stores: Stores::Beside(derived::KEY),
    options: &[SCHEMA],
    needs: &[],
    open: |_| Ok(Box::new(derived::Derived)),
};

pub const NATIVE: Spec = Spec {
    name: "chroma-native",
    engine: "chroma",
    about: "An unchanged Chroma collection",
    complete: false,
    stores: Stores::AsIs,
    options: &[SCHEMA],
    needs: &[SCHEMA.name],
    open: native,
};

fn native(values: &Values) -> Result<Box<dyn Compiler>, OptionError> {
    Ok(Box::new(native::Native(values.schema().cloned().unwrap_or_default())))
}
