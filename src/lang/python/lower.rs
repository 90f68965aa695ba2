//! Python's syntax in the form that the assertion walker reads.

use super::grammar::is_docstring;
use super::nodes::{Shapes, is_sequence};
use crate::lang::checks::{Catch, Code, Pattern};
use crate::model::{Shape, is_among};
use crate::syntax::Node;

/// The exceptions that a failed assertion is an instance of.
const FAILURES: [&str; 4] = ["AssertionError", "Exception", "BaseException", "failureException"];

/// The tolerance that a call has when it is given none: its names, the first position of one, and the default.
/// `approx` and `assertAlmostEqual` stand in for each other, so both get the wider of their two defaults.
const TOLERANCES: [(&str, usize, &str, &str); 5] = [
    ("approx", 1, "rel", "1e-6"),
    ("assertAlmostEqual assertNotAlmostEqual", 2, "delta", "1e-6"),
    ("assert_almost_equal", 2, "decimal", "7"),
    ("assert_array_almost_equal", 2, "decimal", "6"),
    ("assert_allclose", 2, "rtol", "1e-7"),
];
const TOLERANCE_KEYWORDS: [&str; 6] = ["rel", "abs", "places", "delta", "decimal", "rtol"];

const UNNAMED: Pattern<'static> = Pattern::List(vec![]);

