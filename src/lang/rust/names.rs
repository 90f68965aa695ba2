//! What a path such as `common::check` stands for, through modules, imports and globs.

use super::attributes::is_test_only;
use super::declarations::{Declarations, Declared, Definition};
use super::items::ItemKind;
use super::workspace::Workspace;
use crate::limits;

/// An item, in the file that declares it.
#[derive(Clone, Copy)]
pub struct Found<'w, 'a> {
    pub workspace: &'w Workspace<'a>,
    pub file: &'w Declarations<'a>,
    pub declared: &'w Declared<'a>,
}

/// A file, and inline modules in it.
#[derive(Clone)]
struct Module<'w, 'a>(&'w Declarations<'a>, Vec<&'a str>);

struct Search<'w, 'a> {
    workspace: &'w Workspace<'a>,
    /// Glob imports may form cycles.
    steps: usize,
}

impl<'w, 'a> Found<'w, 'a> {
    /// What `path` stands for inside this item. An enum's variant or a trait's method gives the type.
    pub fn resolve(self, path: &[&str]) -> Option<Self> {
        let context = &self.declared.context;
        let own_type = context.owner.filter(|_| path.first() == Some(&"Self"));
        let path = own_type.map_or_else(|| path.to_vec(), |owner| [&[owner], &path[1..]].concat());
        let mut search = Search { workspace: self.workspace, steps: 16 * limits::HELPER_DEPTH };
        search.path(Module(self.file, context.modules.clone()), &path)
    }

    /// The `macro_rules!` of this name that is in force here, when it belongs to the tests or is there to assert.
    pub fn helper_macro(self, name: &str) -> Option<Definition<'a>> {
        let rules_in = |file: &'w Declarations<'a>| {
            let all = file.named(name).filter(|declared| matches!(declared.item.kind, ItemKind::MacroRules(_)));
            all.map(move |declared| Self { file, declared, ..self }).collect::<Vec<_>>()
        };
        let (own, end) = (rules_in(self.file), self.declared.context.near(self.declared.item.range.end - 1));
        let earlier = own.iter().rfind(|found| found.declared.context.near(found.declared.item.name.start) < end);
        let elsewhere = || {
            rules_in(self.workspace.declarations(&self.workspace.find_macro(&self.file.file.path, name)?.file.path)?)
                .pop()
        };
        let found = earlier.copied().or_else(elsewhere)?;
        let ItemKind::MacroRules(rules) = &found.declared.item.kind else { return None };
        let is_helper = found.is_test_code() || found.declared.context.is_in_function || name.contains("assert");
        is_helper.then_some(Definition { file: found.file.file, outline: found.declared.context.outline, rules })
    }

    /// The method of this name that test code of the same crate declares in order to assert.
    pub fn helper_method(self, name: &str) -> Option<Self> {
        let asserts = |found: &Self| match &found.declared.item.kind {
            ItemKind::Function { parameters, body, .. } if found.declared.context.owner.is_some() => {
                let outline = found.declared.context.outline;
                outline.slice(parameters).contains("self")
                    && outline.slice(body).contains("assert")
                    && found.is_test_code()
            }
            _ => false,
        };
        let in_file =
            |file: &'w Declarations<'a>| file.named(name).map(|declared| Self { file, declared, ..self }).find(asserts);
        in_file(self.file).or_else(|| {
            let (package, _) = self.workspace.module_of(&self.file.file.path)?;
            let shared = self.workspace.modules(package).shared_by_tests.iter();
            shared.filter_map(|path| self.workspace.declarations(path)).find_map(in_file)
        })
    }

    /// Whether the item is built for tests alone, or belongs to a package that exists for them.
    pub fn is_test_code(self) -> bool {
        let built_if = self.declared.built_if();
        let Some((package, module)) = self.workspace.module_of(&self.file.file.path) else {
            return is_test_only(&built_if);
        };
        let is_support = |name: &str| {
            name.split(['-', '_'])
                .any(|word| matches!(word, "test" | "tests" | "testing" | "testkit" | "testutil" | "testutils"))
        };
        package.targets[module.target].kind == "test"
            || is_test_only(&built_if.and(module.built_if.clone()))
            || package.manifest.name().is_some_and(is_support)
    }
}

