//! Go: `go test` and testify.

mod body;
mod calls;
mod collect;
mod conditions;
mod constraints;
mod detail;
mod examples;
mod exits;
mod grammar;
mod graph;
mod lower;
mod nodes;
mod outline;
mod packages;
mod stand_in;
mod subtests;
mod suites;
mod tables;
mod test_main;
mod types;
mod values;
mod vocabulary;

use packages::{Packages, is_test_file};

use super::{Collected, Language, Project, Selection, Sources};
use crate::model::{Detail, FilePath, Graph, Place, Test};
use crate::paths;
use crate::snapshot::File;
use crate::syntax::{Grammar, Tree};

const RUNNER: &str = "go";

pub struct Go;

impl Language for Go {
    fn grammar(&self, extension: &str) -> Option<&'static Grammar> {
        (extension == "go").then_some(&grammar::GRAMMAR)
    }

    fn open<'a>(&self, sources: Sources<'a>) -> Box<dyn Project + 'a> {
        Box::new(Packages::open(sources))
    }
}

impl Project for Packages<'_> {
    fn select(&self, file: &File) -> Selection {
        if !is_test_file(&file.path) {
            return Selection::none("its name does not end in `_test.go`");
        }
        let module = self.module_of(&file.path);
        let in_module = module.and_then(|module| paths::below(module.folder(), &file.path)).unwrap_or(&file.path);
        let hidden = in_module.split('/').find(|part| part.starts_with(['_', '.']));
        if let Some(part) = hidden.or_else(|| file.path.split('/').find(|part| matches!(*part, "testdata" | "vendor")))
        {
            return Selection::none(format!("`go test ./...` passes over `{part}`"));
        }
        let ignores = |folder: &&String| match folder.strip_prefix("./") {
            Some(from_root) => paths::below(from_root.trim_end_matches('/'), in_module).is_some(),
            None => format!("/{in_module}").contains(&format!("/{}/", folder.trim_end_matches('/'))),
        };
        match module.and_then(|module| Some((module, module.ignored.iter().find(ignores)?))) {
            Some((module, folder)) => Selection::none(format!("go.mod ignores `{folder}`"))
                .because_of(Some(Place::line(&module.manifest.path, 1))),
            None => Selection::by(RUNNER, "its name ends in `_test.go`"),
        }
    }

    fn collect(&self, file: &File, as_path: &FilePath) -> Collected {
        match self.source(file) {
            Ok(source) => collect::collect(self, source, as_path),
            Err(why) => Collected::refused(as_path, why),
        }
    }

    fn tree(&self, file: &File) -> Option<&Tree> {
        Some(&self.sources.outline(file, 0, outline::Outline::of).ok()?.tree)
    }

    fn detail(&self, test: &Test) -> Detail {
        detail::detail(self, test).unwrap_or_else(Detail::unknown)
    }

    fn helper_users(&self, changed: &[FilePath]) -> Vec<FilePath> {
        let is_shared = |path: &FilePath| {
            paths::file_name(path) == "go.mod"
                || !is_test_file(path)
                    && path.ends_with(".go")
                    && self.sources.snapshot.file(path).is_some_and(|file| self.is_support(file))
        };
        let users: Vec<_> = if changed.iter().any(is_shared) {
            self.all().collect()
        } else {
            let folders: std::collections::BTreeSet<_> =
                changed.iter().filter(|path| is_test_file(path)).map(|path| paths::parent(path)).collect();
            folders.into_iter().filter_map(|folder| self.package(folder)).collect()
        };
        let mut files: Vec<_> = users.iter().flat_map(|package| &package.tests).map(|file| file.path.clone()).collect();
        files.sort();
        files
    }

    fn wiring(&self, path: &str) -> Option<Vec<String>> {
        self.module_of(path).filter(|module| &*module.manifest.path == path).map(|module| vec![module.path.clone()])
    }

    fn graph(&self, tests: &[&Test]) -> Graph {
        graph::graph(self, tests)
    }

    fn runner_arguments(&self, _runner: &str, tests: &[&Test]) -> Vec<String> {
        graph::runner_arguments(tests)
    }
}
