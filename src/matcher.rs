//! The in-memory evaluator.

use foldhash::HashSet;

use crate::plan::{Check, Plan, Range, Test};
use crate::{Document, Filter, Number, Scalar, ScalarRef};

/// Up to this many values, comparing each beats hashing.
const SHORT_LIST: usize = 8;

/// A filter compiled for testing documents in memory. Make it once with
/// [`Filter::matcher`] and share it: it is `Send + Sync`, and matching
/// does not allocate.
#[derive(Clone, Debug)]
pub struct Matcher(Step);

#[derive(Clone, Debug)]
enum Step {
    All(Box<[Step]>),
    Any(Box<[Step]>),
    Field { name: Box<str>, probe: Probe, expected: bool },
}

#[derive(Clone, Debug)]
enum Probe {
    Exists,
    /// A short list of nothing but strings, which is the usual test.
    Strings(Box<[Box<str>]>),
    Short(Box<[Scalar]>),
    Long(Box<ValueSet>),
    Range(Range),
}

#[derive(Clone, Debug, Default)]
struct ValueSet {
    booleans: [bool; 2],
    numbers: HashSet<Number>,
    strings: HashSet<Box<str>>,
}

impl Filter {
    /// Compiles the filter for testing documents in memory.
    pub fn matcher(&self) -> Matcher {
        self.plan().matcher()
    }
}

impl Plan {
    /// Compiles the plan for testing documents in memory.
    pub fn matcher(&self) -> Matcher {
        Matcher(self.fold(Step::field, |all| Step::All(all.into()), |any| Step::Any(any.into())))
    }
}

impl Matcher {
    /// Whether the document passes the filter.
    #[inline]
    pub fn matches(&self, document: &(impl Document + ?Sized)) -> bool {
        self.0.holds(document)
    }
}

impl Step {
    fn field(test: &Test, expected: bool) -> Self {
        let probe = match test.check() {
            Check::Exists => Probe::Exists,
            Check::OneOf(values) if values.len() <= SHORT_LIST => {
                let strings = values.iter().map(|value| value.as_str().map(Box::from));
                strings
                    .collect::<Option<_>>()
                    .map_or_else(|| Probe::Short(values[..].into()), Probe::Strings)
            }
            Check::OneOf(values) => Probe::Long(Box::new(ValueSet::new(values))),
            Check::Range(range) => Probe::Range(range.clone()),
        };
        Self::Field { name: test.field().into(), probe, expected }
    }

    #[inline(always)]
    fn holds(&self, document: &(impl Document + ?Sized)) -> bool {
        match self {
            Self::All(steps) => !Self::any_gives(false, steps, document),
            Self::Any(steps) => Self::any_gives(true, steps, document),
            Self::Field { name, probe, expected } => probe.passes(document, name) == *expected,
        }
    }

    /// The only call that recurses, so that a test on a field needs none.
    #[inline(never)]
    fn any_gives(outcome: bool, steps: &[Self], document: &(impl Document + ?Sized)) -> bool {
        steps.iter().any(|step| step.holds(document) == outcome)
    }
}

impl Probe {
    #[inline]
    fn passes(&self, document: &(impl Document + ?Sized), field: &str) -> bool {
        let found = match self {
            Self::Exists => return document.any_value(field, |_| true).is_some(),
            Self::Strings(list) => document.any_value(field, |value| {
                matches!(value, ScalarRef::String(text) if list.iter().any(|item| is_same(item, text)))
            }),
            Self::Short(list) => {
                document.any_value(field, |value| list.iter().any(|item| item.as_ref() == value))
            }
            Self::Long(set) => document.any_value(field, |value| set.contains(value)),
            Self::Range(range) => {
                let (mut lower_met, mut upper_met) = (false, false);
                document.any_value(field, |value| {
                    let (lower, upper) = range.met_by(value);
                    lower_met |= lower;
                    upper_met |= upper;
                    lower_met && upper_met
                })
            }
        };
        found == Some(true)
    }
}

/// Length alone is often equal by chance. With the last byte, the branch becomes easy to predict.
#[inline(always)]
fn is_same(a: &str, b: &str) -> bool {
    let outline = |text: &str| text.len() << 8 | usize::from(text.bytes().next_back().unwrap_or(0));
    outline(a) == outline(b) && a == b
}

impl ValueSet {
    fn new(values: &[Scalar]) -> Self {
        let mut set = Self::default();
        for value in values {
            match value {
                Scalar::Bool(value) => set.booleans[usize::from(*value)] = true,
                Scalar::Number(number) => set.numbers.extend([*number]),
                Scalar::String(text) => set.strings.extend([text.as_str().into()]),
            }
        }
        set
    }

    #[inline]
    fn contains(&self, value: ScalarRef<'_>) -> bool {
        match value {
            ScalarRef::Bool(value) => self.booleans[usize::from(value)],
            ScalarRef::Number(number) => self.numbers.contains(&number),
            ScalarRef::String(text) => self.strings.contains(text),
        }
    }
}
