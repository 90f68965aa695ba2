//! The values of names: variables, parameters, imports and globals.

use super::{Closure, FrameId, List, Machine, Object, Value};
use crate::lang::js::modules::Module;
use crate::lang::js::outline::Export;
use crate::lang::js::resolver::Resolved;
use crate::lang::js::scopes::{Access, Declaration, changed_target};
use crate::lang::js::{ast, packages, runners};
use crate::model::Condition;
use crate::syntax::Node;

impl<'a> Machine<'_, 'a> {
    pub(super) fn name(&mut self, identifier: Node<'a>, frame: FrameId) -> Value<'a> {
        let name = identifier.text();
        if let Some(api) = self.declared_by_policy(name) {
            return api;
        }
        let module = self.frames[frame].module;
        let Some(binder) = module.outline.scopes.binder(identifier) else { return self.global(identifier, frame) };
        let home = self.frame_of(binder, frame);
        let initial = self.remembered(home, (binder, binder), |machine| machine.declared_value(binder, home));
        self.with_changes(initial, binder, identifier, home)
    }

    /// A variable's value after a declaration or a change, worked out once. A cycle reads as unknown.
    fn remembered(
        &mut self,
        frame: FrameId,
        (binder, after): (Node<'a>, Node<'a>),
        work: impl FnOnce(&mut Self) -> Value<'a>,
    ) -> Value<'a> {
        let key = (binder.index(), after.index());
        if let Some(known) = self.frames[frame].values.get(&key) {
            return known.clone();
        }
        self.frames[frame].values.insert(key, Value::Unknown);
        let value = self.quietly(|machine| machine.step(work)).unwrap_or(Value::Unknown);
        self.frames[frame].values.insert(key, value.clone());
        value
    }

    /// The innermost frame, from `frame` outwards, in whose code `node` stands.
    fn frame_of(&self, node: Node<'a>, mut frame: FrameId) -> FrameId {
        while let Some(parent) = self.frames[frame].parent
            && (!self.frames[frame].scope.contains(node) || self.frames[frame].scope.field("name") == Some(node))
        {
            frame = parent;
        }
        frame
    }

    fn declared_value(&mut self, binder: Node<'a>, frame: FrameId) -> Value<'a> {
        let value = match Declaration::of(binder) {
            Declaration::Variable { value: None, .. } => return Value::Nothing,
            Declaration::Variable { value: Some(value), path } => {
                let whole = self.value(value, frame);
                self.destructure(whole, &path, frame)
            }
            Declaration::Import { specifier, name } => {
                let whole = self.import(self.frames[frame].module, &specifier);
                name.map_or(whole.clone(), |name| self.member(&whole, &name))
            }
            Declaration::Parameter { function: scope, path } | Declaration::Element { statement: scope, path }
                if self.frames[frame].scope == scope =>
            {
                return self.destructure(self.frames[frame].input.clone(), &path, frame);
            }
            Declaration::Named(node) if node.kind() == "enum_declaration" => return self.enumeration(node, frame),
            Declaration::Named(node) => return Value::Function(Closure { node, frame }),
            _ => return Value::Unknown,
        };
        match value {
            Value::Unknown | Value::Outside(_) => self.guess_by_name(binder.text()).unwrap_or(value),
            known => known,
        }
    }

    fn destructure(&mut self, mut value: Value<'a>, path: &[Access<'a>], frame: FrameId) -> Value<'a> {
        for access in path {
            value = match (access, self.force(&value)) {
                (Access::Key(name), object) => self.member(&object, name),
                (Access::Index(index), list) => self.member(&list, &index.to_string()),
                (Access::Rest(from), Value::List(list)) => Value::List(
                    List {
                        items: list.items.iter().skip(*from).cloned().collect(),
                        is_open: list.is_open,
                        literal: None,
                    }
                    .into(),
                ),
                (Access::Default(default), Value::Nothing) => self.value(*default, frame),
                (Access::Default(_), given) => given,
                _ => Value::Unknown,
            };
        }
        self.force(&value)
    }

    fn enumeration(&mut self, node: Node<'a>, frame: FrameId) -> Value<'a> {
        let entry = |member: Node<'a>| {
            let value = member.field("value").map_or(Value::Unknown, |node| Value::Lazy(Closure { node, frame }));
            Some((ast::key(member.field("name").unwrap_or(member))?.into(), value))
        };
        let entries = node.field("body").into_iter().flat_map(Node::children).filter_map(entry).collect();
        Value::Object(Object { entries, is_open: false }.into())
    }

    /// Applies the assignments to a variable that have run by the time `reader` reads it.
    fn with_changes(&mut self, mut value: Value<'a>, binder: Node<'a>, reader: Node<'a>, frame: FrameId) -> Value<'a> {
        let changes = self.frames[frame].module.outline.scopes.changes(binder);
        if changes.clone().next().is_none() {
            return value;
        }
        let owner = ast::enclosing_function(binder);
        let reads_later = reader == binder || ast::enclosing_function(reader) != owner;
        let (in_owner, elsewhere): (Vec<_>, Vec<_>) =
            changes.partition(|change| ast::enclosing_function(*change) == owner);
        let has_run = |change: &&Node<'a>| !change.contains(reader) && (reads_later || change.index() < reader.index());
        // A change in another function may come at any time, so what it touches is unknown from the start.
        for (rank, change) in elsewhere.iter().chain(in_owner.iter().take_while(has_run)).enumerate() {
            let Some(path) = changed_target(*change).map(member_path) else { continue };
            let is_certain = rank >= elsewhere.len();
            if !is_certain && path.is_empty() && change.kind() != "call_expression" {
                return Value::Unknown;
            }
            if path.is_empty() || self.registry.is_none() || matches!(value, Value::Object(_) | Value::List(_)) {
                value = self.remembered(frame, (binder, *change), |machine| {
                    let condition = is_certain.then(|| machine.reached_if(*change, owner, frame)).flatten();
                    machine.changed(&value, &path, Closure { node: *change, frame }, condition)
                });
            }
        }
        value
    }

    /// When a statement of a function runs, or `None` if it may run any number of times.
    fn reached_if(&mut self, node: Node<'a>, function: Node<'a>, frame: FrameId) -> Option<Condition> {
        let (mut condition, mut child) = (Condition::constant(true), node);
        while let Some(parent) = child.parent().filter(|_| child != function) {
            if matches!(
                parent.kind(),
                "for_statement"
                    | "for_in_statement"
                    | "while_statement"
                    | "do_statement"
                    | "try_statement"
                    | "switch_body"
            ) {
                return None;
            }
            if let Some(branch) = parent.branch_to(child, &mut |part| self.known_condition(part, frame)) {
                condition = branch.and(condition);
            }
            child = parent;
        }
        Some(condition)
    }

    /// `value` after `change`, which acts on its part at `path` under `condition`, if that is known.
    fn changed(
        &mut self,
        value: &Value<'a>,
        path: &[Option<String>],
        change: Closure<'a>,
        condition: Option<Condition>,
    ) -> Value<'a> {
        // What is added to a package's preset is known, though the preset is not.
        let value = match self.force(value) {
            Value::Unknown | Value::Outside(_) if !path.is_empty() => {
                Value::Object(Object { entries: vec![], is_open: true }.into())
            }
            Value::Unknown | Value::Outside(_) if change.node.kind() == "call_expression" => {
                Value::List(List::open(vec![]).into())
            }
            value => value,
        };
        match (path.split_first(), &value) {
            (Some((Some(key), rest)), Value::Object(object)) if self.afford(object.entries.len()) => {
                let absent = if object.is_open { Value::Unknown } else { Value::Nothing };
                let part = self.changed(object.get(key).unwrap_or(&absent), rest, change, condition);
                (**object).clone().with(key, part)
            }
            (Some(_), Value::Object(_)) => Value::Object(Object { entries: vec![], is_open: true }.into()),
            (Some(_), Value::List(_)) => Value::Unknown,
            (Some(_), _) => value,
            (None, Value::List(list)) if change.node.kind() == "call_expression" && self.afford(list.items.len()) => {
                let added = self.arguments(change.node, change.frame);
                let is_push = ast::callee(change.node)
                    .and_then(ast::member)
                    .is_some_and(|(_, method)| method == "push" || method == "unshift");
                let is_certain = condition.is_some_and(|condition| condition.is_always());
                let is_open = list.is_open || added.is_open || !is_push || !is_certain;
                let added = added
                    .items
                    .into_iter()
                    .filter(|_| is_push)
                    .map(|item| if is_certain { item } else { item.perhaps() });
                let items = list.items.iter().cloned().chain(added).collect();
                Value::List(List { items, is_open, literal: list.literal }.into())
            }
            (None, _) => match (change.node.kind(), change.node.field("right"), condition) {
                ("assignment_expression", Some(right), Some(condition)) => {
                    Value::choice(condition, self.value(right, change.frame), value)
                }
                _ => Value::Unknown,
            },
        }
    }

    /// `function.name = value`, which is how wrappers get their `skip` and macros their `title`.
    pub(super) fn assigned_member(&mut self, function: Closure<'a>, name: &str) -> Option<Value<'a>> {
        let declared =
            function.node.parent().filter(|parent| parent.kind() == "variable_declarator").unwrap_or(function.node);
        let scopes = &self.frames[function.frame].module.outline.scopes;
        let assigns = |change: &Node<'a>| {
            change
                .field("left")
                .and_then(ast::member)
                .is_some_and(|(object, key)| key == name && object.kind() == "identifier")
        };
        let right = scopes.changes(declared.field("name")?).filter(assigns).last()?.field("right")?;
        Some(self.value(right, function.frame))
    }

    pub(super) fn this(&self, mut frame: FrameId) -> Value<'a> {
        while let (None, Some(parent)) = (&self.frames[frame].this, self.frames[frame].parent) {
            frame = parent;
        }
        self.frames[frame].this.clone().unwrap_or(Value::Unknown)
    }

    /// What `require(specifier)` gives.
    pub(super) fn import(&mut self, importer: Module<'a>, specifier: &str) -> Value<'a> {
        if let Some(api) = self.runner_module(specifier) {
            return api;
        }
        let outside = || Value::Outside(format!("{}:", specifier.trim_start_matches("node:")).into());
        if runners::is_package(specifier) {
            return outside();
        }
        if specifier.ends_with(".json")
            && let Resolved::File(file) = self.modules.resolve(importer.path(), specifier)
        {
            return packages::json(self.modules.sources, file).map_or(Value::Unknown, Value::from_json);
        }
        let Some(module) = self.modules.imported(importer.path(), specifier) else {
            self.note_if_unread(importer, specifier);
            return outside();
        };
        self.exported(module)
    }

    /// A module's `module.exports`, or else its namespace.
    pub fn exported(&mut self, module: Module<'a>) -> Value<'a> {
        let exports = module.outline.exports();
        let frame = self.module_frame(module);
        match exports.whole.map(|whole| self.value(module.node(whole), frame)) {
            Some(Value::Object(object)) => {
                let mut object = (*object).clone();
                let mut named: Vec<_> = exports.named.iter().collect();
                named.sort_by_key(|(name, _)| *name);
                for (name, export) in named {
                    if let Export::Own(node) = export {
                        object
                            .entries
                            .push((name.as_str().into(), Value::Lazy(Closure { node: module.node(*node), frame })));
                    }
                }
                Value::Object(object.into())
            }
            Some(whole) => whole,
            None => Value::Namespace(module),
        }
    }

    pub(super) fn export(&mut self, module: Module<'a>, name: &str) -> Value<'a> {
        let through = |machine: &mut Self, importer, specifier: &str, name: Option<&str>| {
            let whole = machine.import(importer, specifier);
            name.map_or(whole.clone(), |name| machine.member(&whole, name))
        };
        let value = self.step(|machine| match machine.modules.exporter(module, name) {
            Ok((module, Export::Own(node))) => {
                let frame = machine.module_frame(module);
                machine.value(module.node(*node), frame)
            }
            Ok((module, Export::From { specifier, name })) => through(machine, module, specifier, name.as_deref()),
            Err(_) if name == "default" => Value::Namespace(module),
            Err(unreadable) => {
                let likeliest =
                    unreadable.iter().find(|specifier| runners::is_package(specifier)).or(unreadable.first());
                likeliest.map_or(Value::Unknown, |specifier| through(machine, module, specifier, Some(name)))
            }
        });
        value.unwrap_or(Value::Unknown)
    }
}

/// The keys in `a.b[c]`, `None` for a computed one.
fn member_path(mut node: Node<'_>) -> Vec<Option<String>> {
    let mut path = vec![];
    while let Some(object) = node.field("object") {
        path.push(ast::member(node).map(|(_, name)| name.into()));
        node = ast::bare(object);
    }
    path.reverse();
    path
}
