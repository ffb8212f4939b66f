//! Imports run one way, in the core and in the server.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

fn code(path: &Path) -> String {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    lines.map(|line| format!("{line}\n")).collect()
}

/// The first names of the paths in `a::b;` or in `{a::b, c};`.
fn first_names(paths: &str) -> Vec<&str> {
    fn first(path: &str) -> &str {
        path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
    }
    match paths.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').map(first).collect(),
        None => vec![first(paths)],
    }
}

/// For each module of a crate, the others that it names.
fn imports(folder: &str, root_file: &str) -> BTreeMap<String, BTreeSet<String>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let root = code(&folder.join(root_file));
    let mut homes = BTreeMap::new();
    for line in root.lines() {
        if let Some(module) = line.trim_start_matches("pub ").strip_prefix("mod ") {
            homes.insert(first_names(module)[0], first_names(module)[0]);
        } else if let Some(export) = line.strip_prefix("pub use ") {
            let (module, names) = export.split_once("::").unwrap();
            homes.extend(first_names(names).into_iter().map(|name| (name, module)));
        }
    }
    let imported_by = |module: &str| {
        let file = folder.join(module).with_extension("rs");
        let code = code(&if file.exists() { file } else { folder.join(module) });
        let names = code.split("crate::").skip(1).flat_map(first_names);
        let others = names.filter_map(|name| homes.get(name)).filter(|home| **home != module);
        others.map(|home| home.to_string()).collect()
    };
    homes.values().map(|module| (module.to_string(), imported_by(module))).collect()
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    for (folder, root_file) in [("src", "lib.rs"), ("server/src", "main.rs")] {
        let mut left = imports(folder, root_file);
        assert!(left.values().map(BTreeSet::len).sum::<usize>() > 30, "{left:?}");
        while let Some(lowest) =
            left.keys().find(|module| left[*module].iter().all(|used| !left.contains_key(used)))
        {
            left.remove(&lowest.clone());
        }
        assert!(left.is_empty(), "a circle in {folder}, among {left:#?}");
    }
}
