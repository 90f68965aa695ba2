//! The few functions of JavaScript, Node.js and the runners' config helpers that titles, tables
//! and configuration are built with.

use super::{Closure, FrameId, List, Machine, Object, Value};
use crate::lang::js::modules::Module;
use crate::lang::js::resolver::Resolved;
use crate::lang::js::{ast, config};
use crate::paths;
use crate::syntax::Node;

/// How an absolute path starts, in place of wherever the repository is checked out.
pub const ROOT: &str = "/<root>";

fn absolute<'a>(path: &str) -> Value<'a> {
    Value::text(format!("{ROOT}/{path}").trim_end_matches('/'))
}

impl<'a> Machine<'_, 'a> {
    pub(super) fn global(&mut self, identifier: Node<'a>, frame: FrameId) -> Value<'a> {
        let path = self.frames[frame].module.path();
        match identifier.text() {
            "undefined" => Value::Nothing,
            "__dirname" if self.registry.is_none() => absolute(paths::parent(path)),
            "__filename" if self.registry.is_none() => absolute(path),
            "arguments" => {
                let function =
                    identifier.ancestors().find(|outer| ast::is_function(*outer) && outer.kind() != "arrow_function");
                let mut frames =
                    std::iter::successors(Some(&self.frames[frame]), |frame| Some(&self.frames[frame.parent?]));
                frames.find(|frame| Some(frame.scope) == function).map_or(Value::Unknown, |frame| frame.input.clone())
            }
            name => match self.runner_global(name) {
                Some(api) => self.locate(api, identifier, frame),
                None => self.set_up_global(name).unwrap_or_else(|| Value::Outside(format!(":{name}").into())),
            },
        }
    }

    fn set_up_global(&mut self, name: &str) -> Option<Value<'a>> {
        let defines = |module: &Module<'a>| Some((*module, *module.outline.exports().globals.get(name)?));
        let (module, node) = self.set_up.iter().find_map(defines)?;
        let frame = self.module_frame(module);
        Some(self.value(module.node(node), frame)).filter(|value| matches!(value, Value::Function(_) | Value::Api(_)))
    }

    pub(super) fn outside_member(&mut self, path: &str, name: &str) -> Value<'a> {
        let known = match (path, name) {
            (":import.meta", "vitest") => self.runner_module("vitest"),
            (":globalThis" | ":global" | ":window", _) => self.runner_global(name),
            (":Deno", "test") => self.deno_test(),
            (_, "default") if path.ends_with(':') => Some(Value::Outside(path.into())),
            _ => None,
        };
        let path = if path.ends_with(':') { format!("{path}{name}") } else { format!("{path}.{name}") };
        known.or_else(|| config::published_default(&path)).unwrap_or_else(|| Value::Outside(path.into()))
    }

    /// Fills in what depends on where a member was written.
    pub(super) fn locate(&mut self, value: Value<'a>, node: Node<'a>, frame: FrameId) -> Value<'a> {
        let file = self.frames[frame].module.path();
        match value {
            Value::Api(api) => {
                Value::Api(api.written_at(Closure { node: node.field("property").unwrap_or(node), frame }))
            }
            Value::Outside(path) if self.registry.is_none() && &*path == ":import.meta.dirname" => {
                absolute(paths::parent(file))
            }
            Value::Outside(path)
                if self.registry.is_none() && matches!(&*path, ":import.meta.url" | ":import.meta.filename") =>
            {
                absolute(file)
            }
            other => other,
        }
    }

    pub(super) fn construct(&mut self, node: Node<'a>, frame: FrameId) -> Value<'a> {
        let class = ast::callee(node).map_or("", Node::text);
        if !matches!(class, "Set" | "Map" | "RegExp" | "URL") {
            return Value::Unknown;
        }
        let arguments: Vec<_> = ast::arguments(node).map(|argument| self.value(argument, frame)).collect();
        match (class, &arguments[..]) {
            ("Set" | "Map", [list @ Value::List(_)]) => list.clone(),
            ("RegExp", [Value::Text(pattern)]) => Value::Regex(pattern.clone()),
            ("URL", [Value::Text(relative), Value::Text(base)]) if let Some(base) = base.strip_prefix(ROOT) => {
                absolute(&paths::join(paths::parent(base), relative))
            }
            _ => Value::Unknown,
        }
    }

    pub(super) fn builtin(&mut self, path: &str, arguments: &List<'a>, call: Closure<'a>) -> Option<Value<'a>> {
        let first = |machine: &mut Self| machine.force(arguments.items.first().unwrap_or(&Value::Nothing));
        let file = self.frames[call.frame].module.path();
        Some(match path {
            ":Object.freeze" | ":Array.from" | ":Promise.resolve" | "url:fileURLToPath" | "path:normalize"
                if arguments.items.len() == 1 =>
            {
                first(self)
            }
            ":String" => first(self).as_text().map_or(Value::Unknown, Value::Text),
            ":JSON.stringify" => self.json_text(arguments.items.first()?).map_or(Value::Unknown, Value::text),
            ":Object.keys" | ":Object.values" | ":Object.entries" => {
                let Value::Object(object) = first(self) else { return Some(Value::Unknown) };
                let item = |(key, value): &(std::rc::Rc<str>, Value<'a>)| match path {
                    ":Object.keys" => Value::Text(key.clone()),
                    ":Object.values" => value.clone(),
                    _ => Value::list([Value::Text(key.clone()), value.clone()]),
                };
                Value::List(
                    List { items: object.entries.iter().map(item).collect(), is_open: object.is_open, literal: None }
                        .into(),
                )
            }
            ":Object.assign" => match first(self) {
                callable @ (Value::Api(_) | Value::Function(_)) => callable,
                _ => self.assigned(arguments),
            },
            _ if self.registry.is_some() => return None,
            ":process.cwd" => absolute(paths::parent(self.frames[0].module.path())),
            ":require.resolve" => match self.modules.resolve(file, &first(self).as_text()?) {
                Resolved::File(file) => absolute(&file.path),
                _ => first(self),
            },
            "path:dirname" | "pathe:dirname" => Value::text(paths::parent(&first(self).as_text()?)),
            "path:join" | "path:resolve" | "pathe:join" | "pathe:resolve" => {
                let mut joined = String::new();
                for part in &arguments.items {
                    let Some(part) = self.force(part).as_text() else { return Some(Value::Unknown) };
                    joined = if part.starts_with(ROOT) || joined.is_empty() {
                        part.to_string()
                    } else {
                        format!("{joined}/{part}")
                    };
                }
                joined.strip_prefix(ROOT).map_or(Value::text(&*joined), |path| absolute(&paths::join("", path)))
            }
            "@playwright/test:defineConfig" | "playwright/test:defineConfig" => self.assigned(arguments),
            _ => return None,
        })
    }

    fn assigned(&mut self, sources: &List<'a>) -> Value<'a> {
        let mut object = Object::default();
        for source in &sources.items {
            let source = self.force(source);
            self.assign_into(&mut object, &source);
        }
        Value::Object(object.into())
    }

    /// As Vite's `mergeConfig`: objects are merged at every depth and lists are joined.
    pub fn merged(&mut self, base: &Value<'a>, more: &Value<'a>) -> Value<'a> {
        match (self.force(base), self.force(more)) {
            (Value::Object(base), Value::Object(more)) => {
                let mut merged = Object { is_open: base.is_open || more.is_open, ..(*base).clone() };
                for (key, value) in &more.entries {
                    let both = base.get(key).and_then(|old| self.step(|machine| machine.merged(old, value)));
                    merged.entries.push((key.clone(), both.unwrap_or_else(|| value.clone())));
                }
                Value::Object(merged.into())
            }
            (Value::List(base), more @ Value::List(_)) => {
                let mut merged = (*base).clone();
                self.spread_into(&mut merged, &more);
                Value::List(merged.into())
            }
            (base, Value::Nothing) => base,
            (_, more) => more,
        }
    }

    /// A method of an array or of a string.
    pub(super) fn method(
        &mut self,
        receiver: &Value<'a>,
        name: &str,
        arguments: &List<'a>,
        call: Closure<'a>,
    ) -> Value<'a> {
        let first = self.force(arguments.items.first().unwrap_or(&Value::Nothing));
        match (receiver, name, &first) {
            (Value::Text(text), "toUpperCase", _) => Value::text(text.to_uppercase()),
            (Value::Text(text), "toLowerCase", _) => Value::text(text.to_lowercase()),
            (Value::Text(text), "trim", _) => Value::text(text.trim()),
            (Value::Text(text), "split", Value::Text(separator)) if !separator.is_empty() => {
                Value::list(text.split(&**separator).map(Value::text))
            }
            (Value::List(_), "sort" | "reverse" | "toSorted" | "values", _)
            | (Value::List(_), "slice", Value::Nothing) => receiver.clone(),
            (Value::List(list), "join", Value::Text(separator)) if !list.is_open => {
                let texts: Option<Vec<_>> = list.items.iter().map(|item| self.force(item).as_text()).collect();
                let size = |texts: &Vec<std::rc::Rc<str>>| texts.iter().map(|text| text.len() + separator.len()).sum();
                texts
                    .filter(|texts| self.afford(size(texts)))
                    .map_or(Value::Unknown, |texts| Value::text(texts.join(separator)))
            }
            (Value::List(list), "concat", _) => {
                let mut joined = (**list).clone();
                for argument in &arguments.items {
                    match self.force(argument) {
                        more @ (Value::List(_) | Value::Unknown | Value::Outside(_) | Value::Choice(_)) => {
                            self.spread_into(&mut joined, &more)
                        }
                        _ => joined.items.push(argument.clone()),
                    }
                }
                Value::List(joined.into())
            }
            (Value::List(list), "map" | "flatMap" | "filter", _) => {
                let mut result = List { items: vec![], ..(**list).clone() };
                for (index, item) in list.items.iter().enumerate() {
                    let arguments = List::open(vec![item.clone(), Value::Number(index as f64)]);
                    let answer = match &first {
                        Value::Outside(path) if &**path == ":Boolean" => self.force(item),
                        function => self.apply(function, None, arguments, call),
                    };
                    match name {
                        "map" => result.items.push(answer),
                        "flatMap" => self.spread_into(&mut result, &answer),
                        _ if answer.is_truthy().is_none() => self.spread_into(&mut result, &item.clone().perhaps()),
                        _ => result.items.extend((answer.is_truthy() == Some(true)).then(|| item.clone())),
                    }
                }
                Value::List(List { literal: result.literal.filter(|_| name == "map"), ..result }.into())
            }
            _ => Value::Unknown,
        }
    }

    /// As `JSON.stringify` writes it, when all of it is known.
    pub fn json_text(&mut self, value: &Value<'a>) -> Option<String> {
        let quoted = |text: &str| serde_json::to_string(text).ok();
        let text = self.step(|machine| match machine.force(value) {
            Value::Text(text) => quoted(&text),
            Value::List(list) if !list.is_open => {
                let items: Option<Vec<_>> = list.items.iter().map(|item| machine.json_text(item)).collect();
                Some(format!("[{}]", items?.join(",")))
            }
            Value::Object(object) if !object.is_open => {
                let entries: Option<Vec<_>> = object
                    .entries
                    .iter()
                    .map(|(key, value)| Some(format!("{}:{}", quoted(key)?, machine.json_text(value)?)))
                    .collect();
                Some(format!("{{{}}}", entries?.join(",")))
            }
            Value::Nothing if matches!(value, Value::Lazy(lazy) if lazy.node.kind() == "null") => Some("null".into()),
            simple => simple.as_text().map(|text| text.to_string()),
        });
        text.flatten().filter(|text| self.afford(text.len()))
    }
}
