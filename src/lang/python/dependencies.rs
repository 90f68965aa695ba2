//! What a test file reaches: whole modules, by their imports, with `conftest.py`, data and manifests.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::PythonProject;
use super::modules::serves_tests;
use super::names::{Code, Names};
use super::nodes::Shapes;
use super::settings;
use crate::lang::units;
use crate::model::{FilePath, Graph, Test, Unit};
use crate::paths;
use crate::snapshot::File;
use crate::syntax::Node;

/// Beside pytest's configuration and lists of requirements, the files that decide what is installed.
const MANIFESTS: [&str; 6] = ["setup.py", "uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "pylock.toml"];

/// Calls that import the module that their first argument names.
const IMPORTERS: [&str; 4] = ["import_module", "__import__", "importorskip", "run_module"];

/// Each holds a path.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Test(FilePath),
    Module(FilePath),
    Data(FilePath),
    /// What a folder holds for the code in it, and the same of the folders above.
    Folder(FilePath),
    /// Every module below a folder.
    Below(FilePath),
}

impl<'a> PythonProject<'a> {
    pub(super) fn dependencies(&self, tests: &[&Test]) -> Graph {
        let data = self.data_by_folder();
        units::graph(tests.iter().map(|test| Key::Test(test.file.clone())), |key| match key {
            Key::Test(path) => {
                let conftests = Names::new(self, path).conftests(path).into_iter().map(|file| file.path.clone());
                Unit::group(conftests.chain([path.clone()]).map(Key::Module))
            }
            Key::Module(path) => self.module_unit(path),
            Key::Data(path) => {
                self.sources.snapshot.file(path).map_or(Unit::group([]), |it| units::whole(self.sources, it))
            }
            Key::Folder(folder) => {
                let package = self.modules.file(folder).filter(|_| self.modules.is_package(folder));
                Unit::group(data.get(&**folder).into_iter().flatten().map(|file| Key::Data(file.path.clone())))
                    .using(package.map(|file| Key::Module(file.path.clone())))
                    .using((!folder.is_empty()).then(|| Key::Folder(paths::parent(folder).into())))
            }
            Key::Below(folder) => {
                let modules = self.sources.snapshot.below(folder).iter().filter(|file| file.path.ends_with(".py"));
                Unit::group(modules.map(|file| Key::Module(file.path.clone())))
            }
        })
    }

    /// Each manifest under its folder, and each data file under the nearest package or folder of tests.
    fn data_by_folder(&self) -> FxHashMap<&'a str, Vec<&'a File>> {
        let mut data = FxHashMap::<_, Vec<_>>::default();
        for file in self.sources.snapshot.files() {
            let name = paths::file_name(&file.path);
            let is_manifest = MANIFESTS.contains(&name)
                || is_config(name)
                || file.path.contains("requirements") && name.ends_with(".txt");
            let is_data =
                crate::lang::language_of(name).is_none() && !name.starts_with("README") && !name.ends_with(".pyi");
            let folder = paths::ancestors(&file.path).find(|folder| self.modules.holds_code(folder));
            if let Some(folder) =
                folder.filter(|it| is_manifest || is_data && (self.modules.is_package(it) || serves_tests(it)))
            {
                data.entry(folder).or_default().push(file);
            }
        }
        data
    }

