//! Following calls: into the project's functions, to a runner, or past code that cannot be read.

use super::{Closure, FrameId, List, Machine, Value};
use crate::lang::js::ast;
use crate::limits;
use crate::syntax::Node;

/// Methods that run their last argument once for each item.
const LOOP_METHODS: [&str; 7] = ["forEach", "map", "flatMap", "each", "forOwn", "times", "reduce"];

/// A function of the code under test is followed for its value only when it is this small.
const SMALL_FUNCTION_BYTES: usize = 600;

impl<'a> Machine<'_, 'a> {
    pub fn arguments(&mut self, call: Node<'a>, frame: FrameId) -> List<'a> {
        self.items(ast::arguments(call), frame)
    }

    pub(super) fn call(&mut self, node: Node<'a>, frame: FrameId) -> Value<'a> {
        if let Some(specifier) = ast::required(node) {
            return self.import(self.frames[frame].module, &specifier);
        }
        let Some(callee) = ast::callee(node) else { return Value::Unknown };
        let call = Closure { node, frame };
        let Some((object, name)) = ast::member(callee) else {
            let function = self.value(callee, frame);
            let arguments = self.arguments(node, frame);
            return self.apply(&function, None, arguments, call);
        };
        if self.is_running && self.loop_method(object, &name, call) {
            return Value::Unknown;
        }
        // `it(…).timeout(500)` declares its test on the way.
        let declares = self.is_running && object.kind() == "call_expression" && self.may_declare(object, frame);
        let receiver = if declares { self.evaluate(object, frame) } else { self.value(object, frame) };
        let mut arguments = self.arguments(node, frame);
        match (&receiver, &*name) {
            (Value::Function(_) | Value::Api(_), "bind") if arguments.items.len() <= 1 => receiver,
            (Value::Function(_) | Value::Api(_), "call" | "apply") if !arguments.items.is_empty() => {
                let this = self.force(&arguments.items.remove(0));
                if name == "apply" {
                    let spread = self.force(arguments.items.first().unwrap_or(&Value::Unknown));
                    arguments = List::default();
                    self.spread_into(&mut arguments, &spread);
                }
                self.apply(&receiver, Some(this), arguments, call)
            }
            (Value::List(_) | Value::Text(_), _) => {
                self.quietly(|machine| machine.method(&receiver, &name, &arguments, call))
            }
            _ => {
                let function = self.member(&receiver, &name);
                let function = self.locate(function, callee, frame);
                self.apply(&function, Some(receiver), arguments, call)
            }
        }
    }

    pub fn apply(
        &mut self,
        function: &Value<'a>,
        this: Option<Value<'a>>,
        arguments: List<'a>,
        call: Closure<'a>,
    ) -> Value<'a> {
        match function {
            Value::Function(function) => self.enter(*function, this, arguments, Some(call)),
            Value::Api(api) => self.call_runner(api, arguments, call, self.is_running),
            Value::Choice(choice) => {
                let (condition, then, otherwise) = &**choice;
                let mut side = |when, function| {
                    self.step(|machine| {
                        machine.under(when, |machine| machine.apply(function, this.clone(), arguments.clone(), call))
                    })
                    .unwrap_or(Value::Unknown)
                };
                let (then, otherwise) = (side(condition.clone(), then), side(condition.negated(), otherwise));
                Value::choice(condition.clone(), then, otherwise)
            }
            Value::Outside(path)
                if let Some(value) = self.quietly(|machine| machine.builtin(path, &arguments, call)) =>
            {
                value
            }
            _ if self.is_running => self.pass_unknown(arguments, call),
            // Configuration is often passed through a wrapper from a package.
            _ if self.registry.is_none() => self.config_among(&arguments, call),
            _ => Value::Unknown,
        }
    }

    /// Follows a function. `call` is `None` when a runner calls it.
    pub fn enter(
        &mut self,
        function: Closure<'a>,
        this: Option<Value<'a>>,
        arguments: List<'a>,
        call: Option<Closure<'a>>,
    ) -> Value<'a> {
        let Closure { node, frame: parent } = function;
        let Some(body) = node.field("body").filter(|_| ast::is_function(node)) else { return Value::Unknown };
        let is_inline = is_written_in_call(node);
        let is_recursive = self.stack.contains(&node) && !is_inline;
        // A function that calls itself may be a wrapper inside its own callback, or may never stop.
        let is_endless =
            is_recursive && (!self.conditions.is_empty() && call.is_some_and(|call| node.contains(call.node)));
        if is_endless
            || is_recursive && self.stack.iter().filter(|outer| **outer == node).count() >= limits::HELPER_DEPTH
        {
            return Value::Unknown;
        }
        let is_test_file = self.frames[parent].module.path() == self.frames[0].module.path();
        let is_cheap = !self.is_running && (self.registry.is_none() || node.text().len() <= SMALL_FUNCTION_BYTES);
        if !is_cheap && !is_test_file && !is_inline && !self.may_lead_to_tests(function, &arguments) {
            return Value::Unknown;
        }
        let notable =
            self.registry.as_ref().filter(|registry| self.is_running && registry.is_inside_test()).map(|_| {
                let has_context = matches!(this, Some(Value::Api(_))) || !arguments.items.is_empty();
                self.notable_calls(function, has_context)
            });
        let frame = self.push_frame(node, parent, Value::List(arguments.into()));
        self.frames[frame].notable = notable;
        self.frames[frame].this = (node.kind() != "arrow_function").then(|| this.unwrap_or(Value::Unknown));
        if let Some(call) = call.filter(|_| !is_inline) {
            self.frames[frame].site = self.frames[call.frame].site.or(Some(call.node));
        }
        self.stack.push(node);
        let exits = match body.kind() {
            "statement_block" => self.block(body.children(), frame),
            _ => vec![(crate::model::Condition::constant(true), self.result(body, frame))],
        };
        let result = match self.is_running {
            true => Value::Unknown,
            false => exits
                .into_iter()
                .rev()
                .fold(Value::Nothing, |rest, (when, value)| Value::choice(when, self.force(&value), rest)),
        };
        self.stack.pop();
        result
    }

    /// `rows.forEach(row => …)` and `_.each(rows, row => …)`.
    fn loop_method(&mut self, object: Node<'a>, method: &str, call: Closure<'a>) -> bool {
        if !LOOP_METHODS.contains(&method) {
            return false;
        }
        let arguments: Vec<_> = ast::arguments(call.node).collect();
        let (source, callback) = match arguments[..] {
            [callback] => (object, callback),
            [callback, _] if method == "reduce" => (object, callback),
            [source, callback] => (source, callback),
            _ => return false,
        };
        let is_worth_following = ast::is_function(callback) || callback.kind() == "identifier" && method != "each";
        let Some(Value::Function(function)) = is_worth_following.then(|| self.value(callback, call.frame)) else {
            return false;
        };
        let rows =
            |machine: &mut Self| if method == "reduce" { Value::Unknown } else { machine.value(source, call.frame) };
        self.for_each_case(Closure { node: source, frame: call.frame }, false, &rows, &mut |machine, row| {
            let items = row.map_or(vec![], |(index, row)| vec![row, Value::Number(index as f64)]);
            machine.enter(function, None, List::open(items), Some(call));
        });
        true
    }

    /// A function that cannot be read is taken to call the functions that it is given.
    fn pass_unknown(&mut self, arguments: List<'a>, call: Closure<'a>) -> Value<'a> {
        if self.declare_rule_tests(&arguments, call) {
            return Value::Unknown;
        }
        if let Some(api) = self.guess_by_call(&arguments, call) {
            return self.call_runner(&api, arguments, call, true);
        }
        for node in ast::arguments(call.node).map(ast::bare) {
            if self.may_declare(node, call.frame) {
                if ast::is_function(node) {
                    self.enter(Closure { node, frame: call.frame }, None, List::open(vec![]), Some(call));
                } else {
                    self.effects(node, call.frame);
                }
            }
        }
        Value::Unknown
    }

    fn config_among(&mut self, arguments: &List<'a>, call: Closure<'a>) -> Value<'a> {
        let mut merged = Value::Unknown;
        for argument in &arguments.items {
            match self.force(argument) {
                config @ Value::Object(_) => merged = self.merged(&merged, &config),
                Value::Function(function) => merged = self.enter(function, None, List::open(vec![]), Some(call)),
                _ => {}
            }
        }
        merged
    }
}

/// Whether a function is written where it is called or passed, and so is no helper.
pub fn is_written_in_call(function: Node<'_>) -> bool {
    let mut holders =
        function.ancestors().skip_while(|outer| matches!(outer.kind(), "pair" | "object" | "as_expression"));
    holders.next().is_some_and(|holder| matches!(holder.kind(), "arguments" | "call_expression"))
}
