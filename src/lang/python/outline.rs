//! One Python file's syntax and the names that each of its scopes binds.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::nodes::Shapes;
use super::stand_in;
use crate::syntax::{Node, Refusal, Tree};

/// The statements and clauses that hold blocks without starting a scope.
const COMPOUND: &[&str] = &[
    "if_statement",
    "elif_clause",
    "else_clause",
    "for_statement",
    "while_statement",
    "try_statement",
    "except_clause",
    "finally_clause",
    "with_statement",
    "match_statement",
    "case_clause",
    "decorated_definition",
];

/// Targets that only group other targets.
const PATTERNS: &[&str] = &[
    "pattern_list",
    "tuple_pattern",
    "list_pattern",
    "list_splat_pattern",
    "dictionary_splat_pattern",
    "as_pattern_target",
    "expression_list",
    "tuple",
    "parameters",
];

pub struct Outline {
    pub tree: Tree,
    /// Sorted by scope, name and position.
    bindings: Vec<Binding>,
    /// By scope and the name's hash, the range in `bindings`.
    by_name: FxHashMap<(u32, u64), Range<usize>>,
    /// The sites that may be fixtures, by their decorator or because they are imported. Sorted by scope.
    fixtures: Vec<Binding>,
    /// The names that some function declares `global`, and so may change at any time.
    pub rebound: FxHashSet<Box<str>>,
    /// The `from … import *` statements.
    stars: Vec<u32>,
    /// The line of the first fault that Python refuses and the grammar accepts, such as wrong indentation.
    pub fault: Option<u32>,
}

/// A site is a name where it is given a value, extended or deleted. `a.b = …` binds the name `a.b`.
#[derive(Clone, Copy)]
struct Binding {
    scope: u32,
    site: u32,
}

impl Outline {
    pub fn of(text: String) -> Result<Self, Refusal> {
        let tree = stand_in::parse(text)?;
        let mut found = Found::default();
        found.block(tree.root(), tree.root());
        let Found { mut bindings, rebound, stars, fault } = found;
        let is_wanted = |binding: &&Binding| {
            let holder = tree.node(binding.site).ancestors().nth(1);
            holder.is_some_and(|holder| {
                holder.kind() == "import_from_statement"
                    || holder.kind() == "decorated_definition"
                        && holder.decorators().any(|it| it.callee().last_name().contains("fixture"))
            })
        };
        let mut fixtures: Vec<_> = bindings.iter().filter(is_wanted).copied().collect();
        fixtures.sort_by_key(|binding| binding.scope);
        bindings.sort_unstable_by_key(|binding| (binding.scope, tree.node(binding.site).text(), binding.site));
        let key = |binding: &Binding| (binding.scope, FxBuildHasher.hash_one(tree.node(binding.site).text()));
        let mut by_name = FxHashMap::with_capacity_and_hasher(bindings.len(), FxBuildHasher);
        for (at, binding) in bindings.iter().enumerate() {
            by_name.entry(key(binding)).or_insert(at..at).end += 1;
        }
        Ok(Self { tree, bindings, by_name, fixtures, rebound, stars, fault })
    }

    /// The sites of `name` in a module, class or function, in source order.
    pub fn sites(&self, scope: Node<'_>, name: &str) -> impl DoubleEndedIterator<Item = Node<'_>> + use<'_> {
        self.sites_before(scope, name, u32::MAX)
    }

    pub fn sites_before(
        &self,
        scope: Node<'_>,
        name: &str,
        index: u32,
    ) -> impl DoubleEndedIterator<Item = Node<'_>> + use<'_> {
        let all = &self.bindings
            [self.by_name.get(&(scope.index(), FxBuildHasher.hash_one(name))).cloned().unwrap_or_default()];
        all[..all.partition_point(|binding| binding.site < index)].iter().map(|binding| self.tree.node(binding.site))
    }

    /// The sites of each name of a scope, by name.
    pub fn names(&self, scope: Node<'_>) -> impl Iterator<Item = Vec<Node<'_>>> + use<'_> {
        let site = |binding: &Binding| self.tree.node(binding.site);
        of_scope(&self.bindings, scope)
            .chunk_by(move |a, b| site(a).text() == site(b).text())
            .map(move |same| same.iter().map(site).collect())
    }

