//! What a file has declared so far, and how suites pass their settings down once it is all known.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cases::Repetition;
use crate::lang::Collected;
use crate::lang::js::config::Defaults;
use crate::lang::js::runners::{Runner, Trait};
use crate::model::{Annotation, Condition, FilePath, Focus, Guard, Origin, Setting, Span, Step, Suite, Test};

pub struct Registry<'a> {
    /// The runner of the functions that the file does not import.
    pub runner: &'static Runner,
    file: &'a str,
    runner_name: Arc<str>,
    /// The file first, then each suite and test.
    pub(super) scopes: Vec<Scope>,
    pub(super) current: usize,
    pub(super) tests: Vec<Declared>,
    pub(super) is_inside_hook: bool,
    pub(super) step_depth: u32,
}

/// The file, a suite or a test, with only what is written on it.
#[derive(Default)]
pub(super) struct Scope {
    parent: Option<usize>,
    pub origin: Origin,
    title: Option<String>,
    span: Span,
    has_tags_in_titles: bool,
    /// How many of the machine's conditions were there when it opened.
    pub condition_depth: usize,
    pub guards: Vec<Guard>,
    pub focus: Option<Focus>,
    pub tags: Vec<String>,
    pub annotations: Vec<Annotation>,
    pub steps: Vec<Step>,
    pub timeout: Option<u64>,
    pub retries: Option<u64>,
}

pub(super) struct Declared {
    pub test: Test,
    pub scope: usize,
    pub conditions: Vec<Condition>,
    /// Innermost first.
    pub repetitions: Vec<Rc<Repetition>>,
}

impl Scope {
    pub fn new(origin: Origin, title: Option<String>, span: Span, runner: &Runner, condition_depth: usize) -> Self {
        let has_tags_in_titles = runner.has(Trait::TagsInTitles);
        let words = title.iter().filter(|_| has_tags_in_titles).flat_map(|title| title.split_whitespace());
        let tags = words
            .filter_map(|word| word.get(word.find('@')?..).filter(|tag| tag.len() > 1).map(String::from))
            .collect();
        Self { origin, title, span, has_tags_in_titles, condition_depth, tags, ..Self::default() }
    }

    pub fn has_plain_guard(&self) -> bool {
        self.guards.iter().any(|guard| guard.condition.is_none())
    }
}

impl<'a> Registry<'a> {
    pub fn new(runner: &'static Runner, file: &'a str) -> Self {
        let scopes = vec![Scope { origin: Origin::File, ..Scope::default() }];
        Self {
            runner,
            file,
            runner_name: runner.name.into(),
            scopes,
            current: 0,
            tests: vec![],
            is_inside_hook: false,
            step_depth: 0,
        }
    }

    pub fn is_inside_test(&self) -> bool {
        self.is_inside_hook || self.scopes[self.current].origin == Origin::Test
    }

    pub(super) fn runner_name(&mut self, runner: &Runner) -> Arc<str> {
        if *self.runner_name != *runner.name {
            self.runner_name = runner.name.into();
        }
        self.runner_name.clone()
    }

    pub(super) fn scope(&mut self) -> &mut Scope {
        &mut self.scopes[self.current]
    }

    /// Makes `scope` the running one, and returns the one to go back to.
    pub(super) fn open(&mut self, scope: Scope) -> usize {
        self.scopes.push(Scope { parent: Some(self.current), ..scope });
        std::mem::replace(&mut self.current, self.scopes.len() - 1)
    }

    /// The scopes from the file down to `scope`.
    fn chain(&self, scope: usize) -> Vec<&Scope> {
        let mut chain: Vec<_> =
            std::iter::successors(Some(&self.scopes[scope]), |scope| Some(&self.scopes[scope.parent?])).collect();
        chain.reverse();
        chain
    }

    pub(super) fn finish(mut self, file: &FilePath, defaults: Defaults, collected: &mut Collected) {
        let mut declared = std::mem::take(&mut self.tests);
        for Declared { test, scope, .. } in &mut declared {
            self.inherit(test, *scope, file, defaults);
        }
        collected.tests = merge_alternatives(declared);
        for (index, scope) in
            self.scopes.iter().enumerate().filter(|(_, scope)| scope.origin == Origin::Suite && scope.title.is_some())
        {
            collected.suites.push(Suite {
                file: file.clone(),
                path: self.chain(index).iter().filter_map(|scope| scope.title.clone()).collect(),
                has_tags_in_titles: scope.has_tags_in_titles,
                span: scope.span,
                guards: scope.guards.clone(),
                is_only: scope.focus.is_some(),
                tags: scope.tags.clone(),
                ..Suite::default()
            });
        }
    }

