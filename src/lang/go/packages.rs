//! Modules and packages: which folder an import names, and what the test code in a folder declares.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::constraints;
use super::outline::{Names, Outline};
use crate::lang::Sources;
use crate::lang::joint::Joint;
use crate::lang::parsed::{Located, Parsed};
use crate::model::Condition;
use crate::paths;
use crate::snapshot::File;
use crate::syntax::Node;

pub type Source<'a> = Parsed<'a, Outline>;

/// The identifier of a top-level declaration.
pub type Binder<'a> = Located<'a, Outline>;

pub struct Module<'a> {
    pub manifest: &'a File,
    pub path: String,
    /// The `N` of its `go 1.N` line.
    version: u32,
    /// What its `ignore` lines name.
    pub ignored: Vec<String>,
}

pub struct Packages<'a> {
    pub sources: Sources<'a>,
    /// By folder.
    pub modules: FxHashMap<&'a str, Module<'a>>,
    module_folders: FxHashMap<String, &'a str>,
    by_folder: FxHashMap<&'a str, Package<'a>>,
}

#[derive(Default)]
pub struct Package<'a> {
    pub tests: Vec<&'a File>,
    pub others: Vec<&'a File>,
    of_tests: Index<'a>,
    of_support: Index<'a>,
    of_others: Index<'a>,
    mentioned: OnceLock<FxHashSet<&'a str>>,
    suites_run: OnceLock<FxHashSet<String>>,
}

type Index<'a> = Joint<Names<Binder<'a>>>;

impl<'a> Packages<'a> {
    pub fn open(sources: Sources<'a>) -> Self {
        let (mut modules, mut by_folder) = (FxHashMap::default(), FxHashMap::<_, Package<'_>>::default());
        for file in sources.snapshot.files() {
            let (folder, name) = (paths::parent(&file.path), paths::file_name(&file.path));
            if name == "go.mod" {
                modules.insert(folder, Module::of(file, &sources.snapshot.text(file).unwrap_or_default()));
            } else if name.ends_with(".go") && !name.starts_with(['_', '.']) {
                let package = by_folder.entry(folder).or_default();
                if is_test_file(name) { &mut package.tests } else { &mut package.others }.push(file);
            }
        }
        let mut module_folders: Vec<_> =
            modules.iter().map(|(folder, module)| (module.path.clone(), *folder)).collect();
        // Of two modules with one path, the one nearer the root wins.
        module_folders.sort_by_key(|(_, folder)| std::cmp::Reverse((folder.len(), *folder)));
        Self { sources, modules, module_folders: module_folders.into_iter().collect(), by_folder }
    }

    pub fn source<'s>(&self, file: &'s File) -> Result<Source<'s>, &'s str>
    where
        'a: 's,
    {
        Ok(Source { file, outline: self.sources.outline(file, 0, Outline::of)? })
    }

