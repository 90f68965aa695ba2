//! Which files each runner would run, read from its configuration as the runner would read it.

mod alias;
mod browsers;
mod by_path;
mod collector;
mod files;
mod jest;
mod patterns;
mod reader;
mod scripts;
mod vitest;

use std::cell::LazyCell;

pub use alias::Alias;
pub use collector::Defaults;
use collector::{Collector, Standing, Verdict, has_test_name, is_conventional};
use rustc_hash::FxHashMap;

use super::eval::Value;
use super::modules::Modules;
use super::runners::{self, Runner};
use crate::lang::Selection;
use crate::model::{Diagnostic, FilePath};
use crate::paths;
use crate::snapshot::File;

pub struct Configuration {
    by_root: FxHashMap<String, Vec<Collector>>,
    pub diagnostics: Vec<Diagnostic>,
}

/// The value of a default that a runner's package exports, such as `configDefaults.exclude`.
pub fn published_default<'a>(path: &str) -> Option<Value<'a>> {
    let globs: &[&str] = match path {
        "vitest/config:configDefaults.exclude" | "vitest/config:defaultExclude" => &vitest::EXCLUDE,
        "vitest/config:configDefaults.include" | "vitest/config:defaultInclude" => &vitest::INCLUDE,
        "jest-config:defaults.testMatch" => &jest::MATCH,
        "jest-config:defaults.testPathIgnorePatterns" => &["/node_modules/"],
        _ => return None,
    };
    Some(Value::list(globs.iter().copied().map(Value::text)))
}

/// The runner that a file imports or calls by name.
fn runner_named_in(text: &str) -> Option<&'static Runner> {
    let imports = text
        .lines()
        .take(200)
        .filter(|line| line.contains("from") || line.contains("require(") || line.contains("import("));
    let mut specifiers = imports.filter_map(|line| line.split(['\'', '"', '`']).nth(1));
    specifiers.find_map(Runner::of_module).or_else(|| text.contains("Deno.test").then_some(&runners::DENO))
}

impl Configuration {
    pub fn read(modules: &Modules<'_>) -> Self {
        let mut configuration = Self { by_root: FxHashMap::default(), diagnostics: vec![] };
        let mut aliases = vec![];
        for found in files::read_all(modules) {
            found
                .collectors
                .into_iter()
                .for_each(|collector| configuration.by_root.entry(collector.root.clone()).or_default().push(collector));
            configuration.diagnostics.extend(found.diagnostics);
            aliases.extend(found.aliases);
        }
        aliases.sort_by_key(|alias| std::cmp::Reverse(alias.root.len()));
        modules.aliases.get_or_init(|| aliases);
        configuration
    }

    /// The collectors that have a say on `path`, nearest first. One with a config file of its own
    /// speaks for its runner below that folder.
    fn around(&self, path: &str) -> Vec<&Collector> {
        let all: Vec<_> = paths::ancestors(path).filter_map(|folder| self.by_root.get(folder)).flatten().collect();
        let is_overruled = |weak: &Collector| {
            all.iter().filter(|other| other.runner.name == weak.runner.name).any(|other| match weak.standing {
                Standing::Implied => other.standing > Standing::Implied,
                Standing::Scripted => other.standing == Standing::Configured && other.root.len() > weak.root.len(),
                Standing::Configured => false,
            })
        };
        all.iter().copied().filter(|collector| !is_overruled(collector)).collect()
    }

