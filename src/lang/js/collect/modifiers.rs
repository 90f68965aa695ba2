//! Skips, focus, tags, timeouts and retries, from chains, options and calls.

use std::rc::Rc;

use super::Api;
use super::signature::Signature;
use crate::lang::js::ast;
use crate::lang::js::eval::{Closure, List, Machine, Value, spelled};
use crate::lang::js::runners::{Effect, Role, Trait};
use crate::model::{Annotation, Condition, Focus, Guard, State};

impl<'a> Machine<'_, 'a> {
    /// Records on the scope that was just opened what its declaration says of it.
    pub(super) fn apply_modifiers(&mut self, api: &Api<'a>, signature: &Signature<'a>, declaration: Closure<'a>) {
        for mark in &api.marks {
            // A modifier behind a name or a wrapper is blamed on the declaration that uses it.
            let written = mark.written.filter(|written| declaration.node.contains(written.node)).unwrap_or(declaration);
            self.guard(mark.state, Condition::all(mark.condition.clone()), None, written);
        }
        if api.is_only {
            self.focus(api, declaration);
        }
        for options in &signature.options {
            self.options(api, options, Condition::constant(true), declaration);
        }
        if api.runner.has(Trait::TrailingTimeout)
            && let Some(timeout) = signature.rest.first().and_then(|next| self.force(next).as_count())
        {
            self.registry().scope().timeout = Some(timeout);
        }
    }

    fn options(&mut self, api: &Api<'a>, options: &Value<'a>, when: Condition, call: Closure<'a>) {
        let object = match options {
            Value::Object(object) => object,
            Value::Choice(choice) => {
                self.options(api, &choice.1, when.clone().and(choice.0.clone()), call);
                return self.options(api, &choice.2, when.and(choice.0.negated()), call);
            }
            _ => return,
        };
        for (name, value) in &object.entries {
            let written = if let Value::Lazy(lazy) = value
                && call.node.contains(lazy.node)
            {
                *lazy
            } else {
                call
            };
            match (&**name, api.runner.word(name)) {
                (_, Some([Effect::Marks(state)])) => {
                    let condition = when.clone().and(self.condition_of(value, call));
                    let reason = match self.force(value) {
                        Value::Choice(choice) => [&choice.1, &choice.2].into_iter().find_map(text),
                        reason => text(&reason),
                    };
                    self.guard(*state, condition, reason, written);
                }
                (_, Some([Effect::Only])) if self.force(value).is_truthy() == Some(true) && when.is_always() => {
                    self.focus(api, written)
                }
                ("timeout" | "testTimeout", _) => self.registry().scope().timeout = self.force(value).as_count(),
                ("retry" | "retries", _) => {
                    let counts = [self.force(value), self.member(value, "count"), self.member(value, "runMode")];
                    self.registry().scope().retries = counts.iter().find_map(Value::as_count);
                }
                ("tag" | "tags", _) => {
                    let tags: Vec<_> = self.one_or_many(value).iter().filter_map(text).collect();
                    self.registry().scope().tags.extend(tags);
                }
                ("annotation", _) => {
                    self.one_or_many(value).iter().for_each(|annotation| self.annotate(annotation, written))
                }
                _ => {}
            }
        }
    }

    fn one_or_many(&mut self, value: &Value<'a>) -> Vec<Value<'a>> {
        match self.force(value) {
            Value::List(list) => list.items.iter().map(|item| self.force(item)).collect(),
            one => vec![one],
        }
    }

    fn annotate(&mut self, annotation: &Value<'a>, written: Closure<'a>) {
        if let Some(kind) = text(&self.member(annotation, "type")) {
            let description = text(&self.member(annotation, "description"));
            self.registry().scope().annotations.push(Annotation { kind, description, line: written.node.line() });
        }
    }

    /// When a value is truthy. A function stands for its result, as in Playwright's `skip(({ isMobile }) => isMobile)`.
    pub(super) fn condition_of(&mut self, value: &Value<'a>, call: Closure<'a>) -> Condition {
        match (value, self.force(value)) {
            (_, Value::Function(function)) => match function.node.field("body") {
                Some(body) if body.kind() != "statement_block" => self.condition(body, function.frame),
                Some(body)
                    if let Some(result) = body
                        .child(0)
                        .filter(|only| only.kind() == "return_statement")
                        .and_then(|only| only.child(0)) =>
                {
                    self.condition(result, function.frame)
                }
                _ => Condition::term(function.node.print()),
            },
            (_, Value::Choice(choice))
                if let (Some(then), Some(otherwise)) = (choice.1.is_truthy(), choice.2.is_truthy()) =>
            {
                choice
                    .0
                    .clone()
                    .and(Condition::constant(then))
                    .or(choice.0.negated().and(Condition::constant(otherwise)))
            }
            (Value::Lazy(lazy), _) => self.condition(lazy.node, lazy.frame),
            (_, known) => known.is_truthy().map_or_else(|| Condition::term(call.node.print()), Condition::constant),
        }
    }

    /// `test.skip(condition, reason)`, `context.skip(reason)` and the like, for what is running.
    pub(super) fn mark(&mut self, api: &Api<'a>, arguments: &List<'a>, call: Closure<'a>) {
        let depth = self.registry().scope().condition_depth.min(self.conditions.len());
        let mut condition = Condition::all(self.conditions[depth..].iter().cloned());
        let mut arguments = arguments.items.iter().peekable();
        let is_reason =
            |machine: &mut Self, argument| matches!(machine.force(argument), Value::Text(_) | Value::PartialText(_));
        if let Some(given) =
            arguments.next_if(|first| api.runner.has(Trait::SkipTakesCondition) && !is_reason(self, first))
        {
            condition = condition.and(self.condition_of(given, call));
        }
        let reason = arguments.next().and_then(|reason| match reason {
            Value::Lazy(lazy) => Some(spelled(&self.force(reason), lazy.node).0.to_string()),
            known => text(known),
        });
        // A skip in a callback, such as a `catch`, runs only when that is called.
        let callback = ast::enclosing_function(call.node);
        if let Some(method) = callback
            .parent()
            .and_then(|list| list.parent())
            .and_then(ast::callee)
            .and_then(ast::member)
            .map(|(_, name)| name)
            && matches!(&*method, "catch" | "on" | "once")
        {
            condition = condition.and(Condition::term(format!("{method}(…) is called")));
        }
        for mark in &api.marks {
            let own = Condition::all(mark.condition.clone());
            self.guard(mark.state, condition.clone().and(own), reason.clone(), call);
        }
    }

    fn guard(&mut self, state: State, condition: Condition, reason: Option<String>, written: Closure<'a>) {
        let guard = Guard { reason, ..Guard::new(state, self.place(written.node, written.frame)) };
        let scope = self.registry().scope();
        scope.guards.extend(Guard { origin: scope.origin, ..guard }.only_if(condition));
    }

    fn focus(&mut self, api: &Api<'a>, written: Closure<'a>) {
        self.registry().scope().focus =
            Some(Focus { place: self.place(written.node, written.frame), silences: api.runner.focus });
    }

    /// A call that sets something on the running test or suite, or on the one that it is chained to.
    pub(super) fn adjust(&mut self, api: &Rc<Api<'a>>, arguments: &List<'a>, call: Closure<'a>) -> Value<'a> {
        let first = self.force(arguments.items.first().unwrap_or(&Value::Unknown));
        let registry = self.registry();
        let running = registry.current;
        registry.current = api.scope.filter(|scope| *scope < registry.scopes.len()).unwrap_or(running);
        let scope = registry.scope();
        match (api.role, text(&first)) {
            (Role::Timeout, _) => scope.timeout = first.as_count().or(scope.timeout),
            (Role::Retries, _) => scope.retries = first.as_count().or(scope.retries),
            (Role::Annotate, Some(message)) => {
                let kind = arguments.items.get(1).and_then(|kind| text(&self.force(kind))).unwrap_or("notice".into());
                self.registry().scope().annotations.push(Annotation {
                    kind,
                    description: Some(message),
                    line: call.node.line(),
                });
            }
            (Role::Annotate, None) => self.annotate(&first, call),
            _ => self.options(api, &first, Condition::constant(true), call),
        }
        self.registry().current = running;
        Value::Api(Api { role: Role::Context, ..(**api).clone() }.into())
    }
}

fn text(value: &Value<'_>) -> Option<String> {
    match value {
        Value::Text(text) | Value::PartialText(text) => Some(text.to_string()),
        _ => None,
    }
}
