//! Cases made from a user's own filters.

use filterc::Filter;
use filterc::reason::Reasoner;

use super::{Case, Expected, Level, Suite};
use crate::{json_text, reference};

impl Suite {
    /// A case for each id and filter, on the documents on which one of its conditions alone decides.
    /// The reference interpreter gives the answers.
    ///
    /// Also gives the ids of filters so large that some of their conditions got no documents.
    pub fn from_filters<'a>(
        filters: impl IntoIterator<Item = (String, &'a Filter)>,
        reasoner: Reasoner<'_>,
    ) -> (Self, Vec<String>) {
        let mut cases = Vec::new();
        let mut incomplete = Vec::new();
        for (id, filter) in filters {
            let deciding = reasoner.deciding_documents(filter);
            if !deciding.is_complete {
                incomplete.push(id.clone());
            }
            // JSON keeps the form in which it was written, as the backend will meet it so.
            let json =
                serde_json::from_str(filter.source()).ok().filter(serde_json::Value::is_object);
            let json = json.unwrap_or_else(|| filter.to_value());
            cases.push(Case {
                id,
                purpose: "Your filter, on documents on which one condition decides".into(),
                rule: "filters".into(),
                level: Level::Extended,
                filter: json_text(&json),
                expected: Expected::Matches(reference::select(&json, &deciding.documents)),
                documents: deciding.documents.into(),
            });
        }
        (Self { cases }, incomplete)
    }
}
