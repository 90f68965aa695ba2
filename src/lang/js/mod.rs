//! JavaScript and TypeScript.

mod ast;
mod checks;
mod collect;
mod config;
mod dependencies;
mod eval;
mod grammar;
mod modules;
mod outline;
mod packages;
mod parse;
mod resolver;
mod runners;
mod scopes;
mod snapshots;

use self::config::Configuration;
use self::modules::Modules;
use self::parse::Dialect;
use super::{Collected, Language, Project, Selection, Sources};
use crate::model::{Detail, Diagnostic, FilePath, Graph, Test};
use crate::snapshot::File;
use crate::syntax::{Grammar, Tree};

pub struct JavaScript;

impl Language for JavaScript {
    fn grammar(&self, extension: &str) -> Option<&'static Grammar> {
        Dialect::of(extension).map(Dialect::grammar)
    }

    fn open<'a>(&self, sources: Sources<'a>) -> Box<dyn Project + 'a> {
        let modules = Modules::new(sources);
        Box::new(JsProject { configuration: Configuration::read(&modules), modules })
    }
}

pub struct JsProject<'a> {
    modules: Modules<'a>,
    configuration: Configuration,
}

impl Project for JsProject<'_> {
    fn select(&self, file: &File) -> Selection {
        self.configuration.select(&self.modules, file)
    }

    fn collect(&self, file: &File, as_path: &FilePath) -> Collected {
        collect::collect(self, file, as_path)
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        self.configuration.diagnostics.clone()
    }

    fn tree(&self, file: &File) -> Option<&Tree> {
        self.modules.module_at(&file.path).map(|module| &module.outline.tree)
    }

    fn detail(&self, test: &Test) -> Detail {
        checks::detail(self, test)
    }

    fn offers(&self, file: &File, name: &str) -> Option<bool> {
        match self.modules.exporter(self.modules.module_at(&file.path)?, name) {
            Ok(_) => Some(true),
            Err(unreadable) => unreadable.is_empty().then_some(false),
        }
    }

    fn helper_users(&self, changed: &[FilePath]) -> Vec<FilePath> {
        checks::helper_users(self, changed)
    }

    fn graph(&self, tests: &[&Test]) -> Graph {
        dependencies::graph(self, tests)
    }

    fn runner_arguments(&self, runner: &str, tests: &[&Test]) -> Vec<String> {
        dependencies::runner_arguments(self, runner, tests)
    }
}