    pub fn package(&self, folder: &str) -> Option<&Package<'a>> {
        self.by_folder.get(folder)
    }

    pub fn all(&self) -> impl Iterator<Item = &Package<'a>> {
        self.by_folder.values()
    }

    pub fn module_of(&self, path: &str) -> Option<&Module<'a>> {
        paths::ancestors(path).find_map(|folder| self.modules.get(folder))
    }

    /// The folder of an imported package, when it belongs to a module of this repository.
    pub fn folder_of(&self, import: &str) -> Option<&'a str> {
        let folder = paths::upward(import)
            .find_map(|prefix| Some(paths::join(self.module_folders.get(prefix)?, &import[prefix.len()..])))?;
        self.by_folder.get_key_value(&*folder).map(|(folder, _)| *folder)
    }

    /// What must hold for a file to be built, were it at `path`.
    pub fn constraint(&self, outline: &Outline, path: &str) -> Condition {
        let Some((header, _)) = &outline.constraint else { return constraints::in_name(path) };
        let version = self.module_of(path).map_or(0, |module| module.version);
        let is_reached =
            |tag: &str| tag.strip_prefix("go").and_then(constraints::minor_version).is_some_and(|n| n <= version);
        header.clone().given(is_reached).and(constraints::in_name(path))
    }

    /// What the `_test.go` files of a folder declare.
    pub fn test_names(&self, folder: &str) -> Option<&Names<Binder<'a>>> {
        self.package(folder).map(|package| self.names(&package.of_tests, &package.tests, |_| true))
    }

    /// What is declared by those of a folder's other files that exist to help tests.
    pub fn support_names(&self, folder: &str) -> Option<&Names<Binder<'a>>> {
        self.package(folder)
            .map(|package| self.names(&package.of_support, &package.others, |file| self.is_support(file)))
    }

    /// What is declared by all of a folder's other files.
    pub fn product_names(&self, folder: &str) -> Option<&Names<Binder<'a>>> {
        self.package(folder).map(|package| self.names(&package.of_others, &package.others, |_| true))
    }

    /// Whether a folder's test files use a name, other than to declare a function.
    pub fn is_mentioned(&self, folder: &str, name: &str) -> bool {
        let is_use =
            |node: &Node<'_>| matches!(node.kind(), "identifier" | "field_identifier") && node.field_name() != "name";
        self.package(folder).is_some_and(|package| {
            let nodes = self.test_sources(package).flat_map(|source| source.root().descendants());
            package.mentioned.get_or_init(|| nodes.filter(is_use).map(Node::text).collect()).contains(name)
        })
    }

    /// Whether `in_file` names a type for any test file of a folder. It is asked once for each file.
    pub fn runs_suite(&self, folder: &str, name: &str, in_file: impl Fn(Source<'a>) -> Vec<String>) -> bool {
        self.package(folder).is_some_and(|package| {
            package.suites_run.get_or_init(|| self.test_sources(package).flat_map(in_file).collect()).contains(name)
        })
    }

    fn test_sources(&self, package: &Package<'a>) -> impl Iterator<Item = Source<'a>> {
        package.tests.iter().filter_map(|file| self.source(file).ok())
    }

    pub fn is_support(&self, file: &File) -> bool {
        struct IsSupport(bool);
        let read = || {
            let text = self.sources.snapshot.text(file).unwrap_or_default();
            IsSupport(text.contains("\"testing\"") || text.contains("/stretchr/testify/"))
        };
        self.sources.derived(file, 0, read).0
    }

    fn names<'s>(
        &'s self,
        index: &'s Index<'a>,
        files: &[&'a File],
        is_wanted: impl Fn(&File) -> bool,
    ) -> &'s Names<Binder<'a>> {
        let source = |file: &'a File| is_wanted(file).then(|| self.source(file).ok())?;
        index.get_or_init(files.iter().copied(), source, || {
            let mut names = Names::default();
            for source in files.iter().filter_map(|file| source(file)) {
                let own = &source.outline.names;
                for (all, own) in [(&mut names.binders, &own.binders), (&mut names.methods, &own.methods)] {
                    for (name, indexes) in own {
                        let binders = indexes.iter().map(|index| source.located(*index));
                        all.entry(name.clone()).or_insert_with(Vec::new).extend(binders);
                    }
                }
            }
            names
        })
    }
}

impl<'a> Module<'a> {
    fn of(manifest: &'a File, text: &str) -> Self {
        let mut module = Self { manifest, path: String::new(), version: 0, ignored: vec![] };
        let mut group = None;
        for line in text.lines() {
            let mut words = line.split("//").next().unwrap_or("").split_whitespace();
            match (group.or_else(|| words.next()), words.next().map(|word| word.trim_matches('"'))) {
                (verb, Some("(")) => group = verb,
                (_, Some(")")) => group = None,
                (Some("module"), Some(path)) => module.path = path.to_owned(),
                (Some("go"), Some(version)) => module.version = constraints::minor_version(version).unwrap_or(0),
                (Some("ignore"), Some(folder)) => module.ignored.push(folder.to_owned()),
                _ => {}
            }
        }
        module
    }

    pub fn folder(&self) -> &'a str {
        paths::parent(&self.manifest.path)
    }
}

pub fn is_test_file(path: &str) -> bool {
    path.ends_with("_test.go")
}
