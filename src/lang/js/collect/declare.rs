//! What a call to a runner declares.

use std::rc::Rc;

use super::api::{Mark, TableArgument};
use super::registry::{Declared, Scope};
use super::signature::{Signature, Title};
use super::{Api, Registry, body};
use crate::lang::explicit_ids;
use crate::lang::js::ast;
use crate::lang::js::eval::{Closure, List, Machine, Value, is_written_in_call};
use crate::lang::js::runners::{Argument, Role, Trait};
use crate::limits;
use crate::model::{Guard, Origin, State, Step, Test};
use crate::syntax::Node;

impl<'a> Machine<'_, 'a> {
    pub fn call_runner(
        &mut self,
        api: &Rc<Api<'a>>,
        arguments: List<'a>,
        call: Closure<'a>,
        is_running: bool,
    ) -> Value<'a> {
        if let Some(argument) = api.takes {
            return Value::Api(self.given(api, argument, &arguments, call).into());
        }
        match api.role {
            Role::Identity => return self.force(arguments.items.first().unwrap_or(&Value::Unknown)),
            Role::Info => return api.context(),
            Role::Test | Role::Suite if api.is_guess && !is_running => return Value::Api(api.clone()),
            _ if !is_running => {}
            Role::Test | Role::Suite => return self.declare(api, &arguments, call),
            Role::Cases => self.declare_cases(api, &arguments, call),
            Role::Before => self.hook(api, &arguments),
            Role::Step => self.record_step(api, &arguments, call),
            Role::Mark => self.mark(api, &arguments, call),
            Role::Timeout | Role::Retries | Role::Configure | Role::Annotate => {
                return self.adjust(api, &arguments, call);
            }
            Role::Namespace | Role::Context | Role::Ignored => {}
        }
        Value::Unknown
    }

    /// The function that `skipIf(condition)`, `each(rows)` or `extend(fixtures)` returns.
    fn given(&mut self, api: &Api<'a>, argument: Argument, arguments: &List<'a>, call: Closure<'a>) -> Api<'a> {
        let mut api = Api { takes: None, ..api.clone() };
        match argument {
            Argument::When(_) | Argument::Unless => {
                let given = self.condition_of(arguments.items.first().unwrap_or(&Value::Nothing), call);
                let (state, condition) =
                    if let Argument::When(state) = argument { (state, given) } else { (State::Skip, given.negated()) };
                api.marks.extend((!condition.is_never()).then(|| Mark {
                    state,
                    condition: condition.unless_always(),
                    written: Some(call),
                }));
            }
            Argument::Rows | Argument::WholeRows => {
                api.table = Some(TableArgument { call, is_spread: argument == Argument::Rows })
            }
            Argument::Extension => {}
        }
        api
    }

    pub(super) fn registry(&mut self) -> &mut Registry<'a> {
        self.registry.as_mut().expect("runners are known only while collecting")
    }

    fn declare(&mut self, api: &Api<'a>, arguments: &List<'a>, call: Closure<'a>) -> Value<'a> {
        let is_inside_test = self.registry().is_inside_test();
        let may_mark = api.role == Role::Test && !api.marks.is_empty() && api.runner.has(Trait::TagsInTitles);
        let signature = self.signature(api, arguments, call);
        let is_titled = signature.title.as_ref().is_some_and(|title| title.is_text);
        let has_function = signature.function.is_some_and(|function| ast::is_function(function.node));
        // Playwright's `test.skip(condition, reason)` marks what is running, and declares nothing.
        if may_mark
            && (is_inside_test
                || !(has_function && arguments.items.len() > 1 && signature.rest.is_empty()
                    || is_titled && signature.function.is_some()))
        {
            self.mark(api, arguments, call);
            return Value::Unknown;
        }
        let is_declaration = if api.is_guess {
            is_titled && has_function
        } else {
            signature.title.is_some() || signature.function.is_some()
        };
        if !is_declaration || is_inside_test && !(api.runner.has(Trait::Subtests) && (has_function || is_titled)) {
            return Value::Unknown;
        }
        if self.registry().scopes.len() > limits::TESTS_IN_FILE {
            self.gave_up = Some("its helpers and tables expand to more tests than the limit for one file");
            self.afford(usize::MAX);
            return Value::Unknown;
        }
        let scope = self.registry().scopes.len();
        match &api.table {
            None => self.declare_one(api, &signature, signature.title.clone(), None, call),
            Some(table) => {
                self.for_each_case(table.call, true, &|machine| machine.rows_of(table.call), &mut |machine, row| {
                    let title = signature.title.clone().map(|title| match &row {
                        Some((index, row)) => Title { text: machine.title_for_row(&title.text, *index, row), ..title },
                        None => title,
                    });
                    let cells = match row.map(|(_, row)| machine.force(&row)) {
                        Some(Value::List(cells)) if table.is_spread => cells.items.clone(),
                        None if table.is_spread => vec![],
                        row => vec![row.unwrap_or(Value::Unknown)],
                    };
                    machine.declare_one(api, &signature, title, Some((cells, table.is_spread)), call);
                })
            }
        }
        // Mocha returns the test, so that `.timeout(500)` can follow.
        Value::Api(Api { scope: Some(scope), ..Api::new(api.runner, Role::Context) }.into())
    }

    /// `row` is the arguments that a table gives, and whether they are all the arguments.
    pub(super) fn declare_one(
        &mut self,
        api: &Api<'a>,
        signature: &Signature<'a>,
        title: Option<Title>,
        row: Option<(Vec<Value<'a>>, bool)>,
        call: Closure<'a>,
    ) {
        let is_test = api.role == Role::Test;
        let title = title.filter(|title| is_test || !title.text.is_empty());
        let is_own_title = ast::arguments(call.node).next().is_some_and(|written| written.string().is_some());
        let inner = signature
            .function
            .filter(|_| is_test && !is_own_title)
            .and_then(|function| self.function_behind_wrapper(function));
        let function = inner.or(signature.function);
        let declaration = function.and_then(|function| self.wrapper_call(function, call)).unwrap_or(call);
        let site = self.frames[declaration.frame].site;

        let origin = if is_test { Origin::Test } else { Origin::Suite };
        let span = site.unwrap_or(declaration.node).span();
        let scope =
            Scope::new(origin, title.as_ref().map(|title| title.text.clone()), span, api.runner, self.conditions.len());
        let outer = self.registry().open(scope);
        self.apply_modifiers(api, signature, declaration);
        if is_test {
            let test = self.test(api, signature, title.unwrap_or_default(), function, declaration);
            let (scope, conditions) = (self.registry().current, self.conditions.clone());
            self.registry().tests.push(Declared { test, scope, conditions, repetitions: vec![] });
        }

        let context = api.context();
        let (mut items, is_complete) = row.unwrap_or_default();
        if !is_complete && (is_test || api.runner.has(Trait::Subtests)) {
            items.extend(contexts(api, &context));
        }
        for function in signature.function.into_iter().chain(inner) {
            let is_elsewhere = self.frames[function.frame].module.path() != self.frames[call.frame].module.path();
            let arguments = List::open(items.clone());
            self.enter(function, Some(context.clone()), arguments, is_elsewhere.then_some(call));
        }
        self.registry().current = outer;
    }

    /// The call of the project's own wrapper, when the test's function was written there.
    fn wrapper_call(&self, function: Closure<'a>, call: Closure<'a>) -> Option<Closure<'a>> {
        let is_callers = is_written_in_call(function.node)
            && !call.node.contains(function.node)
            && self.frames[call.frame].site.is_some();
        let holders = function
            .node
            .ancestors()
            .take_while(|outer| !outer.kind().ends_with("statement") && !ast::is_function(*outer));
        let node = holders.filter(|outer| is_callers && outer.kind() == "call_expression").last()?;
        Some(Closure { node, frame: function.frame })
    }

    fn test(
        &mut self,
        api: &Api<'a>,
        signature: &Signature<'a>,
        title: Title,
        function: Option<Closure<'a>>,
        declaration: Closure<'a>,
    ) -> Test {
        let handle = |machine: &Self, at: Closure<'a>| at.node.handle(machine.frames[at.frame].module.path());
        let site = self.frames[declaration.frame].site;
        let place = self.place(declaration.node, declaration.frame);
        let mut ids = title.explicit_ids;
        let statement = declaration.node.ancestors().take(2).find(|outer| outer.kind() == "expression_statement");
        ids.extend(explicit_ids::in_comments(&statement.unwrap_or(declaration.node).comments_above()));
        ids.extend(function.into_iter().flat_map(|function| body::tiden_ids(function.node)));

        let exit = function.and_then(|function| Some(self.place(body::early_return(function.node)?, function.frame)));
        let is_marked =
            api.marks.iter().any(|mark| mark.condition.is_none()) || self.registry().scope().has_plain_guard();
        let pending = (function.is_none() && !is_marked && api.runner.without_function != State::Active)
            .then_some(api.runner.without_function);
        let guards =
            exit.map(|place| (State::Skip, place)).into_iter().chain(pending.map(|state| (state, place.clone())));
        self.registry().scope().guards.extend(guards.map(|(state, place)| Guard::new(state, place)));

        Test {
            runner: self.registry().runner_name(api.runner),
            title: title.text,
            has_dynamic_title: title.is_dynamic,
            declared_at: site.map(|_| place),
            body: function.map(|function| hashed_body(api, signature, function)),
            has_empty_body: function.is_some_and(|function| body::is_empty(function.node)),
            expect_count: Some(function.map_or(0, |function| body::assertions_in(function.node))),
            is_in_function: site.is_some(),
            explicit_ids: ids,
            declaration: handle(self, declaration),
            function: function.map(|function| handle(self, function)),
            ..Test::default()
        }
    }

    /// A hook's skips and settings go to the suite that it is in.
    fn hook(&mut self, api: &Api<'a>, arguments: &List<'a>) {
        let Some(Value::Function(function)) = arguments
            .items
            .iter()
            .map(|argument| self.force(argument))
            .find(|value| matches!(value, Value::Function(_)))
        else {
            return;
        };
        if !api.marks.is_empty() || self.registry().is_inside_test() {
            return;
        }
        let context = api.context();
        self.registry().is_inside_hook = true;
        self.enter(function, Some(context.clone()), List::open(contexts(api, &context)), None);
        self.registry().is_inside_hook = false;
    }

    fn record_step(&mut self, api: &Api<'a>, arguments: &List<'a>, call: Closure<'a>) {
        let signature = self.signature(api, arguments, call);
        let registry = self.registry();
        let step = Step {
            title: signature.title.unwrap_or_default().text,
            line: call.node.line(),
            depth: registry.step_depth,
            is_skipped: !api.marks.is_empty(),
        };
        registry.scope().steps.push(step);
        registry.step_depth += 1;
        if let Some(function) = signature.function {
            self.enter(function, None, List::open(vec![]), None);
        }
        self.registry().step_depth -= 1;
    }
}

/// The arguments of a test or hook. Playwright passes its context second, after the fixtures.
fn contexts<'a>(api: &Api<'a>, context: &Value<'a>) -> Vec<Value<'a>> {
    if api.runner.has(Trait::TagsInTitles) { vec![Value::Unknown, context.clone()] } else { vec![context.clone()] }
}

fn hashed_body<'a>(api: &Api<'a>, signature: &Signature<'a>, function: Closure<'a>) -> crate::model::Body {
    let written = |argument: &Value<'a>| if let Value::Lazy(lazy) = argument { Some(lazy.node) } else { None };
    let macro_arguments = signature.rest.iter().filter(|_| api.runner.has(Trait::Macros)).filter_map(written);
    let maker = signature.maker.map(|maker| maker.node);
    let own = Some(function.node).filter(|function| maker.is_none_or(|maker| !maker.contains(*function)));
    let name = function.node.field("name");
    Node::body_where(maker.into_iter().chain(own).chain(macro_arguments), |node| Some(node) != name)
}
