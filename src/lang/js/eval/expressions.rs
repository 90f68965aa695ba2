//! The values of expressions, and expressions as conditions and titles.

use std::rc::Rc;

use super::{Closure, FrameId, List, Machine, Object, Value};
use crate::lang::js::ast;
use crate::lang::js::modules::Target;
use crate::lang::js::scopes::{Access, Declaration};
use crate::model::Condition;
use crate::syntax::{Node, unescape};

impl<'a> Machine<'_, 'a> {
    /// The value of an expression, never `Lazy`. Nothing is declared on the way.
    pub fn value(&mut self, node: Node<'a>, frame: FrameId) -> Value<'a> {
        self.quietly(|machine| machine.evaluate(node, frame))
    }

    pub fn force(&mut self, value: &Value<'a>) -> Value<'a> {
        match value {
            Value::Lazy(lazy) => self.value(lazy.node, lazy.frame),
            known => known.clone(),
        }
    }

    /// As `value`, but calls in it declare what they declare.
    pub(super) fn evaluate(&mut self, node: Node<'a>, frame: FrameId) -> Value<'a> {
        self.step(|machine| machine.expression(ast::bare(node), frame)).unwrap_or(Value::Unknown)
    }

    fn expression(&mut self, node: Node<'a>, frame: FrameId) -> Value<'a> {
        let part =
            |machine: &mut Self, field| node.field(field).map_or(Value::Unknown, |part| machine.evaluate(part, frame));
        match node.kind() {
            "identifier"
            | "shorthand_property_identifier"
            | "shorthand_property_identifier_pattern"
            | "type_identifier" => self.name(node, frame),
            "string" => node.string().map_or(Value::Unknown, Value::text),
            "template_string" => self.template(node, frame),
            "number" => ast::number_value(node).map_or(Value::Unknown, Value::Number),
            "true" | "false" => Value::Bool(node.kind() == "true"),
            "null" | "undefined" => Value::Nothing,
            "regex" => Value::Regex(ast::regex(node).into()),
            "this" => self.this(frame),
            "meta_property" => Value::Outside(":import.meta".into()),
            "array" => Value::List(
                List { literal: Some(Closure { node, frame }), ..self.items(node.children(), frame) }.into(),
            ),
            "object" => self.object(node, frame),
            "member_expression" | "subscript_expression" => {
                let object = part(self, "object");
                let key = node.field("property").map_or_else(|| part(self, "index"), |name| Value::text(name.text()));
                let member = self.member_by_value(&object, &key);
                self.locate(member, node, frame)
            }
            "call_expression" => self.call(node, frame),
            "new_expression" => self.construct(node, frame),
            "ternary_expression" => {
                let condition = node.field("condition").map_or(Condition::term(""), |test| self.condition(test, frame));
                let mut branch = |when: Condition, field| {
                    if when.is_never() { Value::Unknown } else { self.under(when, |machine| part(machine, field)) }
                };
                let (then, otherwise) =
                    (branch(condition.clone(), "consequence"), branch(condition.negated(), "alternative"));
                Value::choice(condition, then, otherwise)
            }
            "assignment_expression" => part(self, "right"),
            "sequence_expression" => node.children().last().map_or(Value::Unknown, |last| self.evaluate(last, frame)),
            _ if ast::is_function(node) || ast::is_class(node) => Value::Function(Closure { node, frame }),
            _ => node
                .operation()
                .map_or(Value::Unknown, |(left, operator, right)| self.operation(left, operator, right, frame)),
        }
    }

    fn operation(&mut self, left: Option<Node<'a>>, operator: &str, right: Node<'a>, frame: FrameId) -> Value<'a> {
        let Some(left) = left else {
            return match (operator, self.value(right, frame)) {
                ("!", value) => value.is_truthy().map_or(Value::Unknown, |truthy| Value::Bool(!truthy)),
                ("-", Value::Number(value)) => Value::Number(-value),
                ("void", _) => Value::Nothing,
                ("typeof", value) => type_name(&value).map_or(Value::Unknown, Value::text),
                _ => Value::Unknown,
            };
        };
        let first = self.value(left, frame);
        if matches!(operator, "&&" | "||" | "??") {
            let keeps_first = match (operator, &first) {
                ("??", Value::Nothing) => Some(false),
                ("??", _) => first.is_truthy().map(|_| true),
                _ => first.is_truthy().map(|truthy| truthy == (operator == "||")),
            };
            return match keeps_first {
                Some(true) => first,
                Some(false) => self.value(right, frame),
                None if operator == "&&" => {
                    Value::choice(self.condition(left, frame), self.value(right, frame), Value::Bool(false))
                }
                None => Value::choice(self.condition(left, frame), first, self.value(right, frame)),
            };
        }
        let is_text = |value: &Value<'a>| matches!(value, Value::Text(_) | Value::PartialText(_));
        match (operator, first, self.value(right, frame)) {
            ("+", Value::Number(a), Value::Number(b)) => Value::Number(a + b),
            ("-", Value::Number(a), Value::Number(b)) => Value::Number(a - b),
            ("*", Value::Number(a), Value::Number(b)) => Value::Number(a * b),
            ("/", Value::Number(a), Value::Number(b)) => Value::Number(a / b),
            ("+", a, b) if is_text(&a) || is_text(&b) => self.joined([spelled(&a, left), spelled(&b, right)]),
            ("===" | "!==" | "==" | "!=", a, b) => {
                are_equal(&a, &b).map_or(Value::Unknown, |equal| Value::Bool(equal != operator.starts_with('!')))
            }
            _ => Value::Unknown,
        }
    }

    fn template(&mut self, node: Node<'a>, frame: FrameId) -> Value<'a> {
        let source = |start: u32, end: u32| node.tree().text().get(start as usize..end as usize).unwrap_or("");
        let (mut parts, mut at) = (vec![], node.start() + 1);
        for substitution in node.children().filter(|part| part.kind() == "template_substitution") {
            parts.push((unescape(source(at, substitution.start()), false).into(), false));
            parts.extend(substitution.child(0).map(|inner| spelled(&self.value(inner, frame), inner)));
            at = substitution.end();
        }
        parts.push((unescape(source(at, node.end() - 1), false).into(), false));
        self.joined(parts)
    }

    /// Each part is text, and whether it has unknown parts.
    fn joined(&mut self, parts: impl IntoIterator<Item = (Rc<str>, bool)>) -> Value<'a> {
        let (mut text, mut is_partial) = (String::new(), false);
        for (part, has_unknown) in parts {
            if !self.afford(part.len()) {
                return Value::Unknown;
            }
            text.push_str(&part);
            is_partial |= has_unknown;
        }
        if is_partial { Value::PartialText(text.into()) } else { Value::text(text) }
    }

    /// The items of an array or of a call's arguments, with spreads flattened.
    pub(super) fn items(&mut self, nodes: impl Iterator<Item = Node<'a>>, frame: FrameId) -> List<'a> {
        let mut list = List::default();
        for node in nodes {
            match node.child(0).filter(|_| node.kind() == "spread_element") {
                Some(inner) => {
                    let spread = self.value(inner, frame);
                    self.spread_into(&mut list, &spread);
                }
                None => list.items.push(Value::Lazy(Closure { node, frame })),
            }
        }
        list
    }

    pub(super) fn spread_into(&mut self, list: &mut List<'a>, spread: &Value<'a>) {
        match spread {
            Value::List(more) if self.afford(4 * more.items.len()) => {
                list.items.extend(more.items.iter().cloned());
                list.is_open |= more.is_open;
            }
            // Items that are there only sometimes stay marked as such.
            Value::Choice(choice) => {
                list.is_open = true;
                list.items.push(Value::Choice(choice.clone()));
            }
            _ => list.is_open = true,
        }
    }

    fn object(&mut self, node: Node<'a>, frame: FrameId) -> Value<'a> {
        let mut object = Object::default();
        for entry in node.children() {
            if let Some((name, node)) = ast::property(entry) {
                object.entries.push((name.into(), Value::Lazy(Closure { node, frame })));
            } else if let Some(inner) = entry.child(0).filter(|_| entry.kind() == "spread_element") {
                let spread = self.value(inner, frame);
                self.assign_into(&mut object, &spread);
            } else {
                object.is_open = true;
            }
        }
        Value::Object(object.into())
    }

    pub(super) fn assign_into(&mut self, object: &mut Object<'a>, spread: &Value<'a>) {
        match spread {
            Value::Object(more) if self.afford(4 * more.entries.len()) => {
                object.entries.extend(more.entries.iter().cloned());
                object.is_open |= more.is_open;
            }
            Value::Choice(choice) => {
                let (mut then, mut otherwise) = (Object::default(), Object::default());
                self.assign_into(&mut then, &choice.1);
                self.assign_into(&mut otherwise, &choice.2);
                object.is_open |= then.is_open || otherwise.is_open;
                for (name, _) in then.entries.iter().chain(&otherwise.entries) {
                    let mut side =
                        |side: &Object<'a>| self.force(side.get(name).or(object.get(name)).unwrap_or(&Value::Nothing));
                    let value = Value::choice(choice.0.clone(), side(&then), side(&otherwise));
                    object.entries.push((name.clone(), value));
                }
            }
            Value::Nothing | Value::Bool(_) => {}
            _ => object.is_open = true,
        }
    }

    fn member_by_value(&mut self, object: &Value<'a>, key: &Value<'a>) -> Value<'a> {
        match (key, key.as_text()) {
            (Value::Choice(choice), _) => Value::choice(
                choice.0.clone(),
                self.member_by_value(object, &choice.1),
                self.member_by_value(object, &choice.2),
            ),
            (_, Some(name)) => self.member(object, &name),
            // `it[modifier]` still declares a test.
            _ if matches!(object, Value::Api(_)) => object.clone(),
            _ => Value::Unknown,
        }
    }

    pub fn member(&mut self, object: &Value<'a>, name: &str) -> Value<'a> {
        match self.force(object) {
            Value::Namespace(module) => self.export(module, name),
            Value::Api(api) => api.member(name),
            Value::Outside(path) => self.outside_member(&path, name),
            Value::Choice(choice) => {
                let sides = self.step(|machine| (machine.member(&choice.1, name), machine.member(&choice.2, name)));
                sides.map_or(Value::Unknown, |(then, otherwise)| Value::choice(choice.0.clone(), then, otherwise))
            }
            Value::Object(ref object) if let Some(value) = object.get(name) => self.force(value),
            // A CommonJS module's default import is its `module.exports`.
            whole @ (Value::Object(_) | Value::Function(_) | Value::List(_)) if name == "default" => whole,
            Value::Object(object) if !object.is_open => Value::Nothing,
            Value::List(list) if name == "length" && !list.is_open => Value::Number(list.items.len() as f64),
            Value::List(list) => match name.parse::<usize>().map(|index| list.items.get(index)) {
                Ok(Some(item)) => self.force(item),
                Ok(None) if !list.is_open => Value::Nothing,
                _ => Value::Unknown,
            },
            Value::Function(function) => match self.assigned_member(function, name) {
                Some(value) => value,
                None if name == "name" => function_name(function.node).map_or(Value::Unknown, Value::text),
                None => Value::Unknown,
            },
            Value::Nothing => Value::Nothing,
            _ => Value::Unknown,
        }
    }

    /// An expression as a condition, with constants folded and named conditions spelled out.
    pub fn condition(&mut self, node: Node<'a>, frame: FrameId) -> Condition {
        let condition = node.condition_with(&mut |part| self.known_condition(part, frame));
        // A helper's parameter says less than the argument that it stands for.
        match self.argument_behind(node, frame) {
            Some(argument) => condition.shown_as(argument.node.print()),
            None => condition,
        }
    }

    pub(super) fn known_condition(&mut self, part: Node<'a>, frame: FrameId) -> Option<Condition> {
        let node = ast::bare(part);
        if matches!(node.operation(), Some((_, "&&" | "||" | "!", _))) && node == part {
            return None;
        }
        if let Some(truthy) = self.value(node, frame).is_truthy() {
            return Some(Condition::constant(truthy));
        }
        let module = self.frames[frame].module;
        let meaning = match self.argument_behind(node, frame) {
            Some(argument) => argument,
            None if node.kind() == "identifier" => match self.modules.target(module, node) {
                Target::Node(home, value) if value.field_name() == "value" && value.kind() != "identifier" => Closure {
                    node: value,
                    frame: if home.path() == module.path() { frame } else { self.module_frame(home) },
                },
                _ => return None,
            },
            None if node != part => Closure { node, frame },
            None => return None,
        };
        self.step(|machine| machine.condition(meaning.node, meaning.frame))
    }

    /// The expression that was passed for a parameter.
    pub fn argument_behind(&self, node: Node<'a>, mut frame: FrameId) -> Option<Closure<'a>> {
        let declaration = self.frames[frame].module.declaration(node).filter(|_| node.kind() == "identifier")?;
        let Declaration::Parameter { function, path } = declaration else { return None };
        while self.frames[frame].scope != function {
            frame = self.frames[frame].parent?;
        }
        match (&self.frames[frame].input, &path[..]) {
            (Value::List(list), [Access::Index(index)]) => match list.items.get(*index)? {
                Value::Lazy(argument) => Some(*argument),
                _ => None,
            },
            _ => None,
        }
    }
}

/// A value as part of a title, and whether any of it is unknown.
pub fn spelled(value: &Value<'_>, source: Node<'_>) -> (Rc<str>, bool) {
    match (value, value.as_text()) {
        (_, Some(text)) => (text, false),
        (Value::PartialText(text), _) => (text.clone(), true),
        _ => (format!("${{{}}}", source.print()).into(), true),
    }
}

/// The `name` of a function or class.
pub fn function_name(function: Node<'_>) -> Option<&str> {
    let holder = function.parent().filter(|parent| parent.kind() == "variable_declarator");
    function.field("name").or_else(|| holder?.field("name")).map(Node::text)
}

fn type_name(value: &Value<'_>) -> Option<&'static str> {
    Some(match value {
        Value::Nothing => "undefined",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::Text(_) | Value::PartialText(_) => "string",
        Value::Function(_) => "function",
        Value::List(_) | Value::Object(_) | Value::Regex(_) => "object",
        _ => return None,
    })
}

fn are_equal(a: &Value<'_>, b: &Value<'_>) -> Option<bool> {
    match (type_name(a)?, type_name(b)?) {
        ("undefined", "undefined") => Some(true),
        (a, b) if a != b => Some(false),
        _ => Some(a.as_text()? == b.as_text()?),
    }
}
