//! A file share as admins and their colleagues handle it.

pub mod admin;
pub mod erasure;
pub mod histories;
pub mod leaks;
pub mod narrowing;
pub mod nightly;
pub mod quarantine;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::harness::{Mock, Outcome, Site};

pub const HR: &str = r#"{"readers": ["group:hr"]}"#;
pub const OPEN: &str = r#"{"readers": "everyone"}"#;

/// A sidecar that replaces the readers of the folder above, at this path.
pub fn widened(sidecar: &str, path: &str) -> String {
    sidecar.replacen('{', &format!(r#"{{"widen": "{path}", "#), 1)
}

impl Site {
    /// Writes files whose text is their name, so that no two are alike.
    pub fn files(&self, names: &[&str]) {
        names.iter().for_each(|name| self.write(name, format!("text of {name}")));
    }

    pub fn rename(&self, from: &str, to: &str) {
        std::fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        std::fs::rename(self.path(from), self.path(to)).unwrap();
    }

    pub fn copy(&self, from: &str, to: &str) {
        self.write(to, std::fs::read(self.path(from)).unwrap());
    }

    pub fn remove(&self, name: &str) {
        let path = self.path(name);
        if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) }
            .unwrap();
    }

    /// Ingests into the collection `c`, which is keyword-only unless it exists.
    pub fn sync(&self, arguments: &str) -> Outcome {
        let is_new = self.run(&["list", "--collection", "c"]).status != 0;
        let model: &[&str] = if is_new { &["--embedder", "none"] } else { &[] };
        self.run(
            &[&["ingest", "--collection", "c"], model, &Vec::from_iter(arguments.split(' '))]
                .concat(),
        )
    }

    /// The sources that a member of this group gets from a search.
    pub fn read_by(&self, group: &str) -> String {
        self.run(&["search", "--filter", "{}", "--group", group]).sources().join(" ")
    }
}

/// An embeddings endpoint that can be made to fail or to hang.
pub struct Embedder {
    pub mock: Mock,
    state: Arc<AtomicUsize>,
}

const WORKING: usize = 0;
const FAILING: usize = 1;
const WILL_HANG: usize = 2;
const HANGING: usize = 3;

impl Embedder {
    pub fn start() -> Self {
        let state = Arc::new(AtomicUsize::new(WORKING));
        let seen = Arc::clone(&state);
        let mock = Mock::start(move |_, body| {
            let _ = seen.compare_exchange(WILL_HANG, HANGING, SeqCst, SeqCst);
            while seen.load(SeqCst) == HANGING {
                std::thread::sleep(std::time::Duration::from_millis(2));
            }
            match seen.load(SeqCst) {
                FAILING => ("400 Bad Request", String::new()),
                _ => Mock::embeddings(body),
            }
        });
        Self { mock, state }
    }

    pub fn work(&self) {
        self.state.store(WORKING, SeqCst);
    }

    pub fn fail(&self) {
        self.state.store(FAILING, SeqCst);
    }

    /// At the next request, until told otherwise.
    pub fn hang(&self) {
        self.state.store(WILL_HANG, SeqCst);
    }

    pub fn is_hanging(&self) -> bool {
        self.state.load(SeqCst) == HANGING
    }
}
