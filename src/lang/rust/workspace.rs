//! The packages of a snapshot, and the files and macros of each.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::declarations::{Declarations, Definition};
use super::items::{Item, ItemKind};
use super::manifest::{Dependency, Manifest, Target};
use super::modules::Modules;
use super::outline::Outline;
use crate::lang::Sources;
use crate::lang::joint::Joint;
use crate::paths;
use crate::snapshot::File;

pub struct Workspace<'a> {
    pub sources: Sources<'a>,
    /// Sorted by the paths of their manifests.
    pub packages: Vec<Package<'a>>,
    by_folder: FxHashMap<&'a str, usize>,
    declarations: FxHashMap<&'a str, OnceLock<Option<Declarations<'a>>>>,
}

pub struct Package<'a> {
    pub manifest: Manifest<'a>,
    pub targets: Vec<Target<'a>>,
    /// The Rust files below its folder and in no other package.
    pub files: Vec<&'a File>,
    pub dependencies: Vec<Dependency>,
    /// The index of the manifest that heads its workspace, if another does.
    pub root: Option<usize>,
    pub modules: Joint<Modules<'a>>,
    macros: Joint<FxHashMap<&'a str, Vec<Definition<'a>>>>,
}

impl<'a> Workspace<'a> {
    pub fn open(sources: Sources<'a>) -> Self {
        let files = sources.snapshot.files();
        let manifests = files.iter().filter(|file| paths::file_name(&file.path) == "Cargo.toml");
        let mut packages: Vec<_> = manifests.map(|file| Package::new(sources, file)).collect();
        let by_folder: FxHashMap<_, _> =
            packages.iter().enumerate().map(|(index, own)| (own.manifest.folder, index)).collect();
        let nearest = |path| paths::ancestors(path).filter_map(|folder| by_folder.get(folder).copied());
        for index in 0..packages.len() {
            let heads = |other: &usize| packages[*other].manifest.table.contains_key("workspace");
            let root = nearest(&packages[index].manifest.file.path).find(heads).filter(|root| *root != index);
            packages[index].dependencies =
                packages[index].manifest.path_dependencies(root.map(|root| &packages[root].manifest));
            packages[index].root = root;
        }
        let mut declarations = FxHashMap::default();
        for file in files.iter().filter(|file| file.path.ends_with(".rs")) {
            declarations.insert(&*file.path, OnceLock::new());
            if let Some(index) = nearest(&file.path).next() {
                packages[index].files.push(file);
            }
        }
        Self { sources, packages, by_folder, declarations }
    }

    pub fn outline(&self, file: &File) -> Result<&'a Outline, &'a str> {
        self.sources.outline(file, 0, Outline::of)
    }

    /// The index of the package in `folder`.
    pub fn index_at(&self, folder: &str) -> Option<usize> {
        self.by_folder.get(folder).copied()
    }

    /// The index of the nearest manifest above a file.
    pub fn index_of(&self, path: &str) -> Option<usize> {
        paths::ancestors(path).find_map(|folder| self.index_at(folder))
    }

    pub fn package_of(&self, path: &str) -> Option<&Package<'a>> {
        Some(&self.packages[self.index_of(path)?])
    }

    /// What a Rust file of this snapshot declares, with its macro calls expanded.
    pub fn declarations(&self, path: &str) -> Option<&Declarations<'a>> {
        let read = || {
            let file = self.sources.snapshot.file(path)?;
            Some(Declarations::of(self, file, self.outline(file).ok()?))
        };
        self.declarations.get(path)?.get_or_init(read).as_ref()
    }

    /// The macro of this name nearest to `path`, in its package or else in one that it depends on.
    pub fn find_macro(&self, path: &str, name: &str) -> Option<Definition<'a>> {
        let package = self.package_of(path)?;
        let others =
            package.dependencies.iter().filter_map(|other| Some(&self.packages[self.index_at(&other.folder)?]));
        let found = std::iter::once(package).chain(others).find_map(|package| self.macros(package).get(name))?;
        let shared =
            |other: &Definition<'_>| other.file.path.bytes().zip(path.bytes()).take_while(|(a, b)| a == b).count();
        found.iter().rev().max_by_key(|other| (shared(other), other.rules.declares)).copied()
    }

    fn macros<'s>(&'s self, package: &'s Package<'a>) -> &'s FxHashMap<&'a str, Vec<Definition<'a>>> {
        let read = |file: &&File| self.outline(file);
        package.macros.get_or_init(&package.files, read, || {
            let mut macros = FxHashMap::<_, Vec<_>>::default();
            for (file, outline) in package.files.iter().filter_map(|file| Some((*file, self.outline(file).ok()?))) {
                let mut waiting: Vec<&Item> = outline.items.iter().collect();
                while let Some(item) = waiting.pop() {
                    match &item.kind {
                        ItemKind::MacroRules(rules) => {
                            macros.entry(outline.name(item)).or_default().push(Definition { file, outline, rules });
                        }
                        ItemKind::Module(items) => waiting.extend(items),
                        _ => {}
                    }
                }
            }
            macros
        })
    }
}

impl<'a> Package<'a> {
    fn new(sources: Sources<'a>, file: &'a File) -> Self {
        let manifest = Manifest::read(sources.snapshot, file);
        let targets = if manifest.is_package() { manifest.targets(sources.snapshot) } else { vec![] };
        let (files, dependencies, root, modules, macros) = Default::default();
        Self { manifest, targets, files, dependencies, root, modules, macros }
    }
}