impl<'w, 'a> Search<'w, 'a> {
    fn path(&mut self, module: Module<'w, 'a>, path: &[&str]) -> Option<Found<'w, 'a>> {
        self.steps = self.steps.checked_sub(1)?;
        let (&first, rest) = path.split_first()?;
        let file = &module.0.file.path;
        match first {
            "self" => self.path(module, rest),
            "super" => self.path(self.parent(module)?, rest),
            "crate" => {
                let (package, own) = self.workspace.module_of(file)?;
                self.path(Module(self.workspace.declarations(&package.targets[own.target].file.path)?, vec![]), rest)
            }
            _ => self.member(&module, path).or_else(|| self.path(self.library(file, first)?, rest)),
        }
    }

    fn member(&mut self, module: &Module<'w, 'a>, path: &[&str]) -> Option<Found<'w, 'a>> {
        let (Module(file, names), workspace) = (module, self.workspace);
        let here = |name: &str| file.members(names, name);
        let (name, rest) = (path[0], &path[1..]);
        here(name).chain(here("*")).find_map(|declared| match &declared.item.kind {
            ItemKind::Use(imports) => imports.iter().find_map(|import| {
                let rest = if import.name == "*" { path } else { (import.name == name).then_some(rest)? };
                let full: Vec<_> = import.path.iter().map(String::as_str).chain(rest.iter().copied()).collect();
                // `use name::*` and `use name::name` look for a crate, which must not find the import again.
                let is_ours = matches!(full[0], "self" | "super" | "crate")
                    || here(full[0]).any(|other| !matches!(other.item.kind, ItemKind::Use(_)));
                if is_ours {
                    self.path(module.clone(), &full)
                } else {
                    self.path(self.library(&file.file.path, full[0])?, &full[1..])
                }
            }),
            ItemKind::Module(_) => self.path(Module(file, [&names[..], &[declared.name()]].concat()), rest),
            ItemKind::ModuleLine => {
                let (package, _) = workspace.module_of(&file.file.path)?;
                let child = workspace
                    .modules(package)
                    .children
                    .get(&(&*file.file.path, [&names[..], &[declared.name()]].concat()))?;
                self.path(Module(workspace.declarations(&child.path)?, vec![]), rest)
            }
            ItemKind::Type => {
                let member = rest
                    .first()
                    .and_then(|member| file.named(member).find(|member| member.context.owner == Some(name)));
                let is_function = |member: &&Declared<'a>| Found { workspace, file, declared: member }.is_test_code();
                Some(Found { workspace, file, declared: member.filter(is_function).unwrap_or(declared) })
            }
            ItemKind::Function { .. } | ItemKind::Constant if rest.is_empty() => {
                Some(Found { workspace, file, declared })
            }
            _ => None,
        })
    }

    fn parent(&self, Module(file, mut names): Module<'w, 'a>) -> Option<Module<'w, 'a>> {
        if names.pop().is_some() {
            return Some(Module(file, names));
        }
        let (parent, names) = self.workspace.module_of(&file.file.path)?.1.parent.clone()?;
        Some(Module(self.workspace.declarations(&parent.path)?, names))
    }

    /// The root of a library of this repository, by the name that a file knows it by.
    fn library(&self, file: &str, name: &str) -> Option<Module<'w, 'a>> {
        let own = self.workspace.package_of(file)?;
        let written = own.manifest.get(&["lib", "name"]).and_then(toml::Value::as_str).or(own.manifest.name());
        let package = match own.dependencies.iter().find(|other| other.name == name) {
            Some(other) => &self.workspace.packages[self.workspace.index_at(&other.folder)?],
            None => Some(own).filter(|_| written.is_some_and(|written| written.replace('-', "_") == name))?,
        };
        let root = package.targets.iter().find(|target| target.kind == "lib")?;
        Some(Module(self.workspace.declarations(&root.file.path)?, vec![]))
    }
}
