//! No Rust files import each other in a circle. Declaring a module, or re-exporting from it, is no
//! import: a name leads to the file that defines it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};
use syn::{Item, UseTree};

/// The names that lead from a crate's root to a module or an item.
type Names = Vec<String>;

#[derive(Default)]
struct Module {
    file: PathBuf,
    /// What `use` brings in, by the name that it has here.
    aliases: BTreeMap<String, Names>,
    /// The paths in its private imports and its code.
    paths: Vec<Names>,
}

impl Module {
    fn add_imports(&mut self, mut prefix: Names, tree: &UseTree, is_export: bool) {
        let alias = match tree {
            UseTree::Path(path) => {
                prefix.push(path.ident.to_string());
                return self.add_imports(prefix, &path.tree, is_export);
            }
            UseTree::Group(group) => {
                for item in &group.items {
                    self.add_imports(prefix.clone(), item, is_export);
                }
                return;
            }
            UseTree::Name(name) if name.ident == "self" => prefix.last().cloned(),
            UseTree::Name(name) => {
                prefix.push(name.ident.to_string());
                Some(name.ident.to_string())
            }
            UseTree::Rename(renamed) => {
                prefix.push(renamed.ident.to_string());
                Some(renamed.rename.to_string())
            }
            UseTree::Glob(_) => None,
        };
        self.aliases.extend(alias.map(|alias| (alias, prefix.clone())));
        if !is_export {
            self.paths.push(prefix);
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let is_export = !matches!(item.vis, syn::Visibility::Inherited);
        self.add_imports(Names::new(), &item.tree, is_export);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    /// A module with a body holds tests.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}

    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

#[derive(Default)]
struct Crate(BTreeMap<Names, Module>);

impl Crate {
    fn read(&mut self, names: Names, file: PathBuf, folder: &Path) {
        let syntax = syn::parse_file(&fs::read_to_string(&file).unwrap()).unwrap();
        for item in &syntax.items {
            if let Item::Mod(child @ syn::ItemMod { content: None, .. }) = item {
                let name = child.ident.to_string();
                let folder = folder.join(&name);
                let file = if folder.with_extension("rs").exists() {
                    folder.with_extension("rs")
                } else {
                    folder.join("mod.rs")
                };
                self.read([names.clone(), vec![name]].concat(), file, &folder);
            }
        }
        let mut module = Module { file, ..Module::default() };
        module.visit_file(&syntax);
        self.0.insert(names, module);
    }

    /// The module that defines what `path` names, as seen from the module `from`.
    fn resolve(&self, from: &Names, path: &[String]) -> Option<Names> {
        let mut at = from.clone();
        for (position, name) in path.iter().enumerate() {
            let child = [at.clone(), vec![name.clone()]].concat();
            let is_last = position + 1 == path.len();
            if name == "crate" {
                at.clear();
            } else if name == "super" {
                at.pop();
            } else if self.0.contains_key(&child) && !is_last {
                at = child;
            } else if let Some(target) = self.0[&at].aliases.get(name) {
                let is_of_other_crate = target[0] == *name && !self.0.contains_key(&child);
                if is_of_other_crate {
                    return None;
                }
                return self.resolve(&at, &[target, &path[position + 1..]].concat());
            } else if self.0.contains_key(&child) {
                return None;
            } else if name != "self" {
                return (position > 0).then_some(at);
            }
        }
        None
    }

    fn imports(&self) -> BTreeMap<&Path, BTreeSet<&Path>> {
        let mut imports = BTreeMap::new();
        for (names, module) in &self.0 {
            let homes = module.paths.iter().filter_map(|path| self.resolve(names, path));
            let others = homes.filter(|home| home != names);
            imports.insert(&*module.file, others.map(|home| &*self.0[&home].file).collect());
        }
        imports
    }
}

fn crate_roots(folder: &Path) -> Vec<PathBuf> {
    let mut roots = Vec::new();
    if folder.join("Cargo.toml").exists() {
        let files = ["src/lib.rs", "src/main.rs"].map(|name| folder.join(name));
        roots.extend(files.into_iter().filter(|file| file.exists()));
    }
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let is_foreign = ["target", "node_modules", ".git"].iter().any(|name| path.ends_with(name));
        if path.is_dir() && !is_foreign {
            roots.extend(crate_roots(&path));
        }
    }
    roots
}

/// Drops the files that import none of the others, or that none imports, until only circles are left.
fn in_circles<'a>(
    mut imports: BTreeMap<&'a Path, BTreeSet<&'a Path>>,
) -> BTreeMap<&'a Path, BTreeSet<&'a Path>> {
    loop {
        let before = imports.clone();
        imports.retain(|file, used| {
            used.retain(|used| before.contains_key(used));
            !used.is_empty() && before.values().any(|used| used.contains(file))
        });
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut import_count = 0;
    let mut circles = Vec::new();
    for root in crate_roots(Path::new(".")) {
        let mut modules = Crate::default();
        modules.read(Names::new(), root.clone(), root.parent().unwrap());
        let imports = modules.imports();
        import_count += imports.values().map(BTreeSet::len).sum::<usize>();
        for (file, used) in in_circles(imports) {
            circles.push(format!("{} imports {used:?}", file.display()));
        }
    }
    assert!(import_count > 500, "only {import_count} imports were found");
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}
