//! One Go file: its imports, what it declares, and which declaration each local name refers to.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::nodes::{is_function, items, receiver_type};
use super::{constraints, stand_in};
use crate::model::Condition;
use crate::syntax::{Node, Refusal, Tree};

const SCOPES: [&str; 13] = [
    "block",
    "if_statement",
    "for_statement",
    "expression_switch_statement",
    "type_switch_statement",
    "expression_case",
    "type_case",
    "default_case",
    "communication_case",
    "func_literal",
    "function_declaration",
    "method_declaration",
    "source_file",
];

pub struct Outline {
    pub tree: Tree,
    pub package: String,
    pub imports: Vec<Import>,
    /// The build constraint in its header, and the line of it.
    pub constraint: Option<(Condition, u32)>,
    pub names: Names<u32>,
    locals: OnceLock<Locals>,
}

pub struct Import {
    pub name: String,
    pub path: String,
}

/// The top-level declarations of a file or a package.
pub struct Names<T> {
    /// The identifier of each function, type, variable and constant.
    pub binders: FxHashMap<String, Vec<T>>,
    /// The identifier of each method, by its receiver's type.
    pub methods: FxHashMap<String, Vec<T>>,
}

impl<T> Default for Names<T> {
    fn default() -> Self {
        Self { binders: FxHashMap::default(), methods: FxHashMap::default() }
    }
}

#[derive(Default)]
struct Locals {
    /// By scope and the name's hash: where each declaration takes effect, and its identifier.
    binders: FxHashMap<(u32, u64), Vec<(u32, u32)>>,
    /// By the name's hash: the identifiers that are assigned to, in source order.
    assigned: FxHashMap<u64, Vec<u32>>,
}

impl AsRef<Tree> for Outline {
    fn as_ref(&self) -> &Tree {
        &self.tree
    }
}

impl Outline {
    pub fn of(text: String) -> Result<Self, Refusal> {
        let tree = stand_in::parse(text)?;
        let (mut package, mut imports, mut names) = (String::new(), vec![], Names::default());
        let declare = |table: &mut FxHashMap<String, Vec<u32>>, key: Node<'_>, binder: Node<'_>| {
            table.entry(key.text().to_owned()).or_default().push(binder.index());
        };
        let is_group = |node: Node<'_>| {
            matches!(node.kind(), "var_declaration" | "const_declaration" | "type_declaration" | "import_declaration")
                || node.kind().ends_with("spec_list")
        };
        for node in tree.root().descendants_where(is_group) {
            match node.kind() {
                "package_clause" => package = node.child(0).map_or("", Node::text).to_owned(),
                "import_spec" => imports.extend(Import::of(node)),
                "function_declaration" | "var_spec" | "const_spec" | "type_spec" | "type_alias" => {
                    node.fields("name").for_each(|name| declare(&mut names.binders, name, name));
                }
                "method_declaration" => {
                    if let Some((receiver, name)) = receiver_type(node).zip(node.field("name")) {
                        declare(&mut names.methods, receiver, name);
                    }
                }
                _ => {}
            }
        }
        let constraint = constraints::in_header(&tree);
        Ok(Self { tree, package, imports, constraint, names, locals: OnceLock::new() })
    }

    /// The import path that a package name stands for.
    pub fn imported(&self, name: &str) -> Option<&str> {
        self.imports.iter().find(|import| import.name == name).map(|import| &*import.path)
    }

    /// The identifier that declares this name inside a function.
    pub fn local<'t>(&'t self, name: Node<'t>) -> Option<Node<'t>> {
        let (binders, key) = (&self.locals().binders, FxBuildHasher.hash_one(name.text()));
        name.ancestors().find_map(|scope| {
            let declared = binders.get(&(scope.index(), key))?;
            let (_, binder) = declared[..declared.partition_point(|(from, _)| *from <= name.start())].last()?;
            Some(self.tree.node(*binder))
        })
    }

    /// The places in the scope of `binder` where its name is assigned to, in source order.
    pub fn assignments<'t>(&'t self, binder: Node<'t>) -> &'t [u32] {
        let all = self.locals().assigned.get(&FxBuildHasher.hash_one(binder.text())).map_or(&[][..], Vec::as_slice);
        let scope = scope_of(binder);
        let from = if scope.parent().is_none() { 0 } else { binder.index() };
        let later = &all[all.partition_point(|index| *index < from)..];
        &later[..later.partition_point(|index| scope.contains(self.tree.node(*index)))]
    }

    fn locals(&self) -> &Locals {
        self.locals.get_or_init(|| {
            let mut locals = Locals::default();
            self.tree.root().descendants().for_each(|node| locals.read(node));
            locals
        })
    }
}

impl Locals {
    fn read(&mut self, node: Node<'_>) {
        match node.kind() {
            "short_var_declaration" | "range_clause" | "receive_statement" => {
                items(node.field("left")).for_each(|name| self.declare(name, node));
            }
            "var_spec" | "const_spec" | "type_spec" | "parameter_declaration" | "variadic_parameter_declaration" => {
                let is_of_a_type = || node.parent().and_then(Node::parent).is_some_and(|owner| !is_function(owner));
                if !(node.kind().ends_with("declaration") && is_of_a_type()) {
                    node.fields("name").for_each(|name| self.declare(name, node));
                }
            }
            "assignment_statement" => items(node.field("left")).for_each(|name| self.assign(name)),
            "inc_statement" | "dec_statement" => node.children().for_each(|name| self.assign(name)),
            "unary_expression" if node.text().starts_with('&') => node.children().for_each(|name| self.assign(name)),
            _ => {}
        }
    }

    fn declare(&mut self, name: Node<'_>, declaration: Node<'_>) {
        let scope = scope_of(declaration);
        if scope.parent().is_some() {
            let key = (scope.index(), FxBuildHasher.hash_one(name.text()));
            self.binders.entry(key).or_default().push((declaration.end(), name.index()));
        }
    }

    fn assign(&mut self, name: Node<'_>) {
        if name.kind() == "identifier" {
            self.assigned.entry(FxBuildHasher.hash_one(name.text())).or_default().push(name.index());
        }
    }
}

impl Import {
    fn of(spec: Node<'_>) -> Option<Self> {
        let path = spec.field("path")?.string()?.into_owned();
        let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
        let last = path.rsplit(['/', '.']).find(|part| !is_version(part))?.trim_start_matches("go-");
        Some(Self { name: spec.field("name").map_or(last, Node::text).to_owned(), path })
    }
}

fn scope_of(node: Node<'_>) -> Node<'_> {
    node.ancestors().find(|scope| SCOPES.contains(&scope.kind())).unwrap_or(node)
}
