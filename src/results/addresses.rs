//! Where each test lives and what it is called, in the terms of its runner's report.

use rustc_hash::FxHashMap;

use super::titles::{with_holes, words};
use crate::model::Test;
use crate::paths;
use crate::snapshot::Snapshot;

/// The runners that name their tests alike.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Family {
    Go,
    Rust,
    Php,
    Python,
    /// Suites and titles in words: JavaScript and Swift.
    Titles,
}

impl Family {
    pub const ALL: [Self; 5] = [Self::Go, Self::Rust, Self::Php, Self::Python, Self::Titles];

    pub fn of(test: &Test) -> Self {
        match paths::extension(&test.file) {
            "go" => Self::Go,
            "rs" => Self::Rust,
            "php" => Self::Php,
            "py" => Self::Python,
            _ => Self::Titles,
        }
    }
}

/// Reads each manifest once.
pub struct Addresses<'a> {
    snapshot: &'a Snapshot,
    /// By file: its home, and for Rust the modules that its path stands for.
    known: FxHashMap<&'a str, (String, String)>,
    names: FxHashMap<String, Option<String>>,
}

impl<'a> Addresses<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, known: FxHashMap::default(), names: FxHashMap::default() }
    }

    /// A test's home (its file without the extension, its Go import path or its crate) and its name there.
    pub fn of(&mut self, test: &'a Test) -> (&str, String) {
        let family = Family::of(test);
        if !self.known.contains_key(&*test.file) {
            let address = self.locate(family, &test.file);
            self.known.insert(&test.file, address);
        }
        let (home, modules) = &self.known[&*test.file];
        (home, name(test, modules))
    }

    fn locate(&mut self, family: Family, file: &str) -> (String, String) {
        let stem = without_extension(file);
        let home = match family {
            Family::Go => {
                let (module, rest) = self.enclosing(file, "go.mod", go_module).unwrap_or(("".into(), file));
                paths::join(&module, paths::parent(rest))
            }
            Family::Rust => {
                let (name, rest) = self.enclosing(stem, "Cargo.toml", crate_name).unwrap_or(("".into(), stem));
                let modules = rest.strip_prefix("src/").unwrap_or(rest).split('/');
                let last = modules.clone().count() - 1;
                let modules =
                    modules.enumerate().filter(|(at, part)| *at < last || !["mod", "lib", "main"].contains(part));
                return (name, words(modules.map(|(_, part)| part)));
            }
            Family::Python => stem.replace('.', "/"),
            Family::Php | Family::Titles => stem.to_owned(),
        };
        (home, String::new())
    }

    /// The name in the nearest manifest above `path`, and the rest of the path.
    fn enclosing<'p>(
        &mut self,
        path: &'p str,
        manifest: &str,
        read: fn(&str) -> Option<String>,
    ) -> Option<(String, &'p str)> {
        paths::ancestors(path).find_map(|folder| {
            let name = self
                .names
                .entry(paths::join(folder, manifest))
                .or_insert_with_key(|it| read(&self.snapshot.text_at(it)?));
            Some((name.clone()?, paths::below(folder, path)?))
        })
    }
}

/// A test's full name after the words of `modules`, with holes for its placeholders.
pub fn name(test: &Test, modules: &str) -> String {
    let family = Family::of(test);
    let is_in_table = test.cases.is_parameterized && test.cases.index.is_none() && family == Family::Titles;
    let titles = test.suite_path.iter().chain([&test.title]).map(|title| with_holes(title, is_in_table));
    let titles: Vec<_> = titles.collect();
    match family {
        Family::Go => titles.join("/").replace(char::is_whitespace, "_"),
        _ => words([modules].into_iter().chain(titles.iter().map(|title| &**title))),
    }
}

pub fn without_extension(path: &str) -> &str {
    path.strip_suffix(paths::extension(path)).and_then(|rest| rest.strip_suffix('.')).unwrap_or(path)
}

fn go_module(manifest: &str) -> Option<String> {
    let line = manifest.lines().find_map(|line| line.trim().strip_prefix("module"))?;
    Some(line.split_whitespace().next()?.trim_matches('"').to_owned())
}

fn crate_name(manifest: &str) -> Option<String> {
    Some(manifest.parse::<toml::Table>().ok()?.get("package")?.get("name")?.as_str()?.to_owned())
}
