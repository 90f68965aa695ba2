//! What an expression stands for, once variables, constants and parameters are resolved.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHasher;

use super::Check;

/// Past this many parts a value that is stored keeps only its identity.
const MAX_PARTS: u32 = 2_000;

/// Two values are equal when they resolve to the same expression, however they are spelled.
#[derive(Debug, Clone)]
pub struct Value {
    shape: Arc<Shape>,
    id: u64,
    spelling: u64,
    parts: u32,
    has_function: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    /// `null`, `nil`, `None`.
    Null,
    Undefined,
    Bool(bool),
    Number(f64),
    Text(String),
    /// A regular expression, without its delimiters.
    Pattern(String),
    List(Vec<Value>),
    /// Sorted by key.
    Record(Vec<(String, Value)>),
    /// A name whose value is not known.
    Name(String),
    Field(Value, String),
    /// Arguments passed by name come last, as the operation `named` on one `Record`.
    Call(Value, Vec<Value>),
    /// An operator or any other construct, with its operands.
    Operation(String, Vec<Value>),
    /// Stands in an expected value for whatever passes this check, negated or not.
    Matcher(Check, bool, Vec<Value>),
    /// A function that has not been entered, by its rank among those of one test.
    Function(usize),
}

impl Value {
    pub fn new(mut shape: Shape) -> Self {
        if let Shape::Record(fields) = &mut shape {
            fields.sort_by(|a, b| a.0.cmp(&b.0));
        }
        let mut hasher = FxHasher::default();
        std::mem::discriminant(&shape).hash(&mut hasher);
        match &shape {
            Shape::Bool(value) => value.hash(&mut hasher),
            Shape::Number(value) => value.to_bits().swap_bytes().hash(&mut hasher),
            Shape::Record(fields) => fields.iter().for_each(|field| field.0.hash(&mut hasher)),
            Shape::Text(word) | Shape::Pattern(word) | Shape::Name(word) => word.hash(&mut hasher),
            Shape::Field(_, word) | Shape::Operation(word, _) => word.hash(&mut hasher),
            Shape::Matcher(check, is_negated, _) => (check, is_negated).hash(&mut hasher),
            _ => {}
        }
        let mut has_function = matches!(shape, Shape::Function(_));
        let (mut id, mut spelling, mut parts) = (hasher.clone(), hasher, 1_u32);
        for part in shape.parts() {
            id.write_u64(part.id);
            spelling.write_u64(part.spelling);
            has_function |= part.has_function && !matches!(shape, Shape::Field(..) | Shape::Call(..));
            parts = parts.saturating_add(part.parts);
        }

        Self { shape: Arc::new(shape), id: id.finish(), spelling: spelling.finish(), parts, has_function }
    }

    pub fn name(name: impl Into<String>) -> Self {
        Self::new(Shape::Name(name.into()))
    }

    pub fn number(number: f64) -> Self {
        Self::new(Shape::Number(number))
    }

    pub fn operation(operator: &str, operands: impl Into<Vec<Self>>) -> Self {
        Self::new(Shape::Operation(operator.to_owned(), operands.into()))
    }

    pub fn field(&self, name: impl Into<String>) -> Self {
        Self::new(Shape::Field(self.clone(), name.into()))
    }

    /// The same value, fit to be stored: values that are built from each other must stay small.
    pub fn compact(self) -> Self {
        if self.parts <= MAX_PARTS { self } else { Self { id: self.id, spelling: self.spelling, ..Self::name("") } }
    }

    /// The same value, reached through a variable.
    pub fn spelled(self, variable: &str) -> Self {
        Self { spelling: Self::name(variable).id, ..self }
    }

    /// The same value, written as `other` is.
    pub fn spelled_as(self, other: &Self) -> Self {
        Self { spelling: other.spelling, ..self }
    }