    fn inherit(&self, test: &mut Test, scope: usize, file: &FilePath, defaults: Defaults) {
        let chain = self.chain(scope);
        let (own, outer) = (&self.scopes[scope], &chain[..chain.len() - 1]);
        let nearest = |value: fn(&Scope) -> Option<u64>, default: Option<u64>| {
            let written =
                chain.iter().rev().find_map(|scope| Some(Setting { value: value(scope)?, origin: scope.origin }));
            written.or(default.map(|value| Setting { value, origin: Origin::Config }))
        };
        test.file = file.clone();
        test.span = own.span;
        test.suite_path = outer.iter().filter_map(|scope| scope.title.clone()).collect();
        test.parent_tests =
            outer.iter().skip_while(|scope| scope.origin != Origin::Test).filter(|scope| scope.title.is_some()).count();
        test.has_tags_in_titles = own.has_tags_in_titles;
        test.guards = chain.iter().flat_map(|scope| scope.guards.iter().cloned()).collect();
        test.focus = chain.iter().find_map(|scope| scope.focus.clone());
        test.annotations = chain.iter().flat_map(|scope| scope.annotations.iter().cloned()).collect();
        test.steps = own.steps.clone();
        test.timeout = nearest(|scope| scope.timeout, defaults.timeout);
        test.retries = nearest(|scope| scope.retries, defaults.retries);
        test.is_type_test = self.file.contains(".test-d.") || self.file.contains(".spec-d.");
        for tag in chain.iter().flat_map(|scope| &scope.tags) {
            if !test.tags.contains(tag) {
                test.tags.push(tag.clone());
            }
        }
    }
}

fn all(conditions: &[Condition]) -> Condition {
    Condition::all(conditions.iter().cloned())
}

/// `if (ready) it('a', fn) else it.skip('a', fn)` is one test with a conditional skip.
fn merge_alternatives(declared: Vec<Declared>) -> Vec<Test> {
    let mut merged: Vec<Declared> = Vec::with_capacity(declared.len());
    let mut conditional: FxHashMap<String, usize> = FxHashMap::default();
    for next in declared {
        if !next.conditions.is_empty() {
            let name = next.test.full_name();
            match conditional.get(&name).map(|index| &mut merged[*index]) {
                Some(first) if are_alternatives(first, &next) => {
                    merge(first, next);
                    continue;
                }
                _ => drop(conditional.insert(name, merged.len())),
            }
        }
        merged.push(next);
    }
    merged
        .into_iter()
        .map(|Declared { test, conditions, .. }| Test { declared_if: all(&conditions).unless_always(), ..test })
        .collect()
}

fn are_alternatives(a: &Declared, b: &Declared) -> bool {
    let is_placeholder = |test: &Test| test.state().is_off() && !test.is_conditional();
    let is_one_test = a.test.function == b.test.function || is_placeholder(&a.test) != is_placeholder(&b.test);
    is_one_test && all(&a.conditions).and(all(&b.conditions)).is_never()
}

fn merge(first: &mut Declared, mut second: Declared) {
    let shared = first.conditions.iter().zip(&second.conditions).take_while(|(a, b)| a == b).count();
    let common: Vec<Guard> =
        first.test.guards.iter().filter(|guard| second.test.guards.contains(guard)).cloned().collect();
    let mut guards = common.clone();
    for side in [&*first, &second] {
        let when = all(&side.conditions[shared..]);
        let narrowed =
            |guard: &Guard| Guard { condition: when.clone().and(guard.applies()).unless_always(), ..guard.clone() };
        guards.extend(side.test.guards.iter().filter(|guard| !common.contains(guard)).map(narrowed));
    }
    let focus = first.test.focus.take().filter(|_| second.test.focus.is_some());
    if first.test.guards.len() > second.test.guards.len() {
        std::mem::swap(first, &mut second);
    }
    first.conditions.truncate(shared);
    (first.test.guards, first.test.focus) = (guards, focus);
}
