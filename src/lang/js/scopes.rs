//! Which declaration each name in a file refers to.

use std::borrow::Cow;
use std::hash::BuildHasher;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::ast;
use crate::syntax::{Node, Tree};

/// Methods that change the array that they are called on.
const MUTATORS: [&str; 5] = ["push", "unshift", "pop", "shift", "splice"];

/// A "binder" is the identifier in the declaration of a name.
#[derive(Default)]
pub struct Scopes {
    /// By the scope's node and the name's hash.
    binders: FxHashMap<(u32, u64), u32>,
    names: FxHashSet<u64>,
    /// The nodes that declare any name.
    scopes: FixedBitSet,
    /// By binder: the assignments and calls that change it or a part of it, in source order.
    changes: FxHashMap<u32, Vec<u32>>,
}

/// One step from a destructured value to a name in its pattern.
#[derive(Debug, Clone)]
pub enum Access<'t> {
    Key(Cow<'t, str>),
    Index(usize),
    /// `...rest`, from this position on.
    Rest(usize),
    /// The value to use in place of `undefined`.
    Default(Node<'t>),
    Computed,
}

#[derive(Debug, Clone)]
pub enum Declaration<'t> {
    Variable {
        value: Option<Node<'t>>,
        path: Vec<Access<'t>>,
    },
    /// A function, class, enum, namespace or type.
    Named(Node<'t>),
    /// `path` starts at the list of arguments.
    Parameter {
        function: Node<'t>,
        path: Vec<Access<'t>>,
    },
    /// The variable of a `for … of` or `for … in` statement.
    Element {
        statement: Node<'t>,
        path: Vec<Access<'t>>,
    },
    /// `name` is `default` for a default import, and `None` for the whole module.
    Import {
        specifier: Cow<'t, str>,
        name: Option<Cow<'t, str>>,
    },
    Other,
}

impl Scopes {
    pub fn of(tree: &Tree) -> Self {
        let mut scopes = Self::default();
        let mut changes = vec![];
        for node in tree.root().descendants() {
            match node.kind() {
                "variable_declarator" => scopes.declare(node.field("name"), || {
                    scope_of_variable(node, node.parent().and_then(|p| p.parts().next()))
                }),
                "for_in_statement" if node.field("kind").is_some() => scopes.declare(node.field("left"), || node),
                "catch_clause" => scopes.declare(node.field("parameter"), || node),
                "function_declaration"
                | "generator_function_declaration"
                | "class_declaration"
                | "abstract_class_declaration"
                | "enum_declaration"
                | "internal_module" => scopes.declare(node.field("name"), || enclosing_block(node)),
                "function_expression" | "generator_function" | "class" => scopes.declare(node.field("name"), || node),
                "arrow_function" => scopes.declare(node.field("parameter"), || node),
                "formal_parameters" => node
                    .children()
                    .for_each(|parameter| scopes.declare(Some(parameter), || node.parent().unwrap_or(node))),
                "import_specifier" => {
                    scopes.declare(node.field("alias").or_else(|| node.field("name")), || tree.root())
                }
                "import_clause" | "namespace_import" | "import_require_clause" => {
                    scopes.declare(node.child_of_kind("identifier"), || tree.root())
                }
                "assignment_expression"
                | "augmented_assignment_expression"
                | "update_expression"
                | "call_expression" => {
                    changes.extend(changed_target(node).map(|target| (node, target)));
                }
                _ => {}
            }
        }
        for (change, target) in changes {
            let mut root = target;
            while let Some(object) = root.field("object") {
                root = ast::bare(object);
            }
            each_name(root, &mut |name| {
                if let Some(binder) = scopes.binder(name) {
                    scopes.changes.entry(binder.index()).or_default().push(change.index());
                }
            });
        }
        scopes
    }

    fn declare<'t>(&mut self, pattern: Option<Node<'t>>, scope: impl FnOnce() -> Node<'t>) {
        let Some(pattern) = pattern else { return };
        let scope = scope().index();
        self.scopes.grow_and_insert(scope as usize);
        each_name(pattern, &mut |binder| {
            let name = FxBuildHasher.hash_one(binder.text());
            self.names.insert(name);
            self.binders.insert((scope, name), binder.index());
        });
    }

    /// The binder that an identifier refers to, or `None` for a global. Types are not tracked.
    pub fn binder<'t>(&self, identifier: Node<'t>) -> Option<Node<'t>> {
        self.binder_named(identifier.text(), identifier)
    }

    /// The binder that `name` would refer to at `place`.
    pub fn binder_named<'t>(&self, name: &str, place: Node<'t>) -> Option<Node<'t>> {
        let name = FxBuildHasher.hash_one(name);
        if !self.names.contains(&name) {
            return None;
        }
        let mut scopes = std::iter::successors(Some(place), |node| node.parent())
            .filter(|node| self.scopes.contains(node.index() as usize));
        scopes.find_map(|scope| self.binders.get(&(scope.index(), name))).map(|binder| place.tree().node(*binder))
    }

    /// The assignments to a binder or its members, and the calls such as `push` on them.
    pub fn changes<'t>(&self, binder: Node<'t>) -> impl Iterator<Item = Node<'t>> + Clone {
        self.changes.get(&binder.index()).into_iter().flatten().map(move |change| binder.tree().node(*change))
    }
}