    /// Whether whoever holds it holds a function that has not been entered.
    pub fn has_function(&self) -> bool {
        self.has_function
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Equal for equal values. Never stored: it may differ between platforms.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Equal for values that are written alike, whatever their variables hold.
    pub fn spelling(&self) -> u64 {
        self.spelling
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Shape::Text(text) = self.shape() { Some(text) } else { None }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Shape::Number(number) = self.shape() { Some(*number) } else { None }
    }

    /// The operands, when this is that operation.
    pub fn operands(&self, operator: &str) -> Option<&[Self]> {
        match self.shape() {
            Shape::Operation(ours, operands) if ours == operator => Some(operands),
            _ => None,
        }
    }

    /// What a literal record holds under a key, or a literal list at an index.
    pub fn entry(&self, key: &str) -> Option<&Self> {
        match self.shape() {
            Shape::Record(fields) => fields.binary_search_by(|field| (*field.0).cmp(key)).ok().map(|at| &fields[at].1),
            Shape::List(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        }
    }

    pub fn is_scalar(&self) -> bool {
        use Shape::*;
        matches!(self.shape(), Null | Undefined | Bool(_) | Number(_) | Text(_))
    }

    /// Whether it is written out: a scalar, a pattern, a list or a record.
    pub fn is_literal(&self) -> bool {
        self.is_scalar() || matches!(self.shape(), Shape::Pattern(_) | Shape::List(_) | Shape::Record(_))
    }

    /// Whether a scalar counts as true.
    pub fn truth(&self) -> Option<bool> {
        match self.shape() {
            Shape::Null | Shape::Undefined => Some(false),
            Shape::Bool(value) => Some(*value),
            Shape::Number(number) => Some(*number != 0.0),
            Shape::Text(text) => Some(!text.is_empty()),
            _ => None,
        }
    }

    /// The last word of a name or a field.
    pub fn last_word(&self) -> Option<&str> {
        match self.shape() {
            Shape::Name(word) | Shape::Field(_, word) => Some(word),
            _ => None,
        }
    }

    /// What a field is read from, or the function of a call.
    pub fn receiver(&self) -> Option<&Self> {
        match self.shape() {
            Shape::Field(receiver, _) | Shape::Call(receiver, _) => Some(receiver),
            _ => None,
        }
    }

    /// It and each receiver in turn: `a.b()`, `a.b`, `a`.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |value| value.receiver())
    }

    /// It and everything that it is built from.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut open = vec![self];
        std::iter::from_fn(move || open.pop().inspect(|value| open.extend(value.shape.parts())))
    }

    /// The same construct with each of its parts replaced.
    pub fn map(&self, mut replace: impl FnMut(&Self) -> Self) -> Self {
        Self::new(match self.shape() {
            Shape::List(items) => Shape::List(items.iter().map(replace).collect()),
            Shape::Record(fields) => Shape::Record(fields.iter().map(|(key, at)| (key.clone(), replace(at))).collect()),
            Shape::Field(receiver, name) => Shape::Field(replace(receiver), name.clone()),
            Shape::Call(callee, arguments) => Shape::Call(replace(callee), arguments.iter().map(replace).collect()),
            Shape::Operation(operator, parts) => {
                Shape::Operation(operator.clone(), parts.iter().map(replace).collect())
            }
            Shape::Matcher(check, not, parts) => {
                Shape::Matcher(check.clone(), *not, parts.iter().map(replace).collect())
            }
            _ => return self.clone(),
        })
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Shape {
    pub fn parts(&self) -> impl Iterator<Item = &Value> {
        let (first, rest, fields): (_, &[Value], &[(String, Value)]) = match self {
            Self::List(parts) | Self::Operation(_, parts) | Self::Matcher(_, _, parts) => (None, parts, &[]),
            Self::Record(fields) => (None, &[], fields),
            Self::Field(receiver, _) => (Some(receiver), &[], &[]),
            Self::Call(callee, arguments) => (Some(callee), arguments, &[]),
            _ => (None, &[], &[]),
        };
        first.into_iter().chain(rest).chain(fields.iter().map(|field| &field.1))
    }
}
