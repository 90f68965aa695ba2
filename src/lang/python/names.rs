//! What a name means: bindings, followed through aliases and imports.

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::PythonProject;
use super::classes::Class;
use super::modules::{Stem, serves_tests};
use super::nodes::{Shapes, is_definition};
use super::outline::Outline;
use crate::lang::memo::Memo;
use crate::model::{FilePath, Place};
use crate::snapshot::File;
use crate::syntax::Node;
use crate::{limits, paths};

/// How many sites of one name are considered before the earlier ones are taken for overwritten.
const LIVE_SITES: usize = 64;

/// A node, with the file that it is in.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub path: &'a FilePath,
    pub outline: &'a Outline,
    pub node: Node<'a>,
}

impl<'a> Code<'a> {
    pub fn module(path: &'a FilePath, outline: &'a Outline) -> Self {
        Self { path, outline, node: outline.tree.root() }
    }

    /// Another node of the same file.
    pub fn at(self, node: Node<'a>) -> Self {
        Self { node, ..self }
    }

    pub fn root(self) -> Self {
        self.at(self.node.tree().root())
    }

    pub fn place(self) -> Place {
        self.node.place(self.path)
    }

    /// The expression that this site is assigned.
    pub fn assigned(self) -> Option<Self> {
        let assignment = self.node.parent().filter(|parent| parent.kind() == "assignment")?;
        let values = std::iter::successors(assignment.field("right"), |value| {
            value.field("right").filter(|_| value.kind() == "assignment")
        });
        values.last().map(|value| self.at(value))
    }
}

impl PartialEq for Code<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node && self.path == other.path
    }
}

impl Eq for Code<'_> {}

impl Hash for Code<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.node.tree().text().len(), self.node.index()).hash(state);
    }
}

#[derive(Clone)]
pub enum Value<'a> {
    /// A definition, or an expression that is no name.
    Code(Code<'a>),
    /// A name that is assigned under conditions or extended: its sites, in source order.
    Several(Vec<Code<'a>>),
    Module(Stem<'a>),
    /// A name in a file of the code under test, which `Reach::Tests` does not open.
    Export(&'a File, &'a str),
    /// The dotted name of a builtin or of something installed.
    External(String),
    Unknown,
}

impl<'a> Value<'a> {
    pub fn code(&self) -> Option<Code<'a>> {
        if let Self::Code(code) = self { Some(*code) } else { None }
    }

    pub fn of_kind(&self, kind: &str) -> Option<Code<'a>> {
        self.code().filter(|code| code.node.kind() == kind)
    }

    pub fn external(&self) -> &str {
        if let Self::External(name) = self { name } else { "" }
    }
}

/// Which files may be parsed to follow a name.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Tests,
    Project,
}

impl Reach {
    /// A function that is named like a helper of tests is followed wherever it is.
    pub fn for_name(name: &str) -> Self {
        let name = name.trim_start_matches('_');
        if ["assert", "skip_if", "skip_unless"].iter().any(|start| name.starts_with(start)) {
            Self::Project
        } else {
            Self::Tests
        }
    }
}

/// Follows names for one test file, on one thread.
pub struct Names<'a> {
    pub(super) project: &'a PythonProject<'a>,
    python_path: &'a [String],
    imports: Memo<Code<'a>, Option<Stem<'a>>>,
    starred: Memo<(Code<'a>, bool), Rc<[Code<'a>]>>,
    pub(super) classes: Memo<Code<'a>, Option<Rc<Class<'a>>>>,

    following: RefCell<Vec<Code<'a>>>,
    steps: Cell<usize>,
}

impl<'a> Names<'a> {
    pub(super) fn new(project: &'a PythonProject<'a>, test_file: &str) -> Self {
        let python_path = &project.settings(test_file).python_path;
        let (imports, starred, classes, following, steps) = Default::default();
        Self { project, python_path, imports, starred, classes, following, steps }
    }

    /// Does `work`, unless `code` is already being followed or a limit is passed.
    pub fn follow<T>(&self, code: Code<'a>, work: impl FnOnce() -> Option<T>) -> Option<T> {
        self.spend(1);
        let following = self.following.borrow();
        if self.is_exhausted() || following.len() > 4 * limits::HELPER_DEPTH || following.contains(&code) {
            return None;
        }
        drop(following);
        self.following.borrow_mut().push(code);
        let result = work();
        self.following.borrow_mut().pop();
        result
    }

    pub fn spend(&self, steps: usize) {
        self.steps.set(self.steps.get() + steps);
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps.get() > limits::NAMES_FOLLOWED
    }