    fn module_unit(&self, path: &FilePath) -> Unit<Key> {
        let Some(file) = self.sources.snapshot.file(path) else { return Unit::group([]) };
        let module = self.open(file);
        let unit = units::source(self.sources, file, module.map(|module| &module.outline.tree));
        let mut unit = unit.using([Key::Folder(paths::parent(path).into())]);
        let Some(module) = module else { return unit };
        unit = unit.using(self.imports(module).into_iter().map(|file| Key::Module(file.path.clone())));
        let is_computed = |call: &Node<'_>| {
            call.kind() == "call"
                && IMPORTERS.contains(&call.callee().last_name())
                && call.positional().next().is_some_and(|name| name.string().is_none())
        };
        match module.node.descendants().find(is_computed) {
            Some(call) => {
                let top = paths::ancestors(path).take_while(|folder| self.modules.is_package(folder)).last();
                // A package is taken to import from itself, and a test or script from any package.
                let folders = match top.filter(|_| !serves_tests(path)) {
                    Some(own) => vec![own],
                    None => self.modules.top_packages().filter(|package| !serves_tests(package)).collect(),
                };
                unit.using(folders.into_iter().map(|folder| Key::Below(folder.into()))).widened(
                    path,
                    call.line(),
                    "a computed import",
                )
            }
            None => unit,
        }
    }

    /// The files that a module imports anywhere in it, or names in a string as `mock.patch` wants them.
    fn imports(&self, module: Code<'_>) -> Vec<&'a File> {
        let python_path = &self.settings(module.path).python_path;
        let find = |dotted: &str| self.modules.find(module.path, dotted, python_path);
        let original = |name: Node<'_>| name.field("name").unwrap_or(name).text().to_owned();
        let mut stems = vec![];
        for node in module.node.descendants() {
            match node.kind() {
                "import_statement" => stems.extend(node.fields("name").filter_map(|name| find(&original(name)))),
                "import_from_statement" => {
                    let Some(from) = node.field("module_name").and_then(|from| find(from.text())) else { continue };
                    stems.extend(node.fields("name").filter_map(|name| self.modules.inside(from, &original(name))));
                    stems.push(from);
                }
                "string_content" if names_module(node) => {
                    let text = node.text().split(':').next().unwrap_or_default();
                    let mut prefixes = std::iter::successors(Some(text), |text| Some(text.rsplit_once('.')?.0));
                    stems.extend(prefixes.find_map(|prefix| find(prefix).filter(|_| !prefix.is_empty())));
                }
                _ => {}
            }
        }
        stems.sort_unstable();
        stems.dedup();
        stems.into_iter().filter_map(|stem| self.modules.file(stem)).collect()
    }

    /// The test files that reach one of `changed` through the tests' own code, or import it themselves.
    pub(super) fn users(&self, changed: &[FilePath]) -> Vec<FilePath> {
        let changed = changed.iter().filter(|path| is_config(path) || path.ends_with(".py") && self.may_help(path));
        let mut reached: Vec<&str> = changed.map(|path| &path[..]).collect();
        if reached.is_empty() {
            return vec![];
        }
        let snapshot = self.sources.snapshot;
        let files = snapshot.files().par_iter().filter(|file| file.path.ends_with(".py"));
        let files = files.filter(|file| serves_tests(&file.path) || self.selection(&file.path).runner.is_some());
        let mut waiting: Vec<_> = files.filter_map(|file| Some((file, snapshot.text(file).ok()?))).collect();
        let mut users = vec![];
        while let Some(helper) = reached.pop() {
            let stem = helper.trim_end_matches(".py").trim_end_matches("/__init__");
            let word = paths::file_name(stem);
            let is_for_folder = word == "conftest" || is_config(helper);
            let uses = |(file, text): &mut (&File, String)| {
                let is_below = paths::below(paths::parent(helper), &file.path).is_some();
                is_for_folder && is_below
                    || (is_below && stem != helper.trim_end_matches(".py") || text.contains(word))
                        && self.imports_file(file, helper)
            };
            for (file, _) in waiting.extract_if(.., uses) {
                reached.push(&file.path);
                users.push(file.path.clone());
            }
        }
        users
    }

    /// Whether a changed file may hold helpers or base classes, as opposed to code under test.
    fn may_help(&self, path: &str) -> bool {
        let text =
            std::cell::LazyCell::new(|| format!("\n{}", self.sources.snapshot.text_at(path).unwrap_or_default()));
        serves_tests(path)
            || ["\nimport pytest", "\nfrom pytest ", "\nimport unittest", "\nfrom unittest ", "def assert"]
                .iter()
                .any(|word| text.contains(word))
    }

    /// A file that is gone may have been imported by any that names it.
    fn imports_file(&self, file: &File, imported: &str) -> bool {
        self.sources.snapshot.file(imported).is_none()
            || self.open(file).is_some_and(|module| self.imports(module).iter().any(|it| &*it.path == imported))
    }
}

pub(super) fn is_config(path: &str) -> bool {
    settings::FILES.iter().any(|config| config.0 == paths::file_name(path))
}

/// Whether a string is a dotted name, or stands where a module's name does.
fn names_module(content: Node<'_>) -> bool {
    let text = content.text();
    let is_wanted =
        |outer: Node<'_>| IMPORTERS.contains(&outer.callee().last_name()) || outer.text().starts_with("pytest_plugins");
    text.len() < 200
        && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.' | ':'))
        && (text.contains('.') && !text.starts_with('.') || content.ancestors().take(3).any(is_wanted))
}
