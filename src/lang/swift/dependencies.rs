//! What a test reaches. Each file of a module sees all the others, so the unit is the module.

use std::collections::BTreeSet;

use super::SwiftProject;
use super::targets::is_installed;
use crate::lang::{Project, language_of, units};
use crate::model::{FilePath, Graph, Test, Unit};
use crate::paths;
use crate::snapshot::File;

/// What a package is built by, beside its targets.
const MANIFESTS: &[&str] = &["Package.swift", "Package.resolved"];
/// The extensions of what an Xcode project builds with, beside Swift.
const XCODE_INPUTS: &[&str] = &[
    "c",
    "cpp",
    "h",
    "json",
    "m",
    "mm",
    "pbxproj",
    "plist",
    "resolved",
    "storyboard",
    "strings",
    "xcconfig",
    "xcstrings",
    "xib",
];

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    File(FilePath),
    Target(usize),
    /// The files that are in no package's target. Which of Xcode's targets each is in is not read.
    Loose,
}

impl SwiftProject<'_> {
    pub(super) fn reach(&self, tests: &[&Test]) -> Graph {
        let roots = tests.iter().map(|test| self.targets.of(&test.file).map_or(Key::Loose, Key::Target));
        units::graph(roots, |key| self.unit(key))
    }

    fn unit(&self, key: &Key) -> Unit<Key> {
        let snapshot = self.sources.snapshot;
        let of_file = |file: &File| Key::File(file.path.clone());
        match key {
            Key::File(path) => match (snapshot.file(path), self.source(path)) {
                (Some(file), Some(source)) => {
                    let imported = source.outline.imports().flat_map(|name| self.targets_named(name));
                    units::source(self.sources, file, self.tree(file)).using(imported)
                }
                (Some(file), _) => units::whole(self.sources, file),
                (None, _) => Unit::group([]),
            },
            Key::Target(rank) => {
                let target = &self.targets.all[*rank];
                let is_built = |file: &&File| {
                    !file.path.ends_with(".md")
                        && (!file.path.ends_with(".swift") || self.targets.of(&file.path) == Some(*rank))
                };
                let manifests = MANIFESTS
                    .iter()
                    .filter_map(|name| snapshot.file(&paths::join(paths::parent(&target.place.file), name)));
                let files = snapshot.below(&target.folder).iter().filter(is_built).chain(manifests);
                Unit::group(files.map(of_file))
                    .using(target.dependencies.iter().flat_map(|name| self.targets_named(name)))
            }
            Key::Loose => {
                let is_input = |path: &str| {
                    path.ends_with(".swift")
                        || (XCODE_INPUTS.contains(&paths::extension(path)) && language_of(path).is_none())
                };
                let is_loose = |file: &&File| {
                    is_input(&file.path) && !is_installed(&file.path) && self.targets.of(&file.path).is_none()
                };
                Unit::group(snapshot.files().iter().filter(is_loose).map(of_file))
            }
        }
    }

    fn targets_named(&self, name: &str) -> impl Iterator<Item = Key> {
        let ranks = self
            .targets
            .all
            .iter()
            .enumerate()
            .filter(move |(_, target)| target.name == name || module_name(&target.name) == name);
        ranks.map(|(rank, _)| Key::Target(rank))
    }

    /// The test files that may see what a changed file of the tests declares.
    pub(super) fn users_of(&self, changed: &[FilePath]) -> Vec<FilePath> {
        let shared = changed
            .iter()
            .filter(|path| path.ends_with(".swift") && self.is_test_side(path) && self.may_be_shared(path));
        // A module of helpers may be imported by any other.
        let modules: BTreeSet<_> =
            shared.map(|path| self.is_collected(path).then(|| self.targets.module(path))).collect();
        let sees = |path: &str| modules.contains(&None) || modules.contains(&Some(self.targets.module(path)));
        let files = self.sources.snapshot.files().iter().map(|file| &file.path);
        files.filter(|path| path.ends_with(".swift") && self.is_collected(path) && sees(path)).cloned().collect()
    }

    /// False for a file whose types and functions no other file of the tests names.
    fn may_be_shared(&self, path: &FilePath) -> bool {
        let Some(own) = self.sources.snapshot.file(path).map(|file| self.names(file)) else { return false };
        let mut others = self.test_side().filter(|file| file.path != *path).map(|file| self.names(file));
        // Any file may use the new members of a type without naming it.
        own.extended.iter().any(|name| !own.introduces(name))
            || others.any(|other| own.declared.iter().any(|name| other.words.has(name)))
    }

    /// `swift test` takes any number of `--filter` patterns, for both libraries.
    pub(super) fn arguments(&self, tests: &[&Test]) -> Vec<String> {
        let target = |test: &Test| self.targets.of(&test.file).map(|rank| &self.targets.all[rank]);
        let packages: BTreeSet<_> =
            tests.iter().filter_map(|test| Some(paths::parent(&target(test)?.place.file))).collect();
        let package = packages.first().filter(|folder| packages.len() == 1 && !folder.is_empty());
        let pattern = |test: &&Test| {
            let module = target(test).map_or(String::new(), |target| format!("^{}", module_name(&target.name)));
            format!("{module}\\.`?{}`?[./(]", regex::escape(test.suite_path.first().unwrap_or(&test.title)))
        };
        let patterns: BTreeSet<_> = tests.iter().map(pattern).collect();
        let place = package.into_iter().flat_map(|folder| ["--package-path".to_owned(), format!("./{folder}")]);
        place.chain(patterns.into_iter().flat_map(|pattern| ["--filter".to_owned(), pattern])).collect()
    }
}

/// A target's name as an identifier.
fn module_name(target: &str) -> String {
    target.replace(|c: char| !c.is_alphanumeric(), "_")
}
