//! PHP: PHPUnit and Pest.

mod arguments;
mod classes;
mod composer;
mod conditions;
mod config;
mod dependencies;
mod detail;
mod flow;
mod glance;
mod grammar;
mod lineage;
mod lower;
mod lower_pest;
mod metadata;
mod outline;
mod pest;
mod phpunit;
mod rows;
mod scope;
mod snapshots;
mod vocabulary;

use classes::{Classes, Script, is_test_side};
use composer::{Majors, Packages};
use config::{Config, Configs, Entry};
use lineage::Lineage;
use scope::{Function, Scope};

use super::{Collected, Language, Project, Selection, Sources};
use crate::model::{Condition, Detail, Diagnostic, FilePath, Graph, Test};
use crate::paths;
use crate::snapshot::File;
use crate::syntax::{Grammar, Node, Tree};

/// What Pest loads from the folder of `Pest.php` before any test.
const PEST_BOOT: &[&str] = &["Pest.php", "Helpers.php", "Helpers", "Expectations.php", "Expectations"];

pub struct Php;

impl Language for Php {
    fn grammar(&self, extension: &str) -> Option<&'static Grammar> {
        (extension == "php").then_some(&grammar::GRAMMAR)
    }

    fn open<'a>(&self, sources: Sources<'a>) -> Box<dyn Project + 'a> {
        let snapshot = sources.snapshot;
        Box::new(PhpProject {
            classes: Classes::open(sources),
            packages: Packages::open(snapshot),
            configs: Configs::open(snapshot),
        })
    }
}

struct PhpProject<'a> {
    classes: Classes<'a>,
    packages: Packages,
    configs: Configs,
}

/// The reading of one test file.
struct Collector<'p, 'a> {
    project: &'p PhpProject<'a>,
    script: Script<'a>,
    /// Where the runner is taken to find it.
    path: &'p FilePath,
    /// Each configuration that collects it, and its line that does.
    configs: Vec<(&'p Config, &'p Entry)>,
    majors: Majors,
    expands: bool,
    found: Collected,
}

impl Project for PhpProject<'_> {
    fn select(&self, file: &File) -> Selection {
        self.configs.select(self.runner(&file.path), &file.path)
    }

    fn collect(&self, file: &File, as_path: &FilePath) -> Collected {
        let script = match self.classes.script(&file.path) {
            Ok(script) => script,
            Err(why) => return Collected::refused(as_path, why),
        };
        let mut collector = Collector {
            project: self,
            script,
            path: as_path,
            configs: self.configs.collecting(as_path).collect(),
            majors: self.packages.majors(as_path),
            expands: self.classes.sources.options.expand_cases,
            found: Collected::of(as_path, &script.outline.tree),
        };
        collector.classes();
        collector.pest_calls();
        collector.found
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        self.configs.diagnostics.clone()
    }

    fn tree(&self, file: &File) -> Option<&Tree> {
        Some(&self.classes.script(&file.path).ok()?.outline.tree)
    }

    fn detail(&self, test: &Test) -> Detail {
        let mut detail = self.read(test).unwrap_or_else(Detail::unknown);
        detail.snapshots.extend(snapshots::of(self.classes.sources.snapshot, test));
        detail
    }

    fn helper_users(&self, changed: &[FilePath]) -> Vec<FilePath> {
        changed.iter().filter_map(|path| snapshots::owner(path)).chain(self.users_of(changed)).collect()
    }

    fn graph(&self, tests: &[&Test]) -> Graph {
        self.reach(tests)
    }

    fn runner_arguments(&self, runner: &str, tests: &[&Test]) -> Vec<String> {
        self.arguments(runner, tests)
    }
}

impl<'a> PhpProject<'a> {
    fn runner(&self, path: &str) -> &'static str {
        if self.packages.uses_pest(path) { "pest" } else { "phpunit" }
    }

    fn pest_file(&self, path: &str) -> Option<&'a File> {
        let snapshot = self.classes.sources.snapshot;
        let candidates = paths::ancestors(path)
            .flat_map(|folder| ["Pest.php", "tests/Pest.php"].map(|name| paths::join(folder, name)));
        candidates.filter(|path| is_test_side(path)).find_map(|path| snapshot.file(&path))
    }

    /// The scope of a file's tests, with the functions that a bootstrap, Composer or Pest loads for them.
    fn scope(&self, script: Script<'a>, lineage: Lineage<'a>) -> Scope<'_, 'a> {
        let (path, snapshot) = (&*script.file.path, self.classes.sources.snapshot);
        let pest = self
            .pest_file(path)
            .into_iter()
            .flat_map(|file| PEST_BOOT.iter().map(|name| paths::join(paths::parent(&file.path), name)));
        let bootstraps = self.configs.collecting(path).filter_map(|(config, _)| config.bootstrap.clone());
        let loaded = self.packages.around(path).flat_map(|rank| self.packages.0[rank].loaded_files.clone());
        let files =
            pest.chain(bootstraps).chain(loaded).chain(script.required_paths()).filter(|path| is_test_side(path));
        let files = files.flat_map(|path| snapshot.file(&path).into_iter().chain(snapshot.below(&path)));
        Scope { classes: &self.classes, lineage, shared: self.classes.scripts(files).collect() }
    }
}

impl Collector<'_, '_> {
    /// Adds what the file and the configuration say of any test.
    fn finish(&self, mut test: Test) -> Test {
        test.tags.extend(self.configs.iter().flat_map(|(_, entry)| entry.groups.iter().cloned()));
        test.tags.sort();
        test.tags.dedup();
        let runs_if = self.configs.iter().map(|(config, entry)| config.needs(entry, &test.tags)).reduce(Condition::or);
        let needs = test.declared_if.take().into_iter().chain(runs_if.and_then(Condition::unless_always));
        let runner = if test.runner.is_empty() { self.project.runner(self.path).into() } else { test.runner };
        Test { runner, file: self.path.clone(), declared_if: needs.reduce(Condition::and), ..test }
    }
}

/// What a test's function alone says of it.
fn record(function: Function<'_>) -> Test {
    let (parameters, block) = (function.node.field("parameters"), function.node.field("body"));
    Test {
        body: Some(Node::body(parameters.into_iter().chain(block))),
        has_empty_body: block.is_some_and(|block| block.kind() == "compound_statement" && block.child(0).is_none()),
        function: Some(function.handle()),
        ..Test::default()
    }
}
