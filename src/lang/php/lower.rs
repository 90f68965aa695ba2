//! PHP's syntax as the code that the assertion walker follows.

use super::classes::Script;
use super::grammar::{Call, item, short_name};

use super::vocabulary::VOCABULARY;
use crate::lang::checks::{Catch, Code, Pattern};
use crate::model::Shape;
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
            "boolean" => Code::boolean(node.text().eq_ignore_ascii_case("true")),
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
            "subscript_expression" => Code::index(self.optional(node.child(0)), self.optional(node.child(1))),
            "object_creation_expression" => self.call(self.optional(node.child(0)), node),
            "binary_expression" if let Some((Some(left), ".", right)) = node.operation() => {
                Code::operation("template", [self.lower(left), self.lower(right)])
            }
            "binary_expression" | "unary_op_expression" => Code::loose_operator(node, |operand| self.lower(operand)),
            "conditional_expression" => Code::choice(self.arm(node), part("alternative")),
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
        let part = |field| self.optional(node.field(field));
        match node.kind() {
            "compound_statement" | "colon_block" => self.block(node.children()),
            "assignment_expression" | "reference_assignment_expression" => Code::assign(part("left"), part("right")),
            "augmented_assignment_expression" | "update_expression" => {
                let target = self.optional(node.field("left").or(node.field("argument")));
                Code::update(target, node.kind(), [part("right")])
            }
            "if_statement" => self.branches(node),
            "switch_statement" | "match_expression" => self.switch(node),
            "foreach_statement" => {
                let item =
                    node.child(1).map(|item| if item.kind() == "pair" { item.child(1).unwrap_or(item) } else { item });
                Code::repeat(item.map_or(Pattern::Ignored, pattern), self.optional(node.child(0)), part("body"))
            }
            "for_statement" | "while_statement" | "do_statement" => {
                let body = Code::Block(vec![part("body"), part("update")]);
                Code::Block(vec![part("initialize"), Code::repeat(Pattern::Ignored, part("condition"), body)])
            }
            "try_statement" => {
                let catches =
                    node.children().filter(|clause| clause.kind() == "catch_clause").map(|clause| self.catch(clause));
                let finally = node.child_of_kind("finally_clause").and_then(|clause| clause.field("body"));
                Code::attempt(part("body"), catches.collect(), self.optional(finally))
            }
            "return_statement" => Code::returning(self.optional(node.child(0))),
            "break_statement"
                if node
                    .ancestors()
                    .take(2)
                    .any(|outer| matches!(outer.kind(), "case_statement" | "default_statement")) =>
            {
                Code::NOTHING
            }
            "break_statement" | "continue_statement" => Code::Leave,
            "throw_expression" => Code::throw(self.optional(node.child(0)), node),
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

    fn branches(self, statement: Node<'t>) -> Code<'t> {
        let arms = [statement].into_iter().chain(statement.fields("alternative")).filter_map(|clause| self.arm(clause));
        Code::choice(
            arms,
            self.optional(statement.child_of_kind("else_clause").and_then(|clause| clause.field("body"))),
        )
    }

    /// An `if`, `elseif` or `?:`, without what runs when its condition fails.
    fn arm(self, node: Node<'t>) -> Option<(Code<'t>, Code<'t>, Node<'t>)> {
        let condition = node.field("condition")?;
        Some((self.lower(condition), self.optional(node.field("body")), condition))
    }

    fn switch(self, node: Node<'t>) -> Code<'t> {
        let (Some(subject), Some(body)) = (node.field("condition"), node.field("body")) else { return Code::NOTHING };
        let label = |arm: Node<'t>| arm.field("value").or_else(|| arm.field("conditional_expressions")?.child(0));
        let arm = |arm: Node<'t>| {
            let label = label(arm)?;
            let fits = Code::operation("==", [Code::Name(subject.print(), node), self.lower(label)]);
            Some((fits, self.block(arm.children().skip(1)), label))
        };
        let default = body.children().find(|arm| label(*arm).is_none());
        let choice = Code::choice(
            body.children().filter_map(arm),
            default.map_or(Code::NOTHING, |arm| self.block(arm.children())),
        );
        Code::Block(vec![Code::hold(subject.print(), self.lower(subject)), choice])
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
            let key = key.map_or(rank.to_string(), Node::key);
            (key, self.lower(value))
        });
        Code::Record(entries.collect(), node)
    }

    fn function(self, node: Node<'t>) -> Code<'t> {
        let parameters = node.field("parameters").into_iter().flat_map(Node::children).map(|parameter| {
            let name = parameter.field("name").map_or(Pattern::Ignored, pattern);
            match parameter.kind() {
                "variadic_parameter" => Pattern::Rest(Box::new(name)),
                _ => name.or(parameter.field("default_value").map(|default| self.lower(default))),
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
        let class = (!ANY_ERROR.contains(&&*class)).then(|| Code::opaque(class));
        let expectation =
            Code::Name(THIS.to_owned(), name).field("expectException", name).call(class.into_iter().collect(), name);
        Code::function(vec![], throwing(expectation, self.optional(method.field("body"))), false)
    }
}

pub fn throwing<'t>(expectation: Code<'t>, body: Code<'t>) -> Code<'t> {
    Code::with(expectation, Pattern::Ignored, body)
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
