//! Rust's syntax as the neutral `Code` from which assertions are read.

use std::cell::Cell;

use super::grammar::{macro_name, string_value};
use super::names::Found;
use super::patterns::{WRAPPERS, bindings, fits};
use crate::lang::checks::{Code, Pattern};
use crate::model::Shape;
use crate::syntax::Node;

/// Methods that give the same value in another form.
const CONVERSIONS: [&str; 12] = [
    "as_bytes",
    "as_deref",
    "as_ref",
    "as_slice",
    "as_str",
    "clone",
    "cloned",
    "copied",
    "into",
    "to_owned",
    "to_string",
    "to_vec",
];
const ERROR_UNWRAPS: [&str; 2] = ["expect_err", "unwrap_err"];
/// Holds a value that is needed twice.
pub const HELD: &str = "_";

/// Lowers the nodes of one function.
#[derive(Clone, Copy)]
pub struct Lower<'l, 'w, 'a> {
    pub within: Found<'w, 'a>,
    /// How many more macro calls may be expanded.
    pub expansions: &'l Cell<usize>,
    /// The macro call that the nodes came from, and how many deep it is.
    pub site: Option<(Node<'a>, usize)>,
}

impl<'a> Lower<'_, '_, 'a> {
    pub fn code(self, node: Node<'a>) -> Code<'a> {
        let (field, first, at) =
            (|name| self.optional(node.field(name)), || self.optional(node.child(0)), self.at(node));
        match node.kind() {
            "identifier" if node.text() == "None" => Code::literal(Shape::Null),
            "identifier" | "self" | "super" | "crate" | "type_identifier" => Code::Name(node.text().to_owned(), at),
            "boolean_literal" => Code::boolean(node.text() == "true"),
            "integer_literal" | "float_literal" if node.text().starts_with(|c: char| c.is_ascii_digit()) => {
                Code::number(node.text())
            }
            "string_literal" | "raw_string_literal" => {
                string_value(node.text().trim_start_matches(['b', 'c'])).map_or(Code::NOTHING, Code::text)
            }
            "scoped_identifier" | "scoped_type_identifier" if node.field("path").is_some() => {
                field("path").field(node.field("name").map_or("", Node::text), at)
            }
            "generic_type" => field("type"),
            "generic_function" => field("function"),
            "field_expression" => field("value").field(node.field("field").map_or("", Node::text), at),
            "index_expression" => Code::index(first(), self.optional(node.child(1))),
            "reference_expression" | "type_cast_expression" => field("value"),
            "await_expression" => Code::Await(Box::new(first())),
            "expression_statement" if let Some(result) = must_be_error(node) => {
                Code::assertion("assert_err").call(vec![self.code(result)], self.at(node.child(0).unwrap_or(node)))
            }
            "expression_statement" | "unsafe_block" | "else_clause" => first(),
            "try_expression" => self.unwrapped(first(), "unwrap", at),
            "unary_expression" | "binary_expression" => match node.operation() {
                Some((None, "*", operand)) => self.code(operand),
                _ => Code::operator(node, |side| self.code(side)),
            },
            "assignment_expression" => Code::assign(field("left"), field("right")),
            "compound_assignment_expr" => Code::update(field("left"), node.kind(), [field("right")]),
            "array_expression" if node.field("length").is_some() => Code::other(node, |child| self.code(child)),
            "array_expression" | "tuple_expression" => Code::List(self.all(node), node),
            "struct_expression" => self.record(node),
            "call_expression" | "macro_invocation" => match macro_name(node) {
                Some(name) => self.macro_call(name, node),
                None => self.call(node),
            },
            "closure_expression" | "function_item" => self.function(node, field("body")),
            "async_block" if node.descendants().any(|inner| inner.kind() == "return_expression") => {
                self.function(node, first())
            }
            "async_block" => first(),
            "block" => self.block(node),
            "if_expression" => self.branch(node.field("condition"), field("consequence"), field("alternative")),
            "match_expression" => self.arms(node),
            "for_expression" => {
                Code::repeat(node.field("pattern").map_or(Pattern::Ignored, bindings), field("value"), field("body"))
            }
            "while_expression" | "loop_expression" => {
                let mut turn = vec![];
                let condition = node.field("condition").map(|condition| self.condition(condition, &mut turn));
                turn.extend(condition.into_iter().chain([field("body")]));
                Code::repeat(Pattern::List(vec![]), Code::NOTHING, Code::Block(turn))
            }
            // A test that returns an error fails.
            "return_expression" if self.is_error_of_test(node) => Code::throw(first(), at),
            "return_expression" => Code::returning(first()),
            "break_expression" | "continue_expression" => Code::Leave,
            "attribute_item" | "use_declaration" | "macro_definition" | "empty_statement" => Code::NOTHING,
            kind if kind.ends_with("_item") => Code::NOTHING,
            _ => Code::other(node, |child| self.code(child)),
        }
    }

    pub fn at(self, node: Node<'a>) -> Node<'a> {
        self.site.map_or(node, |(call, _)| call)
    }

    pub fn optional(self, node: Option<Node<'a>>) -> Code<'a> {
        node.map_or(Code::NOTHING, |node| self.code(node))
    }

    pub fn all(self, list: Node<'a>) -> Vec<Code<'a>> {
        list.children().filter(|item| item.kind() != "attribute_item").map(|item| self.code(item)).collect()
    }

    fn function(self, node: Node<'a>, body: Code<'a>) -> Code<'a> {
        let all = node.field("parameters").into_iter().flat_map(Node::parts);
        let all = all.filter(|part| !matches!(part.kind(), "|" | "attribute_item" | "self_parameter"));
        let parameters = all.map(|parameter| bindings(parameter.field("pattern").unwrap_or(parameter))).collect();
        let is_async = node.child_of_kind("function_modifiers").is_some_and(|words| words.text().contains("async"));
        Code::function(parameters, body, is_async)
    }

    fn is_error_of_test(self, exit: Node<'a>) -> bool {
        exit.child(0).is_some_and(|value| value.text().starts_with("Err("))
            && !exit.ancestors().any(|outer| matches!(outer.kind(), "closure_expression" | "async_block"))
            && exit.ancestors().filter(|outer| outer.kind() == "function_item").count() == 1
            && !self.within.declared.attributes().is_test_if().is_never()
    }

    fn block(self, node: Node<'a>) -> Code<'a> {
        let mut all = vec![];
        // Items may be used before they are declared.
        for item in node.children().filter(|item| matches!(item.kind(), "function_item" | "const_item" | "static_item"))
        {
            let name = Pattern::Name(item.field("name").map_or("", Node::text).to_owned());
            all.push(Code::bind(name, self.code(item.field("value").unwrap_or(item))));
        }
        let mut cfg = None;
        for statement in node.children() {
            if statement.kind() == "attribute_item" {
                cfg = statement.child(0).filter(|attribute| attribute.text().starts_with("cfg(")).or(cfg);
                continue;
            }
            match cfg.take() {
                _ if statement.kind().ends_with("_item") => {}
                Some(cfg) if statement.kind() != "let_declaration" => {
                    let condition = Code::opaque(cfg.print());
                    all.push(Code::branch(condition, self.code(statement), Code::NOTHING, self.at(cfg)));
                }
                _ => self.statement(statement, &mut all),
            }
        }
        Code::Block(all)
    }

    fn statement(self, node: Node<'a>, all: &mut Vec<Code<'a>>) {
        if let Some(body) = ignores_panic_of(node) {
            return all.push(Code::ignoring_errors(self.code(body), true));
        }
        let code = match (node.field("pattern").filter(|_| node.kind() == "let_declaration"), node.field("alternative"))
        {
            (Some(pattern), Some(otherwise)) => {
                Code::branch(self.condition(node, all), Code::NOTHING, self.code(otherwise), self.at(pattern))
            }
            (Some(pattern), None) => Code::bind(bindings(pattern), self.optional(node.field("value"))),
            (None, _) => self.code(node),
        };
        all.push(code);
    }

    /// A condition, after `before` has bound the names of its `let`s.
    fn condition(self, node: Node<'a>, before: &mut Vec<Code<'a>>) -> Code<'a> {
        match (node.kind(), node.field("pattern")) {
            ("let_chain", _) => {
                let parts: Vec<_> = node.children().map(|part| self.condition(part, before)).collect();
                parts.into_iter().reduce(|a, b| Code::operation("&&", [a, b])).unwrap_or(Code::NOTHING)
            }
            ("let_condition" | "let_declaration", Some(pattern)) => {
                let name = format!("{HELD}{}", before.len());
                let held = Code::Name(name.clone(), self.at(node));
                before.push(Code::hold(name, self.optional(node.field("value"))));
                before.push(Code::bind(bindings(pattern), held.clone()));
                fits(&held, pattern.text(), self.at(node))
            }
            _ => self.code(node),
        }
    }

    fn branch(self, condition: Option<Node<'a>>, then: Code<'a>, otherwise: Code<'a>) -> Code<'a> {
        let Some(node) = condition else { return then };
        let mut all = vec![];
        let condition = self.condition(node, &mut all);
        all.push(Code::branch(condition, then, otherwise, self.at(node)));
        Code::Block(all)
    }

    fn arms(self, node: Node<'a>) -> Code<'a> {
        let held = Code::Name(HELD.into(), self.at(node));
        let arms = node
            .field("body")
            .into_iter()
            .flat_map(Node::children)
            .filter_map(|arm| arm.field("pattern").zip(arm.field("value")));
        let arms: Vec<_> = arms.collect();
        let body = |(pattern, value): &(Node<'a>, Node<'a>)| {
            Code::Block(vec![Code::bind(bindings(*pattern), held.clone()), self.code(*value)])
        };
        // The arms cover every value, so the last needs no condition.
        let choice = arms.split_last().map_or(Code::NOTHING, |(last, others)| {
            let others =
                others.iter().map(|arm| (fits(&held, arm.0.text(), self.at(arm.0)), body(arm), self.at(arm.0)));
            Code::choice(others, body(last))
        });
        Code::Block(vec![Code::hold(HELD, self.optional(node.field("value"))), choice])
    }

    fn record(self, node: Node<'a>) -> Code<'a> {
        let Some(list) = node.field("body") else { return Code::NOTHING };
        let entry = |field: Node<'a>| {
            let value = field.field("value").or_else(|| field.children().last())?;
            let key = if field.kind() == "base_field_initializer" {
                "..."
            } else {
                field.field("field").unwrap_or(value).text()
            };
            Some((key.to_owned(), self.code(value)))
        };
        Code::Record(list.children().filter_map(entry).collect(), list)
    }

    fn call(self, node: Node<'a>) -> Code<'a> {
        let Some((function, list)) = node.field("function").zip(node.field("arguments")) else { return Code::NOTHING };
        let method = function.field("field").map(Node::text).zip(function.field("value"));
        match (method, list.child(0), list.child(1)) {
            (Some((name, receiver)), None, _) if CONVERSIONS.contains(&name) => self.code(receiver),
            (Some(("unwrap" | "expect", receiver)), _, None) => {
                self.unwrapped(self.code(receiver), "unwrap", self.at(node))
            }
            (Some((name, receiver)), _, None) if ERROR_UNWRAPS.contains(&name) => {
                self.unwrapped(self.code(receiver), "unwrap_err", self.at(node))
            }
            (None, Some(unit), None) if function.text() == "Ok" && unit.kind() == "unit_expression" => {
                Code::assertion("ok")
            }
            (None, Some(only), None) if WRAPPERS.contains(&function.text()) || function.text() == "String::from" => {
                self.code(only)
            }
            _ => self.code(function).call(self.all(list), self.at(node)),
        }
    }

    /// `value`, after a check that stands in for a lost assertion but is none itself.
    fn unwrapped(self, value: Code<'a>, check: &str, at: Node<'a>) -> Code<'a> {
        let held = Code::Name(HELD.into(), at);
        let check = Code::operation("check", [Code::assertion(check).call(vec![held.clone()], at)]);
        Code::Block(vec![Code::hold(HELD, value), check, held])
    }
}

/// The result in `result.unwrap_err();`. With the error dropped, the statement is only there to check.
fn must_be_error(statement: Node<'_>) -> Option<Node<'_>> {
    let method = statement.child(0)?.field("function")?;
    method.field("value").filter(|_| method.field("field").is_some_and(|name| ERROR_UNWRAPS.contains(&name.text())))
}

/// The body of the closure in `let _ = catch_unwind(…);`, or in such a call whose result is dropped.
fn ignores_panic_of(statement: Node<'_>) -> Option<Node<'_>> {
    let mut call = match statement.kind() {
        "let_declaration" if statement.field("pattern")?.text().starts_with('_') => statement.field("value")?,
        "expression_statement" => statement.child(0)?,
        _ => return None,
    };
    if call.field("function")?.field("field").is_some_and(|method| method.text() == "ok") {
        call = call.field("function")?.field("value")?;
    }
    call.field("function").filter(|function| function.text().ends_with("catch_unwind"))?;
    call.descendants().find(|inner| inner.kind() == "closure_expression")?.field("body")
}