    pub fn stars(&self) -> impl DoubleEndedIterator<Item = Node<'_>> {
        self.stars.iter().map(|index| self.tree.node(*index))
    }

    pub fn possible_fixtures(&self, scope: Node<'_>) -> impl Iterator<Item = Node<'_>> + use<'_> {
        of_scope(&self.fixtures, scope).iter().map(|binding| self.tree.node(binding.site))
    }
}

fn of_scope<'b>(bindings: &'b [Binding], scope: Node<'_>) -> &'b [Binding] {
    let rest = &bindings[bindings.partition_point(|binding| binding.scope < scope.index())..];
    &rest[..rest.partition_point(|binding| binding.scope == scope.index())]
}

#[derive(Default)]
struct Found {
    bindings: Vec<Binding>,
    rebound: FxHashSet<Box<str>>,
    stars: Vec<u32>,
    fault: Option<u32>,
}

impl Found {
    fn block(&mut self, scope: Node<'_>, block: Node<'_>) {
        let mut expected = (block.kind() == "module").then_some("");
        if expected.is_none() && block.child(0).is_none() {
            self.refuse(block);
        }
        for statement in block.children() {
            if indentation(statement).is_some_and(|own| *expected.get_or_insert(own) != own) {
                self.refuse(statement);
            }
            self.statement(scope, statement);
        }
    }

    fn statement(&mut self, scope: Node<'_>, node: Node<'_>) {
        match node.kind() {
            "expression_statement" => node.children().for_each(|expression| self.expression(scope, expression)),
            "block" => self.block(scope, node),
            "function_definition" | "class_definition" => {
                self.bind(scope, node.field("name"));
                self.bind(node, node.field("parameters"));
                node.field("body").into_iter().for_each(|body| self.block(node, body));
            }
            "import_from_statement" if node.child_of_kind("wildcard_import").is_some() => self.stars.push(node.index()),
            "import_statement" | "import_from_statement" => {
                node.fields("name").for_each(|name| self.bind(scope, name.field("alias").or(name.child(0))));
            }
            "global_statement" => self.rebound.extend(node.children().map(|name| name.text().into())),
            "delete_statement" => self.bind(scope, node.child(0)),
            "with_clause" => {
                node.children().for_each(|item| self.bind(scope, item.child(0).and_then(|value| value.field("alias"))));
            }
            "as_pattern" => self.bind(scope, node.field("alias")),
            "print_statement" if node.child_of_kind("chevron").is_none() => self.refuse(node),
            "try_statement" if node.child(1).is_none() => self.refuse(node),
            kind if COMPOUND.contains(&kind) => {
                self.bind(scope, node.field("left"));
                node.children().for_each(|child| self.statement(scope, child));
            }
            _ => {}
        }
    }

    fn expression(&mut self, scope: Node<'_>, node: Node<'_>) {
        match node.kind() {
            "assignment" | "augmented_assignment" => {
                if let Some(right) = node.field("right") {
                    self.bind(scope, node.field("left"));
                    self.expression(scope, right);
                }
            }
            // Only lists of a module or class are followed as they grow; in a function the list may be another scope's.
            "call" if scope.kind() != "function_definition" => {
                let method = node.field("function").filter(|method| {
                    method.field("attribute").is_some_and(|name| matches!(name.text(), "append" | "extend"))
                });
                self.bind(scope, method.and_then(|method| method.field("object")));
            }
            _ => {}
        }
    }

    fn bind(&mut self, scope: Node<'_>, target: Option<Node<'_>>) {
        let Some(target) = target else { return };
        match target.kind() {
            "identifier" | "attribute" => self.bindings.push(Binding { scope: scope.index(), site: target.index() }),
            "typed_parameter" | "default_parameter" | "typed_default_parameter" => self.bind(scope, target.child(0)),
            kind if PATTERNS.contains(&kind) => target.children().for_each(|part| self.bind(scope, Some(part))),
            _ => {}
        }
    }

    fn refuse(&mut self, node: Node<'_>) {
        self.fault.get_or_insert_with(|| node.line());
    }
}

/// The white space before a statement that starts its line.
fn indentation(statement: Node<'_>) -> Option<&str> {
    let before = statement.tree().text().get(..statement.start() as usize)?;
    let above = before.trim_end_matches([' ', '\t']);
    (above.is_empty() || above.ends_with('\n') && !above.ends_with("\\\n")).then(|| &before[above.len()..])
}
