//! Following statements: what they declare, under which conditions, and what they return.

use super::{Closure, FrameId, List, Machine, Value};
use crate::lang::js::ast;
use crate::lang::js::resolver::Resolved;
use crate::lang::js::scopes::Declaration;
use crate::model::Condition;
use crate::syntax::Node;

/// When a statement leaves its block, and with what value.
pub(super) type Exits<'a> = Vec<(Condition, Value<'a>)>;

impl<'a> Machine<'_, 'a> {
    pub(super) fn block(&mut self, statements: impl Iterator<Item = Node<'a>>, frame: FrameId) -> Exits<'a> {
        let depth = self.conditions.len();
        let mut exits = vec![];
        for statement in statements {
            if self.frames[frame]
                .notable
                .as_ref()
                .is_some_and(|notable| notable.last().is_none_or(|last| *last < statement.index()))
            {
                break;
            }
            for (condition, value) in self.step(|machine| machine.statement(statement, frame)).unwrap_or_default() {
                self.conditions.push(condition.negated());
                exits.push((condition, value));
            }
            // Declarations after a plain `return` are kept, under a condition that never holds.
            if exits.last().is_some_and(|(condition, _)| condition.is_always()) && !self.is_running {
                break;
            }
        }
        self.conditions.truncate(depth);
        exits
    }

    fn statement(&mut self, node: Node<'a>, frame: FrameId) -> Exits<'a> {
        match node.kind() {
            "statement_block" | "else_clause" | "finally_clause" => return self.block(node.children(), frame),
            "if_statement" => return self.branch(node, frame),
            "return_statement" => {
                let value = node.child(0).map_or(Value::Nothing, |result| self.result(result, frame));
                return vec![(Condition::constant(true), value)];
            }
            "continue_statement" | "break_statement" => return vec![(Condition::constant(true), Value::Unknown)],
            _ if !self.is_running => {
                let may_return = node
                    .descendants_where(|inner| !ast::is_function(inner))
                    .any(|inner| inner.kind() == "return_statement");
                if may_return && !ast::is_function(node) {
                    return vec![(Condition::constant(true), Value::Unknown)];
                }
            }
            "expression_statement" => node.children().for_each(|expression| self.effects(expression, frame)),
            "lexical_declaration" | "variable_declaration" => {
                node.children()
                    .filter_map(|declarator| declarator.field("value"))
                    .for_each(|value| self.initialise(value, frame));
            }
            "export_statement" => return self.block(node.field("declaration").into_iter(), frame),
            "import_statement" if node.child_of_kind("type").is_none() => {
                node.field("source")
                    .and_then(Node::string)
                    .into_iter()
                    .for_each(|specifier| self.run_import(&specifier, node, frame));
            }
            "for_in_statement" | "for_statement" | "while_statement" | "do_statement" => self.repeat(node, frame),
            "labeled_statement" | "try_statement" => {
                self.block(node.fields("body").chain(node.fields("finalizer")), frame);
                let handler = node.field("handler").and_then(|handler| handler.field("body"));
                self.under(Condition::term("an error is caught"), |machine| machine.block(handler.into_iter(), frame));
            }
            "switch_statement" => {
                let subject = node.field("value").map_or(String::new(), Node::print);
                for case in node.field("body").into_iter().flat_map(Node::children) {
                    let label = case.field("value").map_or("default".into(), Node::print);
                    self.under(Condition::term(format!("{subject} === {label}")), |machine| {
                        machine.block(case.fields("body"), frame)
                    });
                }
            }
            _ => {}
        }
        vec![]
    }

    fn branch(&mut self, node: Node<'a>, frame: FrameId) -> Exits<'a> {
        let Some(test) = node.field("condition") else { return vec![] };
        let condition = self.condition(test, frame);
        let mut exits = vec![];
        for (field, when) in [("consequence", condition.clone()), ("alternative", condition.negated())] {
            // A test under `if (false)` is still there to be reported, but a helper's unused branch is not.
            if when.is_never() && (!self.is_running || test.text() != "false" && test.text() != "0") {
                continue;
            }
            let inner = self.under(when.clone(), |machine| machine.block(node.field(field).into_iter(), frame));
            exits.extend(inner.into_iter().map(|(condition, value)| (when.clone().and(condition), value)));
        }
        exits.retain(|(condition, _)| !condition.is_never());
        exits
    }

    fn repeat(&mut self, node: Node<'a>, frame: FrameId) {
        if !self.is_notable(node, frame) {
            return;
        }
        let source = node.field("right");
        let over_keys = node.field("operator").is_some_and(|operator| operator.kind() == "in");
        let rows = |machine: &mut Self| match source.map(|source| machine.value(source, frame)) {
            Some(Value::Object(object)) if over_keys => {
                let items = object.entries.iter().map(|(key, _)| Value::Text(key.clone())).collect();
                Value::List(List { items, is_open: object.is_open, literal: None }.into())
            }
            Some(list) if !over_keys => list,
            _ => Value::Unknown,
        };
        self.for_each_case(Closure { node: source.unwrap_or(node), frame }, false, &rows, &mut |machine, element| {
            let inner = machine.push_frame(node, frame, element.map_or(Value::Unknown, |(_, element)| element));
            machine.block(node.field("body").into_iter(), inner);
        });
    }

    /// A function's result: when declaring, what it declares as well.
    pub(super) fn result(&mut self, node: Node<'a>, frame: FrameId) -> Value<'a> {
        if self.is_running {
            self.effects(node, frame);
        }
        Value::Lazy(Closure { node, frame })
    }

    /// An initialiser is followed only where it may declare tests, so that set-up code costs nothing.
    fn initialise(&mut self, value: Node<'a>, frame: FrameId) {
        let call = ast::bare(value);
        let Some(callee) = ast::callee(call).filter(|_| call.kind() == "call_expression") else { return };
        let is_local = matches!(self.frames[frame].module.declaration(callee), Some(Declaration::Named(_)));
        if is_local || self.may_declare(call, frame) {
            self.effects(call, frame);
        }
    }

    /// Follows an expression for what it declares.
    pub(super) fn effects(&mut self, node: Node<'a>, frame: FrameId) {
        let node = ast::bare(node);
        if !self.is_notable(node, frame) {
            return;
        }
        if let Some(specifier) = ast::required(node) {
            return self.run_import(&specifier, node, frame);
        }
        self.step(|machine| match node.kind() {
            "call_expression" => drop(machine.evaluate(node, frame)),
            "ternary_expression"
            | "binary_expression"
            | "unary_expression"
            | "sequence_expression"
            | "array"
            | "spread_element" => {
                for part in
                    node.children().filter(|part| part.descendants().any(|inner| inner.kind() == "call_expression"))
                {
                    let condition = node
                        .branch_to(part, &mut |test| machine.known_condition(test, frame))
                        .unwrap_or(Condition::constant(true));
                    if !condition.is_never() {
                        machine.under(condition, |machine| machine.effects(part, frame));
                    }
                }
            }
            "assignment_expression" => node.fields("right").for_each(|value| machine.initialise(value, frame)),
            _ => {}
        });
    }

    /// The tests that a module declares as it loads belong to the file that imports it.
    fn run_import(&mut self, specifier: &str, statement: Node<'a>, frame: FrameId) {
        if !specifier.starts_with('.') || self.frames[frame].notable.is_some() {
            return;
        }
        let Resolved::File(file) = self.modules.resolve(self.frames[frame].module.path(), specifier) else { return };
        let is_for_its_exports = statement.child_of_kind("import_clause").is_some();
        if is_for_its_exports && !self.declares_on_load(file) {
            return;
        }
        let Some(module) = self.modules.module(file) else {
            return self.note_if_unread(self.frames[frame].module, specifier);
        };
        let inner = self.module_frame(module);
        if inner != 0 && self.frames[inner].site.is_none() && self.may_declare(module.root(), inner) {
            self.frames[inner].site = self.frames[frame].site.or(Some(statement));
            self.run_module(module);
        }
    }

    fn is_notable(&self, node: Node<'a>, frame: FrameId) -> bool {
        self.frames[frame].notable.as_ref().is_none_or(|notable| {
            let next = notable.get(notable.partition_point(|index| *index < node.index()));
            next.is_some_and(|index| node.contains(node.tree().node(*index)))
        })
    }
}
