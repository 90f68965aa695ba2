//! What an expression is known to be without running it.

use std::rc::Rc;

use super::FrameId;
use crate::lang::js::collect::Api;
use crate::lang::js::modules::Module;
use crate::model::Condition;
use crate::syntax::Node;

/// A node with the frame that gives its names their meaning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Closure<'a> {
    pub node: Node<'a>,
    pub frame: FrameId,
}

#[derive(Clone)]
pub enum Value<'a> {
    Unknown,
    /// `undefined` or `null`.
    Nothing,
    Bool(bool),
    Number(f64),
    Text(Rc<str>),
    /// Text in which each part that is known only at run time is written `${source}`.
    PartialText(Rc<str>),
    Regex(Rc<str>),
    List(Rc<List<'a>>),
    Object(Rc<Object<'a>>),
    /// A function or a class.
    Function(Closure<'a>),
    Namespace(Module<'a>),
    /// Something from a module that is not ours, or a global, as `module:a.b`.
    Outside(Rc<str>),
    Api(Rc<Api<'a>>),
    /// The first when the condition holds, else the second.
    Choice(Rc<(Condition, Value<'a>, Value<'a>)>),
    /// Not looked at yet. Most values never are, and so their modules are never parsed.
    Lazy(Closure<'a>),
}

#[derive(Clone, Default)]
pub struct List<'a> {
    pub items: Vec<Value<'a>>,
    /// It may have other items, or lack some of these.
    pub is_open: bool,
    /// The literal that it is, or was mapped from.
    pub literal: Option<Closure<'a>>,
}

#[derive(Clone, Default)]
pub struct Object<'a> {
    pub entries: Vec<(Rc<str>, Value<'a>)>,
    /// It may have other entries.
    pub is_open: bool,
}

impl<'a> List<'a> {
    /// These items, and perhaps more.
    pub fn open(items: Vec<Value<'a>>) -> Self {
        Self { items, is_open: true, literal: None }
    }
}

impl<'a> Object<'a> {
    /// The last entry of that name, as in a literal.
    pub fn get(&self, name: &str) -> Option<&Value<'a>> {
        self.entries.iter().rev().find(|(key, _)| **key == *name).map(|(_, value)| value)
    }

    pub fn with(mut self, name: &str, value: Value<'a>) -> Value<'a> {
        self.entries.push((name.into(), value));
        Value::Object(self.into())
    }
}

impl<'a> Value<'a> {
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(List { items: items.into_iter().collect(), ..List::default() }.into())
    }

    pub fn text(text: impl Into<Rc<str>>) -> Self {
        Self::Text(text.into())
    }

    pub fn from_json(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Nothing,
            Json::Bool(value) => Self::Bool(*value),
            Json::Number(value) => value.as_f64().map_or(Self::Unknown, Self::Number),
            Json::String(text) => Self::text(&**text),
            Json::Array(items) => Self::list(items.iter().map(Self::from_json)),
            Json::Object(map) => {
                let entries = map.iter().map(|(key, value)| (key.as_str().into(), Self::from_json(value))).collect();
                Self::Object(Object { entries, is_open: false }.into())
            }
        }
    }

    pub fn choice(condition: Condition, then: Self, otherwise: Self) -> Self {
        match (then, otherwise) {
            (then, _) if condition.is_always() => then,
            (_, otherwise) if condition.is_never() => otherwise,
            (Self::Unknown, Self::Unknown) => Self::Unknown,
            (Self::Api(then), Self::Api(otherwise)) if then.role == otherwise.role => {
                Self::Api(then.or_else(&condition, &otherwise).into())
            }
            (then, otherwise) => Self::Choice((condition, then, otherwise).into()),
        }
    }

    /// As an item of a list that only some runs have.
    pub fn perhaps(self) -> Self {
        Self::choice(Condition::term("it is listed"), self, Self::Bool(false))
    }

    pub fn is_truthy(&self) -> Option<bool> {
        match self {
            Self::Nothing => Some(false),
            Self::Bool(value) => Some(*value),
            Self::Number(value) => Some(*value != 0.0),
            Self::Text(text) => Some(!text.is_empty()),
            Self::Unknown | Self::Outside(_) | Self::Lazy(_) | Self::Choice(_) => None,
            _ => Some(true),
        }
    }

    /// As JavaScript's `String` gives it, for a value that is known and simple.
    pub fn as_text(&self) -> Option<Rc<str>> {
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Bool(value) => Some(value.to_string().into()),
            Self::Number(value) if value.is_finite() => Some(value.to_string().into()),
            _ => None,
        }
    }

    pub fn as_count(&self) -> Option<u64> {
        match self {
            Self::Number(value) if *value >= 0.0 => Some(*value as u64),
            _ => None,
        }
    }
}
