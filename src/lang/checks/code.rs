//! The form that every language lowers its code to. Statements are expressions too.

use std::rc::Rc;

use crate::model::{Shape, Value};
use crate::syntax::Node;

/// Past this many, the arms of a choice stand side by side, so that the code stays within the limit on nesting.
const NESTED_ARMS: usize = crate::limits::NESTING / 8;

/// Each `Node` gives a place and the text to show, and is what `Dialect::resolve` gets back.
#[derive(Clone)]
pub enum Code<'t> {
    Literal(Value),
    Name(String, Node<'t>),
    /// `a.b`, `a?.b`, `a->b`, `A::b`.
    Field(Box<Self>, String, Node<'t>),
    Index(Box<Self>, Box<Self>),
    /// A function, method, macro or constructor, its arguments, then those passed by name.
    Call(Box<Self>, Vec<Self>, Vec<(String, Self)>, Node<'t>),
    /// A list, tuple or set. The node's named children are its rows, should a loop run over it.
    List(Vec<Self>, Node<'t>),
    /// An object, map or struct. A spread has the key `...`.
    Record(Vec<(String, Self)>, Node<'t>),
    /// Understood: `!`, `&&`, `||`, `==`, `!=`, `~=` (JavaScript's and PHP's loose equality), `<`, `<=`,
    /// `>`, `>=`, `in`, `instanceof`, `typeof`, `+`, `-`, `*`, `/`, `...` (spread) and `template` (the
    /// parts of an interpolated string). Any other name stands for a construct whose operands all run.
    Operation(String, Vec<Self>),
    Function(Rc<Function<'t>>),
    /// Only where a call runs on without it: JavaScript and Python.
    Await(Box<Self>),
    /// Has a scope of its own. Its value is that of its last part.
    Block(Vec<Self>),
    /// Declares names. Where assignment declares, as in Python and PHP, use `Assign`.
    Bind(Pattern<'t>, Box<Self>),
    /// The target is a `Name`, a `List` of targets, or anything else that is written to.
    Assign(Box<Self>, Box<Self>),
    /// The condition, both branches, and the condition's node. Also `?:` and `guard`. See `Code::choice` for a `switch`.
    If(Box<Self>, Box<Self>, Box<Self>, Node<'t>),
    /// Binds each item (of a map: each value) of the second part and runs the third. A `while` ignores its item.
    Loop(Pattern<'t>, Box<Self>, Box<Self>),
    /// The body and its handlers. See `Code::attempt` for `finally`.
    Try(Box<Self>, Vec<Catch<'t>>),
    /// Python's `with`. When the context is a `Check::Throws` word, the block is its subject.
    With(Box<Self>, Pattern<'t>, Box<Self>),
    Return(Box<Self>),
    /// `break` or `continue`.
    Leave,
    /// An `assert` statement.
    Assert(Box<Self>, Node<'t>),
    /// `throw`, `raise`, `panic`. Calls such as `t.Fatal` are `Check::Fails` words instead.
    Throw(Box<Self>, Node<'t>),
}

#[derive(Clone)]
pub struct Function<'t> {
    /// Without the receiver (`self`), which stays a name for `Dialect::resolve`.
    pub parameters: Vec<Pattern<'t>>,
    pub body: Code<'t>,
    /// Calling it gives a promise that must be awaited.
    pub is_async: bool,
}

#[derive(Clone)]
pub struct Catch<'t> {
    pub error: Pattern<'t>,
    /// The types that it is limited to.
    pub types: Vec<Code<'t>>,
    /// Whether a failed assertion lands here. Never in Go, Rust or Swift, nor in `except KeyError`.
    pub catches_failures: bool,
    pub body: Code<'t>,
}

#[derive(Clone)]
pub enum Pattern<'t> {
    Ignored,
    Name(String),
    List(Vec<Self>),
    Record(Vec<(String, Self)>),
    /// `...rest`, `*args`.
    Rest(Box<Self>),
    Default(Box<Self>, Box<Code<'t>>),
}

impl<'t> Pattern<'t> {
    /// This parameter, with its default if it has one.
    pub fn or(self, default: Option<Code<'t>>) -> Self {
        default.into_iter().fold(self, |pattern, default| Self::Default(Box::new(pattern), Box::new(default)))
    }

    pub(super) fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            Self::Default(inner, _) => inner.name(),
            _ => None,
        }
    }
}

impl<'t> Code<'t> {
    /// An empty statement, or a missing branch or value.
    pub const NOTHING: Self = Self::Block(Vec::new());

    pub fn literal(shape: Shape) -> Self {
        Self::Literal(Value::new(shape))
    }

    pub fn boolean(value: bool) -> Self {
        Self::literal(Shape::Bool(value))
    }

    /// Something that is only known by how it is written.
    pub fn opaque(text: impl Into<String>) -> Self {
        Self::Literal(Value::name(text))
    }

    /// The word `assert.NAME` of a vocabulary, which no variable can hide.
    pub fn assertion(name: &str) -> Self {
        Self::Literal(Value::name("assert").field(name))
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::literal(Shape::Text(text.into()))
    }

    /// A number in any of our languages' spellings.
    pub fn number(source: &str) -> Self {
        let digits = source.replace('_', "").to_ascii_lowercase();
        let in_radix = |(prefix, radix)| u64::from_str_radix(digits.strip_prefix(prefix)?, radix).ok();
        let whole = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find_map(in_radix).map(|whole| whole as f64);
        let number = whole.or_else(|| digits.split(['n', 'u', 'i', 'f']).next()?.parse().ok());
        Self::Literal(number.map_or_else(|| Value::name(digits.as_str()), Value::number))
    }

    pub fn name(node: Node<'t>) -> Self {
        Self::Name(node.text().to_owned(), node)
    }

    pub fn field(self, name: &str, at: Node<'t>) -> Self {
        Self::Field(Box::new(self), name.to_owned(), at)
    }

    pub fn call(self, arguments: Vec<Self>, at: Node<'t>) -> Self {
        Self::Call(Box::new(self), arguments, vec![], at)
    }

    pub fn operation(operator: &str, operands: impl IntoIterator<Item = Self>) -> Self {
        Self::Operation(operator.to_owned(), operands.into_iter().collect())
    }

    /// `node` as an operator and its operands, for a language whose operators mean what ours do.
    pub fn operator(node: Node<'t>, lower: impl FnMut(Node<'t>) -> Self) -> Self {
        let Some((left, operator, right)) = node.operation() else { return Self::other(node, lower) };
        let operator = match operator {
            "and" => "&&",
            "or" => "||",
            "not" => "!",
            other => other,
        };
        Self::operation(operator, left.into_iter().chain([right]).map(lower))
    }

    /// As `operator`, for a language in which `==` converts and `===` does not.
    pub fn loose_operator(node: Node<'t>, lower: impl FnMut(Node<'t>) -> Self) -> Self {
        match Self::operator(node, lower) {
            Self::Operation(operator, operands) => match &*operator {
                "===" => Self::operation("==", operands),
                "!==" => Self::operation("!=", operands),
                "==" => Self::operation("~=", operands),
                "!=" | "<>" => Self::operation("!", [Self::operation("~=", operands)]),
                _ => Self::Operation(operator, operands),
            },
            other => other,
        }
    }

    pub fn index(holder: Self, key: Self) -> Self {
        Self::Index(Box::new(holder), Box::new(key))
    }

    pub fn bind(pattern: Pattern<'t>, value: Self) -> Self {
        Self::Bind(pattern, Box::new(value))
    }

    /// Declares one name.
    pub fn hold(name: impl Into<String>, value: Self) -> Self {
        Self::bind(Pattern::Name(name.into()), value)
    }

    pub fn assign(target: Self, value: Self) -> Self {
        Self::Assign(Box::new(target), Box::new(value))
    }

    /// `target += value`, `target++` and their like.
    pub fn update(target: Self, operator: &str, value: impl IntoIterator<Item = Self>) -> Self {
        Self::assign(target.clone(), Self::operation(operator, [target].into_iter().chain(value)))
    }

    pub fn repeat(item: Pattern<'t>, over: Self, body: Self) -> Self {
        Self::Loop(item, Box::new(over), Box::new(body))
    }

    pub fn with(context: Self, pattern: Pattern<'t>, body: Self) -> Self {
        Self::With(Box::new(context), pattern, Box::new(body))
    }

    pub fn returning(result: Self) -> Self {
        Self::Return(Box::new(result))
    }

    pub fn throw(error: Self, at: Node<'t>) -> Self {
        Self::Throw(Box::new(error), at)
    }

    pub fn function(parameters: Vec<Pattern<'t>>, body: Self, is_async: bool) -> Self {
        Self::Function(Rc::new(Function { parameters, body, is_async }))
    }

    pub fn branch(condition: Self, then: Self, otherwise: Self, at: Node<'t>) -> Self {
        Self::If(Box::new(condition), Box::new(then), Box::new(otherwise), at)
    }

    /// The first of these arms whose condition holds, each with that condition's node, or else `otherwise`.
    pub fn choice(arms: impl IntoIterator<Item = (Self, Self, Node<'t>)>, otherwise: Self) -> Self {
        let arms: Vec<_> = arms.into_iter().collect();
        let branch = |otherwise, (condition, then, at)| Self::branch(condition, then, otherwise, at);
        if arms.len() > NESTED_ARMS {
            return Self::Block(arms.into_iter().map(|arm| branch(Self::NOTHING, arm)).chain([otherwise]).collect());
        }
        arms.into_iter().rev().fold(otherwise, branch)
    }

    /// Runs `body`, and drops whatever it throws.
    pub fn ignoring_errors(body: Self, catches_failures: bool) -> Self {
        let catch = Catch { error: Pattern::List(vec![]), types: vec![], catches_failures, body: Self::NOTHING };
        Self::Try(Box::new(body), vec![catch])
    }

    /// `finally` runs however the body ends.
    pub fn attempt(body: Self, catches: Vec<Catch<'t>>, finally: Self) -> Self {
        Self::operation("finally", [Self::Try(Box::new(body), catches), finally])
    }

    /// For a node that needs no lowering of its own: a leaf is its text, and any other its lowered children.
    pub fn other(node: Node<'t>, lower: impl FnMut(Node<'t>) -> Self) -> Self {
        match node.child(0) {
            None => Self::opaque(node.print()),
            Some(_) => Self::operation(node.kind(), node.children().map(lower)),
        }
    }

    /// Calls `see` with it and everything in it, nested functions included.
    pub(super) fn visit(&self, see: &mut impl FnMut(&Self)) {
        see(self);
        let mut all = |parts: &mut dyn Iterator<Item = &Self>| parts.for_each(|part| part.visit(see));
        match self {
            Self::Literal(_) | Self::Name(..) | Self::Leave => {}
            Self::Field(part, ..) | Self::Await(part) | Self::Bind(_, part) | Self::Return(part) => part.visit(see),
            Self::Assert(part, _) | Self::Throw(part, _) => part.visit(see),
            Self::Index(a, b) | Self::Assign(a, b) | Self::Loop(_, a, b) | Self::With(a, _, b) => {
                all(&mut [&**a, b].into_iter());
            }
            Self::Call(callee, arguments, named, _) => {
                all(&mut [&**callee].into_iter().chain(arguments).chain(named.iter().map(|argument| &argument.1)));
            }
            Self::List(parts, _) | Self::Operation(_, parts) | Self::Block(parts) => all(&mut parts.iter()),
            Self::Record(fields, _) => all(&mut fields.iter().map(|field| &field.1)),
            Self::Function(function) => function.body.visit(see),
            Self::If(condition, then, otherwise, _) => all(&mut [&**condition, then, otherwise].into_iter()),
            Self::Try(body, catches) => all(&mut [&**body].into_iter().chain(catches.iter().map(|catch| &catch.body))),
        }
    }
}
