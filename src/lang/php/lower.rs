//! PHP's syntax as the code that the assertion walker follows.

use super::classes::Script;
use super::grammar::{Call, item, short_name};

use super::vocabulary::VOCABULARY;
use crate::lang::checks::{Catch, Code, Pattern};
use crate::model::{Shape, Value};
use crate::syntax::Node;

pub const THIS: &str = "$this";
/// To expect one of these says nothing of what is thrown.
const ANY_ERROR: &[&str] = &["Throwable", "Exception"];
/// What PHPUnit's failures are instances of.
const FAILURES: &[&str] = &[
    "Throwable",
    "Exception",
    "RuntimeException",
    "PHPUnit\\Framework\\AssertionFailedError",
    "PHPUnit\\Framework\\ExpectationFailedException",
];
/// The ends of the names of the calls whose first argument is a regular expression between delimiters.
const TAKING_PATTERNS: &[&str] = &["RegularExpression", "RegExp", "Regex", "MessageMatches", "toMatch", "preg_match"];

#[derive(Clone, Copy)]
pub struct Lowering<'t>(pub Script<'t>);

impl<'t> Lowering<'t> {
    pub fn lower(self, node: Node<'t>) -> Code<'t> {
        if let Some(text) = node.string() {
            return Code::text(text);
        }
        if let Some(call) = Call::of(node) {
            return self.expectations(node).unwrap_or_else(|| self.call(self.callee(call), node));
        }
        let part = |field| self.optional(node.field(field));
        match node.kind() {
            "variable_name" => Code::name(node),
            "relative_scope" if node.text() != "parent" => Code::Name(THIS.to_owned(), node),
            "name" | "qualified_name" | "relative_name" | "relative_scope" => {
                Code::Name(short_name(node.text()).to_owned(), node)
            }
            "null" => Code::literal(Shape::Null),
            "boolean" => Code::literal(Shape::Bool(node.text().eq_ignore_ascii_case("true"))),
            "integer" | "float" => Code::number(node.text()),
            "string_content" | "escape_sequence" => Code::text(super::grammar::template(node)),
            "encapsed_string" | "heredoc_body" => {
                Code::operation("template", node.children().map(|part| self.lower(part)))
            }
            "heredoc" | "cast_expression" => part("value"),
            "expression_statement" | "error_suppression_expression" | "by_ref" => self.optional(node.child(0)),
            "variadic_unpacking" => Code::operation("...", node.children().map(|part| self.lower(part))),
            "array_creation_expression" => self.array(node),
            "list_literal" => Code::List(node.children().map(|part| self.lower(part)).collect(), node),
            "member_access_expression" | "nullsafe_member_access_expression" => {
                part("object").field(member_name(node), node)
            }
            "scoped_property_access_expression" => part("scope").field(member_name(node), node),
            "class_constant_access_expression" => {
                match (self.optional(node.child(0)), node.child(1).map_or("", Node::text)) {
                    (class, "class") => class,
                    (class, name) => class.field(name, node),
                }
            }
            "subscript_expression" => {
                Code::Index(Box::new(self.optional(node.child(0))), Box::new(self.optional(node.child(1))))
            }
            "object_creation_expression" => self.call(self.optional(node.child(0)), node),
            "binary_expression" | "unary_op_expression" => self.operation(node),
            "conditional_expression" => self.branch(node, part("alternative")),
            "anonymous_function" | "arrow_function" | "method_declaration" | "function_definition" => {
                self.function(node)
            }
            _ => self.statement(node),
        }
    }

    pub fn optional(self, node: Option<Node<'t>>) -> Code<'t> {
        node.map_or(Code::NOTHING, |node| self.lower(node))
    }

    fn statement(self, node: Node<'t>) -> Code<'t> {
        let part = |field| Box::new(self.optional(node.field(field)));
        match node.kind() {
            "compound_statement" | "colon_block" => self.block(node.children()),
            "assignment_expression" | "reference_assignment_expression" => Code::Assign(part("left"), part("right")),
            "augmented_assignment_expression" | "update_expression" => {
                let target = self.optional(node.field("left").or(node.field("argument")));
                Code::Assign(Box::new(target.clone()), Box::new(Code::operation(node.kind(), [target, *part("right")])))
            }
            "if_statement" => {
                let others: Vec<_> = node.fields("alternative").collect();
                self.branch(
                    node,
                    others.into_iter().rev().fold(Code::NOTHING, |otherwise, clause| self.branch(clause, otherwise)),
                )
            }
            "switch_statement" | "match_expression" => self.switch(node),
            "foreach_statement" => {
                let item =
                    node.child(1).map(|item| if item.kind() == "pair" { item.child(1).unwrap_or(item) } else { item });
                Code::Loop(item.map_or(Pattern::Ignored, pattern), Box::new(self.optional(node.child(0))), part("body"))
            }
            "for_statement" | "while_statement" | "do_statement" => {
                let body = Code::Block(vec![*part("body"), *part("update")]);
                Code::Block(vec![*part("initialize"), Code::Loop(Pattern::Ignored, part("condition"), Box::new(body))])
            }
            "try_statement" => {
                let catches =
                    node.children().filter(|clause| clause.kind() == "catch_clause").map(|clause| self.catch(clause));
                let finally = node.child_of_kind("finally_clause").and_then(|clause| clause.field("body"));
                Code::Block(vec![Code::Try(part("body"), catches.collect()), self.optional(finally)])
            }
            "return_statement" => Code::Return(Box::new(self.optional(node.child(0)))),
            "break_statement"
                if node
                    .ancestors()
                    .take(2)
                    .any(|outer| matches!(outer.kind(), "case_statement" | "default_statement")) =>
            {
                Code::NOTHING
            }
            "break_statement" | "continue_statement" => Code::Leave,
            "throw_expression" => Code::Throw(Box::new(self.optional(node.child(0))), node),
            _ => Code::other(node, |part| self.lower(part)),
        }
    }

    /// What follows `expectException` is what must throw.
    fn block(self, statements: impl Iterator<Item = Node<'t>>) -> Code<'t> {
        let statements: Vec<_> = statements.collect();
        let expects = |statement: &Node<'t>| {
            statement.child(0).and_then(Call::of).is_some_and(|call| call.name == "expectException")
        };
        let first = statements.iter().position(expects);
        let mut codes: Vec<_> = statements.into_iter().map(|statement| self.lower(statement)).collect();
        if let Some(first) = first {
            let rest = Code::Block(codes.split_off(first + 1));
            let expectation = codes.pop().unwrap_or(Code::NOTHING);
            codes.push(throwing(expectation, rest));
        }
        Code::Block(codes)
    }

    /// An `if`, `elseif`, `else` or `?:`, given what runs when its condition fails.
    fn branch(self, node: Node<'t>, otherwise: Code<'t>) -> Code<'t> {
        let body = self.optional(node.field("body"));
        match node.field("condition") {
            Some(condition) => Code::branch(self.lower(condition), body, otherwise, condition),
            None => body,
        }
    }

    fn switch(self, node: Node<'t>) -> Code<'t> {
        let (Some(subject), Some(body)) = (node.field("condition"), node.field("body")) else { return Code::NOTHING };
        let arms: Vec<_> = body.children().collect();
        let chain = arms.into_iter().rev().fold(Code::NOTHING, |otherwise, arm| {
            let label = arm.field("value").or(arm.field("conditional_expressions").and_then(|labels| labels.child(0)));
            let body = self.block(arm.children().skip(usize::from(label.is_some())));
            let Some(label) = label else { return body };
            Code::branch(
                Code::operation("==", [Code::Name(subject.print(), node), self.lower(label)]),
                body,
                otherwise,
                label,
            )
        });
        Code::Block(vec![Code::Bind(Pattern::Name(subject.print()), Box::new(self.lower(subject))), chain])
    }

    fn catch(self, clause: Node<'t>) -> Catch<'t> {
        let types: Vec<_> =
            clause.field("type").into_iter().flat_map(Node::children).filter_map(|kind| kind.child(0)).collect();
        Catch {
            error: clause.field("name").map_or(Pattern::Ignored, pattern),
            catches_failures: types.iter().any(|kind| FAILURES.contains(&&*self.qualified(*kind))),
            types: types.into_iter().filter(|kind| !self.is_any_error(*kind)).map(|kind| self.lower(kind)).collect(),
            body: self.optional(clause.field("body")),
        }
    }

    fn qualified(self, name: Node<'t>) -> String {
        self.0.outline.qualify(name.text().trim_end_matches("::class").trim_matches(['\'', '"']), name.start())
    }

    pub fn is_any_error(self, class: Node<'t>) -> bool {
        ANY_ERROR.contains(&&*self.qualified(class))
    }

    fn array(self, node: Node<'t>) -> Code<'t> {
        let items: Vec<_> = node.children().filter_map(item).collect();
        if items.iter().all(|(key, _)| key.is_none()) {
            return Code::List(items.into_iter().map(|(_, value)| self.lower(value)).collect(), node);
        }
        let entries = items.into_iter().enumerate().map(|(rank, (key, value))| {
            let key = key.map_or(rank.to_string(), |key| key.string().map_or_else(|| key.print(), String::from));
            (key, self.lower(value))
        });
        Code::Record(entries.collect(), node)
    }

    fn operation(self, node: Node<'t>) -> Code<'t> {
        let Some((left, operator, right)) = node.operation() else { return Code::other(node, |part| self.lower(part)) };
        let operands = left.into_iter().chain([right]).map(|operand| self.lower(operand));
        match operator {
            "===" => Code::operation("==", operands),
            "!==" => Code::operation("!=", operands),
            "==" => Code::operation("~=", operands),
            "!=" | "<>" => Code::operation("!", [Code::operation("~=", operands)]),
            "." => Code::operation("template", operands),
            "and" => Code::operation("&&", operands),
            "or" => Code::operation("||", operands),
            _ => Code::operation(operator, operands),
        }
    }

    fn function(self, node: Node<'t>) -> Code<'t> {
        let parameters = node.field("parameters").into_iter().flat_map(Node::children).map(|parameter| {
            let name = parameter.field("name").map_or(Pattern::Ignored, pattern);
            match parameter.field("default_value") {
                Some(default) => Pattern::Default(Box::new(name), Box::new(self.lower(default))),
                None if parameter.kind() == "variadic_parameter" => Pattern::Rest(Box::new(name)),
                None => name,
            }
        });
        Code::function(parameters.collect(), self.optional(node.field("body")), false)
    }

    fn callee(self, call: Call<'t>) -> Code<'t> {
        match call.receiver {
            Some(receiver) if call.is_on_self() => {
                let name = VOCABULARY.assertions.spelling(call.name).unwrap_or(call.name);
                Code::Name(THIS.to_owned(), receiver).field(name, call.node)
            }
            Some(receiver) => self.lower(receiver).field(call.name, call.node),
            None => self.optional(call.node.field("function")),
        }
    }

    /// Calls `callee` with the arguments of `node`.
    pub fn call(self, callee: Code<'t>, node: Node<'t>) -> Code<'t> {
        let name = Call::of(node).map_or("", |call| call.name);
        let (mut positional, mut named) = (vec![], vec![]);
        for (rank, argument) in node.child_of_kind("arguments").into_iter().flat_map(Node::children).enumerate() {
            let Some(value) = argument.children().last() else { continue };
            let pattern =
                || undelimited(&value.string()?).filter(|_| TAKING_PATTERNS.iter().any(|end| name.ends_with(end)));
            match argument.field("name") {
                Some(label) => named.push((label.text().to_owned(), self.lower(value))),
                None if matches!(name, "expectException" | "toThrow" | "throws") && self.is_any_error(value) => {}
                None if rank == 0
                    && let Some(pattern) = pattern() =>
                {
                    positional.push(Code::text(pattern))
                }
                None => positional.push(self.lower(value)),
            }
        }
        let call = Code::Call(Box::new(callee), positional, named, node);
        if name == "assert" { Code::operation("narrowed", [call]) } else { call }
    }

    /// A method of PHPUnit's, with the class after its `@expectedException`.
    pub fn method(self, method: Node<'t>, expected_exception: Option<String>) -> Code<'t> {
        let Some(class) = expected_exception else { return self.lower(method) };
        let name = method.field("name").unwrap_or(method);
        let class = (!ANY_ERROR.contains(&&*class)).then(|| Code::Literal(Value::name(class)));
        let expectation =
            Code::Name(THIS.to_owned(), name).field("expectException", name).call(class.into_iter().collect(), name);
        Code::function(vec![], throwing(expectation, self.optional(method.field("body"))), false)
    }
}

pub fn throwing<'t>(expectation: Code<'t>, body: Code<'t>) -> Code<'t> {
    Code::With(Box::new(expectation), Pattern::Ignored, Box::new(body))
}

pub fn member_name(access: Node<'_>) -> &str {
    access.field("name").map_or("", Node::text)
}

fn undelimited(pattern: &str) -> Option<String> {
    let delimiter = pattern.chars().next().filter(char::is_ascii_punctuation)?;
    Some(pattern.strip_prefix(delimiter)?.strip_suffix(delimiter)?.to_owned())
}

fn pattern(node: Node<'_>) -> Pattern<'_> {
    match node.kind() {
        "variable_name" => Pattern::Name(node.text().to_owned()),
        "by_ref" => node.child(0).map_or(Pattern::Ignored, pattern),
        _ => Pattern::List(node.children().map(pattern).collect()),
    }
}
