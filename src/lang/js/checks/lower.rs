//! From JavaScript's and TypeScript's syntax to `Code`.

use crate::lang::checks::{Catch, Code, Pattern};
use crate::lang::js::ast;
use crate::model::{Shape, Value};
use crate::syntax::Node;

/// Generic types that fail to compile unless their argument is true: `type _ = Expect<Equal<A, B>>`.
const ASSERTING_TYPES: &[&str] = &["Assert", "AssertTrue", "Expect", "ExpectTrue", "IsTrue"];

pub fn lower(node: Node<'_>) -> Code<'_> {
    let part = |name| field(node, name);
    match node.kind() {
        "identifier" | "shorthand_property_identifier" | "this" | "super" => match node.text() {
            "undefined" => Code::literal(Shape::Undefined),
            _ => Code::name(node),
        },
        "member_expression" => field(node, "object").field(node.field("property").map_or("", Node::text), node),
        "subscript_expression" => Code::index(part("object"), part("index")),
        "call_expression" | "new_expression" => call(node),
        "array" => Code::List(node.children().map(lower).collect(), node),
        "object" => Code::Record(node.children().map(entry).collect(), node),
        "spread_element" => Code::operation("...", [first(node)]),
        "await_expression" => Code::Await(Box::new(first(node))),
        "as_expression" | "satisfies_expression" | "non_null_expression" | "instantiation_expression" => first(node),
        "type_assertion" => node.child(1).map_or(Code::NOTHING, lower),
        "binary_expression" | "unary_expression" => match node.operation() {
            Some((None, "void", operand)) if operand.kind() == "number" => Code::literal(Shape::Undefined),
            _ => Code::loose_operator(node, lower),
        },
        "assignment_expression" => match node.field("left").filter(|left| left.kind().ends_with("pattern")) {
            Some(left) => Code::bind(pattern(left), part("right")),
            None => Code::assign(part("left"), part("right")),
        },
        "augmented_assignment_expression" | "update_expression" => {
            let target = node.field("left").or(node.field("argument")).map_or(Code::NOTHING, lower);
            Code::update(target, "update", [part("right")])
        }
        "ternary_expression" | "if_statement" => {
            let condition = node.field("condition").unwrap_or(node);
            Code::branch(part("condition"), part("consequence"), part("alternative"), condition)
        }
        "function_declaration" | "generator_function_declaration" => {
            Code::bind(node.field("name").map_or(Pattern::Ignored, pattern), function(node))
        }
        _ if ast::is_function(node) => function(node),
        _ => literal(node).unwrap_or_else(|| statement(node)),
    }
}

fn literal(node: Node<'_>) -> Option<Code<'_>> {
    Some(match node.kind() {
        "string" | "template_string" if let Some(text) = node.string() => Code::text(text),
        "template_string" => Code::operation("template", node.children().map(lower)),
        "string_fragment" | "escape_sequence" => Code::text(crate::syntax::unescape(node.text(), false)),
        "template_substitution" => first(node),
        "number" => Code::number(node.text()),
        "true" | "false" => Code::boolean(node.kind() == "true"),
        "null" => Code::literal(Shape::Null),
        "undefined" => Code::literal(Shape::Undefined),
        "regex" => Code::literal(Shape::Pattern(ast::regex(node))),
        _ => return None,
    })
}

fn statement(node: Node<'_>) -> Code<'_> {
    match node.kind() {
        "statement_block" => block(node.children()),
        "sequence_expression" => Code::Block(node.children().map(lower).collect()),
        "expression_statement" => node.child(0).map_or(Code::NOTHING, expression_statement),
        "else_clause" | "finally_clause" => first(node),
        "labeled_statement" => field(node, "body"),
        "lexical_declaration" | "variable_declaration" if node.child(1).is_none() => first(node),
        "variable_declarator" => {
            // A module that is loaded here is found again by `resolve`, as one that is imported is.
            let value = node.field("value");
            if value.is_some_and(|value| ast::required(ast::bare(value)).is_some()) {
                return Code::NOTHING;
            }
            let name = node.field("name").unwrap_or(node);
            let value = value.map_or_else(|| Code::opaque(name.text()), lower);
            Code::bind(pattern(name), value)
        }
        "return_statement" => Code::returning(first(node)),
        "throw_statement" => Code::throw(first(node), node),
        "break_statement" | "continue_statement" => Code::Leave,
        "for_in_statement" => Code::repeat(
            node.field("left").map_or(Pattern::Ignored, pattern),
            field(node, "right"),
            field(node, "body"),
        ),
        "for_statement" | "while_statement" | "do_statement" => {
            let body = Code::Block(vec![field(node, "increment"), field(node, "body")]);
            let item = Pattern::List(vec![]);
            Code::Block(vec![field(node, "initializer"), Code::repeat(item, field(node, "condition"), body)])
        }
        "try_statement" => {
            let catches = node.field("handler").into_iter().map(handler).collect();
            Code::attempt(field(node, "body"), catches, field(node, "finalizer"))
        }
        "switch_statement" => switch(node),
        "type_alias_declaration" => type_assertions(node),
        "interface_declaration" | "type_annotation" | "type_arguments" | "empty_statement" | "jsx_closing_element" => {
            Code::NOTHING
        }
        _ => Code::other(node, lower),
    }
}

fn field<'t>(node: Node<'t>, name: &str) -> Code<'t> {
    node.field(name).map_or(Code::NOTHING, lower)
}

fn first(node: Node<'_>) -> Code<'_> {
    node.child(0).map_or(Code::NOTHING, lower)
}

/// Functions that are declared in a block can be called from its start.
fn block<'t>(statements: impl Iterator<Item = Node<'t>>) -> Code<'t> {
    let (functions, others): (Vec<_>, Vec<_>) = statements.partition(|statement| ast::is_function(*statement));
    Code::Block(functions.into_iter().chain(others).map(lower).collect())
}