pub fn lower(node: Node<'_>) -> Code<'_> {
    statement(node).or_else(|| expression(node)).unwrap_or_else(|| Code::other(node, lower))
}

fn part(node: Option<Node<'_>>) -> Code<'_> {
    node.map_or(Code::NOTHING, lower)
}

fn statement(node: Node<'_>) -> Option<Code<'_>> {
    Some(match node.kind() {
        "block" => Code::Block(node.children().filter(|it| !is_docstring(*it)).map(lower).collect()),
        "expression_statement" if node.child(1).is_none() => lower(node.child(0)?),
        "expression_statement" => Code::Block(node.children().map(lower).collect()),
        "assert_statement" => assertion(node)?,
        "assignment" | "named_expression" => match node.field("right").or(node.field("value")) {
            Some(value) => Code::assign(part(node.child(0)), part(Some(value))),
            None => Code::NOTHING,
        },
        "augmented_assignment" => {
            let operator = node.field("operator")?.text().trim_end_matches('=');
            Code::update(part(node.child(0)), operator, [part(node.field("right"))])
        }
        "return_statement" => Code::returning(part(node.child(0))),
        "raise_statement" => Code::throw(part(node.child(0)), node),
        "break_statement" | "continue_statement" => Code::Leave,
        "if_statement" => branches(node),
        "else_clause" | "finally_clause" => lower(node.child_of_kind("block")?),
        "for_statement" | "while_statement" => {
            let item = node.field("left").map_or(UNNAMED, pattern);
            let each =
                Code::repeat(item, part(node.field("right").or(node.field("condition"))), part(node.field("body")));
            Code::Block(vec![each, part(node.field("alternative"))])
        }
        "try_statement" => attempt(node),
        "with_statement" => {
            let items: Vec<_> =
                node.child_of_kind("with_clause")?.children().filter_map(|item| item.child(0)).collect();
            items.into_iter().rev().fold(lower(node.field("body")?), |body, item| {
                let (context, name) = aliased(item);
                Code::with(lower(context), name, body)
            })
        }
        "match_statement" => cases(node)?,
        "decorated_definition" => lower(node.field("definition")?),
        "function_definition" => Code::assign(part(node.field("name")), function(node)),
        // The methods of a local class are callbacks of whatever it is handed to.
        "class_definition" => {
            let methods = node.statements().map(|it| it.field("definition").unwrap_or(it));
            let methods = methods.filter(|method| method.kind() == "function_definition").map(function);
            Code::assign(part(node.field("name")), Code::operation(node.name(), methods))
        }
        "pass_statement" | "import_statement" | "import_from_statement" | "global_statement" | "nonlocal_statement" => {
            Code::NOTHING
        }
        _ => return None,
    })
}

fn expression(node: Node<'_>) -> Option<Code<'_>> {
    Some(match node.kind() {
        "identifier" => Code::name(node),
        "attribute" => attribute(node)?,
        "subscript" if node.child(2).is_none() => Code::index(part(node.child(0)), part(node.child(1))),
        "slice" => Code::operation(
            &node.parts().map(|it| if it.is_named() { '_' } else { ':' }).collect::<String>(),
            node.children().map(lower),
        ),
        "call" => call(node),
        "true" | "false" => Code::boolean(node.kind() == "true"),
        "none" => Code::literal(Shape::Null),
        "integer" | "float" => Code::number(node.text()),
        "string" | "concatenated_string" => string(node),
        "pattern_list" | "tuple_pattern" | "list_pattern" => Code::List(node.children().map(lower).collect(), node),
        _ if is_sequence(node) => Code::List(node.children().map(lower).collect(), node),
        "dictionary" => Code::Record(node.children().filter_map(entry).collect(), node),
        "list_splat" | "dictionary_splat" => Code::operation("...", node.children().map(lower)),
        "lambda" => function(node),
        "await" => Code::Await(Box::new(part(node.child(0)))),
        "conditional_expression" => {
            Code::branch(lower(node.child(1)?), lower(node.child(0)?), lower(node.child(2)?), node.child(1)?)
        }
        "comparison_operator" => comparison(node)?,
        "list_comprehension" | "set_comprehension" | "dictionary_comprehension" | "generator_expression" => {
            comprehension(node)
        }
        _ => Code::operator(node, lower),
    })
}

pub fn function(node: Node<'_>) -> Code<'_> {
    let parameters = node.field("parameters").into_iter().flat_map(Node::children);
    let parameters = parameters.filter(|it| !matches!(it.text(), "self" | "cls" | "*" | "/")).map(pattern).collect();
    let body = part(node.field("body"));
    let body = if node.kind() == "lambda" { Code::returning(body) } else { body };
    Code::function(parameters, body, node.child_of_kind("async").is_some())
}

fn pattern(node: Node<'_>) -> Pattern<'_> {
    let inner = || node.child(0).map_or(UNNAMED, pattern);
    match node.kind() {
        "identifier" => Pattern::Name(node.text().to_owned()),
        "typed_parameter" | "as_pattern_target" => inner(),
        "default_parameter" | "typed_default_parameter" => inner().or(node.field("value").map(lower)),
        "list_splat_pattern" | "dictionary_splat_pattern" => Pattern::Rest(Box::new(inner())),
        "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" => {
            Pattern::List(node.children().map(pattern).collect())
        }
        _ => UNNAMED,
    }
}

/// The two sides of `value as name`.
fn aliased(node: Node<'_>) -> (Node<'_>, Pattern<'_>) {
    match (node.kind(), node.child(0)) {
        ("as_pattern", Some(value)) => (value, node.field("alias").map_or(UNNAMED, pattern)),
        _ => (node, UNNAMED),
    }
}

/// `assert (condition, "message")` tests a tuple, which is always true.
fn assertion(node: Node<'_>) -> Option<Code<'_>> {
    let condition = node.child(0)?;
    let is_tuple = condition.kind() == "tuple" && condition.child(0).is_some();
    Some(Code::Assert(Box::new(if is_tuple { Code::boolean(true) } else { lower(condition) }), node))
}

fn branches<'t>(node: Node<'t>) -> Code<'t> {
    let arm = |clause: Node<'t>| {
        let condition = clause.field("condition")?;
        Some((lower(condition), part(clause.field("consequence")), condition))
    };
    let arms = [node].into_iter().chain(node.fields("alternative")).filter_map(arm);
    Code::choice(arms, part(node.child_of_kind("else_clause")))
}

fn cases<'t>(node: Node<'t>) -> Option<Code<'t>> {
    let subject = node.field("subject")?;
    let clauses = node.field("body")?.children().filter_map(|clause| clause.child(0).zip(clause.field("consequence")));
    let (defaults, others): (Vec<_>, Vec<_>) = clauses.partition(|(shape, _)| shape.text() == "_");
    let fits = |shape: Node<'t>| Code::operation("case", [lower(subject), Code::text(shape.print())]);
    let arms = others.into_iter().map(|(shape, body)| (fits(shape), lower(body), shape));
    Some(Code::choice(arms, part(defaults.first().map(|(_, body)| *body))))
}

/// The `else` of a `try` runs on from its body. Only a failure there may count as part of the `try`.
fn attempt(node: Node<'_>) -> Code<'_> {
    let catches = node.children().filter(|clause| clause.kind() == "except_clause").map(|clause| {
        let named: Vec<_> = clause.fields("value").map(aliased).collect();
        let types =
            named.iter().flat_map(|(kind, _)| if is_sequence(*kind) { kind.children().collect() } else { vec![*kind] });
        let types: Vec<_> = types.collect();
        let alias = clause.field("alias").map(pattern).or_else(|| named.into_iter().next_back().map(|named| named.1));
        Catch {
            error: alias.unwrap_or(UNNAMED),
            catches_failures: types.is_empty() || types.iter().any(|kind| FAILURES.contains(&kind.last_name())),
            types: types.into_iter().map(lower).collect(),
            body: part(clause.child_of_kind("block")),
        }
    });
    let is_failure = |it: Node<'_>| {
        it.kind() == "raise_statement" || it.text().starts_with("assert False") || it.callee().last_name() == "fail"
    };
    let (failure, rest) = match node.child_of_kind("else_clause") {
        Some(clause) if clause.statements().take(1).flat_map(Node::descendants).any(is_failure) => (Some(clause), None),
        other => (None, other),
    };
    let body = Code::Block(vec![part(node.field("body")), part(failure)]);
    Code::attempt(body, catches.collect(), Code::Block(vec![part(rest), part(node.child_of_kind("finally_clause"))]))
}

fn call(node: Node<'_>) -> Code<'_> {
    let named = node.arguments().filter_map(|argument| match argument.kind() {
        "keyword_argument" => Some((argument.name().to_owned(), lower(argument.field("value")?))),
        "dictionary_splat" => Some(("...".to_owned(), lower(argument))),
        _ => None,
    });
    let callee = node.callee();
    // `cast` gives back what it is given.
    if let (Some(only), "cast") = (node.positional().nth(1), callee.last_name()) {
        return lower(only);
    }
    let named = named.chain(default_tolerance(node)).collect();
    Code::Call(Box::new(lower(callee)), node.positional().map(lower).collect(), named, node)
}

fn default_tolerance(call: Node<'_>) -> Option<(String, Code<'_>)> {
    let name = call.callee().last_name();
    let (_, position, keyword, default) = TOLERANCES.iter().find(|known| is_among(known.0, name))?;
    let is_given = TOLERANCE_KEYWORDS.iter().any(|keyword| call.argument(*position, keyword).is_some());
    (!is_given).then(|| ((*keyword).to_owned(), Code::number(default)))
}

/// A mock's `call_count` and `called` are about the length of its list of calls.
fn attribute(node: Node<'_>) -> Option<Code<'_>> {
    let object = lower(node.child(0)?);
    Some(match node.last_name() {
        "call_count" | "called" => object.field("call_args_list", node).field("length", node),
        "await_count" => object.field("await_args_list", node).field("length", node),
        name => object.field(name, node),
    })
}

fn entry(node: Node<'_>) -> Option<(String, Code<'_>)> {
    let Some(key) = node.field("key") else { return Some(("...".to_owned(), lower(node))) };
    Some((key.key(), lower(node.field("value")?)))
}

fn string(node: Node<'_>) -> Code<'_> {
    if let Some(text) = node.string() {
        return Code::text(text);
    }
    let pieces = node.descendants_where(|inner| inner.kind() == "string").filter_map(|piece| match piece.kind() {
        "string_content" => Some(Code::text(crate::syntax::unescape(piece.text(), true))),
        "interpolation" => piece.child(0).map(lower),
        _ => None,
    });
    let pieces: Vec<_> = pieces.collect();
    if let [Code::Literal(_)] = &pieces[..] { pieces[0].clone() } else { Code::operation("template", pieces) }
}

/// `a < b < c` is `a < b and b < c`.
fn comparison(node: Node<'_>) -> Option<Code<'_>> {
    let operands = node.children().zip(node.children().skip(1)).take(crate::limits::NESTING);
    let links = operands.zip(node.fields("operators")).map(|((left, right), operator)| {
        let sides = [lower(left), lower(right)];
        match operator.kind() {
            "is" => Code::operation("==", sides),
            "is not" | "<>" => Code::operation("!=", sides),
            "not in" => Code::operation("!", [Code::operation("in", sides)]),
            other => Code::operation(other, sides),
        }
    });
    links.reduce(|all, link| Code::operation("&&", [all, link]))
}

/// The clauses stay in the value, since they say which items it has.
fn comprehension(node: Node<'_>) -> Code<'_> {
    let loops = node.children().filter(|clause| clause.kind() == "for_in_clause");
    let items = loops.filter_map(|clause| {
        let item = Code::operation("each", [lower(clause.field("right")?)]);
        Some(Code::bind(pattern(clause.field("left")?), item))
    });
    let others = node.children().filter(|clause| clause.kind() != "for_in_clause").map(lower);
    Code::Block(items.chain([Code::operation("comprehension", others)]).collect())
}
