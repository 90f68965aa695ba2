//! Composer's packages: which runner each uses, and what it depends on.

use serde_json::Value;

use super::classes::is_installed;
use crate::paths;
use crate::snapshot::Snapshot;

/// The major versions of PHPUnit that may run a package's tests.
#[derive(Clone, Copy)]
pub struct Majors {
    pub lowest: u32,
    pub highest: u32,
}

impl Majors {
    const UNKNOWN: Self = Self { lowest: 0, highest: u32::MAX };

    /// From a constraint such as `^9.6 || ^10.5`.
    fn of(constraint: &str) -> Option<Self> {
        let mut all: Option<Self> = None;
        for alternative in constraint.split('|').map(str::trim).filter(|part| !part.is_empty()) {
            let digits = alternative.trim_start_matches(['^', '~', '>', '=', 'v', ' ']);
            let lowest = digits.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
            let highest = if alternative.contains(['>', '-']) { u32::MAX } else { lowest };
            let so_far = all.unwrap_or(Self { lowest, highest });
            all = Some(Self { lowest: so_far.lowest.min(lowest), highest: so_far.highest.max(highest) });
        }
        all
    }
}

#[derive(Default)]
pub struct Package {
    pub folder: String,
    pub name: String,
    /// The names of the packages that it requires, for development too.
    pub requires: Vec<String>,
    /// The folders and files that it loads classes from.
    pub autoloads: Vec<String>,
    /// The files that are loaded before any test.
    pub loaded_files: Vec<String>,
    majors: Option<Majors>,
}

/// Sorted by folder. The root is always one, with a manifest or without.
pub struct Packages(pub Vec<Package>);

impl Packages {
    pub fn open(snapshot: &Snapshot) -> Self {
        let manifests = snapshot.files().iter().filter(|file| paths::file_name(&file.path) == "composer.json");
        let mut packages: Vec<_> = manifests
            .filter(|file| !is_installed(&file.path))
            .filter_map(|file| Some(Package::of(paths::parent(&file.path), &snapshot.text(file).ok()?.parse().ok()?)))
            .chain([Package::default()])
            .collect();
        packages.sort_by(|a, b| a.folder.cmp(&b.folder));
        packages.dedup_by(|later, first| later.folder == first.folder);
        Self(packages)
    }

    /// The ranks of the packages that hold a file, the nearest first.
    pub fn around(&self, path: &str) -> impl Iterator<Item = usize> {
        paths::ancestors(path)
            .filter_map(|folder| self.0.binary_search_by(|package| (*package.folder).cmp(folder)).ok())
    }

    pub fn majors(&self, path: &str) -> Majors {
        self.around(path).find_map(|rank| self.0[rank].majors).unwrap_or(Majors::UNKNOWN)
    }

    pub fn uses_pest(&self, path: &str) -> bool {
        self.around(path).any(|rank| self.0[rank].requires.iter().any(|name| name == "pestphp/pest"))
    }
}

impl Package {
    fn of(folder: &str, manifest: &Value) -> Self {
        let required = || ["require-dev", "require"].into_iter().filter_map(|key| manifest[key].as_object()).flatten();
        let paths_under = |keys: &[&str]| -> Vec<String> {
            let lists =
                ["autoload", "autoload-dev"].iter().flat_map(|part| keys.iter().map(move |key| &manifest[part][key]));
            lists.flat_map(strings).map(|path| paths::join(folder, path)).collect()
        };
        let phpunit = required().find(|(name, _)| *name == "phpunit/phpunit");
        Self {
            folder: folder.to_owned(),
            name: manifest["name"].as_str().unwrap_or_default().to_owned(),
            requires: required().map(|(name, _)| name.clone()).collect(),
            autoloads: paths_under(&["psr-4", "psr-0", "classmap", "files"]),
            loaded_files: paths_under(&["files"]),
            majors: phpunit.and_then(|(_, constraint)| Majors::of(constraint.as_str()?)),
        }
    }
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => vec![],
    }
}
