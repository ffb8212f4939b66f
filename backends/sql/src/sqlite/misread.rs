//! SQLite before 3.47 can read a JSON number as the float beside it, if the text lies almost halfway
//! between the two. Where that would change an answer, the stored text decides.

use filterc::{Number, Scalar};
use filterc_backend::sql::{Bindings, Param};

use crate::terms::{all, any};

/// It computes with 64 bits, and rounds up to twenty times. That is two parts in this many.
const PRECISION: u128 = 1_000_000_000_000_000_000;
/// Beyond this power of ten, it is off by up to [`FARTHEST`] floats whatever the digits.
const EXTREME: i32 = 40;
const FARTHEST: i8 = 2;

/// The stored numbers on which a comparison may give the wrong answer, as lists of spellings.
pub struct Correction {
    /// Comparisons that all of them meet however they are read, for an index to serve.
    zone: Vec<String>,
    passing: Option<String>,
    failing: Option<String>,
}

impl Correction {
    /// `None` if no misreading near the operands, which are ascending, can change what `passes`.
    pub fn near(
        operands: &[Scalar],
        passes: impl Fn(&Scalar) -> bool,
        bindings: &mut Bindings,
    ) -> Option<Self> {
        let passes =
            |float: f64| Number::from_f64(float).is_some_and(|n| passes(&Scalar::Number(n)));
        let floats = operands.iter().filter_map(Scalar::as_number).map(Number::to_f64);
        let mut doubtful: Vec<_> = (floats.flat_map(around))
            .filter(|&stored| {
                readings(stored).into_iter().any(|read| passes(read) != passes(stored))
            })
            .collect();
        doubtful.sort_by(f64::total_cmp);
        doubtful.dedup();

        let edges = [
            (">=", beside(*doubtful.first()?, -FARTHEST)),
            ("<=", beside(*doubtful.last()?, FARTHEST)),
        ];
        let zone = (edges.into_iter().filter(|(_, edge)| edge.is_finite()))
            .map(|(sign, edge)| format!("{sign} {}", bindings.bind(Param::Real(edge))))
            .collect();
        let [passing, failing] = [true, false].map(|answer| {
            let floats = doubtful.iter().filter(|float| passes(**float) == answer);
            let texts: Vec<_> = floats.flat_map(|float| spellings(*float)).collect();
            let list = || Param::Text(serde_json::json!(texts).to_string());
            (!texts.is_empty()).then(|| bindings.bind(list()))
        });
        Some(Self { zone, passing, failing })
    }

    pub fn apply(&self, as_read: &str, value: &str, spelling: &str) -> String {
        let is_among = |list: &String| {
            let zone = self.zone.iter().map(|edge| format!("{value} {edge}"));
            let spelled = format!("{spelling} IN (SELECT atom FROM json_each({list}))");
            all(zone.chain([spelled]).collect())
        };
        let is_not_failing = self.failing.iter().map(|list| format!("NOT {}", is_among(list)));
        let rightly_read = all([as_read.to_owned()].into_iter().chain(is_not_failing).collect());
        any([rightly_read].into_iter().chain(self.passing.iter().map(is_among)).collect())
    }
}

/// JSON for the float that lies close enough to it for any version.
pub fn safe_text(float: f64) -> String {
    if readings(float).is_empty() { format!("{float:?}") } else { format!("{float:.17e}") }
}

fn beside(float: f64, steps: i8) -> f64 {
    (0..steps.abs()).fold(float, |at, _| if steps < 0 { at.next_down() } else { at.next_up() })
}

fn around(float: f64) -> impl Iterator<Item = f64> {
    (-FARTHEST..=FARTHEST).map(move |steps| beside(float, steps)).filter(|near| near.is_finite())
}

/// What else the float's shortest text may be read as. A whole number is stored as an integer.
fn readings(float: f64) -> Vec<f64> {
    let text = format!("{:e}", float.abs());
    let (digits, power) = text.split_once('e').unwrap_or_default();
    let digits = digits.replace('.', "");
    let power: i32 = power.parse().unwrap_or_default();
    if Number::from_f64(float).and_then(Number::as_i64).is_some() {
        return Vec::new();
    } else if power.abs() > EXTREME {
        let near = (-FARTHEST..=FARTHEST).map(|steps| beside(float, steps));
        return near.filter(|read| read / float > 0.0).collect();
    }
    let read = |factor: u128| {
        let digits_off = digits.parse::<u128>().ok()? * factor;
        let size: f64 =
            format!("{digits_off}e{}", power + 1 - digits.len() as i32 - 18).parse().ok()?;
        Some(size.copysign(float)).filter(|read| *read != float)
    };
    [PRECISION - 2, PRECISION + 2].into_iter().filter_map(read).collect()
}

/// How JSON writers spell the shortest digits, each as a list that has it twice.
fn spellings(float: f64) -> Vec<String> {
    let scientific = format!("{float:e}");
    let (digits, power) = scientific.split_once('e').unwrap_or_default();
    let power: i32 = power.parse().unwrap_or_default();
    let mut texts =
        vec![format!("{digits}e{power:+}"), format!("{digits}e{power:+03}"), scientific.clone()];
    texts.extend((power.abs() <= 21).then(|| float.to_string()));
    texts.dedup();
    texts.iter().map(|text| format!("[{text},{text}]")).collect()
}
