//! Which decimals stand for a number: those that are nearer to it than to its neighbours.

use std::ops::Bound::{self, Excluded, Included};

use crate::Number;

/// From here to 2^63, the language has every integer and nothing between them.
const ONLY_INTEGERS: u64 = 1 << 53;
const LIMB: u64 = 1_000_000_000;

/// The least and the greatest decimal that stands for the number, exactly and as text.
///
/// A tie goes to the even float, as when JSON is read, or else to the integer farther from zero.
pub fn decimal_bounds(number: Number) -> (Bound<String>, Bound<String>) {
    let (size, whole) = (number.to_f64().abs(), number.as_i64().map(i64::unsigned_abs));
    let whole = whole.or((size == 2_f64.powi(63)).then_some(1 << 63));
    let outer = match whole {
        Some(whole @ ONLY_INTEGERS..0x8000_0000_0000_0000) => Excluded(format!("{whole}.5")),
        _ => above(size),
    };
    let negated = |bound: Bound<String>| bound.map(|size| format!("-{size}"));
    let inner = match whole {
        Some(0) => negated(outer.clone()),
        Some(whole) if whole > ONLY_INTEGERS => Included(format!("{}.5", whole - 1)),
        _ => match above(size.next_down()) {
            Included(edge) => Excluded(edge),
            Excluded(edge) => Included(edge),
            open => open,
        },
    };
    if number.to_f64() < 0.0 { (negated(outer), negated(inner)) } else { (inner, outer) }
}

/// Halfway to the next float.
fn above(float: f64) -> Bound<String> {
    let (exponent, fraction) = ((float.to_bits() >> 52) as i32, float.to_bits() & ((1 << 52) - 1));
    let mantissa = if exponent == 0 { fraction } else { fraction | 1 << 52 };
    let halfway = exactly(2 * mantissa + 1, exponent.max(1) - 1076);
    if mantissa % 2 == 0 { Included(halfway) } else { Excluded(halfway) }
}

/// `mantissa` times two to the `power`. A half is five tenths.
fn exactly(mantissa: u64, power: i32) -> String {
    let (factor, mut left): (u64, _) = (if power < 0 { 5 } else { 2 }, power.unsigned_abs());
    let mut limbs = vec![mantissa % LIMB, mantissa / LIMB];
    while left > 0 {
        let (steps, mut carry) = (left.min(12), 0);
        for limb in &mut limbs {
            let product = *limb * factor.pow(steps) + carry;
            (*limb, carry) = (product % LIMB, product / LIMB);
        }
        limbs.extend((carry > 0).then_some(carry));
        left -= steps;
    }
    let digits: String = limbs.iter().rev().map(|limb| format!("{limb:09}")).collect();
    let (first, others) = digits.trim_start_matches('0').split_at(1);
    format!("{first}.{others}e{}", others.len() as i32 + power.min(0))
}
