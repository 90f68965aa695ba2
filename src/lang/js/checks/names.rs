//! What the names in a test stand for: helpers, constants, code under test or packages.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::{helpers, lower};
use crate::lang::checks::{Code, Definition, Source};
use crate::lang::js::ast;
use crate::lang::js::modules::{Module, Modules, Target};
use crate::model::{FilePath, Test, Value, is_among};
use crate::syntax::Node;

/// The name by which the vocabulary knows a module as a whole.
const PACKAGES: &[(&str, &str)] = &[
    ("assert node:assert power-assert", "assert"),
    ("assert/strict node:assert/strict uvu/assert", "assert.strict"),
    ("expect", "expect"),
    ("should", "should"),
    ("supertest", "supertest"),
    ("tap", "t"),
];
/// A method with one of these in its name is looked for in every class of the test's helpers.
const CHECKING_METHODS: [&str; 5] = ["assert", "check", "expect", "should", "verify"];

pub struct Names<'m, 'a> {
    modules: &'m Modules<'a>,
    test: &'m Test,
    lowered: RefCell<FxHashMap<(FilePath, u32), Code<'a>>>,
    /// The modules of the classes of test code that have been named.
    classes: RefCell<Vec<Module<'a>>>,
    helpers: OnceCell<Vec<Module<'a>>>,
}

/// By a method's name: the name of its class, and its node.
struct Methods(FxHashMap<String, Vec<(String, u32)>>);

impl<'m, 'a> Names<'m, 'a> {
    pub fn new(modules: &'m Modules<'a>, test: &'m Test) -> Self {
        Self { modules, test, lowered: RefCell::default(), classes: RefCell::default(), helpers: OnceCell::new() }
    }

    pub fn resolve(&self, file: &FilePath, at: Node<'a>, path: &[&str]) -> Option<Definition<'a>> {
        // An `expect` that the project extends or configures is still `expect`.
        if path[0] == "expect" || at.kind() == "this" {
            return None;
        }
        let module = self.modules.module_at(file)?;
        let mut target = self.modules.target(module, at);
        if path.len() > 1 {
            // The members of a value are the walker's to read.
            if !matches!(target, Target::Namespace(_) | Target::Outside { .. }) {
                return None;
            }
            let member = at.ancestors().filter(|outer| outer.kind() == "member_expression").nth(path.len() - 2)?;
            target = self.modules.target(module, member);
        }
        match target {
            Target::Outside { specifier, path: inner } => package(&specifier, inner, path),
            Target::Namespace(module) if !self.is_test_code(module, None) => {
                Some(Definition::project(module.path(), ""))
            }
            Target::Node(module, node) if !self.is_test_code(module, Some(node)) => {
                let name = node.field("name").or_else(|| node.parent()?.field("name"));
                Some(Definition::project(module.path(), name.map_or(path[path.len() - 1], Node::text)))
            }
            Target::Node(module, node) if ast::is_class(node) => {
                let mut classes = self.classes.borrow_mut();
                if classes.iter().all(|known| known.path() != module.path()) {
                    classes.push(module);
                }
                None
            }
            Target::Node(module, node) if is_constant(node) => Some(Definition::Helper(self.source(module, node))),
            _ => None,
        }
    }

    fn is_test_code(&self, module: Module<'a>, node: Option<Node<'a>>) -> bool {
        let is_own = *module.path() == self.test.file || *module.path() == self.test.declaration.file;
        // Vitest's tests in source files stand beside the exports that they test.
        let is_exported = |node: Node<'_>| node.ancestors().take(3).any(|outer| outer.kind() == "export_statement");
        is_own && !node.is_some_and(is_exported) || helpers::is_test_code(self.modules, module.file)
    }

    fn source(&self, module: Module<'a>, node: Node<'a>) -> Source<'a> {
        let lower = || if ast::is_function(node) { lower::function(node) } else { lower::lower(node) };
        let code = self.lowered.borrow_mut().entry((module.path().clone(), node.index())).or_insert_with(lower).clone();
        Source { file: module.path().clone(), code }
    }

    /// A method of a page object or another class of the tests. With no types to go by, the receiver
    /// must be `this` or be named after the class, unless the method's own name says that it checks.
    pub fn method(&self, file: &FilePath, receiver: &Value, name: &str) -> Option<Source<'a>> {
        let owner = receiver.chain().find_map(Value::last_word).unwrap_or_default();
        let is_check = CHECKING_METHODS.iter().any(|word| name.starts_with(word) && name != *word);
        let modules = if owner == "this" {
            Vec::from_iter(self.modules.module_at(file))
        } else if is_check || owner.ends_with("Page") {
            let own = self.modules.sources.snapshot.file(&self.test.file)?;
            self.helpers.get_or_init(|| helpers::around(self.modules, own)).clone()
        } else {
            self.classes.borrow().clone()
        };
        let mut candidates = modules.iter().flat_map(|module| {
            let Methods(methods) = self.modules.sources.derived(module.file, 0, || methods(*module));
            methods.get(name).into_iter().flatten().map(move |(class, node)| (*module, class, *node))
        });
        let fits = |(_, class, _): &(Module<'_>, &String, u32)| class.eq_ignore_ascii_case(owner) || owner == "this";
        let (module, _, node) = candidates.clone().find(fits).or_else(|| candidates.next().filter(|_| is_check))?;
        Some(self.source(module, module.node(node)))
    }
}

fn methods(module: Module<'_>) -> Methods {
    let mut methods = FxHashMap::<String, Vec<_>>::default();
    let is_outside_functions = |node: Node<'_>| !ast::is_function(node);
    for class in module.root().descendants_where(is_outside_functions).filter(|node| ast::is_class(*node)) {
        let class_name = class.field("name").map_or("", Node::text);
        for member in class.field("body").into_iter().flat_map(Node::children) {
            let function = member.field("value").unwrap_or(member);
            if let Some(name) = member.field("name").or(member.field("property")).filter(|_| ast::is_function(function))
            {
                methods.entry(name.text().to_owned()).or_default().push((class_name.to_owned(), function.index()));
            }
        }
    }
    Methods(methods)
}

/// Whether a name always stands for this node.
fn is_constant(node: Node<'_>) -> bool {
    let is_binder = matches!(node.kind(), "identifier" | "shorthand_property_identifier_pattern");
    !is_binder && !matches!(node.kind(), "enum_declaration" | "internal_module")
}

fn package<'a>(specifier: &str, inner: Vec<String>, written: &[&str]) -> Option<Definition<'a>> {
    let whole = PACKAGES.iter().find(|(specifiers, _)| is_among(specifiers, specifier)).map(|known| known.1);
    // What other packages hold keeps the name that the test gives it.
    if written.len() > 1 && whole.is_none() {
        return None;
    }
    let name = whole.into_iter().chain(inner.iter().map(String::as_str)).collect::<Vec<_>>().join(".");
    (!name.is_empty()).then_some(Definition::Package(name))
}
