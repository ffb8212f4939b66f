//! The same filter as `qdrant-client`'s gRPC type.

use qdrant_client::qdrant::r#match::MatchValue;
use qdrant_client::qdrant::{Condition, DatetimeRange, Filter, Range, RepeatedStrings, Timestamp};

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
        // Spelled out, because the client turns a plain string with a space into a text match.
        Clause::Field(key, Predicate::Keywords(strings)) => {
            Condition::matches(&*key, MatchValue::Keywords(RepeatedStrings { strings }))
        }
        Clause::Field(key, Predicate::Bool(value)) => Condition::matches(&*key, value),
        Clause::Field(key, Predicate::Range(Bounds { gt, gte, lt, lte })) => {
            let [gt, gte, lt, lte] =
                [gt, gte, lt, lte].map(|bound| bound.map(filterc::Number::to_f64));
            Condition::range(&*key, Range { gt, gte, lt, lte })
        }
        Clause::Field(key, Predicate::Instants(Bounds { gt, gte, lt, lte })) => {
            let [gt, gte, lt, lte] = [gt, gte, lt, lte].map(|bound| bound.map(timestamp));
            Condition::datetime_range(&*key, DatetimeRange { gt, gte, lt, lte })
        }
    }
}

fn timestamp(micros: i64) -> Timestamp {
    Timestamp {
        seconds: micros.div_euclid(1_000_000),
        nanos: micros.rem_euclid(1_000_000) as i32 * 1000,
    }
}
