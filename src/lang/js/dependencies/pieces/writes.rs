//! Changes to variables that other pieces read.

use super::reader::Reader;
use super::{OnLoad, Role, Use, Write, imports};
use crate::lang::js::ast;
use crate::lang::js::dependencies::effects::called_name;
use crate::lang::js::scopes::each_name;
use crate::model::is_among;
use crate::syntax::Node;

const MUTATORS: &str = "push unshift pop shift splice sort reverse fill set add delete clear";
/// Calls that change their first argument.
const PATCHERS: [&str; 4] = ["Object.assign", "Object.defineProperty", "Object.defineProperties", "Reflect.set"];
/// Calls on `vi` and `jest` that are moved to the top of the file.
const HOISTED: &str = "mock unmock hoisted";

/// What a node changes, and whether nothing is left of what was there.
fn changed(node: Node<'_>) -> Option<(Node<'_>, bool)> {
    match node.kind() {
        "assignment_expression" => node.field("left").map(|left| (left, left.kind() != "subscript_expression")),
        "augmented_assignment_expression" | "update_expression" => Some((node.child(0)?, false)),
        "unary_expression" => Some((node.child_of_kind("delete").and(node.child(0))?, false)),
        _ if PATCHERS.contains(&ast::callee(node)?.text()) => Some((ast::arguments(node).next()?, false)),
        _ => {
            let (object, method) = ast::member(ast::callee(node)?)?;
            is_among(MUTATORS, &method).then_some((object, method == "clear"))
        }
    }
}

impl<'t> Reader<'_, 't> {
    /// Looks at a call, an assignment or an operator.
    pub fn write(&mut self, node: Node<'t>) {
        let change = changed(node);
        let mut names = vec![];
        if let Some((target, resets)) = change {
            each_name(ast::root_of(target), &mut |name| names.push(name));
            for binder in names.iter().filter_map(|name| self.outline.scopes.binder(*name)) {
                let variables = self.meaning(binder);
                self.writes.extend(variables.into_iter().map(|variable| Write { variable, resets }));
            }
        }
        if self.pieces[self.at].role != Role::Frame {
            return;
        }
        let is_on_runner = node.kind() == "call_expression" && matches!(ast::root_of(node).text(), "vi" | "jest");
        if is_on_runner && called_name(node).is_some_and(|name| is_among(HOISTED, name)) {
            return self.count_for_the_file();
        }
        let is_statement = node.parent().is_some_and(|outer| outer.kind() == "expression_statement");
        if !is_statement || !self.is_set_up(node) {
            return;
        }
        let is_shared =
            |name: &Node<'t>| self.outline.scopes.binder(*name).is_none_or(|it| imports::origin(it).is_some());
        if is_on_runner || names.iter().any(is_shared) {
            self.count_for_the_file();
        }
        // Any method may change its object, and any function its arguments.
        names.extend(
            [ast::root_of(node)].into_iter().chain(ast::arguments(node)).filter(|it| it.kind() == "identifier"),
        );
        names.into_iter().for_each(|name| self.set_up(name));
    }

    /// Whether a node of a frame runs while the file's tests are collected, and so before all of them.
    fn is_set_up(&self, node: Node<'t>) -> bool {
        let (frame, function) = (self.node(self.at), ast::enclosing_function(node));
        let holds_tests = |code: Node<'t>| {
            let next = self.pieces.list.partition_point(|piece| piece.node <= code.index()) as u32;
            self.pieces.indexes().contains(&next) && code.contains(self.node(next))
        };
        node.parent() != Some(frame) && holds_tests(frame) && (!frame.contains(function) || holds_tests(function))
    }

    fn count_for_the_file(&mut self) {
        self.pieces.list[self.at as usize].on_load = OnLoad::Anything;
    }

    /// Makes whatever reads a variable of an outer scope depend on the frame being read.
    fn set_up(&mut self, name: Node<'t>) {
        let binder = self.outline.scopes.binder(name).filter(|binder| !self.runner_ids.contains_key(&binder.index()));
        let is_value = |binder: &Node<'t>| {
            let declarator = binder.parent().filter(|outer| outer.kind() == "variable_declarator");
            declarator.is_some_and(|it| !it.field("value").is_some_and(ast::is_function))
                && imports::origin(*binder).is_none()
        };
        for variable in binder.filter(is_value).map(|binder| self.declared(binder)).unwrap_or_default() {
            match variable {
                Use::Piece(piece) => self.pieces.list[piece as usize].uses.push(Use::Piece(self.at)),
                Use::Variable(binder) => self.pieces.set_up_by.entry(binder).or_default().push(self.at),
                _ => {}
            }
        }
    }
}
