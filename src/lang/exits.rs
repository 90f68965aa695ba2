//! The skips and early returns in a function and in the helpers that it calls, as guards.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::limits;
use crate::model::{Condition, FilePath, Guard, Origin, State};
use crate::syntax::Node;

/// The guards that one function keeps, so that helpers which each call the next twice stay small.
const MAX_GUARDS: usize = 32;

/// What a node does to the run of a test.
pub enum Effect<'t, Function> {
    /// It skips the test, or expects it to fail, when the condition holds.
    Guards(State, Condition, Option<String>),
    Returns,
    Asserts,
    /// It calls a helper of the tests, with these arguments for the parameters of these names.
    Calls(Function, Vec<(&'t str, Node<'t>)>),
}

pub trait Flow<'t> {
    type Function: Copy;

    /// A function's file and block.
    fn code(&self, function: Self::Function) -> Option<(&FilePath, Node<'t>)>;

    fn effect(&self, function: Self::Function, node: Node<'t>) -> Option<Effect<'t, Self::Function>>;

    /// What must hold for `node` to run once `block` runs.
    fn runs_if(&self, function: Self::Function, node: Node<'t>, block: Node<'t>) -> Condition;

    fn condition(&self, expression: Node<'t>) -> Condition {
        expression.condition()
    }

    /// Whether a `return` below this node leaves only this node.
    fn is_function(&self, node: Node<'t>) -> bool;
}

/// Reads each helper once.
pub struct Exits<L> {
    flow: L,
    helpers: FxHashMap<(FilePath, u32), Rc<[Guard]>>,
    depth: usize,
}

#[derive(Default)]
pub struct Reading {
    pub guards: Vec<Guard>,
    /// The assertions that are written in the function itself.
    pub assertions: u32,
}

impl<'t, L: Flow<'t>> Exits<L> {
    pub fn new(flow: L) -> Self {
        Self { flow, helpers: FxHashMap::default(), depth: 0 }
    }

    pub fn of_test(&mut self, function: L::Function) -> Reading {
        self.read(function, true)
    }

    /// For a function that runs before each test of a suite.
    pub fn of_hook(&mut self, function: L::Function) -> Vec<Guard> {
        self.of_helper(function).iter().map(|guard| Guard { origin: Origin::Suite, ..guard.clone() }).collect()
    }

    fn of_helper(&mut self, function: L::Function) -> Rc<[Guard]> {
        let Some((file, block)) = self.flow.code(function) else { return [].into() };
        let key = (file.clone(), block.index());
        if let Some(guards) = self.helpers.get(&key) {
            return guards.clone();
        }
        if self.depth == limits::HELPER_DEPTH {
            return [].into();
        }
        // A helper that calls itself finds this.
        self.helpers.insert(key.clone(), [].into());
        self.depth += 1;
        let guards: Rc<[Guard]> = self.read(function, false).guards.into();
        self.depth -= 1;
        self.helpers.insert(key, guards.clone());
        guards
    }

    fn read(&mut self, function: L::Function, mut may_cut_short: bool) -> Reading {
        let mut reading = Reading::default();
        let Some((file, block)) = self.flow.code(function) else { return reading };
        let file = file.clone();
        let (mut returns, mut goes_on) = (vec![], Condition::constant(true));
        for node in block.descendants() {
            let guard = |state| Guard::new(state, node.place(&file));
            let found = match self.flow.effect(function, node) {
                None => continue,
                Some(Effect::Asserts) => {
                    reading.assertions += 1;
                    continue;
                }
                Some(Effect::Returns) if !self.leaves(node, block) => continue,
                Some(Effect::Returns) => {
                    if may_cut_short && reading.assertions == 0 && self.cuts_short(function, node, block) {
                        may_cut_short = false;
                        reading.guards.push(guard(State::Skip));
                    }
                    returns.push(node);
                    continue;
                }
                Some(Effect::Guards(state, condition, reason)) => {
                    vec![Guard { condition: condition.unless_always(), reason, ..guard(state) }]
                }
                Some(Effect::Calls(helper, arguments)) => {
                    self.of_helper(helper).iter().map(|guard| self.called_with(guard, &arguments)).collect()
                }
            };
            if found.is_empty() || reading.guards.len() >= MAX_GUARDS {
                continue;
            }
            for earlier in returns.extract_if(.., |earlier| !earlier.contains(node)).take(MAX_GUARDS) {
                goes_on = goes_on.and(self.flow.runs_if(function, earlier, block).negated());
            }
            reading.add(found, &goes_on.clone().and(self.flow.runs_if(function, node, block)));
        }
        reading
    }

    fn leaves(&self, exit: Node<'t>, block: Node<'t>) -> bool {
        !exit.ancestors().take_while(|outer| block.contains(*outer)).any(|outer| self.flow.is_function(outer))
    }

    /// Whether a `return` always runs, with code after it that then never does.
    fn cuts_short(&self, function: L::Function, exit: Node<'t>, block: Node<'t>) -> bool {
        self.flow.runs_if(function, exit, block).is_always()
            && block.descendants().any(|later| later.start() >= exit.end())
    }

    /// A helper's guard, with its arguments in place of its parameters.
    fn called_with(&self, guard: &Guard, arguments: &[(&str, Node<'t>)]) -> Guard {
        let argument = |word: &str| arguments.iter().find(|(parameter, _)| *parameter == word).map(|found| found.1);
        let is_named = |text: &str| words(text).any(|word| argument(word).is_some());
        let Some(condition) = guard.condition.as_ref().filter(|condition| is_named(&condition.text)) else {
            return guard.clone();
        };
        let condition = condition.map_terms(|term| {
            let filled = words(term).map(|word| argument(word).map_or(word.to_owned(), Node::print));
            match argument(term) {
                Some(argument) => self.flow.condition(argument),
                None => Condition::term(filled.take(MAX_WORDS).collect::<String>()),
            }
        });
        Guard { condition: condition.unless_always(), ..guard.clone() }
    }
}

/// The length of a term, which would else grow with each helper that passes an argument on twice.
const MAX_WORDS: usize = 200;

impl Reading {
    fn add(&mut self, guards: Vec<Guard>, reached_if: &Condition) {
        for guard in guards.into_iter().filter_map(|guard| guard.only_if(reached_if.clone())) {
            if !self.guards.contains(&guard) {
                self.guards.push(guard);
            }
        }
    }
}

/// All of `text` in pieces: each name, and each character between names.
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let name = text.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '$')).unwrap_or(text.len());
        let (word, rest) = text.split_at(name.max(text.chars().next()?.len_utf8()));
        text = rest;
        Some(word)
    })
}