/// What an assignment, or a call such as `push`, changes.
pub fn changed_target(change: Node<'_>) -> Option<Node<'_>> {
    if change.kind() != "call_expression" {
        return change.field("left").or_else(|| change.field("argument")).map(ast::bare);
    }
    let (list, method) = ast::member(change.child(0)?)?;
    MUTATORS.contains(&&*method).then_some(list)
}

/// Visits the names that a pattern binds.
pub fn each_name<'t>(pattern: Node<'t>, visit: &mut impl FnMut(Node<'t>)) {
    match pattern.kind() {
        "identifier" | "type_identifier" | "shorthand_property_identifier_pattern" => visit(pattern),
        "object_pattern" | "array_pattern" | "rest_pattern" => {
            pattern.children().for_each(|part| each_name(part, visit))
        }
        "pair_pattern" => pattern.fields("value").for_each(|part| each_name(part, visit)),
        "assignment_pattern" | "object_assignment_pattern" | "required_parameter" | "optional_parameter" => {
            Some(ast::parameter_pattern(pattern))
                .filter(|inner| *inner != pattern)
                .into_iter()
                .for_each(|inner| each_name(inner, visit));
        }
        _ => {}
    }
}

fn scope_of_variable<'t>(declarator: Node<'t>, keyword: Option<Node<'t>>) -> Node<'t> {
    if keyword.is_some_and(|keyword| keyword.kind() == "var") {
        ast::enclosing_function(declarator)
    } else {
        enclosing_block(declarator)
    }
}

fn enclosing_block(node: Node<'_>) -> Node<'_> {
    let is_block = |outer: &Node<'_>| matches!(outer.kind(), "statement_block" | "for_statement" | "switch_body");
    node.ancestors().find(is_block).unwrap_or(node.tree().root())
}

impl<'t> Declaration<'t> {
    pub fn of(binder: Node<'t>) -> Self {
        let mut path = vec![];
        let mut child = binder;
        if binder.kind() == "shorthand_property_identifier_pattern"
            && binder.parent().is_some_and(|parent| parent.kind() == "object_pattern")
        {
            path.push(Access::Key(binder.text().into()));
        }
        while let Some(parent) = child.parent() {
            let outermost_first = |path: Vec<Access<'t>>| path.into_iter().rev().collect();
            match parent.kind() {
                "variable_declarator" => {
                    return Self::Variable { value: parent.field("value"), path: outermost_first(path) };
                }
                "for_in_statement" => return Self::Element { statement: parent, path: outermost_first(path) },
                "import_specifier" | "import_clause" | "namespace_import" | "import_require_clause" => {
                    return Self::import(parent);
                }
                "pair_pattern" => {
                    path.push(parent.field("key").and_then(ast::key).map_or(Access::Computed, Access::Key))
                }
                "object_assignment_pattern" => {
                    path.extend(parent.field("right").map(Access::Default));
                    path.push(Access::Key(child.text().into()));
                }
                "assignment_pattern" => path.extend(parent.field("right").map(Access::Default)),
                "required_parameter" | "optional_parameter" => path.extend(parent.field("value").map(Access::Default)),
                "array_pattern" | "formal_parameters" => path.push(position(parent, child)),
                "object_pattern" | "rest_pattern" => {}
                "catch_clause" => return Self::Other,
                _ if child.field_name() == "name" => return Self::Named(parent),
                _ if ast::is_function(parent) => {
                    path.extend((child.field_name() == "parameter").then_some(Access::Index(0)));
                    return Self::Parameter { function: parent, path: outermost_first(path) };
                }
                _ => return Self::Other,
            }
            child = parent;
        }
        Self::Other
    }

    fn import(clause: Node<'t>) -> Self {
        let name = match clause.kind() {
            "import_specifier" => clause.field("name").and_then(ast::key),
            "import_clause" => Some("default".into()),
            _ => None,
        };
        let source = [clause].into_iter().chain(clause.ancestors()).find_map(|outer| outer.field("source"));
        source.and_then(Node::string).map_or(Self::Other, |specifier| Self::Import { specifier, name })
    }
}

/// Where `item` stands in a list, holes counted and TypeScript's `this` parameter not.
fn position<'t>(list: Node<'t>, item: Node<'t>) -> Access<'t> {
    let (mut index, mut at) = (0, list.start());
    for sibling in list.children().take_while(|sibling| sibling.index() <= item.index()) {
        index +=
            list.tree().text().get(at as usize..sibling.start() as usize).map_or(0, |gap| gap.matches(',').count());
        at = sibling.end();
    }
    index -=
        usize::from(index > 0 && list.child(0).is_some_and(|first| ast::parameter_pattern(first).kind() == "this"));
    if ast::parameter_pattern(item).kind() == "rest_pattern" { Access::Rest(index) } else { Access::Index(index) }
}