fn expression_statement(node: Node<'_>) -> Code<'_> {
    match node.operation() {
        Some((Some(left), "&&", right)) => Code::branch(lower(left), lower(right), Code::NOTHING, left),
        Some((Some(left), "||", right)) => Code::branch(lower(left), Code::NOTHING, lower(right), left),
        Some((None, "void", operand)) => lower(operand),
        _ => lower(node),
    }
}

fn handler(clause: Node<'_>) -> Catch<'_> {
    let error = clause.field("parameter").map_or(Pattern::List(vec![]), pattern);
    Catch { error, types: vec![], catches_failures: true, body: field(clause, "body") }
}

/// Each case becomes an `if` of its own, so that a long `switch` does not nest.
fn switch(node: Node<'_>) -> Code<'_> {
    fn statements(body: Node<'_>) -> Code<'_> {
        match body.kind() {
            "break_statement" => Code::NOTHING,
            "statement_block" => Code::Block(body.children().map(statements).collect()),
            _ => lower(body),
        }
    }
    let subject = Code::hold("switch", field(node, "value"));
    let cases = node.field("body").into_iter().flat_map(Node::children).map(|case| {
        let condition = Code::operation("==", [Code::Name("switch".to_owned(), node), field(case, "value")]);
        let body = Code::Block(case.fields("body").map(statements).collect());
        Code::branch(condition, body, Code::NOTHING, case.field("value").or(node.field("value")).unwrap_or(case))
    });
    Code::Block([subject].into_iter().chain(cases).collect())
}

fn call(node: Node<'_>) -> Code<'_> {
    let callee = node.field("function").or(node.field("constructor")).map_or(Code::NOTHING, lower);
    let is_about_types = match &callee {
        Code::Name(name, _) => name.starts_with("expect") && name != "expect" || name.starts_with("assert"),
        Code::Field(_, name, _) => name.starts_with("to") && (name.contains("Type") || name == "toExtend"),
        _ => false,
    };
    let types = node.field("type_arguments").filter(|_| is_about_types).into_iter().flat_map(Node::children);
    callee.call(ast::arguments(node).map(lower).chain(types.map(type_name)).collect(), node)
}

fn type_name(node: Node<'_>) -> Code<'_> {
    Code::Literal(Value::operation("type", [Value::name(node.print())]))
}

fn type_assertions(alias: Node<'_>) -> Code<'_> {
    let asserts = |node: &Node<'_>| {
        node.kind() == "generic_type" && node.field("name").is_some_and(|name| ASSERTING_TYPES.contains(&name.text()))
    };
    let calls = alias.descendants().filter(asserts).map(|generic| {
        let claimed = generic.field("type_arguments").and_then(|arguments| arguments.child(0)).unwrap_or(generic);
        let sides = claimed.field("type_arguments").map_or(vec![claimed], |sides| sides.children().collect());
        Code::opaque("assertType").call(sides.into_iter().map(type_name).collect(), generic)
    });
    Code::Block(calls.collect())
}

fn entry(node: Node<'_>) -> (String, Code<'_>) {
    match ast::property(node) {
        Some((key, value)) => (key.into(), lower(value)),
        None if node.kind() == "spread_element" => ("...".to_owned(), first(node)),
        None => (node.field("key").unwrap_or(node).print(), field(node, "value")),
    }
}

pub fn function(node: Node<'_>) -> Code<'_> {
    let body = match node.field("body") {
        Some(body) if body.kind() != "statement_block" => Code::returning(lower(body)),
        _ => field(node, "body"),
    };
    let parameters = ast::parameters(node).filter(|parameter| ast::parameter_pattern(*parameter).kind() != "this");
    Code::function(parameters.map(pattern).collect(), body, node.child_of_kind("async").is_some())
}

fn pattern(node: Node<'_>) -> Pattern<'_> {
    let inner = |node: Option<_>| node.map_or(Pattern::Ignored, pattern);
    match node.kind() {
        "identifier" | "shorthand_property_identifier_pattern" => Pattern::Name(node.text().to_owned()),
        "array_pattern" => Pattern::List(node.children().map(pattern).collect()),
        "object_pattern" => {
            let key = |part: Node<'_>| {
                let name = part.field("key").or(part.field("left")).unwrap_or(part);
                ast::key(name).map_or_else(|| name.print(), String::from)
            };
            Pattern::Record(node.children().map(|part| (key(part), pattern(part))).collect())
        }
        "pair_pattern" => inner(node.field("value")),
        "rest_pattern" => Pattern::Rest(Box::new(inner(node.child(0)))),
        "assignment_pattern" | "object_assignment_pattern" | "required_parameter" | "optional_parameter" => {
            let name = inner(node.field("pattern").or(node.field("left")));
            name.or(node.field("right").or(node.field("value")).map(lower))
        }
        _ => Pattern::Ignored,
    }
}
