//! The seeded collection, and the filters that every engine runs on it.

use filterc::schema::{Inference, Schema, TimestampFormat};
use filterc::{Canonical, Filter};
use serde_json::json;

use crate::Result;

pub struct Collection {
    pub documents: Vec<Canonical>,
    pub schema: Schema,
}

#[derive(Clone, Copy)]
pub enum Query {
    Equality,
    In,
    InTags,
    NumberRange,
    DateRange,
    Freshness,
    LongList,
}

pub const MARCH: &str = "2024-03-01T00:00:00Z";
pub const APRIL: &str = "2024-04-01T00:00:00Z";
pub const NOW: &str = "2026-10-23T00:00:00Z";

pub fn long_list() -> Vec<String> {
    (0..10_000).map(|n| format!("docs/{}.pdf", 2 * n)).collect()
}

impl Query {
    pub const ALL: [Self; 7] = [
        Self::Equality,
        Self::In,
        Self::InTags,
        Self::NumberRange,
        Self::DateRange,
        Self::Freshness,
        Self::LongList,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Equality => "equality",
            Self::In => "`$in`",
            Self::InTags => "`$in` on tags",
            Self::NumberRange => "number range",
            Self::DateRange => "date range",
            Self::Freshness => "OKF freshness",
            Self::LongList => "`$in` of 10,000",
        }
    }

    pub fn filter(self) -> Result<Filter> {
        Ok(Filter::from_value(&match self {
            Self::Equality => json!({"team": "team-7"}),
            Self::In => json!({"team": {"$in": ["team-7", "team-21", "team-35"]}}),
            Self::InTags => json!({"tags": {"$in": ["tag-7", "tag-21"]}}),
            Self::NumberRange => json!({"amount": {"$gt": 980_000}}),
            Self::DateRange => json!({"date": {"$gte": MARCH, "$lt": APRIL}}),
            Self::Freshness => json!({
                "okf_status": {"$ne": "draft"},
                "$or": [{"okf_stale_after": {"$exists": false}}, {"okf_stale_after": {"$gt": NOW}}],
            }),
            Self::LongList => json!({"source": {"$in": long_list()}}),
        })?)
    }
}

impl Collection {
    pub fn generate(size: usize) -> Result<Self> {
        let mut random = fastrand::Rng::with_seed(1);
        let format: TimestampFormat = "YYYY-MM-DDTHH:MM:SSZ".parse()?;
        let year = |year: i64| (year - 1970) * 31_556_952_000_000;
        let mut inference = Inference::default();
        let mut document = |index: usize| {
            let kind = ["invoice", "memo", "contract", "Playbook", "Metric"][random.usize(..5)];
            let status =
                ["draft", "deprecated", "stable", "stable", "stable", "stable"][random.usize(..6)];
            let language = if random.bool() { "de" } else { "en" };
            let mut metadata = json!({
                "source": format!("docs/{}.pdf", index / 10),
                "type": kind,
                "team": format!("team-{}", random.usize(..50)),
                "tags": (0..random.usize(1..=3)).map(|_| format!("tag-{}", random.usize(..200))).collect::<Vec<_>>(),
                "amount": random.u32(..1_000_000),
                "date": format.format(random.i64(year(2022)..year(2027))),
                "language": language,
                "pageNumber": index % 10 + 1,
                "okf_status": status,
            });
            if random.bool() {
                metadata["okf_stale_after"] =
                    format.format(random.i64(year(2025)..year(2029))).into();
            }
            Canonical::new(metadata).inspect(|document| inference.add(document))
        };
        let documents = (0..size).map(&mut document).collect::<std::result::Result<_, _>>()?;
        Ok(Self { documents, schema: inference.schema() })
    }
}
