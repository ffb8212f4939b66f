//! Compiles [`filterc`] filters to Chroma's `where`: on derived keys, or on a collection as it is.

mod derived;
mod native;
mod predicate;
mod storable;

use filterc_backend::options::{CheckedOptions, Fields, SCHEMA};
use filterc_backend::{Opened, Spec, Stores};

/// The target `chroma`.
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

/// The target `chroma-native`.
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

fn native(options: &CheckedOptions) -> Opened {
    Ok(Box::new(native::Native(options.read::<Fields>()?.schema.unwrap_or_default())))
}
