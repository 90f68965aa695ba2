//! Drives the languages over a snapshot, on all cores.

mod filter;
mod ids;
pub mod nesting;
mod source;

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::identity::links_file;
use crate::lang::{Collected, LANGUAGES, Project, Selection, Sources, language_of};
use crate::model::{FilePath, Inventory, Test, TestFile};
use crate::paths;
use crate::snapshot::File;
use crate::workers::largest_first;
pub use filter::Filter;
pub use source::Source;

/// One snapshot, open in each language that it uses. Use it inside `on_workers`.
pub struct Scan<'a> {
    pub sources: Sources<'a>,
    projects: Vec<Option<Box<dyn Project + 'a>>>,
}

impl<'a> Scan<'a> {
    pub fn open(sources: Sources<'a>) -> Self {
        let mut is_used = [false; LANGUAGES.len()];
        for language in sources.snapshot.files().iter().filter_map(|file| language_of(&file.path)) {
            is_used[language] = true;
        }
        let projects = LANGUAGES
            .par_iter()
            .zip(is_used)
            .map(|(language, is_used)| is_used.then(|| language.open(sources)))
            .collect();
        Self { sources, projects }
    }

    /// The project of the language that reads `path`.
    pub fn project(&self, path: &str) -> Option<&(dyn Project + 'a)> {
        self.projects[language_of(path)?].as_deref()
    }

    pub fn projects(&self) -> impl Iterator<Item = &(dyn Project + 'a)> {
        self.projects.iter().filter_map(Option::as_deref)
    }

    /// Whether a file is read for tests, and why.
    pub fn select(&self, file: &File) -> Selection {
        let options = self.sources.options;
        let covering = |globs: &[String]| globs.iter().find(|glob| paths::glob_covers(glob, &file.path)).cloned();
        let Some(project) = self.project(&file.path) else {
            return Selection::none("no runner reads files of this type");
        };
        if let Some(glob) = covering(&options.discovery.ignore) {
            return Selection::none(format!("`{glob}` is among the paths to ignore"));
        }
        let asked_for = covering(&options.globs);
        if asked_for.is_none() && !options.globs.is_empty() {
            return Selection::none("it matches none of the given globs");
        }
        match (project.select(file), asked_for.or_else(|| covering(&options.discovery.include))) {
            (Selection { runner: None, .. }, Some(glob)) => Selection::by("", format!("it matches `{glob}`")),
            (selection, _) => selection,
        }
    }

    /// The tests of `file` as they would be at `as_path`, whether or not a runner collects it.
    pub fn collect(&self, file: &File, as_path: &FilePath) -> Collected {
        let Some(language) = language_of(as_path) else { return Collected::default() };
        let mut collected = match &self.projects[language] {
            Some(project) => project.collect(file, as_path),
            None => LANGUAGES[language].open(self.sources).collect(file, as_path),
        };
        if collected.is_too_large() {
            return Collected::past_limit(as_path);
        }
        ids::assign(&mut collected);
        collected
    }

    pub fn inventory(&self) -> Inventory {
        self.inventory_of(self.sources.options.only_files.as_ref())
    }

    /// With another choice of test files than the options make.
    pub fn inventory_of(&self, only_files: Option<&BTreeSet<FilePath>>) -> Inventory {
        let options = self.sources.options;
        let in_scope = |file: &&File| only_files.is_none_or(|only| only.contains(&file.path));
        let snapshot = self.sources.snapshot;
        let choose = |file| {
            let Selection { runner, config, .. } = self.select(file);
            Some((file, TestFile { path: file.path.clone(), runner: runner?, config: config.map(|place| place.file) }))
        };
        let chosen = snapshot.files().par_iter().with_max_len(8).filter(in_scope).filter_map(choose).collect();
        let read = |(file, listed): (&File, TestFile)| {
            let collected = self.collect(file, &file.path);
            (
                TestFile {
                    runner: collected.tests.first().map_or(listed.runner, |test| test.runner.clone()),
                    ..listed
                },
                collected,
            )
        };
        let mut found = largest_first(chosen, |(file, _)| snapshot.size(file), read);
        ids::separate_in_packages(found.iter_mut().flat_map(|(_, collected)| &mut collected.tests));
        found.par_iter_mut().for_each(|(_, collected)| nesting::assign(collected));

        let mut inventory = Inventory { options: options.clone(), ..Inventory::default() };
        inventory.options.only_files = only_files.cloned();
        inventory.tests.reserve_exact(found.iter().map(|(_, collected)| collected.tests.len()).sum());
        for (file, collected) in found {
            // In some languages any source file may hold tests, and most hold none.
            if !collected.tests.is_empty() || !collected.uncollected.is_empty() || !collected.diagnostics.is_empty() {
                inventory.files.push(file);
            }
            inventory.tests.extend(collected.tests);
            inventory.suites.extend(collected.suites);
            inventory.uncollected.extend(collected.uncollected);
            inventory.diagnostics.extend(collected.diagnostics);
        }
        inventory.diagnostics.extend(self.projects().flat_map(Project::diagnostics));
        inventory.diagnostics.extend(ids::contested(&inventory.tests));
        match links_file::read(self.sources.snapshot) {
            Ok(links) => inventory.links = links,
            Err(fault) => inventory.diagnostics.push(fault),
        }
        inventory.diagnostics.sort();
        inventory.diagnostics.dedup();
        if options.dependencies {
            crate::reach::add_dependencies(self.by_project(&inventory.tests), &mut inventory.tests);
        }
        inventory
    }

    /// The test files whose tests may be declared in, or assert through, one of `changed`.
    pub fn helper_users(&self, changed: &[FilePath]) -> impl Iterator<Item = FilePath> {
        self.projects().filter(|_| !changed.is_empty()).flat_map(|project| project.helper_users(changed))
    }

    /// The indexes of `tests` by the project that declared them.
    pub fn by_project(&self, tests: &[Test]) -> Vec<(&(dyn Project + 'a), Vec<usize>)> {
        let mut indexes = vec![vec![]; LANGUAGES.len()];
        for (index, test) in tests.iter().enumerate() {
            if let Some(language) = language_of(&test.file) {
                indexes[language].push(index);
            }
        }
        let groups = self.projects.iter().zip(indexes).filter(|(_, indexes)| !indexes.is_empty());
        groups.filter_map(|(project, indexes)| Some((project.as_deref()?, indexes))).collect()
    }
}
