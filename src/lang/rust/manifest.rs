//! A `Cargo.toml`: the crates that it builds, and which of them `cargo test` looks into.

use rustc_hash::FxHashSet;
use toml::{Table, Value};

use crate::paths;
use crate::snapshot::{File, Snapshot};

const DEPENDENCY_TABLES: [&str; 5] =
    ["dependencies", "dev-dependencies", "dev_dependencies", "build-dependencies", "build_dependencies"];

/// A kind of target: its table, the folder in which Cargo finds more, the key that stops that, and whether
/// its tests run by default.
const KINDS: [(&str, &str, &str, bool); 4] = [
    ("bin", "src/bin", "autobins", true),
    ("test", "tests", "autotests", true),
    ("example", "examples", "autoexamples", false),
    ("bench", "benches", "autobenches", false),
];

pub struct Manifest<'a> {
    pub file: &'a File,
    pub folder: &'a str,
    pub table: Table,
    /// Why it is not valid TOML.
    pub error: Option<String>,
}

/// The root of one crate.
pub struct Target<'a> {
    pub file: &'a File,
    /// `lib`, `bin`, `test`, `example` or `bench`.
    pub kind: &'static str,
    pub name: String,
    pub features: Vec<String>,
    /// Why `cargo test` runs none of its tests.
    pub left_out: Option<&'static str>,
}

pub struct Dependency {
    /// As code spells it.
    pub name: String,
    pub folder: String,
    pub is_for_tests: bool,
}

impl<'a> Manifest<'a> {
    pub fn read(snapshot: &Snapshot, file: &'a File) -> Self {
        let parsed = snapshot
            .text(file)
            .and_then(|text| text.parse().map_err(|error: toml::de::Error| error.message().to_owned()));
        let error = parsed.as_ref().err().cloned();
        Self { file, folder: paths::parent(&file.path), table: parsed.unwrap_or_default(), error }
    }

    pub fn get(&self, path: &[&str]) -> Option<&Value> {
        path[1..].iter().try_fold(self.table.get(path[0])?, Value::get)
    }

    pub fn strings(&self, path: &[&str]) -> impl Iterator<Item = &str> + use<'_> {
        strings(self.get(path))
    }

    pub fn name(&self) -> Option<&str> {
        self.get(&["package", "name"])?.as_str()
    }

    /// A path as the manifest has it, which on Windows may be with backslashes.
    fn resolve(&self, path: &str) -> String {
        paths::join(self.folder, &path.replace('\\', "/"))
    }

    pub fn is_package(&self) -> bool {
        self.table.contains_key("package") || !self.table.contains_key("workspace")
    }

    /// The features that a plain `cargo test` turns on.
    pub fn default_features(&self) -> FxHashSet<&str> {
        let (mut features, mut waiting) = (FxHashSet::default(), vec!["default"]);
        while let Some(feature) = waiting.pop() {
            if features.insert(feature) {
                waiting.extend(self.strings(&["features", feature]));
            }
        }
        features
    }

    pub fn targets(&self, snapshot: &'a Snapshot) -> Vec<Target<'a>> {
        let is_off = |key: &str| self.get(&["package", key]).and_then(Value::as_bool) == Some(false);
        let at = |path: &str| snapshot.file(&self.resolve(path));
        let written = |table: Option<&Value>| table?.get("path")?.as_str().map(at);
        let package = self.name().unwrap_or("");
        let mut targets = vec![];
        let lib = self.table.get("lib");
        if let Some(file) =
            written(lib).unwrap_or_else(|| at("src/lib.rs")).filter(|_| lib.is_some() || !is_off("autolib"))
        {
            targets.push(Target::new(file, "lib", package, lib, true));
        }
        for (kind, folder, auto, is_tested) in KINDS {
            let mut found = inferred(snapshot, &paths::join(self.folder, folder));
            found.extend(at("src/main.rs").filter(|_| kind == "bin").map(|file| (package, file)));
            let listed = self.table.get(kind).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
            for table in listed {
                let name = table.get("name").and_then(Value::as_str).unwrap_or("");
                let by_name = || found.iter().find(|(own, _)| *own == name).map(|(_, file)| *file);
                let Some(file) = written(Some(table)).unwrap_or_else(by_name) else { continue };
                found.retain(|(own, other)| *own != name && other.path != file.path);
                targets.push(Target::new(file, kind, name, Some(table), is_tested));
            }
            // In the 2015 edition, listing one target turns off the search for others.
            let is_old = self.get(&["package", "edition"]).is_none_or(|edition| edition.as_str() == Some("2015"));
            let is_off = is_off(auto) || is_old && !listed.is_empty() && self.get(&["package", auto]).is_none();
            let left_out = is_off.then_some("Cargo.toml turns off the search for targets, and does not list it");
            for (name, file) in found {
                let target = Target::new(file, kind, name, None, is_tested);
                targets.push(Target { left_out: left_out.or(target.left_out), ..target });
            }
        }
        targets
    }

    /// Its dependencies on folders of the repository. `workspace` is the manifest that it inherits from.
    pub fn path_dependencies(&self, workspace: Option<&Self>) -> Vec<Dependency> {
        let platforms = self.table.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
        let owners = std::iter::once(&self.table).chain(platforms.filter_map(Value::as_table));
        let mut found = vec![];
        for (owner, kind) in owners.flat_map(|owner| DEPENDENCY_TABLES.map(|kind| (owner, kind))) {
            for (name, entry) in owner.get(kind).and_then(Value::as_table).into_iter().flatten() {
                let folder = |manifest: &Self, entry: &Value| Some(manifest.resolve(entry.get("path")?.as_str()?));
                let root = workspace.unwrap_or(self);
                let inherited = || {
                    folder(
                        root,
                        root.get(&["workspace", "dependencies", name]).filter(|_| entry.get("workspace").is_some())?,
                    )
                };
                let patched = || {
                    root.table.get("patch")?.as_table()?.values().find_map(|patches| folder(root, patches.get(name)?))
                };
                let folder = folder(self, entry).or_else(inherited).or_else(patched);
                let is_for_tests = kind.starts_with("dev");
                found.extend(folder.map(|folder| Dependency { name: name.replace('-', "_"), folder, is_for_tests }));
            }
        }
        found
    }
}

impl<'a> Target<'a> {
    fn new(file: &'a File, kind: &'static str, name: &str, table: Option<&Value>, is_tested: bool) -> Self {
        let flag = |key: &str| table?.get(key)?.as_bool();
        let left_out = match (flag("test"), flag("harness")) {
            (_, Some(false)) => Some("its target has `harness = false`"),
            (Some(false), _) => Some("its target has `test = false`"),
            (None, _) if !is_tested => Some("`cargo test` runs no tests of examples and benchmarks"),
            _ => None,
        };
        let features = strings(table.and_then(|table| table.get("required-features"))).map(str::to_owned).collect();
        Self { file, kind, name: name.to_owned(), features, left_out }
    }
}

fn strings(list: Option<&Value>) -> impl Iterator<Item = &str> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

/// `NAME.rs` and `NAME/main.rs`.
fn inferred<'a>(snapshot: &'a Snapshot, folder: &str) -> Vec<(&'a str, &'a File)> {
    let named = snapshot.below(folder).iter().filter_map(|file| {
        let relative = paths::below(folder, &file.path)?;
        Some((relative.strip_suffix("/main.rs").or_else(|| relative.strip_suffix(".rs"))?, file))
    });
    named.filter(|(name, _)| !name.contains('/') && !name.starts_with('.')).collect()
}
