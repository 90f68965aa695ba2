//! The module tree: which files the crates of a package are made of, and under what conditions.

use rustc_hash::FxHashMap;

use super::attributes::is_test_only;
use super::declarations::Declared;
use super::items::ItemKind;
use super::workspace::{Package, Workspace};
use crate::model::Condition;
use crate::paths;
use crate::snapshot::File;

/// How many routes to one file widen its condition, after which it is taken to be always built.
const ROUTES: usize = 8;

#[derive(Default)]
pub struct Modules<'a> {
    pub files: FxHashMap<&'a str, Module<'a>>,
    /// The file behind each `mod` line, by the line's file and its path of names there.
    pub children: FxHashMap<(&'a str, Vec<&'a str>), &'a File>,
    /// The modules that exist for tests alone and are no crate's root. Sorted.
    pub shared_by_tests: Vec<&'a str>,
    /// A file on the way is broken, so more may belong than was found.
    pub is_partial: bool,
}

#[derive(Clone)]
pub struct Module<'a> {
    /// The index of the first target that it is part of, those with tests coming first.
    pub target: usize,
    /// The file of its `mod` line, and the inline modules around that line.
    pub parent: Option<(&'a File, Vec<&'a str>)>,
    pub built_if: Condition,
    routes: usize,
}

struct Visit<'a> {
    file: &'a File,
    /// Where its own `mod` lines look.
    folder: String,
    module: Module<'a>,
}

impl<'a> Workspace<'a> {
    pub fn modules<'s>(&'s self, package: &'s Package<'a>) -> &'s Modules<'a> {
        let read = |file: &&File| self.declarations(&file.path);
        package.modules.get_or_init(&package.files, read, || {
            let mut modules = Modules::default();
            let mut order: Vec<_> = package.targets.iter().enumerate().collect();
            order.sort_by_key(|(_, target)| target.left_out.is_some());
            for (index, target) in order {
                let features = target.features.iter().map(|feature| Condition::term(feature_term(feature)));
                let built_if = Condition::all(features);
                let module = Module { target: index, parent: None, built_if, routes: 1 };
                let mut waiting =
                    vec![Visit { file: target.file, folder: paths::parent(&target.file.path).to_owned(), module }];
                while let Some(visit) = waiting.pop() {
                    if modules.enter(&visit, target.left_out.is_none()) {
                        self.follow(&visit, &mut modules, &mut waiting);
                    }
                }
            }
            let is_shared = |module: &Module<'_>| {
                module.parent.is_some()
                    && (package.targets[module.target].kind == "test" || is_test_only(&module.built_if))
            };
            modules.shared_by_tests =
                modules.files.iter().filter(|(_, module)| is_shared(module)).map(|(path, _)| *path).collect();
            modules.shared_by_tests.sort_unstable();
            modules
        })
    }

    /// The package whose crates a file is part of, which `#[path]` lets be another than the nearest.
    pub fn module_of(&self, path: &str) -> Option<(&Package<'a>, &Module<'a>)> {
        let nearest = self.package_of(path)?;
        let shares_workspace =
            |other: &&Package<'_>| other.root == nearest.root || other.root.is_none() || nearest.root.is_none();
        let mut packages = std::iter::once(nearest).chain(self.packages.iter().filter(shares_workspace));
        packages.find_map(|package| Some((package, self.modules(package).files.get(path)?)))
    }

    fn follow(&self, visit: &Visit<'a>, modules: &mut Modules<'a>, waiting: &mut Vec<Visit<'a>>) {
        let Some(declarations) = self.declarations(&visit.file.path) else { return modules.is_partial = true };
        modules.is_partial |= declarations.outline.fault.is_some() || !declarations.unexpanded.is_empty();
        for declared in &declarations.all {
            for (file, folder, applies_if) in self.files_of(declared, visit) {
                let mut names = declared.context.modules.clone();
                let built_if = visit.module.built_if.clone().and(declared.built_if()).and(applies_if);
                let module = Module { parent: Some((visit.file, names.clone())), built_if, ..visit.module.clone() };
                names.push(declared.name());
                modules.children.entry((&visit.file.path, names)).or_insert(file);
                waiting.push(Visit { file, folder, module });
            }
        }
    }

    /// The files that an item brings in, each with the folder of its own modules and its condition.
    fn files_of(&self, declared: &Declared<'a>, visit: &Visit<'a>) -> Vec<(&'a File, String, Condition)> {
        let (snapshot, beside) = (self.sources.snapshot, paths::parent(&visit.file.path));
        let named = |base: &str, path: &str, applies_if| {
            let file = snapshot.file(&paths::join(base, path))?;
            Some((file, paths::parent(&file.path).to_owned(), applies_if))
        };
        let folder =
            || declared.context.folders.iter().fold(visit.folder.clone(), |outer, inner| paths::join(&outer, inner));
        match declared.item.kind {
            ItemKind::ModuleLine => {
                let (folder, written) = (folder(), declared.paths());
                let otherwise = Condition::all(written.iter().map(|(_, one)| one.negated()));
                let own = paths::join(&folder, declared.plain_name());
                let file = snapshot.file(&format!("{own}.rs")).or_else(|| snapshot.file(&format!("{own}/mod.rs")));
                let usual = file.filter(|_| !otherwise.is_never()).map(|file| (file, own, otherwise));
                let base = if declared.context.folders.is_empty() { beside } else { &folder };
                written
                    .into_iter()
                    .filter_map(|(path, applies_if)| named(base, &path, applies_if))
                    .chain(usual)
                    .collect()
            }
            // `automod::dir!("tests/cases")` has a `mod` line for each file there.
            ItemKind::MacroCall(ref call) if declared.name() == "dir" => {
                let written = declared.context.outline.slice(&call.tokens).split('"').nth(1);
                let Some((package, written)) = self.package_of(&visit.file.path).zip(written) else { return vec![] };
                let folder = paths::join(package.manifest.folder, written);
                let files = snapshot.below(&folder).iter().filter(|file| paths::parent(&file.path) == folder);
                let module =
                    |file: &'a File| Some((file, file.path.strip_suffix(".rs")?.to_owned(), Condition::constant(true)));
                files.filter(|file| file.path != visit.file.path).filter_map(module).collect()
            }
            ItemKind::MacroCall(_) => declared
                .included()
                .and_then(|path| named(beside, &path, Condition::constant(true)))
                .into_iter()
                .collect(),
            _ => vec![],
        }
    }
}

impl<'a> Modules<'a> {
    /// The files that one leads to through `mod` lines, at any depth.
    pub fn below(&self, path: &str) -> Vec<&'a str> {
        let parent = |file: &&'a str| Some(&*self.files.get(file)?.parent.as_ref()?.0.path);
        let is_below = |file: &&'a str| std::iter::successors(parent(file), parent).any(|outer| outer == path);
        self.files.keys().copied().filter(is_below).collect()
    }

    /// Whether this route to a file is the first, or builds its tests in more cases than those before.
    fn enter(&mut self, visit: &Visit<'a>, is_tested: bool) -> bool {
        let Some(known) = self.files.get_mut(&*visit.file.path) else {
            self.files.insert(&visit.file.path, visit.module.clone());
            return true;
        };
        if !is_tested || visit.module.built_if.implies(&known.built_if) {
            return false;
        }
        known.routes += 1;
        let wider = known.built_if.clone().or(visit.module.built_if.clone());
        known.built_if = if known.routes < ROUTES { wider } else { Condition::constant(true) };
        true
    }
}

pub fn feature_term(feature: &str) -> String {
    format!("feature = \"{feature}\"")
}
