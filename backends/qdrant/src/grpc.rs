//! The same filter as `qdrant-client`'s gRPC type.

use filterc::plan::Comparison::{Above, AtLeast, AtMost, Below};
use qdrant_client::qdrant::r#match::MatchValue;
use qdrant_client::qdrant::{
    Condition, DatetimeRange, Filter, Range, RepeatedStrings, Timestamp, ValuesCount,
};

use crate::clause::{Bounds, Clause, Group, Predicate, QdrantFilter};

impl From<QdrantFilter> for Filter {
    fn from(filter: QdrantFilter) -> Self {
        group(filter.0)
    }
}

fn group(Group { must, should, must_not }: Group) -> Filter {
    let [must, should, must_not] =
        [must, should, must_not].map(|list| list.into_iter().map(condition).collect());
    Filter { must, should, must_not, min_should: None }
}

fn condition(clause: Clause) -> Condition {
    match clause {
        Clause::Group(inner) => group(*inner).into(),
        Clause::IsEmpty(key) => Condition::is_empty(&*key),
        Clause::IsNull(key) => Condition::is_null(&*key),
        Clause::Field(key, Predicate::Several) => {
            Condition::values_count(&*key, ValuesCount { gt: Some(1), ..ValuesCount::default() })
        }
        // Spelled out, because the client turns a plain string with a space into a text match.
        Clause::Field(key, Predicate::Keywords(strings)) => {
            Condition::matches(&*key, MatchValue::Keywords(RepeatedStrings { strings }))
        }
        Clause::Field(key, Predicate::Bool(value)) => Condition::matches(&*key, value),
        Clause::Field(key, Predicate::Range(bounds)) => {
            let [gt, gte, lt, lte] = each_bound(bounds, filterc::Number::to_f64);
            Condition::range(&*key, Range { gt, gte, lt, lte })
        }
        Clause::Field(key, Predicate::Instants(bounds)) => {
            let [gt, gte, lt, lte] = each_bound(bounds, timestamp);
            Condition::datetime_range(&*key, DatetimeRange { gt, gte, lt, lte })
        }
    }
}

fn each_bound<T: Copy, B>(bounds: Bounds<T>, convert: fn(T) -> B) -> [Option<B>; 4] {
    let find =
        |wanted| bounds.iter().find(|(own, _)| *own == wanted).map(|(_, bound)| convert(*bound));
    [Above, AtLeast, Below, AtMost].map(find)
}

fn timestamp(micros: i64) -> Timestamp {
    Timestamp {
        seconds: micros.div_euclid(1_000_000),
        nanos: micros.rem_euclid(1_000_000) as i32 * 1000,
    }
}
