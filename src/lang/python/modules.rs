//! Which file an import names, with nothing installed.

use rustc_hash::FxHashMap;

use crate::paths;
use crate::snapshot::{File, Snapshot};

/// Folders beside a project's manifest that hold its packages.
const SOURCE_FOLDERS: [&str; 2] = ["src", "lib"];

/// Libraries known by their vocabulary, even in the repository that holds their source.
const RUNNERS: [&str; 4] = ["pytest", "_pytest", "unittest", "mock"];

/// Words of a path that say it serves tests, beside those that start with `test`.
const SUPPORT_WORDS: [&str; 4] = ["conftest", "spec", "specs", "unittests"];

/// A module or package, by its path without `.py` or `/__init__.py`.
pub type Stem<'a> = &'a str;

pub struct Modules<'a> {
    /// `None` for a folder without `__init__.py`.
    files: FxHashMap<Stem<'a>, Option<&'a File>>,
    /// The top-level packages anywhere in the repository, by name.
    packages: FxHashMap<&'a str, Vec<Stem<'a>>>,
}

impl<'a> Modules<'a> {
    pub fn of(snapshot: &'a Snapshot) -> Self {
        let mut modules = Self { files: FxHashMap::default(), packages: FxHashMap::default() };
        let mut packages = vec![];
        for file in snapshot.files() {
            let Some(stem) = file.path.strip_suffix(".py") else { continue };
            for folder in paths::ancestors(stem) {
                modules.files.entry(folder).or_default();
            }
            let is_package = paths::file_name(stem) == "__init__";
            modules.files.insert(if is_package { paths::parent(stem) } else { stem }, Some(file));
            packages.extend(is_package.then(|| paths::parent(stem)));
        }
        packages.retain(|package| !modules.is_package(paths::parent(package)));
        for package in packages {
            modules.packages.entry(paths::file_name(package)).or_default().push(package);
        }
        modules
    }

    pub fn file(&self, stem: &str) -> Option<&'a File> {
        *self.files.get(stem)?
    }

    /// Every module, and every folder that holds one.
    pub fn stems(&self) -> impl Iterator<Item = &'a str> {
        self.files.keys().copied()
    }

    pub fn top_packages(&self) -> impl Iterator<Item = Stem<'a>> {
        self.packages.values().flatten().copied()
    }

    /// Whether there is a Python file at any depth below `folder`.
    pub fn holds_code(&self, folder: &str) -> bool {
        self.files.contains_key(folder)
    }

    pub fn is_package(&self, folder: &str) -> bool {
        self.file(folder).is_some_and(|file| file.path.ends_with("__init__.py"))
    }

    /// The module `dotted` inside a package or folder.
    pub fn inside(&self, folder: &str, dotted: &str) -> Option<Stem<'a>> {
        let slash = if folder.is_empty() || dotted.is_empty() { "" } else { "/" };
        let path = [folder, slash, &dotted.replace('.', "/")].concat();
        self.files.get_key_value(&*path).map(|(stem, _)| *stem)
    }

    /// The module that `importer` means by a dotted name, which is relative when it starts with dots.
    pub fn find(&self, importer: &str, dotted: &str, python_path: &[String]) -> Option<Stem<'a>> {
        let name = dotted.trim_start_matches('.');
        if name.len() < dotted.len() {
            return self.inside(paths::ancestors(importer).nth(dotted.len() - name.len() - 1)?, name);
        }
        let top = name.split('.').next()?;
        if RUNNERS.contains(&top) {
            return None;
        }
        // pytest puts the folder above each test file's and conftest's top package on the path.
        let roots = || paths::ancestors(importer).filter(|folder| folder.is_empty() || !self.is_package(folder));
        let sources = roots().flat_map(|root| SOURCE_FOLDERS.iter().filter_map(|folder| self.inside(root, folder)));
        let elsewhere = self.packages.get(top).filter(|same| same.len() == 1).map(|only| paths::parent(only[0]));
        let roots = roots().chain(python_path.iter().map(String::as_str)).chain(sources.map(|root| -> &str { root }));
        let mut namespace = None;
        for stem in roots.chain(elsewhere).filter_map(|root| self.inside(root, name)) {
            if self.file(stem).is_some() {
                return Some(stem);
            }
            namespace.get_or_insert(stem);
        }
        namespace
    }
}

/// Whether a path is that of tests or their helpers rather than of the code under test.
pub fn serves_tests(path: &str) -> bool {
    path.split(['/', '_', '-', '.']).any(|word| {
        word.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("test")) || SUPPORT_WORDS.contains(&word)
    })
}
