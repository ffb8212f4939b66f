//! Random histories of a share, against a model of whom each text is meant for. Every text is
//! unique, and is read as users read it, through a server. `FILTERC_HISTORIES=1000` is the long form.

mod model;

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use super::Embedder;
use crate::harness::{Server, Site, Store};
use model::{EVERYONE, GROUPS, Grant, Model, Readers, Sidecar};

const RUNS: usize = 4;

/// By source, the text and who reads it.
type Seen = BTreeMap<String, (u32, Readers)>;

pub fn no_history_shows_a_text_to_anyone_it_was_not_meant_for(store: Store) {
    let number =
        |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (first, histories): (u64, u64) =
        (number("FILTERC_FIRST_HISTORY", 0), number("FILTERC_HISTORIES", 12));
    let (site, embedder) = (Site::on(store), Embedder::start());
    site.write("empty/.keep", "");
    site.run(&["ingest", "--collection", "unused", "--embedder", "none", "empty"])
        .has(0, "0 added");
    let server = site.serve_behind_proxy(&["--rate-limit", "0"]);
    for seed in first..first + histories {
        let mut history = History {
            site: &site,
            server: &server,
            embedder: &embedder,
            random: fastrand::Rng::with_seed(seed),
            model: Model::default(),
            seen: Seen::new(),
            log: format!("history {seed}"),
            names: 0,
            options: Vec::new(),
        };
        history.play();
        site.remove("s");
        let _ = std::fs::remove_file(site.path("s.meta.json"));
        site.run(&["delete", "--collection", "c", "--all"]).has(0, "deleted");
    }
}

struct History<'a> {
    site: &'a Site,
    server: &'a Server,
    embedder: &'a Embedder,
    random: fastrand::Rng,
    model: Model,
    seen: Seen,
    /// For the message of a failure.
    log: String,
    /// Counts the texts and the folders.
    names: u32,
    /// For the next run. All later ones forget them.
    options: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Finishes,
    EmbedderFails,
    KilledWhileEmbedding,
    KilledAfter(Duration),
}

