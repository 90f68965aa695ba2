//! What a test reaches. Autoloading and containers find classes by name at run time, so the unit is the package.

use rustc_hash::FxHashSet;

use super::PhpProject;
use super::classes::{is_installed, is_test_side};
use crate::lang::mentions::Mentions;
use crate::lang::{Project, units};
use crate::model::{FilePath, Graph, Test, Unit};
use crate::paths::{self, stem};
use crate::snapshot::File;

/// Files and folders that no test reads.
const PROSE: &[&str] = &["docs", "doc", "LICENSE", "LICENSE.txt"];

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    /// A file that a runner collects, and the classes that it names.
    Tests(FilePath),
    File(FilePath),
    /// A package and those that it requires.
    Package(usize),
    /// All of a package's files but its tests.
    Files(usize),
}

impl<'a> PhpProject<'a> {
    pub(super) fn reach(&self, tests: &[&Test]) -> Graph {
        units::graph(tests.iter().map(|test| Key::Tests(test.file.clone())), |key| self.unit(key))
    }

    fn unit(&self, key: &Key) -> Unit<Key> {
        let sources = self.classes.sources;
        match key {
            Key::Tests(path) => {
                let packages = self.packages.around(path).enumerate();
                let packages = packages.map(|(nth, rank)| if nth == 0 { Key::Package(rank) } else { Key::Files(rank) });
                Unit::group([Key::File(path.clone())]).using(packages).using(self.named_in(path))
            }
            Key::File(path) => match sources.snapshot.file(path) {
                Some(file) if path.ends_with(".php") => units::source(sources, file, self.tree(file)),
                Some(file) => units::whole(sources, file),
                None => Unit::group([]),
            },
            Key::Package(rank) => {
                let package = &self.packages.0[*rank];
                let loads = |folder: &str| {
                    let overlaps = |path: &String| {
                        path == folder || paths::below(path, folder).or(paths::below(folder, path)).is_some()
                    };
                    paths::below(&package.folder, folder).is_some() && package.autoloads.iter().any(overlaps)
                };
                let others = self.packages.0.iter().enumerate();
                let used = others.filter(|(_, other)| package.requires.contains(&other.name) || loads(&other.folder));
                Unit::group([Key::Files(*rank)]).using(used.map(|(rank, _)| Key::Package(rank)))
            }
            Key::Files(rank) => {
                let files = sources.snapshot.below(&self.packages.0[*rank].folder).iter();
                let own = files
                    .filter(|file| self.packages.around(&file.path).next() == Some(*rank) && self.may_be_read(file));
                Unit::group(own.map(|file| Key::File(file.path.clone())))
            }
        }
    }

    fn may_be_read(&self, file: &File) -> bool {
        let path = &*file.path;
        let is_prose = path.ends_with(".md") || path.split('/').any(|part| PROSE.contains(&part));
        let is_tooling =
            path.split('/').any(|part| part.starts_with('.') && !part.starts_with(".env") && part != ".pest");
        let is_foreign = crate::lang::language_of(path).is_some() && !path.ends_with(".php");
        !is_installed(path)
            && !self.is_collected(file)
            && (!(is_prose || is_tooling || is_foreign) || (is_test_side(path) && !is_foreign))
    }

    fn is_collected(&self, file: &File) -> bool {
        file.path.ends_with(".php") && self.select(file).runner.is_some()
    }

    /// The test files and the packages of the classes that a file names.
    fn named_in(&self, path: &FilePath) -> Vec<Key> {
        let Ok(script) = self.classes.script(path) else { return vec![] };
        let nodes = script.outline.tree.root().descendants_where(|node| node.kind() != "qualified_name");
        let names = nodes.filter(|node| matches!(node.kind(), "name" | "qualified_name"));
        let mut seen = FxHashSet::default();
        let classes = names.filter(|name| {
            name.text().starts_with(|c: char| c.is_uppercase() || c == '\\') && seen.insert(name.text())
        });
        let files = classes.filter_map(|name| {
            self.classes.files_of(&script.outline.qualify(name.text(), name.start()), path).first().copied()
        });
        let key = |file: &File| match self.is_collected(file) {
            true => Some(Key::Tests(file.path.clone())),
            false => self.packages.around(&file.path).next().map(Key::Package),
        };
        files.filter_map(key).collect()
    }

    /// The test files that name something declared in a changed file of the tests, or in one that does.
    pub(super) fn users_of(&self, changed: &[FilePath]) -> Vec<FilePath> {
        let snapshot = self.classes.sources.snapshot;
        let mut fresh: Vec<&File> = changed
            .iter()
            .filter(|path| path.ends_with(".php") && is_test_side(path))
            .filter_map(|path| snapshot.file(path))
            .collect();
        let is_for_all = |file: &&File| file.path.contains("Datasets") || stem(&file.path) == "Pest";
        let reaches_all = fresh.iter().any(is_for_all) || changed.iter().any(|path| stem(path) == "composer");
        let mut waiting: Vec<&File> = self
            .classes
            .files
            .iter()
            .copied()
            .filter(|file| is_test_side(&file.path) || self.is_collected(file))
            .collect();
        let mut users = if reaches_all { std::mem::take(&mut waiting) } else { vec![] };
        while !fresh.is_empty() && !waiting.is_empty() {
            let names: Mentions =
                fresh.iter().flat_map(|file| &self.classes.glance(file).declared).map(String::as_str).collect();
            fresh = waiting.extract_if(.., |file| self.classes.glance(file).words.has_any_of(&names)).collect();
            if fresh.iter().any(is_for_all) {
                fresh.append(&mut waiting);
            }
            users.extend(&fresh);
        }
        users.into_iter().filter(|file| self.is_collected(file)).map(|file| file.path.clone()).collect()
    }
}
