//! Calls: of assertions, of helpers, and of unknown code that is handed a function.

use super::walker::Walker;
use super::{Code, Pattern, Reading, callee_and_arguments, ends_in};
use crate::limits;
use crate::model::{Check, Claim, Defect, Purpose, Shape, Value};
use crate::syntax::Node;

/// Methods that call their argument with each item.
const ITERATING: &[&str] = &["each", "every", "flatMap", "forEach", "for_each", "map"];
/// Functions whose promise fails with the function that they are given.
const WAITING: &[&str] = &["step", "waitFor"];
/// First words that mark an unknown function as an assertion.
const ASSERTING: &[&str] = &["assert", "expect", "should", "verify"];
/// First words of functions that are as often something else.
const CHECKING: &[&str] = &["check", "compare", "match", "test", "validate"];
/// First words of functions that fail when what the test needs next is not there.
const PREPARING: &[&str] = &["ensure", "must", "require", "wait"];

impl<'t> Walker<'_, 't> {
    pub(super) fn call(
        &mut self,
        callee: &Code<'t>,
        arguments: &[Code<'t>],
        named: &[(String, Code<'t>)],
        at: Node<'t>,
        is_used: bool,
    ) -> Value {
        let name = match callee {
            Code::Name(name, _) | Code::Field(_, name, _) => name.as_str(),
            _ => "",
        };
        let pending = self.pending.len();
        let function = self.member(callee);
        let promised = self.pending.len();
        let mut arguments = self.values(arguments);
        if !named.is_empty() {
            arguments.push(Value::operation("named", [Value::new(Shape::Record(self.fields(named)))]));
        }
        // `Promise.all` passes its promises on. Any other function may well wait for them.
        if function.receiver().and_then(Value::last_word) != Some("Promise") {
            self.pending.truncate(promised);
        }
        let is_declared = self.is_declared_assertion(callee);
        let first = self.detail.assertions.len();
        if let Some(closure) = self.helper(&function) {
            let result = self.call_helper(closure, name, &arguments, at, is_used);
            if is_declared && self.detail.assertions.len() == first {
                self.record(unknown_claim(name, &function, &arguments), at, Purpose::Deliberate);
            }
            return result.spelled_as(&Value::new(Shape::Call(function, arguments)));
        }
        let arguments = self.run_callbacks(&function, &arguments, pending);
        let call = Value::new(Shape::Call(function.clone(), arguments.clone()));
        if let Some(reading) = self.dialect.read(&call).or_else(|| self.look_up(&call)) {
            self.record_reading(reading, at, is_used);
        } else if let Some(purpose) = is_declared.then_some(Purpose::Deliberate).or_else(|| self.guess(&call, is_used))
        {
            self.record(unknown_claim(name, &function, &arguments), at, purpose);
        }
        call
    }

    fn is_declared_assertion(&self, callee: &Code<'t>) -> bool {
        fn ends_with<'a>(callee: &Code<'_>, mut words: impl Iterator<Item = &'a str>) -> bool {
            match (callee, words.next()) {
                (_, None) => true,
                (Code::Name(name, _), Some(word)) => name == word && words.next().is_none(),
                (Code::Field(receiver, name, _), Some(word)) => name == word && ends_with(receiver, words),
                _ => false,
            }
        }
        self.discovery.assertion_functions.iter().any(|name| ends_with(callee, name.rsplit('.')))
    }

    fn helper(&mut self, function: &Value) -> Option<usize> {
        let found = match function.shape() {
            Shape::Field(receiver, name) => {
                let source = self.dialect.method(&self.frame.file, receiver, name)?;
                &self.constant(source)
            }
            _ => function,
        };
        if let Shape::Function(closure) = found.shape() { Some(*closure) } else { None }
    }

    fn look_up(&self, call: &Value) -> Option<Reading> {
        let vocabulary = self.dialect.vocabulary();
        let reading = |claim, is_async| Some(Reading::of([claim]).awaited_if(is_async));
        let (callee, arguments) = callee_and_arguments(call);
        let is_opener = |link: &Value| match link.shape() {
            Shape::Call(opener, _) => vocabulary.openers.split_whitespace().any(|name| ends_in(opener, name)),
            _ => false,
        };
        if let Some(opener) = callee.chain().find(|link| is_opener(link)) {
            let subject = callee_and_arguments(opener).1.first();
            let is_negated = callee.chain().take_while(|link| *link != opener).any(|at| at.last_word() == Some("not"));
            if let Some(word) = vocabulary.links.find(callee) {
                return reading(word.claim(subject, arguments).negated_if(is_negated), word.is_async);
            }
            if let Some(name) = callee.last_word().filter(|name| first_word(name) == "to") {
                let claim = Claim::new(subject?.clone(), Check::Other(name.to_owned()), arguments.to_vec());
                return reading(claim.negated_if(is_negated), false);
            }
        }
        if is_opener(call) {
            return Some(Reading::of([]));
        }
        let (word, claim) = vocabulary.assertions.read(call).filter(|_| !self.is_under_test(callee))?;
        reading(claim, word.is_async)
    }

    fn is_under_test(&self, callee: &Value) -> bool {
        self.project_names.contains(&callee.id())
    }

    /// Whether a call into code that cannot be read is an assertion, by its name.
    fn guess(&self, call: &Value, is_used: bool) -> Option<Purpose> {
        let callee = call.receiver()?;
        let name = callee.last_word()?;

        let is_of_library = callee.receiver().and_then(Value::last_word).is_some_and(|owner| owner == "assert");
        if starts_with_any(name, ASSERTING) || is_of_library {
            // A bare `expect` or `verify` on a value is a method of that value, as on Rust's `Option`.
            let is_method = callee.receiver().is_some() && !is_of_library && first_word(name) == name;
            let is_doubtful = is_used || is_method || callee.chain().any(|link| self.is_under_test(link));
            return Some(if is_doubtful { Purpose::Incidental } else { Purpose::Deliberate });
        }
        (!is_used && (starts_with_any(name, CHECKING) || starts_with_any(name, PREPARING)))
            .then_some(Purpose::Incidental)
    }

    fn call_helper(&mut self, closure: usize, name: &str, arguments: &[Value], at: Node<'t>, is_used: bool) -> Value {
        let place = at.place(&self.frame.file);
        for argument in arguments.iter().filter(|_| self.context.helper.is_none()) {
            if let Shape::Function(given) = argument.shape() {
                self.closures[*given].is_in_test = true;
            }
        }
        let (first, steps) = (self.detail.assertions.len(), self.detail.steps.len());
        let is_outermost = self.context.helper.is_none();
        let result = self.within(
            |context| context.helper = context.helper.take().or_else(|| Some((place, name.to_owned()))),
            |walker| walker.enter(closure, Some(arguments)),
        );
        let acts = is_used || is_outermost && self.detail.steps.len() > steps;
        if acts && !says_it_checks(name) {
            let made = self.detail.assertions[first..].iter_mut();
            made.filter(|found| found.helper.is_some() && found.purpose == Purpose::Deliberate)
                .for_each(|found| found.purpose = Purpose::Setup);
        }
        // A function that the helper only stored is still there to be called.
        for argument in arguments {
            self.hand_over(argument);
        }
        result
    }

    /// Walks a function, whose parameters stay unknown when it has no `arguments`.
    fn enter(&mut self, closure: usize, arguments: Option<&[Value]>) -> Value {
        let body = &self.closures[closure];
        let (function, file, scope) = (body.function.clone(), body.file.clone(), body.scope);
        if self.running.iter().any(|running| std::rc::Rc::ptr_eq(running, &function)) {
            return Value::name("");
        }
        let is_deep = self.running.len() >= 2 && self.context.helper.is_some();
        self.deep_calls += usize::from(is_deep);
        if self.running.len() >= 2 * limits::HELPER_DEPTH || is_deep && self.deep_calls > limits::DEEP_CALLS_IN_TEST {
            self.detail.is_partial = true;
            return Value::name("");
        }
        self.closures[closure].has_run = true;
        self.running.push(function.clone());
        let first = self.detail.assertions.len();
        // What the test hands to a helper stays the test's own.
        let caller = self.closures[closure].is_in_test.then(|| self.context.helper.take());
        let (last, mut frame) = self.in_frame(file, Some(scope), |walker| {
            match arguments {
                Some(arguments) => walker.bind_arguments(&function.parameters, arguments),
                None => function.parameters.iter().for_each(|parameter| walker.bind_unknown(parameter)),
            }
            walker.statement(&function.body)
        });
        self.running.pop();
        if let Some(helper) = caller {
            self.context.helper = helper;
        }
        if function.is_async {
            self.pending.extend(first..self.detail.assertions.len());
        } else {
            self.pending.append(&mut frame.promised);
        }
        match frame.results.len() {
            0 | 1 => frame.results.pop().unwrap_or(last).compact(),
            _ => Value::operation("either", frame.results).compact(),
        }
    }

    fn bind_arguments(&mut self, parameters: &[Pattern<'t>], arguments: &[Value]) {
        let named = arguments.last().and_then(|last| last.operands("named")?.first());
        let given = &arguments[..arguments.len() - usize::from(named.is_some())];
        let spread = given.iter().position(|argument| argument.operands("...").is_some());
        for (index, parameter) in parameters.iter().enumerate() {
            let by_name = || named?.entry(parameter.name()?);
            let value = match (parameter, spread) {
                (Pattern::Rest(_), _) => Value::new(Shape::List(given.get(index..).unwrap_or_default().to_vec())),
                (_, Some(spread)) if index >= spread => given[spread].field((index - spread).to_string()),
                _ => by_name().or(given.get(index)).cloned().unwrap_or_else(|| Value::new(Shape::Undefined)),
            };
            self.bind(parameter, value, false);
        }
    }

    /// Walks the functions among the arguments of unknown code, and puts their results in their place.
    /// The promises from `pending` on are those of the receiver.
    fn run_callbacks(&mut self, callee: &Value, arguments: &[Value], pending: usize) -> Vec<Value> {
        let method = callee.receiver().zip(callee.last_word());
        let run = |argument: &Value| {
            let Shape::Function(closure) = *argument.shape() else { return self.hand_over(argument) };
            let (first, promised) = (self.detail.assertions.len(), self.pending.len());
            let result = match method {
                Some((items, name)) if ITERATING.contains(&name) => {
                    let result = self.for_each(items, |walker, item| {
                        walker.enter(closure, Some(&[item, Value::name("index"), items.clone()]))
                    });
                    // `forEach` drops what its function returns.
                    self.pending.truncate(if name == "forEach" { usize::MAX } else { promised });
                    result
                }
                Some((promise, "then")) if arguments[0].shape() == argument.shape() => {
                    let result = self.enter(closure, Some(std::slice::from_ref(promise)));
                    let made = first..self.detail.assertions.len();
                    self.reread_failures(made.clone(), &Claim::new(promise.clone(), Check::Throws, []));
                    self.pending.extend(made);
                    result
                }
                Some((promise, "catch" | "then")) => self.run_handler(closure, promise, pending..promised),
                _ => {
                    let result = self.callback(closure);
                    if callee.last_word().is_some_and(|name| WAITING.contains(&name)) {
                        self.pending.extend(first..self.detail.assertions.len());
                    }
                    result
                }
            };
            Value::operation("function", [result])
        };
        arguments.iter().map(run).collect()
    }

    /// The function of `promise.catch(…)`, which swallows the promise's assertions if it does nothing.
    fn run_handler(&mut self, closure: usize, promise: &Value, pending: std::ops::Range<usize>) -> Value {
        let (first, error) = (self.detail.assertions.len(), Value::operation("thrown", [promise.clone()]));
        let result = self.waiting_for(|walker| walker.enter(closure, Some(std::slice::from_ref(&error))));
        let never_rejects = Claim::new(promise.clone(), Check::Throws, []).negated_if(true);
        self.reread_failures(first..self.detail.assertions.len(), &never_rejects);
        if self.detail.assertions.len() == first && result.is_scalar() {
            for swallowed in self.pending.get(pending).unwrap_or_default().to_vec() {
                self.spoil(swallowed..swallowed + 1, Defect::Swallowed);
            }
        }
        result
    }

    fn callback(&mut self, closure: usize) -> Value {
        let first = self.detail.assertions.len();
        let result = self.within(
            |context| context.is_in_callback = true,
            |walker| {
                walker.waiting_for(|walker| {
                    let result = walker.enter(closure, None);
                    walker.hand_over(&result)
                })
            },
        );
        // A failure here says that the function is never called, whatever `if` or `try` is around.
        let never_called = Claim::new(Value::new(Shape::Undefined), Check::Other(Check::NEVER_CALLED.to_owned()), []);
        self.reread_failures(first..self.detail.assertions.len(), &never_called);
        result
    }

    /// Gives a value to unknown code, which may call each function in it.
    pub(super) fn hand_over(&mut self, value: &Value) -> Value {
        match value.shape() {
            _ if !value.has_function() => value.clone(),
            Shape::Function(closure) if self.closures[*closure].has_run => Value::operation("function", []),
            Shape::Function(closure) => Value::operation("function", [self.callback(*closure)]),
            _ => value.map(|part| self.hand_over(part)).spelled_as(value),
        }
    }
}

fn unknown_claim(name: &str, callee: &Value, arguments: &[Value]) -> Claim {
    let subject = arguments.first().or(callee.receiver()).unwrap_or(callee);
    Claim::new(subject.clone(), Check::Other(name.to_owned()), arguments.iter().skip(1).cloned())
}

pub(super) fn says_it_checks(name: &str) -> bool {
    starts_with_any(name, ASSERTING) || starts_with_any(name, CHECKING)
}

fn starts_with_any(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| first_word(name).eq_ignore_ascii_case(word))
}

/// `assert` in `assertEqual`, `assert_eq` and `_assert`; `Assert` in `AssertEqual`.
fn first_word(name: &str) -> &str {
    let name = name.trim_start_matches(['_', '$']);
    let end = name.char_indices().skip(1).find(|(_, char)| !char.is_lowercase());
    &name[..end.map_or(name.len(), |(at, _)| at)]
}
