use std::fmt;

use serde::{Serialize, Serializer};

use super::Severity;

/// Declares each code once; its doc comment is also what `filterc explain CODE` prints.
macro_rules! codes {
    ($($(#[doc = $doc:literal])+ $variant:ident = $name:literal, $severity:ident;)+) => {
        /// The stable code of an error or warning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[doc = $doc])+ $variant,)+
        }

        impl Code {
            /// Every code, errors first.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The code as JSON output and the adapter protocol spell it, such as `nested_path`.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            /// Whether the code is that of an error or of a warning.
            pub fn severity(self) -> Severity {
                match self {
                    $(Self::$variant => Severity::$severity,)+
                }
            }

            /// A paragraph on what the code means and what to write instead.
            pub fn description(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!($($doc),+).trim_start(),)+
                }
            }
        }
    };
}

codes! {
    /// The text is neither JSON nor the text form. JSON needs straight double quotes around keys
    /// and strings, lower-case `true` and `false`, and no comma before a closing bracket.
    Syntax = "syntax", Error;
    /// A key starts with `$` but is no operator. On a field there are `$eq`, `$ne`, `$gt`, `$gte`,
    /// `$lt`, `$lte`, `$in`, `$contains` and `$exists`; on filters, `$and`, `$or` and `$not`. For
    /// `$nin`, write `{"$not": {"f": {"$in": [1, 2]}}}`.
    UnsupportedOperator = "unsupported_operator", Error;
    /// The filter reaches into a field, as `{"a.b": 1}` and `{"a": {"b": 1}}` do. Only top-level
    /// fields can be tested. Often the cause is an operator without its `$`, or a needless
    /// `metadata.` prefix.
    NestedPath = "nested_path", Error;
    /// An operator stands at the wrong level. `$gt` and its kin go under a field, as in
    /// `{"a": {"$gt": 1}}`. `$and`, `$or` and `$not` go around whole filters, as in
    /// `{"$not": {"a": 1}}`.
    MisplacedOperator = "misplaced_operator", Error;
    /// An operator got the wrong kind of value. Comparisons take a string, number or boolean
    /// (ranges no boolean); `$in`, `$and` and `$or` take a list; `$exists` takes `true` or
    /// `false`. Test for a missing field with `$exists`, never with `null`.
    InvalidOperand = "invalid_operand", Error;
    /// `$and`, `$or` or `$contains` has an empty list, or a field has `{}`. That could mean
    /// everything or nothing, so leave the entry out or fill it.
    EmptyOperand = "empty_operand", Error;
    /// A field name is empty or holds U+0000. An empty key is often what a shell left of `$and`
    /// inside double quotes.
    InvalidField = "invalid_field", Error;
    /// An object has the same key twice. Most JSON readers would silently drop one condition.
    /// Merge them, as in `{"d": {"$gte": 1, "$lte": 5}}`.
    DuplicateKey = "duplicate_key", Error;
    /// The filter is past a limit: 4 MiB of text, logic nested 24 deep, 2,000 conditions, 100,000
    /// `$in` values, 8,192 bytes a string, 256 a range bound, 1,024 a field name.
    LimitExceeded = "limit_exceeded", Error;
    /// The filter is valid, but this storage layout cannot run it exactly, and no target ever
    /// approximates. The message names a layout or setting that can.
    NotExpressible = "not_expressible", Error;
    /// A filter of another system has a part without an exact counterpart in this language, such
    /// as `$like`, a nested path or a test for null. Nothing of it is translated: run it on that
    /// system, or take the repair if its label allows.
    Untranslatable = "untranslatable", Error;

    /// `$lte: "2024-12-31"` leaves out `"2024-12-31T10:00:00Z"`, because dates are compared as text
    /// and the longer text sorts later. Write `$lt: "2025-01-01"` to keep the whole day.
    DateOnlyUpperBound = "date_only_upper_bound", Warning;
    /// A bound such as `31.12.2024`, `12/31/2024` or `2024-1-5` is compared as text, where it does
    /// not stand in the order of time. Write `2024-12-31`.
    UnsortableDate = "unsortable_date", Warning;
    /// A bound has an offset such as `+02:00`. Times are compared as text, so the offset is not
    /// applied. Write the instant in UTC, as the stored times should be.
    NonUtcOffset = "non_utc_offset", Warning;
    /// A bound such as `"1000"` is a string. It finds no stored numbers, and among strings `"9"`
    /// sorts after `"10"`. Leave the quotes out.
    QuotedNumber = "quoted_number", Warning;
    /// `$in: []` never holds. If an empty selection means "no restriction", leave the condition out.
    EmptyIn = "empty_in", Warning;
    /// The lower bound of a range is not below the upper, so no single value lies in it. Swap the
    /// bounds, or join them with `$or` for what lies outside.
    ReversedBounds = "reversed_bounds", Warning;
    /// A clause holds for every document, as `a != 1 or a != 2` does. Usually `$or` stands where
    /// `$and` was meant.
    AlwaysTrue = "always_true", Warning;
    /// A clause holds for no document, as `a = 1 and a != 1` does. Usually `$and` stands where
    /// `$or` was meant.
    NeverTrue = "never_true", Warning;
    /// A condition stands twice in one `$and` or `$or`. The second changes nothing, and may be a
    /// copy that was meant to be edited.
    RepeatedCondition = "repeated_condition", Warning;
    /// The filter matches the same documents without this clause, as `a > 1 and a > 5` does
    /// without `a > 1`. Leave it out, or look for the slip that made it needless.
    RedundantCondition = "redundant_condition", Warning;
    /// No document has the field, or the schema does not declare it. Names are exact, including
    /// their case.
    UnknownField = "unknown_field", Warning;
    /// No document has this value in the field. Strings must be equal to the last character: case,
    /// spaces and the Unicode form of umlauts all count.
    UnknownValue = "unknown_value", Warning;
    /// The operand has another type than the stored values, as `"1000"` against `1000`. Types never
    /// convert.
    TypeMismatch = "type_mismatch", Warning;
    /// Most documents lack the field, or have it as null or `[]`. They fail every test for a value,
    /// while null and `[]` still count as present for `$exists`.
    MostlyMissing = "mostly_missing", Warning;
    /// A field that a range tests holds dates in several formats, or in one that does not sort.
    /// Store them in one ISO format, in UTC.
    MixedDateFormats = "mixed_date_formats", Warning;
    /// `$contains` seems to be used to find text inside a string. It only tests whether a list has
    /// a whole value. To find text, search for it.
    ContainsSubstring = "contains_substring", Warning;
    /// A value such as `now-30d` or `gestern` is compared as that text. Filters know no clock, so
    /// work out the date and write it, as `2024-12-31`.
    RelativeDate = "relative_date", Warning;
    /// A bound is written otherwise than the stored dates, as with a space for `T` or `+00:00` for
    /// `Z`. Dates are compared as text, so that moves the boundary. Write it as they are stored.
    BoundFormat = "bound_format", Warning;
    /// The filter is valid, but is written in another system's language, as `{"year__gte": 2020}`
    /// is. Its keys are taken for the names of fields.
    ForeignSyntax = "foreign_syntax", Warning;
    /// A value such as `*.pdf`, `%plan%` or `^hr/` is compared as that text. Filters have no
    /// patterns: a range finds what starts with a text, and a search finds the rest.
    PatternAsValue = "pattern_as_value", Warning;
}

impl Code {
    /// The code with this [spelling](Self::as_str).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.as_str() == name)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
