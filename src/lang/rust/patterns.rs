//! Patterns: the names that they bind, and what a match against one says of a value.

use super::grammar::string_value;
use super::tokens::{Kind, Run, Tokens};
use crate::lang::checks::{Code, Pattern};
use crate::model::{Shape, Value};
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
    let (mut rest, mut options) = (tokens.all(), vec![]);
    while !rest.is_empty() && rest.head() != "if" && options.len() < crate::limits::HELPER_DEPTH {
        let option = rest.until(|next| matches!(next.head(), "|" | "if"));
        options.extend((!option.is_empty()).then(|| fits_one(subject.clone(), option, at)));
        rest.eat("|");
    }
    let any = options.into_iter().reduce(|a, b| Code::operation("||", [a, b])).unwrap_or(Code::NOTHING);
    match rest.eat("if") {
        Some(_) => Code::operation(
            "&&",
            [any, Code::assertion("holds").call(vec![subject.clone(), Code::text(rest.print())], at)],
        ),
        None => any,
    }
}

fn fits_one<'a>(subject: Code<'a>, pattern: Run<'_>, at: Node<'a>) -> Code<'a> {
    let inner = pattern.rest().inner();
    let is_open = |run: Run<'_>| is_wildcard(run) || run.head() == "(" && run.inner().is_empty();
    let asks = |method: &str, subject: Code<'a>| subject.field(method, at).call(vec![], at);
    match pattern.head() {
        _ if is_wildcard(pattern) => Code::boolean(true),
        "Some" if is_open(inner) => asks("is_some", subject),
        "Ok" if is_open(inner) => asks("is_ok", subject),
        "Err" if is_open(inner) => asks("is_err", subject),
        _ => match exact(pattern) {
            Some(value) => Code::operation("==", [subject, Code::Literal(value)]),
            None => {
                // Only the names of variants and the literals count: bindings may be renamed.
                let fixed = pattern.suffixes().filter(|token| {
                    token.kind() == Some(Kind::Literal) || token.head().starts_with(char::is_uppercase)
                });
                let fixed = fixed.map(|token| (token.head().to_owned(), Value::new(Shape::Bool(true)))).collect();
                Code::assertion("fits").call(vec![subject, Code::literal(Shape::Record(fixed))], at)
            }
        },
    }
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

/// The one value that fits a pattern, as the same text would give in an expression.
fn exact(mut pattern: Run<'_>) -> Option<Value> {
    pattern.eat("&");
    let (head, is_alone) = (pattern.head(), pattern.rest().is_empty());
    let all = |group: Run<'_>| group.inner().arguments().map(exact).collect::<Option<Vec<_>>>();
    let shape = match pattern.kind()? {
        _ if is_wildcard(pattern) => return None,
        _ if WRAPPERS.contains(&head) => return exact(pattern.rest().inner()),
        Kind::Literal if is_alone => match (string_value(head), Code::number(head)) {
            (Some(text), _) => Shape::Text(text.into()),
            (_, Code::Literal(number)) => return Some(number),
            _ => return None,
        },
        Kind::Group if is_alone => Shape::List(all(pattern)?),
        Kind::Word if head == "None" => Shape::Null,
        Kind::Word if matches!(head, "true" | "false") => Shape::Bool(head == "true"),
        Kind::Word => {
            let path = pattern.until(|next| next.kind() != Some(Kind::Word) && next.head() != "::");
            let name = path
                .skip(1)
                .filter(|word| word.head() != "::")
                .fold(Value::name(head), |outer, word| outer.field(word.head()));
            match pattern.head() {
                "" => return Some(name),
                "(" => Shape::Call(name, all(pattern)?),
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(Value::new(shape))
}