    pub fn select(&self, modules: &Modules<'_>, file: &File) -> Selection {
        let path = &*file.path;
        if path.contains("node_modules/") || path.ends_with(".d.ts") {
            return Selection::none("it is an installed package's, or only declares types");
        }
        let text = LazyCell::new(|| modules.sources.snapshot.text(file).unwrap_or_default());
        let collectors = self.around(path);
        let is_led = |collector: &&Collector| {
            collector.standing > Standing::Implied && !runners::DRIVE_BROWSERS.contains(&collector.runner.name)
        };
        let has_leader = collectors.iter().any(is_led);
        let mut refusal = None;
        for collector in &collectors {
            let name = collector.runner.name;
            let (why, pattern) = match collector.judge(path, || text.contains("import.meta.vitest")) {
                // Beside a runner that is really set up, a mere dependency takes only the files that ask for it.
                // Jasmine and Mocha under Karma are never imported, so they take what is named like a test.
                Verdict::Included(_)
                    if collector.standing == Standing::Implied
                        && has_leader
                        && !(collector.goes_by_convention && refusal.is_none() && has_test_name(path))
                        && runner_named_in(&text).is_none_or(|named| named.name != name) =>
                {
                    continue;
                }
                Verdict::Included(None) => {
                    return Selection::by(name, "its name or folder is a test file's")
                        .presumed_if(collector.standing == Standing::Implied && !has_test_name(path))
                        .because_of(collector.place.clone());
                }
                Verdict::Included(Some(pattern)) => {
                    return Selection::by(name, format!("{name} includes `{}`", pattern.text))
                        .because_of(pattern.place.clone().or(collector.place.clone()));
                }
                Verdict::Excluded(pattern) => (format!("{name} excludes `{}`", pattern.text), pattern),
                Verdict::Outside(_) if refusal.is_some() => continue,
                Verdict::Outside(pattern) => (format!("{name} is pointed at other files"), pattern),
                Verdict::Unmatched => continue,
            };
            refusal = Some(Selection::none(why).because_of(pattern.place.clone().or(collector.place.clone())));
        }
        let unclaimed = || {
            is_conventional(path)
                .then(|| unclaimed(modules, path, &collectors, refusal.is_some(), || runner_named_in(&text)))
                .flatten()
        };
        unclaimed().or(refusal).unwrap_or_else(|| {
            match collectors.iter().find(|collector| is_led(collector)).or(collectors.first()) {
                Some(collector) => {
                    let place =
                        collector.include.iter().find_map(|pattern| pattern.place.clone()).or(collector.place.clone());
                    Selection::none("it matches no pattern of the runner's").presumed_if(true).because_of(place)
                }
                None => Selection::none("its name and folder are not a test file's"),
            }
        })
    }

    /// The collectors that take a file, nearest first.
    fn taking(&self, path: &str) -> impl Iterator<Item = &Collector> {
        self.around(path)
            .into_iter()
            .filter(move |collector| matches!(collector.judge(path, || true), Verdict::Included(_)))
    }

    /// The runner of a test file, and what its configuration sets for every test.
    pub fn runner_for(&self, path: &str, text: &str) -> (&'static Runner, Defaults) {
        let named = runner_named_in(text);
        let taking: Vec<_> = self
            .taking(path)
            .filter(|collector| named.is_none_or(|named| named.name == collector.runner.name))
            .collect();
        // A runner with narrow patterns of its own is likelier than one whose defaults happen to match.
        let is_explicit = |collector: &Collector| matches!(collector.judge(path, || true), Verdict::Included(Some(pattern)) if pattern.place.is_some());
        let rank = |collector: &&&Collector| {
            (
                collector.standing > Standing::Implied,
                collector.root.len(),
                is_explicit(collector),
                collector.within.len().min(1),
            )
        };
        match taking.iter().rev().max_by_key(rank) {
            Some(collector) => (collector.runner, collector.defaults),
            None => (
                named.or_else(|| Some(self.around(path).first()?.runner)).unwrap_or(&runners::UNKNOWN),
                Defaults::default(),
            ),
        }
    }

    /// The config files and set-up files that apply to a test file.
    pub fn support_files(&self, test_file: &str) -> Vec<FilePath> {
        let mut files: Vec<_> =
            self.taking(test_file).flat_map(|collector| collector.support.iter().cloned()).collect();
        files.sort();
        files.dedup();
        files
    }
}

/// A file that looks like a test and that no runner takes may belong to one that is started some other way.
fn unclaimed(
    modules: &Modules<'_>,
    path: &str,
    collectors: &[&Collector],
    is_refused: bool,
    named: impl FnOnce() -> Option<&'static Runner>,
) -> Option<Selection> {
    let own_package =
        modules.packages.around(path).next().filter(|package| package.json["scripts"]["test"].is_string());
    let speaks_for_it = |collector: &&Collector| {
        !runners::DRIVE_BROWSERS.contains(&collector.runner.name)
            && own_package.is_none_or(|package| collector.root.len() >= package.folder.len())
    };
    let is_ungoverned =
        !is_refused && !collectors.iter().any(speaks_for_it) && (collectors.is_empty() || has_test_name(path));
    if !is_ungoverned && !has_test_name(path) {
        return None;
    }
    match named() {
        Some(runner) if collectors.iter().any(|collector| collector.runner.name == runner.name) => None,
        Some(runner) => Some(Selection::by(runner.name, format!("it is named like a test and uses {}", runner.name))),
        None if is_ungoverned && !(path.contains(".cy.") || path.contains("e2e")) || collectors.is_empty() => Some(
            Selection::by(runners::UNKNOWN.name, "no runner is set up here, and its name or folder is a test file's"),
        ),
        None => None,
    }
}
