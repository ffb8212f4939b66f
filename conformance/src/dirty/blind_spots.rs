use super::collection::Misfit;
use crate::SuiteError;

const TYPES: [&str; 5] = ["string", "timestamp", "integer", "number", "boolean"];
const TESTS: [&str; 7] =
    ["equal", "not-equal", "range", "not-range", "exists", "not-exists", "under-not"];

/// Where an engine cannot tell a record that is not as declared from one that is.
#[derive(Clone, Debug, Default)]
pub struct BlindSpots {
    lines: Vec<[String; 3]>,
}

impl BlindSpots {
    /// Reads three words a line: the declared type, the fault, and the test. Each may be `*`, or
    /// several with commas between. `#` starts a comment.
    pub fn parse(text: &str) -> Result<Self, SuiteError> {
        let faults: Vec<_> =
            Misfit::NAMES.iter().map(|(_, name)| *name).chain(["unencoded"]).collect();
        let mut lines = Vec::new();
        for (index, line) in text.lines().enumerate() {
            let error = |problem: String| SuiteError(format!("line {}: {problem}", index + 1));
            let entry = line.split('#').next().unwrap_or_default();
            let words: Vec<_> = entry.split_whitespace().map(str::to_owned).collect();
            if words.is_empty() {
                continue;
            }
            let words: [String; 3] = words
                .try_into()
                .map_err(|_| error("expected a type, a fault and a test".into()))?;
            for (word, known) in words.iter().zip([&TYPES[..], &faults, &TESTS]) {
                if let Some(unknown) =
                    word.split(',').find(|name| *name != "*" && !known.contains(name))
                {
                    return Err(error(format!("{unknown:?} is none of {}", known.join(", "))));
                }
            }
            lines.push(words);
        }
        Ok(Self { lines })
    }

    /// Its lines, without comments.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.lines.iter().map(|words| words.join(" "))
    }

    /// The first line that covers this type, fault and test.
    pub(super) fn covering(&self, met: [&str; 3]) -> Option<String> {
        let covers =
            |(word, name): (&String, &str)| word.split(',').any(|each| each == "*" || each == name);
        self.lines
            .iter()
            .find(|words| words.iter().zip(met).all(covers))
            .map(|words| words.join(" "))
    }
}