impl History<'_> {
    fn play(&mut self) {
        self.model.folders = vec!["s".into(), "s/A".into(), "s/B".into(), "s/A/In".into()];
        for folder in self.model.folders.clone() {
            self.site.write(&format!("{folder}/.keep"), "");
            self.write(&format!("{folder}/x.txt"));
        }
        self.options = [
            "--embedding-url",
            &self.embedder.mock.url,
            "--embedding-model",
            "m",
            "--metadata",
            "kept=1",
        ]
        .map(String::from)
        .into();
        for run in 0..RUNS {
            for _ in 0..self.random.usize(2..7) {
                self.handle_a_file();
            }
            self.ingest(run == 0, run + 1 == RUNS);
        }
    }

    fn pick(&mut self, from: impl IntoIterator<Item = String>) -> String {
        let all = Vec::from_iter(from);
        all[self.random.usize(..all.len())].clone()
    }

    fn readers(&mut self) -> Readers {
        if self.random.u8(..5) == 0 { EVERYONE } else { self.random.u8(..8) }
    }

    fn write(&mut self, path: &str) {
        self.names += 1;
        self.put(path, self.names);
    }

    fn put(&mut self, path: &str, text: u32) {
        self.site.write(path, format!("text{text}"));
        self.model.files.insert(path.to_owned(), text);
    }

    fn handle_a_file(&mut self) {
        let (file, folder) = (
            self.pick(self.model.files.keys().cloned().collect::<Vec<_>>()),
            self.pick(self.model.folders.clone()),
        );
        let other = format!("{folder}/{}.txt", self.pick(["x", "y", "z"].map(String::from)));
        let (text, choice) = (self.model.files[&file], self.random.u8(..19));
        self.log += &format!("\n{choice}: {file} (text{text}), {folder}, {other}");
        match choice {
            0 => self.write(&other),
            1 => self.write(&file),
            2..=4 => self.put(&other, text),
            5..=7 if other != file => {
                self.put(&other, text);
                self.delete(&file);
                if choice == 7
                    && let Some(sidecar) = self.model.sidecars.get(&file).cloned()
                {
                    self.set_sidecar(&other, Some(sidecar));
                    self.set_sidecar(&file, None);
                }
            }
            8 if self.model.files.len() > 2 => self.delete(&file),
            9..=12 => {
                let place = if choice == 12 { &folder } else { &file };
                let sidecar = if self.random.u8(..6) == 0 {
                    Sidecar::Broken
                } else {
                    let widen = self.random.bool().then(|| place.clone());
                    Sidecar::Says(Grant { readers: self.readers(), widen })
                };
                self.set_sidecar(place, Some(sidecar));
            }
            13 | 14 if !self.model.sidecars.is_empty() => {
                let place = self.pick(self.model.sidecars.keys().cloned().collect::<Vec<_>>());
                self.set_sidecar(&place, None);
            }
            15 if folder.matches('/').count() == 1 => {
                self.names += 1;
                let new = format!("s/F{}", self.names);
                self.site.rename(&folder, &new);
                self.log += &format!(" renamed to {new}");
                self.model.rename_folder(&folder, &new);
            }
            16 if folder != "s" => self.copy_folder(&folder),
            17 => self.delete_document(&file),
            18 if self.model.misnamed.remove(&folder) => {
                self.site.remove(&format!("{folder}/meta.json"))
            }
            18 if self.random.bool() => {
                self.site.write(&format!("{folder}/meta.json"), super::HR);
                self.model.misnamed.insert(folder);
            }
            _ => {}
        }
    }

    /// With its files and all its sidecars, but not its folders.
    fn copy_folder(&mut self, folder: &str) {
        self.names += 1;
        let copy = format!("{}/C{}", self.pick(self.model.folders.clone()), self.names);
        self.log += &format!(" copied to {copy}");
        self.site.write(&format!("{copy}/.keep"), "");
        self.model.folders.push(copy.clone());
        for name in ["", "/x.txt", "/y.txt", "/z.txt"] {
            let old = format!("{folder}{name}");
            let new = format!("{copy}{name}");
            if let Some(text) = self.model.files.get(&old).copied() {
                self.put(&new, text);
            }
            if let Some(sidecar) = self.model.sidecars.get(&old).cloned() {
                self.set_sidecar(&new, Some(sidecar));
            }
        }
    }

    /// From the store, while its file stays.
    fn delete_document(&mut self, path: &str) {
        if let Some((text, _)) = self.seen.remove(path) {
            self.site.run(&["delete", "--collection", "c", &path["s/".len()..]]).has(0, "1 doc");
            self.model.deleted.insert((path.to_owned(), text));
        }
    }

    /// A run while a drive is missing must change nothing.
    fn lose_a_mount(&mut self) {
        let mount = self.pick(self.model.folders.clone());
        let stored_there = |stored: Vec<String>| {
            Vec::from_iter(stored.into_iter().filter(|path| path.starts_with(&format!("{mount}/"))))
        };
        let before = stored_there(self.stored());
        let has_file =
            |path: &String| self.model.files.contains_key(path) && self.model.must_be_stored(path);
        if !before.iter().any(has_file) {
            return;
        }
        self.site.rename(&mount, "unmounted");
        std::fs::create_dir(self.site.path(&mount)).unwrap();
        let prune = self.random.bool().then_some("--prune");
        let outcome = self
            .site
            .run(&Vec::from_iter(["ingest", "--collection", "c", "s"].into_iter().chain(prune)));
        self.log += &format!("\nwithout {mount}: {}", outcome.text);
        let log = &self.log;
        assert!(outcome.status == 2 && outcome.text.contains("not mounted"), "{log}");
        assert_eq!(self.look(), self.seen, "{log}");
        assert_eq!(stored_there(self.stored()), before, "{log}");
        self.site.remove(&mount);
        self.site.rename("unmounted", &mount);
    }

    fn stored(&self) -> Vec<String> {
        let listed = self.site.run(&["list", "--collection", "c"]).text;
        listed.lines().filter_map(|line| Some(format!("s/{}", line.split_once('\t')?.0))).collect()
    }

    fn delete(&mut self, file: &str) {
        self.site.remove(file);
        self.model.files.remove(file);
    }

    /// A folder's sidecar lies beside it, where a new name leaves it behind.
    fn set_sidecar(&mut self, place: &str, sidecar: Option<Sidecar>) {
        self.log += &format!(" sidecar of {place}: {sidecar:?}");
        let path = format!("{place}.meta.json");
        match &sidecar {
            None => self.site.remove(&path),
            Some(Sidecar::Broken) => self.site.write(&path, "{\"readers\": ["),
            Some(Sidecar::Says(Grant { readers, widen })) => {
                let readers =
                    if *readers == EVERYONE { json!("everyone") } else { json!(names(*readers)) };
                self.site.write(&path, json!({"readers": readers, "widen": widen}).to_string())
            }
        }
        self.model.sidecars.remove(place);
        self.model.sidecars.extend(sidecar.map(|sidecar| (place.to_owned(), sidecar)));
    }

    fn ingest(&mut self, is_first: bool, is_last: bool) {
        let fate = match self.random.u8(..7) {
            _ if is_first || is_last => Fate::Finishes,
            0 => Fate::EmbedderFails,
            1 => Fate::KilledWhileEmbedding,
            2 => Fate::KilledAfter(Duration::from_millis(self.random.u64(5..200))),
            _ => Fate::Finishes,
        };
        let flag = (self.random.u8(..3) == 0).then(|| self.readers());
        let folder = self.pick(self.model.folders.clone());
        let (prune, has_files) = (
            self.random.bool(),
            self.model.files.keys().any(|file| file.starts_with(&format!("{folder}/"))),
        );
        let excluded = self.pick(self.model.folders.clone());
        if excluded.matches('/').count() == 1 && self.random.u8(..5) == 0 {
            self.options.extend(["--exclude".to_owned(), excluded.clone()]);
            self.model.excluded.insert(excluded);
        }
        let has_files = has_files && !self.model.is_excluded(&folder);
        // A flag for a folder below comes on top of the run that syncs the whole.
        if let Some(readers) = flag.filter(|_| !is_first && folder != "s" && has_files) {
            self.run("s", None, prune, Fate::Finishes);
            self.run(&folder, Some(readers), false, fate);
        } else {
            self.run("s", flag, prune, fate);
            if fate == Fate::Finishes && self.random.u8(..4) == 0 {
                self.lose_a_mount();
            }
        }
    }

    fn run(&mut self, path: &str, flag: Option<Readers>, prune: bool, fate: Fate) {
        self.log +=
            &format!("\ningest {path}, flag {flag:?}, prune {prune}, {:?}: {fate:?}", self.options);
        let mut command = self.site.command(&["ingest", "--collection", "c", path]);
        command.args(&self.options);
        let is_empty = !self.model.files.keys().any(|file| self.model.counts(file));
        command.args(is_empty.then_some("--force-prune"));
        command.args(prune.then_some("--prune"));
        match flag {
            Some(EVERYONE) => command.args(["--readers", "everyone"]),
            Some(0) => command.args(["--readers", "none"]),
            Some(readers) => command.args(["--readers", &names(readers).join(",")]),
            None => &mut command,
        };
        match fate {
            Fate::EmbedderFails => self.embedder.fail(),
            Fate::KilledWhileEmbedding => self.embedder.hang(),
            _ => {}
        }
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        if let Fate::KilledAfter(time) = fate {
            std::thread::sleep(time);
        } else {
            while child.try_wait().unwrap().is_none() && !self.embedder.is_hanging() {
                std::thread::sleep(Duration::from_millis(2));
            }
        }
        let _ = child.kill();
        let output = child.wait_with_output().unwrap();
        self.embedder.work();
        self.embedder.mock.requests.lock().unwrap().clear();
        self.log +=
            &format!("\n{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
        assert!(
            fate != Fate::Finishes || matches!(output.status.code(), Some(0 | 1)),
            "{}",
            self.log
        );

        self.model.observe(path, flag);
        self.check(path, prune, fate);
        // It is not known how far it came, so the admin repeats it.
        if let Fate::KilledAfter(_) = fate {
            self.run(path, flag, prune, Fate::Finishes);
        }
        self.options.clear();
    }

    fn look(&self) -> Seen {
        let mut seen = Seen::new();
        for (bit, group) in GROUPS.iter().chain(&["nobody"]).enumerate() {
            let found = self.server.call_as(
                "u",
                group,
                "find_content_by_metadata",
                json!({"collection": "c", "filter": {}}),
            );
            let kept = found.text.lines().filter(|line| *line == "[kept]: 1").count();
            assert_eq!(kept, found.sources().len(), "{}\n{}", found.text, self.log);
            let texts = found.text.lines().filter_map(|line| line.strip_prefix("[Content]: text"));
            for (source, text) in found.sources().into_iter().zip(texts) {
                seen.entry(format!("s/{source}")).or_insert((text.parse().unwrap(), 0)).1 |=
                    1 << bit;
            }
        }
        seen
    }

    fn check(&mut self, scope: &str, prune: bool, fate: Fate) {
        let (seen, log) = (self.look(), &self.log);
        let is_in_scope = |path: &str| path.starts_with(&format!("{scope}/"));
        for (path, &(text, readers)) in &seen {
            let before = self
                .seen
                .get(path)
                .filter(|(old, _)| *old == text)
                .map_or(0, |(_, readers)| *readers);
            let is_current = self.model.files.get(path) == Some(&text);
            let meant = self.model.meant_for(path, text);
            let allowed = match fate {
                _ if !is_in_scope(path) => before,
                Fate::KilledAfter(_) if is_current => before | meant,
                Fate::KilledAfter(_) => before,
                _ if is_current => meant,
                // An earlier text stays only while its file's new one waits to be embedded.
                Fate::Finishes => 0,
                _ if !self.model.files.contains_key(path) => 0,
                _ => before & self.model.may_read_at(path),
            };
            assert_eq!(
                readers & !allowed,
                0,
                "{path}: text{text} is read by {readers:04b}, not {allowed:04b}\n{log}"
            );
        }
        let stored = if fate == Fate::Finishes { self.stored() } else { Vec::new() };
        for path in stored.iter().filter(|path| prune && is_in_scope(path)) {
            assert!(self.model.files.contains_key(path), "{path} was not pruned\n{log}");
        }
        // Closing everything would pass all of the above.
        for (path, &text) in
            self.model.files.iter().filter(|(path, _)| fate == Fate::Finishes && is_in_scope(path))
        {
            assert!(
                stored.contains(path) || !self.model.must_be_stored(path),
                "{path} is lost\n{log}"
            );
            if let Some(readers) = self.model.beyond_doubt(path) {
                assert_eq!(
                    seen.get(path),
                    Some(&(text, readers)).filter(|_| readers != 0),
                    "{path}\n{log}"
                );
            }
        }
        self.seen = seen;
    }
}

fn names(readers: Readers) -> Vec<String> {
    let named = GROUPS.iter().enumerate().filter(|(bit, _)| readers & 1 << bit != 0);
    named.map(|(_, group)| format!("group:{group}")).collect()
}
