//! A runner's function, with the modifiers that have been chained onto it.

use std::rc::Rc;

use crate::lang::js::eval::{Closure, Machine, Value};
use crate::lang::js::runners::{self, Argument, DENO, Effect, GLOBALS, Role, Runner};
use crate::model::{Condition, State};

#[derive(Clone)]
pub struct Api<'a> {
    pub runner: &'static Runner,
    pub role: Role,
    pub marks: Vec<Mark<'a>>,
    pub is_only: bool,
    pub(super) takes: Option<Argument>,
    pub(super) table: Option<TableArgument<'a>>,
    /// The test or suite that it belongs to, when that is not the running one.
    pub(super) scope: Option<usize>,
    /// Reached through a member that no table knows, so only a call shaped like a test declares one.
    pub(super) is_guess: bool,
}

#[derive(Clone, PartialEq)]
pub struct Mark<'a> {
    pub state: State,
    pub condition: Option<Condition>,
    pub written: Option<Closure<'a>>,
}

#[derive(Clone)]
pub(super) struct TableArgument<'a> {
    pub call: Closure<'a>,
    pub is_spread: bool,
}

impl<'a> Api<'a> {
    pub fn new(runner: &'static Runner, role: Role) -> Self {
        Self { runner, role, marks: vec![], is_only: false, takes: None, table: None, scope: None, is_guess: false }
    }

    /// What a running test of the same runner is handed.
    pub(super) fn context(&self) -> Value<'a> {
        Value::Api(Self::new(self.runner, Role::Context).into())
    }

    fn with(mut self, effects: &[Effect]) -> Self {
        for effect in effects {
            match *effect {
                Effect::Is(role) => self.role = role,
                Effect::Marks(state) => self.marks.push(Mark { state, condition: None, written: None }),
                Effect::Only => self.is_only = true,
                Effect::Takes(argument) => self.takes = Some(argument),
            }
        }
        self
    }

    pub fn member(self: Rc<Self>, name: &str) -> Value<'a> {
        let effects = match self.role {
            Role::Ignored => return Value::Api(self),
            _ if name == "default" => return Value::Api(self),
            Role::Context | Role::Annotate => self.runner.context_word(name),
            Role::Namespace => runners::find(GLOBALS, name).or_else(|| self.runner.word(name)),
            _ => self.runner.word(name),
        };
        match effects {
            Some(effects) => Value::Api((*self).clone().with(effects).into()),
            None if matches!(self.role, Role::Test | Role::Suite) => {
                Value::Api(Self { is_guess: true, ..(*self).clone() }.into())
            }
            None => Value::Unknown,
        }
    }

    pub fn written_at(mut self: Rc<Self>, place: Closure<'a>) -> Rc<Self> {
        if self.marks.iter().any(|mark| mark.written.is_none()) {
            Rc::make_mut(&mut self).marks.iter_mut().for_each(|mark| mark.written = mark.written.or(Some(place)));
        }
        self
    }

    /// `condition ? self : other`. A focus that only some runs have is no focus.
    pub fn or_else(&self, condition: &Condition, other: &Self) -> Self {
        let when = |marks: &[Mark<'a>], condition: Condition| {
            let narrowed = |mark: &Mark<'a>| Mark {
                condition: Some(mark.condition.clone().map_or(condition.clone(), |own| condition.clone().and(own))),
                ..*mark
            };
            marks.iter().map(narrowed).collect::<Vec<_>>()
        };
        let marks = if self.marks == other.marks {
            self.marks.clone()
        } else {
            [when(&self.marks, condition.clone()), when(&other.marks, condition.negated())].concat()
        };
        Self { marks, is_only: self.is_only && other.is_only, ..self.clone() }
    }
}

impl<'a> Machine<'_, 'a> {
    pub fn runner_module(&self, specifier: &str) -> Option<Value<'a>> {
        let own = self.registry.as_ref()?.runner;
        if let Some(effects) = runners::find(runners::TABLE_PACKAGES, specifier) {
            return Some(Value::Api(Api::new(own, Role::Namespace).with(effects).into()));
        }
        let runner = Runner::of_module(specifier)?;
        Some(Value::Api(Api::new(runner, runner.default_export).into()))
    }

    pub fn runner_global(&self, name: &str) -> Option<Value<'a>> {
        let runner = self.registry.as_ref()?.runner;
        Some(Value::Api(Api::new(runner, Role::Namespace).with(runners::find(GLOBALS, name)?).into()))
    }

    pub fn deno_test(&self) -> Option<Value<'a>> {
        Some(Value::Api(Api::new(&DENO, Role::Test).into()))
    }

    /// A function that the project's policy names as declaring tests or suites.
    pub fn declared_by_policy(&self, name: &str) -> Option<Value<'a>> {
        let discovery = &self.modules.sources.options.discovery;
        let lists = [(&discovery.test_functions, Role::Test), (&discovery.suite_functions, Role::Suite)];
        let (_, role) = lists.into_iter().find(|(names, _)| names.iter().any(|own| own == name))?;
        Some(Value::Api(Api::new(self.registry.as_ref()?.runner, role).into()))
    }
}
