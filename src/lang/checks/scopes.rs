//! Variables, and names that are declared outside the test.

use rustc_hash::FxHashMap;

use super::walker::Walker;
use super::{Code, Definition, Pattern, Source};
use crate::model::{Shape, Value};
use crate::syntax::Node;

#[derive(Default)]
pub(super) struct Scope {
    parent: Option<usize>,
    names: FxHashMap<String, Value>,
}

impl<'t> Walker<'_, 't> {
    pub(super) fn new_scope(&mut self, parent: Option<usize>) -> usize {
        self.scopes.push(Scope { parent, names: FxHashMap::default() });
        self.scopes.len() - 1
    }

    fn scope_of(&self, name: &str) -> Option<usize> {
        std::iter::successors(Some(self.frame.scope), |scope| self.scopes[*scope].parent)
            .find(|scope| self.scopes[*scope].names.contains_key(name))
    }

    /// Notes the variables that `code` assigns to, whose first value says nothing of later ones.
    pub(super) fn count_assignments(&mut self, code: &Code<'t>) {
        let mut counts = FxHashMap::<String, u32>::default();
        code.visit(&mut |part| {
            if let Code::Assign(target, _) = part
                && let Code::Name(name, _) = &**target
            {
                *counts.entry(name.clone()).or_default() += 1;
            }
        });
        for (name, count) in counts {
            let most = self.assignments.entry(name).or_default();
            *most = count.max(*most);
        }
    }

    pub(super) fn name(&mut self, name: &str, at: Node<'t>) -> Value {
        match self.scope_of(name) {
            Some(scope) => self.scopes[scope].names[name].clone(),
            None => self.outside(&[name], at).unwrap_or_else(|| Value::name(name)),
        }
    }

    /// The value of `a.b.c`, where `a` is no variable and the dialect knows the whole path.
    pub(super) fn outside_path(&mut self, mut code: &Code<'t>) -> Option<Value> {
        let mut path = vec![];
        while let Code::Field(receiver, name, _) = code {
            path.push(name.as_str());
            code = receiver;
        }
        let Code::Name(root, at) = code else { return None };
        path.push(root);
        path.reverse();
        if self.scope_of(root).is_some() { None } else { self.outside(&path, *at) }
    }

    fn outside(&mut self, path: &[&str], at: Node<'t>) -> Option<Value> {
        let key = (self.frame.file.clone(), at.index(), path.join("."));
        if let Some(known) = self.definitions.get(&key) {
            return known.clone();
        }
        // A constant that is defined by itself finds this.
        self.definitions.insert(key.clone(), None);
        let written = dotted(path.iter().copied());
        let value = self.dialect.resolve(&self.frame.file, at, path).map(|definition| match definition {
            Definition::Helper(source) => self.constant(source),
            Definition::Package(name) => dotted(name.split('.')),
            Definition::Project(used) => {
                self.detail.uses.push(used);
                self.project_names.insert(written.id());
                written.clone()
            }
        });
        let value = value.map(|value| value.spelled_as(&written));
        self.definitions.insert(key, value.clone());
        value
    }

    /// The value of code that runs before the test, and whose assertions are not the test's.
    pub(super) fn constant(&mut self, source: Source<'t>) -> Value {
        let (assertions, steps, pending) = (self.detail.assertions.len(), self.detail.steps.len(), self.pending.len());
        self.count_assignments(&source.code);
        let value = self.in_frame(source.file, None, |walker| walker.value(&source.code)).0.compact();
        self.detail.assertions.truncate(assertions);
        self.detail.steps.truncate(steps);
        self.pending.truncate(pending);
        if is_empty_container(&value) { Value::operation("variable", [value]) } else { value }
    }

    /// `is_spelled` is false for a helper's parameters, which keep the spelling of their arguments.
    pub(super) fn bind(&mut self, pattern: &Pattern<'t>, value: Value, is_spelled: bool) {
        match pattern {
            Pattern::Ignored if is_spelled => self.detail.steps.push(value),
            Pattern::Ignored => {}
            Pattern::Name(name) => {
                let is_variable = self.assignments.contains_key(name) && is_spelled;
                let value = if is_spelled { held(name, value, is_variable) } else { value.compact() };
                self.scopes[self.frame.scope].names.insert(name.clone(), value);
            }
            Pattern::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    let part = match (item, value.shape()) {
                        (Pattern::Rest(_), Shape::List(all)) => {
                            Value::new(Shape::List(all.get(index..).unwrap_or_default().to_vec()))
                        }
                        _ => part_of(&value, &index.to_string()),
                    };
                    self.bind(item, part, is_spelled);
                }
            }
            Pattern::Record(fields) => {
                for (key, field) in fields {
                    let part = if matches!(field, Pattern::Rest(_)) { value.clone() } else { part_of(&value, key) };
                    self.bind(field, part, is_spelled);
                }
            }
            Pattern::Rest(inner) => self.bind(inner, value, is_spelled),
            Pattern::Default(inner, default) => {
                let value = if *value.shape() == Shape::Undefined { self.value(default) } else { value };
                self.bind(inner, value, is_spelled);
            }
        }
    }

    /// Binds each name of a pattern to itself, for a function whose caller is not known.
    pub(super) fn bind_unknown(&mut self, pattern: &Pattern<'t>) {
        match pattern {
            Pattern::Ignored => {}
            Pattern::Name(name) => self.bind(pattern, Value::name(name.as_str()), false),
            Pattern::List(items) => items.iter().for_each(|item| self.bind_unknown(item)),
            Pattern::Record(fields) => fields.iter().for_each(|field| self.bind_unknown(&field.1)),
            Pattern::Rest(inner) | Pattern::Default(inner, _) => self.bind_unknown(inner),
        }
    }

    pub(super) fn assign(&mut self, target: &Code<'t>, value: Value) {
        match target {
            Code::Name(name, _) => {
                let declared = self.scope_of(name);
                let is_variable = declared.is_some() || self.assignments.get(name).is_some_and(|count| *count > 1);
                let scope = declared.unwrap_or(self.frame.outermost_scope);
                self.scopes[scope].names.insert(name.clone(), held(name, value, is_variable));
            }
            Code::List(targets, _) => {
                for (index, target) in targets.iter().enumerate() {
                    self.assign(target, part_of(&value, &index.to_string()));
                }
            }
            _ => {
                let written = [self.value(target), self.hand_over(&value)];
                self.detail.steps.push(Value::operation("=", written));
            }
        }
    }
}

fn dotted<'a>(mut path: impl Iterator<Item = &'a str>) -> Value {
    let root = Value::name(path.next().unwrap_or_default());
    path.fold(root, |receiver, name| receiver.field(name))
}

/// What a variable holds. A literal that will be replaced or filled is no constant.
fn held(name: &str, value: Value, is_variable: bool) -> Value {
    let value = value.compact();
    if is_variable && value.is_literal() || is_empty_container(&value) {
        Value::operation("variable", [value]).spelled(name)
    } else {
        value.spelled(name)
    }
}

fn is_empty_container(value: &Value) -> bool {
    matches!(value.shape(), Shape::List(_) | Shape::Record(_)) && value.shape().parts().next().is_none()
}

fn part_of(value: &Value, key: &str) -> Value {
    let is_complete = match value.shape() {
        Shape::Record(_) => value.entry("...").is_none(),
        Shape::List(items) => items.iter().all(|item| item.operands("...").is_none()),
        _ => return value.field(key),
    };
    let missing = || if is_complete { Value::new(Shape::Undefined) } else { value.field(key) };
    value.entry(key).cloned().unwrap_or_else(missing)
}
