//! Patterns: the names that they bind, and what a match against one says of a value.

use super::grammar::string_value;
use super::tokens::{Kind, Run, Tokens};
use crate::lang::checks::{Code, Pattern};
use crate::model::{Check, Shape, Value};
use crate::syntax::Node;

/// The variants that are seen through, so that `r.unwrap() == 3` and `r == Ok(3)` say the same.
pub const WRAPPERS: [&str; 3] = ["Some", "Ok", "Err"];

pub fn bindings<'a>(node: Node<'a>) -> Pattern<'a> {
    let parts = || node.children().filter(|part| part.field_name() != "type" && part.kind() != "mutable_specifier");
    match node.kind() {
        "identifier" | "shorthand_field_identifier" if !node.text().starts_with(char::is_uppercase) => {
            Pattern::Name(node.text().to_owned())
        }
        "struct_pattern" => {
            let field = |field: Node<'a>| {
                let name = field.field("name")?;
                Some((name.text().to_owned(), bindings(field.field("pattern").unwrap_or(name))))
            };
            Pattern::Record(parts().filter_map(field).collect())
        }
        "tuple_pattern" | "slice_pattern" | "tuple_struct_pattern"
            if parts().nth(1).is_some() || node.text().contains('_') && node.parts().any(|part| part.kind() == "_") =>
        {
            let positions = node.parts().filter(|part| part.field_name() != "type");
            Pattern::List(positions.map(bindings).collect())
        }
        "scoped_identifier" => Pattern::Ignored,
        _ => parts().next().map_or(Pattern::Ignored, bindings),
    }
}

/// The condition that `subject` fits the pattern written in `text`.
pub fn fits<'a>(subject: &Code<'a>, text: &str, at: Node<'a>) -> Code<'a> {
    let tokens = Tokens::of(text);
    let mut rest = tokens.all();
    let fits = fits_unguarded(subject.clone(), rest.until(|next| next.head() == "if"), at);
    let holds = |guard: Run<'_>| Code::assertion("holds").call(vec![subject.clone(), Code::text(guard.print())], at);
    if rest.eat("if").is_some() { Code::operation("&&", [fits, holds(rest)]) } else { fits }
}

fn fits_unguarded<'a>(subject: Code<'a>, pattern: Run<'_>, at: Node<'a>) -> Code<'a> {
    let fits = |word, subject| Code::assertion(word).call(vec![subject, Code::Literal(demands(pattern))], at);
    let method = alternatives(pattern).find_map(question);
    let asks = |method| subject.clone().field(method, at).call(vec![], at);
    match (method, scalar(pattern)) {
        _ if is_wildcard(pattern) => Code::boolean(true),
        (Some(method), _) if alternatives(pattern).count() == 1 => asks(method),
        (Some(method), _) => Code::operation("||", [asks(method), fits("fits", subject.clone())]),
        (_, Some(value)) => Code::operation("==", [subject, Code::Literal(value)]),
        _ => fits(if pattern.suffixes().any(leaves_a_choice) { "fits" } else { "fits_exactly" }, subject),
    }
}

/// The method that says the same as `Some(_)`, `Ok(_)` or `Err(_)`.
fn question(pattern: Run<'_>) -> Option<&'static str> {
    let inner = pattern.rest().inner();
    let is_open = is_wildcard(inner) || inner.head() == "(" && inner.inner().is_empty();
    let wrapper = WRAPPERS.iter().position(|wrapper| is_open && *wrapper == pattern.head())?;
    Some(["is_some", "is_ok", "is_err"][wrapper])
}

fn alternatives(mut pattern: Run<'_>) -> impl Iterator<Item = Run<'_>> {
    std::iter::from_fn(move || {
        pattern.eat("|");
        Some(pattern.until(|next| next.head() == "|")).filter(|option| !option.is_empty())
    })
}

/// Whether a pattern goes on with a wildcard, a binding, a range or an alternative.
fn leaves_a_choice(mut rest: Run<'_>) -> bool {
    let Some(token) = rest.next() else { return false };
    matches!(token.head(), "|" | "..=") || is_wildcard(token) && !matches!(rest.head(), ":" | "::")
}

/// What a pattern asks of a value: a record of its variant and of each part that is no wildcard.
fn demands(pattern: Run<'_>) -> Value {
    let record = |fields| Value::new(Shape::Record(fields));
    let [only] = alternatives(pattern).collect::<Vec<_>>()[..] else {
        let mut options: Vec<_> = alternatives(pattern).map(demands).collect();
        options.sort_by_key(Value::id);
        return Value::new(Shape::Matcher(Check::OneOf, false, vec![Value::new(Shape::List(options))]));
    };
    let mut only = if only.rest().head() == "@" { only.rest().rest() } else { only };
    only.eat("&");
    let mut rest = only;
    let path = rest.until(|next| next.kind() != Some(Kind::Word) && next.head() != "::");
    let variant = path.last().map(Run::head).filter(|name| name.starts_with(char::is_uppercase));
    match (variant, rest.kind()) {
        (Some(variant), None | Some(Kind::Group)) => record(vec![(variant.to_owned(), record(demanded_parts(rest)))]),
        (None, Some(Kind::Group)) => record(demanded_parts(rest)),
        _ => scalar(only).or_else(|| range(only)).unwrap_or_else(|| Value::name(only.print())),
    }
}

/// By field or position.
fn demanded_parts(group: Run<'_>) -> Vec<(String, Value)> {
    let part = |(position, part): (usize, Run<'_>)| {
        let (key, part) = if part.rest().head() == ":" {
            (part.head().to_owned(), part.rest().rest())
        } else {
            (position.to_string(), part)
        };
        (!is_wildcard(part)).then(|| (key, demands(part)))
    };
    group.inner().arguments().enumerate().filter_map(part).collect()
}

/// A range of numbers, as its middle with a tolerance.
fn range(mut pattern: Run<'_>) -> Option<Value> {
    let low = scalar(pattern.until(|next| next.head().starts_with("..")))?.as_number()?;
    let high = scalar(pattern.rest())?.as_number()?;
    Some(Value::new(Shape::Matcher(
        Check::Near,
        false,
        vec![Value::number(low.midpoint(high)), Value::number((high - low) / 2.0)],
    )))
}

/// `_`, `..` or a binding.
fn is_wildcard(pattern: Run<'_>) -> bool {
    let mut words = pattern.filter(|word| !matches!(word.head(), "ref" | "mut" | "&"));
    let is_free = |word: &str| {
        word == ".." || word.starts_with(|c: char| c == '_' || c.is_lowercase()) && !matches!(word, "true" | "false")
    };
    words.next().is_some_and(|word| word.kind() != Some(Kind::Literal) && is_free(word.head()))
        && words.next().is_none()
}

/// The one plain value that fits a pattern, as the same text would give in an expression.
fn scalar(mut pattern: Run<'_>) -> Option<Value> {
    pattern.eat("&");
    let (head, rest) = (pattern.head(), pattern.rest());
    Some(Value::new(match head {
        "-" => Shape::Number(0.0 - scalar(rest)?.as_number()?),
        _ if WRAPPERS.contains(&head) && rest.count() == 1 => return scalar(rest.inner()),
        _ if !rest.is_empty() || pattern.is_empty() => return None,
        "None" => Shape::Null,
        "true" | "false" => Shape::Bool(head == "true"),
        _ if let Some(text) = string_value(head) => Shape::Text(text.into()),
        _ if let (Some(Kind::Literal), Code::Literal(number)) = (pattern.kind(), Code::number(head)) => {
            return Some(number);
        }
        _ => return None,
    }))
}
