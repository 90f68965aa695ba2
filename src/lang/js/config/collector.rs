//! One runner's rules for the files below one folder.

use super::patterns::Pattern;
use crate::lang::js::packages::is_aside;
use crate::lang::js::runners::Runner;
use crate::model::{FilePath, Place};
use crate::paths;
use crate::snapshot::Snapshot;

/// How sure it is that a project runs its tests this way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// The runner is only a dependency.
    Implied,
    /// A script starts it with no config file.
    Scripted,
    Configured,
}

/// What a config file sets for every test.
#[derive(Clone, Copy, Default)]
pub struct Defaults {
    pub timeout: Option<u64>,
    pub retries: Option<u64>,
}

#[derive(Clone)]
pub struct Collector {
    pub runner: &'static Runner,
    pub standing: Standing,
    /// The config file or script.
    pub place: Option<Place>,
    pub root: String,
    pub include: Vec<Pattern>,
    /// Files that hold tests if they mention `import.meta.vitest`.
    pub in_source: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    /// When not empty, a file must match one of these as well.
    pub within: Vec<Pattern>,
    /// The same, from a script's arguments.
    pub filters: Vec<Pattern>,
    /// Its patterns cannot be used, so files are taken by their names.
    pub goes_by_convention: bool,
    /// Config and set-up files.
    pub support: Vec<FilePath>,
    pub defaults: Defaults,
}

pub enum Verdict<'c> {
    Included(Option<&'c Pattern>),
    Excluded(&'c Pattern),
    /// It matches, but lies outside what the runner is pointed at.
    Outside(&'c Pattern),
    Unmatched,
}

impl Collector {
    pub fn new(runner: &'static Runner, root: &str, standing: Standing) -> Self {
        let (include, in_source, exclude, within, filters, support, defaults) = Default::default();
        Self {
            runner,
            standing,
            place: None,
            root: root.to_owned(),
            include,
            in_source,
            exclude,
            within,
            filters,
            goes_by_convention: false,
            support,
            defaults,
        }
    }

    /// Finishes it once all its patterns are known.
    pub fn settle(&mut self, snapshot: &Snapshot) {
        let folders = || self.include.iter().chain(&self.within).filter_map(Pattern::folder);
        let is_build_output = |folder: &str| {
            let first = paths::below(&self.root, folder).and_then(|rest| rest.split('/').next()).unwrap_or("");
            ["dist", "build", "out", "lib", ".build", "dist-test"].contains(&first)
                && snapshot.below(&paths::join(&self.root, first)).is_empty()
        };
        // With no script, nothing says which files these runners are given.
        let is_unguided = self.standing == Standing::Implied && matches!(self.runner.name, "mocha" | "jasmine");
        self.goes_by_convention = is_unguided || folders().any(is_build_output);
        // A pattern may reach out of the folder that it is written in.
        let holds_all = |root: &&str| folders().all(|folder| folder == *root || paths::below(root, folder).is_some());
        let root =
            [&*self.root].into_iter().chain(paths::ancestors(&self.root)).find(holds_all).unwrap_or("").to_owned();
        self.root = root;
    }

    pub fn judge(&self, path: &str, is_in_source: impl FnOnce() -> bool) -> Verdict<'_> {
        let matching = self.include.iter().find(|pattern| pattern.matches(path));
        let matching =
            matching.or_else(|| self.in_source.iter().find(|pattern| pattern.matches(path)).filter(|_| is_in_source()));
        if matching.is_none() && !(self.goes_by_convention && is_conventional(path)) {
            return Verdict::Unmatched;
        }
        if let Some(pattern) = self.exclude.iter().find(|pattern| pattern.covers(path)) {
            return Verdict::Excluded(pattern);
        }
        let missed = [&self.within, &self.filters]
            .into_iter()
            .filter(|patterns| !patterns.iter().any(|pattern| pattern.matches(path)))
            .find_map(|patterns| patterns.first());
        missed.map_or(Verdict::Included(matching), Verdict::Outside)
    }
}

/// Whether a file's own name says that it holds tests.
pub fn has_test_name(path: &str) -> bool {
    let stem = paths::file_name(path).rsplit_once('.').map_or("", |(stem, _)| stem);
    let last = stem.rsplit(['.', '_', '-']).next().unwrap_or("");
    (["test", "spec", "cy"].contains(&last) || stem.ends_with("Spec")) && !is_aside(path)
}

/// Whether a file's name or folder says that it holds tests.
pub fn is_conventional(path: &str) -> bool {
    let is_in_tests =
        || paths::parent(path).split('/').any(|folder| ["test", "tests", "__tests__", "spec"].contains(&folder));
    has_test_name(path) || is_in_tests() && !is_aside(path) && !path.ends_with(".d.ts") && !path.ends_with(".min.js")
}
