//! Swift: XCTest and Swift Testing.

mod collect;
mod dependencies;
mod detail;
mod directives;
mod expression;
mod flow;
mod grammar;
mod lexer;
mod lower;
mod lower_calls;
mod names;
mod outline;
mod scope;
mod snapshots;
mod stand_in;
mod targets;
mod traits;
mod vocabulary;

use collect::Collector;
use names::Names;
use outline::Outline;
use rustc_hash::FxHashMap;
use scope::{Scope, Source};
use targets::{Targets, is_installed};

use super::joint::Joint;
use super::{Collected, Language, Project, Selection, Sources};
use crate::model::{Detail, FilePath, Graph, Test};
use crate::snapshot::File;
use crate::syntax::{Grammar, Tree};

const XCTEST: &str = "xctest";
const SWIFT_TESTING: &str = "swift-testing";

pub struct Swift;

impl Language for Swift {
    fn grammar(&self, extension: &str) -> Option<&'static Grammar> {
        (extension == "swift").then_some(&grammar::GRAMMAR)
    }

    fn open<'a>(&self, sources: Sources<'a>) -> Box<dyn Project + 'a> {
        Box::new(SwiftProject {
            sources,
            targets: Targets::open(sources),
            test_names: Joint::default(),
            other_names: Joint::default(),
        })
    }
}

/// Files by the names that they declare.
type Index<'a> = FxHashMap<&'a str, Vec<&'a File>>;

pub struct SwiftProject<'a> {
    sources: Sources<'a>,
    targets: Targets,
    test_names: Joint<Index<'a>>,
    /// Those of the code under test.
    other_names: Joint<Index<'a>>,
}

impl Project for SwiftProject<'_> {
    fn select(&self, file: &File) -> Selection {
        self.targets.select(XCTEST, &file.path)
    }

    fn collect(&self, file: &File, as_path: &FilePath) -> Collected {
        match self.read(file) {
            Ok(source) => Collector::collect(&Scope::new(self), source, as_path, self.sources.options.expand_cases),
            Err(why) => Collected::refused(as_path, why),
        }
    }

    fn tree(&self, file: &File) -> Option<&Tree> {
        Some(&self.read(file).ok()?.outline.tree)
    }

    fn detail(&self, test: &Test) -> Detail {
        let mut detail = detail::of(self, test).unwrap_or_else(Detail::unknown);
        detail.snapshots.extend(snapshots::of(self.sources.snapshot, test));
        detail
    }

    fn helper_users(&self, changed: &[FilePath]) -> Vec<FilePath> {
        changed.iter().filter_map(|path| snapshots::owner(path)).chain(self.users_of(changed)).collect()
    }

    fn graph(&self, tests: &[&Test]) -> Graph {
        self.reach(tests)
    }

    fn runner_arguments(&self, _runner: &str, tests: &[&Test]) -> Vec<String> {
        self.arguments(tests)
    }
}

impl<'a> SwiftProject<'a> {
    fn read(&self, file: &File) -> Result<Source<'a>, &'a str> {
        let file = self.sources.snapshot.file(&file.path).ok_or("it belongs to another snapshot")?;
        Ok(Source { file, outline: self.sources.outline(file, 0, Outline::of)? })
    }

    fn source(&self, path: &str) -> Option<Source<'a>> {
        self.read(self.sources.snapshot.file(path).filter(|_| path.ends_with(".swift"))?).ok()
    }

    fn is_collected(&self, path: &str) -> bool {
        self.targets.select(XCTEST, path).runner.is_some()
    }

    /// Whether a file is in a test target, or in one of helpers such as `TestSupport`.
    fn is_test_side(&self, path: &str) -> bool {
        let module = self.targets.of(path).map_or(path, |rank| &self.targets.all[rank].name);
        self.is_collected(path) || (module.contains("Test") && module != "Testing" && !is_installed(path))
    }

    fn files(&self) -> impl Iterator<Item = &'a File> + use<'a> {
        self.sources.snapshot.files().iter().filter(|file| file.path.ends_with(".swift") && !is_installed(&file.path))
    }

    fn test_side(&self) -> impl Iterator<Item = &'a File> {
        self.files().filter(|file| self.is_test_side(&file.path))
    }

    fn names(&self, file: &File) -> &'a Names {
        self.sources.derived(file, 0, || Names::of(&self.sources.snapshot.text(file).unwrap_or_default()))
    }

    fn index(&self, is_test_side: bool) -> &Index<'a> {
        let files = || self.files().filter(move |file| self.is_test_side(&file.path) == is_test_side);
        let make = || {
            let mut index = Index::default();
            for file in files() {
                let names = self.names(file);
                let all = names.declared.iter().chain(names.extended.iter().filter(|name| !names.introduces(name)));
                all.for_each(|name| index.entry(name).or_default().push(file));
            }
            index
        };
        let index = if is_test_side { &self.test_names } else { &self.other_names };
        index.get_or_init(files(), |file| self.names(file), make)
    }

    /// The files of the tests that declare or extend a name: those of the same module, then of other modules
    /// that can be imported. Each is parsed only when it is asked for.
    fn declaring(&self, name: &str, from: Source<'a>) -> impl Iterator<Item = Source<'a>> {
        let mut files = self.index(true).get(name).cloned().unwrap_or_default();
        if !files.is_empty() {
            let module = self.targets.module(&from.file.path);
            let is_imported = |rank: usize| {
                !self.targets.all[rank].is_test
                    || from.outline.imports().any(|name| name == self.targets.all[rank].name)
            };
            files.retain(|file| {
                self.targets.module(&file.path) == module || self.targets.of(&file.path).is_none_or(is_imported)
            });
            files.sort_by_key(|file| self.targets.module(&file.path) != module);
        }
        files.into_iter().filter_map(|file| self.read(file).ok())
    }

    /// The file of the code under test that declares a type, a function or a constant.
    fn under_test(&self, name: &str) -> Option<&'a File> {
        self.index(false).get(name)?.iter().copied().find(|file| self.names(file).introduces(name))
    }
}
