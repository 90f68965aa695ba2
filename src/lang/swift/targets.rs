//! The targets of each `Package.swift`, and with them the files that hold tests.

use rustc_hash::FxHashSet;

use super::grammar::Call;
use super::outline::Outline;
use crate::lang::{Selection, Sources};
use crate::model::{FilePath, Place};
use crate::paths;
use crate::snapshot::File;
use crate::syntax::Node;

const TARGET_FUNCTIONS: &[&str] = &["executableTarget", "macro", "plugin", "systemLibrary", "target", "testTarget"];
/// Where a target without a `path` is looked for, after `Tests` for a test target.
const SOURCE_FOLDERS: &[&str] = &["Sources", "Source", "src", "srcs", "Plugins"];
/// Where package managers and builds put other people's code.
const INSTALLED: &[&str] = &[".build", "Carthage", "DerivedData", "Pods", "node_modules"];

pub struct Target {
    pub name: String,
    pub folder: String,
    pub is_test: bool,
    /// The names in its `dependencies`.
    pub dependencies: Vec<String>,
    pub place: Place,
    sources: Vec<String>,
    excludes: Vec<(String, Place)>,
}

#[derive(Default)]
pub struct Targets {
    /// Sorted by folder.
    pub all: Vec<Target>,
    /// The manifests that name every test there is below them.
    complete: Vec<FilePath>,
}

impl Targets {
    pub fn open(sources: Sources<'_>) -> Self {
        let (mut targets, files) = (Self::default(), sources.snapshot.files());
        for file in
            files.iter().filter(|file| paths::file_name(&file.path) == "Package.swift" && !is_installed(&file.path))
        {
            let Ok(outline) = sources.outline(file, 0, Outline::of) else { continue };
            let has_other_project = sources.snapshot.below(paths::parent(&file.path)).iter().any(|other| {
                matches!(
                    paths::file_name(&other.path),
                    "project.pbxproj" | "Project.swift" | "project.yml" | "BUILD.bazel"
                )
            });
            if targets.read(sources, file, outline) && !has_other_project {
                targets.complete.push(file.path.clone());
            }
        }
        targets.all.sort_by(|a, b| a.folder.cmp(&b.folder));
        targets
    }

    /// Says whether each test target could be read.
    fn read(&mut self, sources: Sources<'_>, manifest: &File, outline: &Outline) -> bool {
        let is_target = |call: &Call<'_>| TARGET_FUNCTIONS.contains(&call.name) && call.argument("name").is_some();
        let nodes = outline.tree.root().descendants_where(|node| !Call::of(node).as_ref().is_some_and(is_target));
        let mut calls: Vec<_> = nodes.filter_map(Call::of).filter(is_target).collect();
        // A dependency is written `.target(name:)` too.
        calls.sort_by_key(|call| (call.name != "testTarget", call.arguments().len() == 1));
        let (mut is_complete, mut names) =
            (outline.tree.errors().is_empty() && !calls.is_empty(), FxHashSet::default());
        for call in calls {
            match Target::of(sources, &manifest.path, call) {
                Some(target) if names.insert(target.name.clone()) => self.all.push(target),
                found => is_complete &= found.is_some(),
            }
        }
        is_complete
    }

    /// The targets in whose folder a file lies, the innermost first.
    fn around(&self, path: &str) -> impl Iterator<Item = (usize, &Target)> {
        paths::ancestors(path).flat_map(|folder| {
            let first = self.all.partition_point(|target| *target.folder < *folder);
            self.all.iter().enumerate().skip(first).take_while(move |(_, target)| target.folder == folder)
        })
    }

    /// The rank of the target that a file is part of.
    pub fn of(&self, path: &str) -> Option<usize> {
        self.around(path).find(|(_, target)| target.left_out_by(path).is_none()).map(|(rank, _)| rank)
    }

    /// The folder of a file's module. Without a target, that is the outermost folder named for tests.
    pub fn module<'p>(&'p self, path: &'p str) -> &'p str {
        match self.of(path) {
            Some(rank) => &self.all[rank].folder,
            None => paths::ancestors(path)
                .filter(|folder| is_named_for_tests(paths::file_name(folder)))
                .last()
                .unwrap_or_default(),
        }
    }

    pub fn select(&self, runner: &str, path: &str) -> Selection {
        if let Some(target) = self.of(path).map(|rank| &self.all[rank]) {
            // A test target also runs the tests of a module that it links.
            let is_linked = || self.all.iter().any(|other| other.is_test && other.dependencies.contains(&target.name));
            let selection = match target.is_test || (target.name.ends_with("Tests") && is_linked()) {
                true => Selection::by(runner, "it is in a test target"),
                false => Selection::none("its target is no test target"),
            };
            return selection.because_of(Some(target.place.clone()));
        }
        if let Some(place) =
            self.around(path).filter(|(_, target)| target.is_test).find_map(|(_, target)| target.left_out_by(path))
        {
            return Selection::none("its test target leaves it out").because_of(Some(place.clone()));
        }
        match self.complete.iter().find(|manifest| paths::below(paths::parent(manifest), path).is_some()) {
            Some(manifest) => Selection::none("it is in no test target").because_of(Some(Place::line(manifest, 1))),
            None if is_installed(path) => Selection::none("it is in an installed package"),
            None if path.trim_end_matches(".swift").split('/').any(is_named_for_tests) => {
                Selection::by(runner, "it or its folder is named for tests")
            }
            None => Selection::none("neither it nor its folder is named for tests"),
        }
    }
}

impl Target {
    fn of(sources: Sources<'_>, manifest: &FilePath, call: Call<'_>) -> Option<Self> {
        let (root, is_test) = (paths::parent(manifest), call.name == "testTarget");
        let name = call.argument("name")?.string()?.into_owned();
        let folder = match call.argument("path") {
            Some(path) => paths::join(root, &path.string()?),
            None => {
                let parents = is_test.then_some(&"Tests").into_iter().chain(SOURCE_FOLDERS);
                let folders: Vec<_> = parents.map(|parent| paths::join(root, &format!("{parent}/{name}"))).collect();
                folders.iter().find(|folder| !sources.snapshot.below(folder).is_empty()).unwrap_or(&folders[0]).clone()
            }
        };
        let strings = |label| {
            let nodes = call.argument(label).into_iter().flat_map(Node::descendants);
            nodes.filter_map(|node| Some((node.string()?.into_owned(), node.place(manifest))))
        };
        let listed = |label| strings(label).map(|(path, place)| (paths::join(&folder, &path), place));
        Some(Self {
            dependencies: strings("dependencies").map(|(name, _)| name).collect(),
            sources: listed("sources").map(|(path, _)| path).collect(),
            excludes: listed("exclude").collect(),
            place: call.node.place(manifest),
            name,
            folder,
            is_test,
        })
    }

    /// The line of the manifest that keeps a file of its folder out of it.
    fn left_out_by(&self, path: &str) -> Option<&Place> {
        let covers = |listed: &String| paths::covers(listed, path);
        let is_unlisted = !self.sources.is_empty() && !self.sources.iter().any(covers);
        self.excludes
            .iter()
            .find(|(listed, _)| covers(listed))
            .map(|(_, place)| place)
            .or(is_unlisted.then_some(&self.place))
    }
}

pub fn is_installed(path: &str) -> bool {
    path.split('/').any(|part| INSTALLED.contains(&part))
}

fn is_named_for_tests(name: &str) -> bool {
    ["Tests", "Test", "TestCase", "Specs"].iter().any(|end| name.ends_with(end))
        || ["test", "tests"].contains(&name)
        || name.contains("Tests")
}
