//! Rust: libtest's `#[test]`, the attributes that stand for it, and tests that macros declare.

mod attributes;
mod collect;
mod declarations;
mod detail;
mod expand;
mod flow;
mod grammar;
mod graph;
mod items;
mod lower;
mod lower_macros;
mod manifest;
mod modules;
mod names;
mod outline;
mod patterns;
mod snapshots;
mod stand_in;
mod tables;
mod tokens;
mod vocabulary;
mod workspace;

use std::collections::BTreeSet;

use declarations::Declarations;
use items::ItemKind;
use names::Found;
use workspace::{Package, Workspace};

use super::{Collected, Language, Project, Selection, Sources};
use crate::model::{Detail, Diagnostic, FilePath, Graph, Place, Test};
use crate::paths;
use crate::snapshot::File;
use crate::syntax::{Grammar, Tree};

const RUNNER: &str = "cargo";

pub struct Rust;

impl Language for Rust {
    fn grammar(&self, extension: &str) -> Option<&'static Grammar> {
        (extension == "rs").then_some(&grammar::GRAMMAR)
    }

    fn open<'a>(&self, sources: Sources<'a>) -> Box<dyn Project + 'a> {
        Box::new(Workspace::open(sources))
    }
}

impl Project for Workspace<'_> {
    fn select(&self, file: &File) -> Selection {
        let Some(nearest) = self.package_of(&file.path) else {
            return Selection::by(RUNNER, "it is Rust outside any Cargo package");
        };
        let Some((package, module)) = self.module_of(&file.path) else {
            return match self.modules(nearest).is_partial && self.is_beside_module(nearest, file) {
                true => Selection::by(RUNNER, "a file that may have its `mod` line cannot be read"),
                false => Selection::none("no `mod` line leads to it from a crate's root"),
            };
        };
        let place = |package: &Package<'_>| Some(Place::line(&package.manifest.file.path, 1));
        let target = &package.targets[module.target];
        match (target.left_out, self.left_out_by(package)) {
            (Some(reason), _) => Selection::none(reason).because_of(place(package)),
            (_, Some(root)) => Selection::none("its package is no member of the workspace").because_of(place(root)),
            _ => Selection::by(RUNNER, format!("it is part of the {} target `{}`", target.kind, target.name)),
        }
    }

    fn collect(&self, file: &File, as_path: &FilePath) -> Collected {
        match (self.outline(file), self.declarations(&file.path), self.sources.snapshot.file(&file.path)) {
            (Err(why), ..) => Collected::refused(as_path, why),
            (_, Some(declarations), _) => collect::collect(self, declarations, as_path),
            (Ok(outline), _, Some(file)) => collect::collect(self, &Declarations::of(self, file, outline), as_path),
            _ => Collected::default(),
        }
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        let broken = |Package { manifest, .. }: &Package<'_>| {
            let message =
                format!("Cargo's defaults are assumed, since it cannot be read: {}", manifest.error.as_ref()?);
            Some(Diagnostic::warning("unknown-config", &manifest.file.path, None, message))
        };
        self.packages.iter().filter_map(broken).collect()
    }

    fn tree(&self, file: &File) -> Option<&Tree> {
        self.outline(file).ok()?.tree().ok()
    }

    fn detail(&self, test: &Test) -> Detail {
        detail::detail(self, test).unwrap_or_else(Detail::unknown)
    }

    fn helper_users(&self, changed: &[FilePath]) -> Vec<FilePath> {
        let mut users = BTreeSet::new();
        let mut packages = BTreeSet::new();
        for path in changed {
            let Some(index) = self.index_of(path) else { continue };
            if paths::file_name(path) == "Cargo.toml" || self.offers_helpers(path) {
                packages.insert(index);
            } else if path.ends_with(".snap") {
                let folder = paths::parent(paths::parent(path));
                users.extend(
                    self.packages[index]
                        .files
                        .iter()
                        .map(|file| &*file.path)
                        .filter(|file| paths::parent(file) == folder),
                );
            } else if path.ends_with(".rs")
                && let Some((package, _)) = self.module_of(path)
            {
                users.extend(self.modules(package).below(path));
            }
        }
        let is_changed = |index: Option<usize>| index.is_some_and(|index| packages.contains(&index));
        for (index, package) in self.packages.iter().enumerate() {
            let mut dependencies = package.dependencies.iter().map(|other| self.index_at(&other.folder));
            if is_changed(Some(index)) || is_changed(package.root) || dependencies.any(is_changed) {
                users.extend(package.files.iter().map(|file| &*file.path));
            }
        }
        users.into_iter().map(Into::into).collect()
    }

    fn wiring(&self, path: &str) -> Option<Vec<String>> {
        let own = self.index_of(path).filter(|&index| &*self.packages[index].manifest.file.path == path)?;
        // Members inherit the paths of the workspace's dependencies.
        let members = self.packages.iter().filter(|package| package.root == Some(own));
        let dependencies = members.chain([&self.packages[own]]).flat_map(|package| &package.dependencies);
        let targets = self.packages[own].targets.iter().flat_map(|target| [&*target.name, &*target.file.path]);
        let dependencies = dependencies.flat_map(|other| [&*other.name, &*other.folder]);
        Some(targets.chain(dependencies).chain(self.packages[own].manifest.name()).map(str::to_owned).collect())
    }

    fn graph(&self, tests: &[&Test]) -> Graph {
        graph::graph(self, tests)
    }

    fn runner_arguments(&self, _runner: &str, tests: &[&Test]) -> Vec<String> {
        graph::runner_arguments(self, tests)
    }
}

impl<'a> Workspace<'a> {
    /// Whether the tests of any file may call what this one declares: a macro, or a function for tests alone.
    fn offers_helpers(&self, path: &str) -> bool {
        let Some(file) = self.declarations(path) else { return false };
        file.all.iter().any(|declared| match &declared.item.kind {
            ItemKind::MacroRules(_) => declared.context.modules.is_empty() && !declared.context.is_in_function,
            ItemKind::Function { .. } | ItemKind::Constant => {
                declared.item.is_public && Found { workspace: self, file, declared }.is_test_code()
            }
            _ => false,
        })
    }

    /// Whether a file lies at or below the folder of a crate's root, where a lost `mod` line could lead to it.
    fn is_beside_module(&self, package: &Package<'a>, file: &File) -> bool {
        package.targets.iter().any(|target| paths::below(paths::parent(&target.file.path), &file.path).is_some())
    }

    /// The workspace that a package lies in without being a member, in which case Cargo refuses to build it.
    fn left_out_by(&self, package: &Package<'a>) -> Option<&Package<'a>> {
        let root = &self.packages[package.root?];
        let folder = package.manifest.folder;
        let relative = paths::below(root.manifest.folder, folder)?;
        let is_member = root
            .manifest
            .strings(&["workspace", "members"])
            .any(|glob| fast_glob::glob_match(paths::join("", glob), relative));
        let is_excluded =
            || root.manifest.strings(&["workspace", "exclude"]).any(|glob| paths::glob_covers(glob, relative));
        let is_needed =
            || self.packages.iter().flat_map(|other| &other.dependencies).any(|other| other.folder == folder);
        (!is_member && !is_excluded() && !is_needed()).then_some(root)
    }
}
