//! Python: pytest and unittest.

mod cases;
mod classes;
mod collect;
mod conditions;
mod dependencies;
mod detail;
mod fixtures;
mod flow;
mod grammar;
mod guards;
mod lists;
mod lower;
mod marks;
mod members;
mod modules;
mod names;
mod nodes;
mod outline;
mod record;
mod selection;
mod settings;
mod stand_in;
mod tables;
mod vocabulary;

use rustc_hash::FxHashMap;

use self::modules::Modules;
use self::names::{Code, Names};
use self::outline::Outline;
use self::selection::Folder;
use super::{Collected, Language, Project, Selection, Sources};
use crate::model::{Detail, Diagnostic, FilePath, Graph, Test};
use crate::snapshot::File;
use crate::syntax::{Grammar, Tree};

pub struct Python;

impl Language for Python {
    fn grammar(&self, extension: &str) -> Option<&'static Grammar> {
        (extension == "py").then_some(&grammar::GRAMMAR)
    }

    fn open<'a>(&self, sources: Sources<'a>) -> Box<dyn Project + 'a> {
        let modules = Modules::of(sources.snapshot);
        let folders = modules.stems().map(|folder| (folder, Folder::default())).collect();
        Box::new(PythonProject { sources, modules, folders })
    }
}

struct PythonProject<'a> {
    sources: Sources<'a>,
    modules: Modules<'a>,
    folders: FxHashMap<&'a str, Folder>,
}

impl<'a> PythonProject<'a> {
    fn outline(&self, file: &File) -> Result<&'a Outline, &'a str> {
        self.sources.outline(file, 0, Outline::of)
    }

    fn open<'f>(&self, file: &'f File) -> Option<Code<'f>>
    where
        'a: 'f,
    {
        Some(Code::module(&file.path, self.outline(file).ok()?))
    }

    fn open_path(&self, path: &str) -> Option<Code<'a>> {
        self.open(self.sources.snapshot.file(path)?)
    }
}

impl Project for PythonProject<'_> {
    fn select(&self, file: &File) -> Selection {
        self.selection(&file.path)
    }

    fn collect(&self, file: &File, as_path: &FilePath) -> Collected {
        match self.outline(file) {
            Ok(outline) => collect::collect(&Names::new(self, as_path), Code::module(as_path, outline)),
            Err(why) => Collected::refused(as_path, why),
        }
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        self.folders.values().flat_map(Folder::diagnostics).collect()
    }

    fn tree(&self, file: &File) -> Option<&Tree> {
        Some(&self.outline(file).ok()?.tree)
    }

    fn detail(&self, test: &Test) -> Detail {
        detail::detail(&Names::new(self, &test.file), test).unwrap_or_else(Detail::unknown)
    }

    fn helper_users(&self, changed: &[FilePath]) -> Vec<FilePath> {
        self.users(changed)
    }

    fn wiring(&self, path: &str) -> Option<Vec<String>> {
        dependencies::is_config(path).then(|| self.settings(path).python_path.clone())
    }

    fn graph(&self, tests: &[&Test]) -> Graph {
        self.dependencies(tests)
    }

    /// Both runners take paths, and a test depends on the whole of its file.
    fn runner_arguments(&self, _runner: &str, tests: &[&Test]) -> Vec<String> {
        let files: std::collections::BTreeSet<&str> = tests.iter().map(|test| &*test.file).collect();
        files
            .into_iter()
            .map(|file| if file.starts_with(['-', '@']) { format!("./{file}") } else { file.to_owned() })
            .collect()
    }
}