    /// What an expression stands for, anywhere in the project.
    pub fn value(&self, code: Code<'a>) -> Value<'a> {
        self.resolve(code, Reach::Project)
    }

    /// The expression that a name stands for, or else `code` itself.
    pub fn literal(&self, code: Code<'a>) -> Code<'a> {
        self.value(code).code().unwrap_or(code)
    }

    pub fn resolve(&self, code: Code<'a>, reach: Reach) -> Value<'a> {
        match (code.node.kind(), code.node.child(0)) {
            ("identifier", _) => self.lookup(code, reach),
            ("attribute", Some(object)) => {
                self.member(&self.resolve(code.at(object), reach), code.node.last_name(), reach)
            }
            _ => Value::Code(code),
        }
    }

    /// What a call runs. The code under test is not opened. `class` is that of `self`.
    pub fn callee(&self, call: Code<'a>, class: Option<&Class<'a>>) -> Value<'a> {
        let callee = call.node.callee();
        let name = callee.last_name();
        match (callee.field("object").map(Node::text), class) {
            (Some("self" | "cls"), Some(class)) => self.of_sites(class.sites(name), Reach::Tests),
            (Some(object), Some(class)) if object.starts_with("super(") && object.ends_with(')') => {
                self.of_sites(class.sites_above(call, name), Reach::Tests)
            }
            _ => self.resolve(call.at(callee), Reach::for_name(name)),
        }
    }

    pub fn member(&self, owner: &Value<'a>, name: &'a str, reach: Reach) -> Value<'a> {
        match owner {
            Value::External(dotted) => Value::External([dotted, ".", name].concat()),
            Value::Module(stem) => {
                let submodule = || self.project.modules.inside(stem, name).map(Value::Module);
                let Some(file) = self.project.modules.file(stem) else { return submodule().unwrap_or(Value::Unknown) };
                if reach == Reach::Tests && !serves_tests(&file.path) {
                    return submodule().unwrap_or(Value::Export(file, name));
                }
                match self.project.open(file).map(|module| self.of_sites(self.global(module, name, reach), reach)) {
                    None | Some(Value::Unknown) => submodule().unwrap_or(Value::Export(file, name)),
                    Some(value) => value,
                }
            }
            Value::Export(file, export) => Value::Export(file, export),
            Value::Code(code) => match self.class(*code) {
                Some(class) => self.of_sites(class.sites(name), reach),
                None => Value::Unknown,
            },
            Value::Several(_) | Value::Unknown => Value::Unknown,
        }
    }

    fn lookup(&self, name: Code<'a>, reach: Reach) -> Value<'a> {
        let (mut scope, mut is_later) = (name.node.scope(), false);
        loop {
            let is_function = scope.kind() == "function_definition";
            if !is_later || scope.kind() != "class_definition" {
                let sites = live_sites(name.at(scope), name.node.text(), (!is_later).then_some(name.node));
                if !sites.is_empty() {
                    return self.of_sites(sites, reach);
                }
            }
            if !is_definition(scope) {
                break;
            }
            // A function's body runs after the scopes around it have run to their end.
            (scope, is_later) = (scope.scope(), is_later || is_function);
        }
        match self.through_stars(name.root(), name.node.text(), reach) {
            sites if !sites.is_empty() => self.of_sites(sites, reach),
            _ => {
                let mut stars = name.outline.stars().filter_map(|star| Some(star.field("module_name")?.text()));
                let runner = stars.find(|module| matches!(*module, "pytest" | "unittest"));
                Value::External(runner.into_iter().chain([name.node.text()]).collect::<Vec<_>>().join("."))
            }
        }
    }

    /// The sites of a module's top-level name, which may come from `import *`.
    pub fn global(&self, module: Code<'a>, name: &str, reach: Reach) -> Vec<Code<'a>> {
        let own = live_sites(module, name, None);
        if own.is_empty() { self.through_stars(module, name, reach) } else { own }
    }

    fn through_stars(&self, module: Code<'a>, name: &str, reach: Reach) -> Vec<Code<'a>> {
        if module.outline.stars().next().is_none() {
            return vec![];
        }
        let starred = self.starred(module, reach);
        starred.iter().map(|other| live_sites(*other, name, None)).find(|sites| !sites.is_empty()).unwrap_or_default()
    }

    /// The modules whose names `import *` brings into `module`, directly or not. The first wins.
    pub fn starred(&self, module: Code<'a>, reach: Reach) -> Rc<[Code<'a>]> {
        self.starred.get((module, reach == Reach::Tests), || {
            let (mut found, mut seen, mut waiting) = (vec![], FxHashSet::from_iter([module]), vec![module]);
            while let Some(next) = waiting.pop() {
                found.push(next);
                let others = next.outline.stars().filter_map(|star| self.star_source(next.at(star), reach));
                waiting.extend(others.filter(|other| seen.insert(*other)));
            }
            found[1..].into()
        })
    }

    pub fn star_source(&self, star: Code<'a>, reach: Reach) -> Option<Code<'a>> {
        let file = self.project.modules.file(self.imported(star.at(star.node.field("module_name")?))?)?;
        (reach == Reach::Project || serves_tests(&file.path)).then(|| self.project.open(file))?
    }

    pub fn of_sites(&self, sites: Vec<Code<'a>>, reach: Reach) -> Value<'a> {
        // Of the ways to get an optional library, the first is the one meant.
        let is_import = |site: &&Code<'a>| site.node.parent().is_some_and(|name| is_imported_name(name));
        let is_assigned = |site: &Code<'a>| site.node.parent().is_some_and(|parent| !is_definition(parent));
        match (&sites[..], sites.iter().find(is_import)) {
            ([], _) => Value::Unknown,
            ([only], _) | (_, Some(only)) => self.of_site(*only, reach),
            ([.., last], _) if !sites.iter().any(is_assigned) => self.of_site(*last, reach),
            _ => Value::Several(sites),
        }
    }

    pub fn of_site(&self, site: Code<'a>, reach: Reach) -> Value<'a> {
        let value = || match site.node.parent()? {
            definition if is_definition(definition) => Some(Value::Code(site.at(definition))),
            name if is_imported_name(name) => self.import(site.at(name), reach),
            _ => Some(self.resolve(site.assigned()?, reach)),
        };
        self.follow(site, value).unwrap_or(Value::Unknown)
    }

    /// What one name of an import statement binds.
    fn import(&self, name: Code<'a>, reach: Reach) -> Option<Value<'a>> {
        let original = name.node.field("name");
        let module = |dotted: Node<'a>| match self.imported(name.at(dotted)) {
            Some(stem) => Value::Module(stem),
            None => Value::External(dotted.text().to_owned()),
        };
        Some(match name.node.parent()?.field("module_name") {
            Some(from) => self.member(&module(from), original.unwrap_or(name.node).text(), reach),
            None => module(original.or(name.node.child(0))?),
        })
    }

    /// The project's module that a dotted name in an import statement means.
    pub fn imported(&self, dotted: Code<'a>) -> Option<Stem<'a>> {
        self.imports.get(dotted, || self.module_named(dotted.path, dotted.node.text()))
    }

    pub fn module_named(&self, importer: &str, dotted: &str) -> Option<Stem<'a>> {
        self.project.modules.find(importer, dotted, self.python_path)
    }

    /// The `conftest.py` files that apply to a path, nearest first.
    pub fn conftests(&self, path: &str) -> Vec<&'a File> {
        let modules = &self.project.modules;
        paths::ancestors(path).filter_map(|folder| modules.file(modules.inside(folder, "conftest")?)).collect()
    }
}

pub fn is_imported_name(node: Node<'_>) -> bool {
    matches!(node.kind(), "dotted_name" | "aliased_import")
}

/// The sites that may have given `name` the value that it has at `user`, or else at the end of `scope`.
pub fn live_sites<'a>(scope: Code<'a>, name: &str, user: Option<Node<'a>>) -> Vec<Code<'a>> {
    let mut live = vec![];
    let sites = scope.outline.sites_before(scope.node, name, user.map_or(u32::MAX, Node::index));
    for (site, parent) in sites.rev().take(LIVE_SITES).filter_map(|site| Some((site, site.parent()?))) {
        // `x = x + 1` and `class A(A)` use the earlier value.
        if user.is_some_and(|user| parent.contains(user) && parent.kind() != "for_statement") {
            continue;
        }
        live.push(scope.at(site));
        let block = site.block();
        let always_runs = user.map_or_else(|| block.parent().is_none_or(is_definition), |user| block.contains(user));
        if always_runs && !extends(site) {
            break;
        }
    }
    live.reverse();
    live
}

/// Whether a site adds to a value, as `+=` and `append` do.
pub fn extends(site: Node<'_>) -> bool {
    site.parent().is_some_and(|parent| matches!(parent.kind(), "augmented_assignment" | "attribute"))
}
