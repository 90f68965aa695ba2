//! Statements: which assertions run, under what conditions, and whether their failure gets out.

use std::ops::Range;

use super::calls::says_it_checks;
use super::constants::settle;
use super::record::FAILED;
use super::walker::{Flow, Walker};
use super::{Catch, Code, Pattern, callee_and_arguments};
use crate::model::{Check, Claim, Defect, Premise, Purpose, Shape, Table, Value, is_among};
use crate::syntax::Node;

/// Calls that only change how a collection is looped over.
const ITERATORS: &[&str] =
    &["entries", "enumerate", "enumerated", "into_iter", "items", "iter", "keys", "sorted", "values"];
/// A test that names one of these says by itself when it is over, and needs no `await`.
const ENDINGS: &[&str] = &["done", "plan"];
/// Where a caught error may be sent without anyone acting on it.
const LOGGERS: &[&str] = &["console", "debug", "error_log", "log", "logger", "logging", "print", "warnings"];
/// Errors that skip a test, and do not fail it.
const SKIPS: &str = "SkipTest Skipped XCTSkip";

impl<'t> Walker<'_, 't> {
    pub(super) fn block(&mut self, statements: &[Code<'t>]) -> Value {
        let outer = self.frame.scope;
        self.frame.scope = self.new_scope(Some(outer));
        let mut last = Value::new(Shape::Undefined);
        for statement in statements {
            match self.frame.flow {
                Flow::Runs => last = self.statement(statement),
                _ => self.unreachable(statement),
            }
        }
        self.frame.scope = outer;
        last
    }

    pub(super) fn statement(&mut self, code: &Code<'t>) -> Value {
        let (assertions, pending) = (self.detail.assertions.len(), self.pending.len());
        let value = self.evaluate(code, false);
        for dropped in self.pending.split_off(pending.min(self.pending.len())) {
            if !ENDINGS.iter().any(|ending| self.detail.names.binary_search_by(|name| (**name).cmp(ending)).is_ok()) {
                self.spoil(dropped..dropped + 1, Defect::Unawaited);
            }
        }
        let acts = matches!(code, Code::Call(..) | Code::Await(_) | Code::Bind(..) | Code::Assign(..));
        if acts && !value.is_literal() && self.detail.assertions.len() == assertions {
            self.detail.steps.push(value.clone());
        }
        value
    }

    /// Dead code in a helper is only a path that this call does not take.
    fn unreachable(&mut self, code: &Code<'t>) {
        if self.context.helper.is_none() {
            let (flow, results) = (std::mem::replace(&mut self.frame.flow, Flow::Runs), self.frame.results.len());
            self.within(|context| context.is_unreachable = true, |walker| walker.statement(code));
            self.frame.flow = flow;
            self.frame.results.truncate(results);
        }
    }

    pub(super) fn stop(&mut self, flow: Flow) -> Value {
        self.frame.flow = flow;
        Value::new(Shape::Undefined)
    }

    pub(super) fn give_back(&mut self, result: &Code<'t>) -> Value {
        let pending = self.pending.len();
        let value = self.evaluate(result, false);
        self.frame.promised.extend(self.pending.drain(pending.min(self.pending.len())..));
        // A helper that fails the test and goes on must still return something.
        let has_failed = self.detail.assertions.last().is_some_and(|last| {
            last.claim.check == Check::Fails
                && last.conditions.last().is_some_and(|arm| Some(arm) == self.premises.last())
        });
        self.frame.results.push(if has_failed && value.is_scalar() {
            Value::operation(FAILED, [value])
        } else {
            value
        });
        self.stop(Flow::Returned)
    }

    pub(super) fn throw(&mut self, error: &Code<'t>, at: Node<'t>) -> Value {
        let error = self.value(error);
        // A callback often throws to provoke the code under test, and a handler to pass an error on.
        // A helper of another file throws at its own misuse, unless its name says that it checks.
        let is_guard = self
            .context
            .helper
            .as_ref()
            .is_some_and(|(call, name)| call.file != self.frame.file && !says_it_checks(name));
        let is_skip = callee_and_arguments(&error).0.last_word().is_some_and(|name| is_among(SKIPS, name));
        let is_incidental = is_skip || self.context.is_in_callback || is_guard || error.operands("thrown").is_some();
        let purpose = if is_incidental { Purpose::Incidental } else { Purpose::Deliberate };
        self.record(Claim::fails(), at, purpose);
        self.stop(Flow::Threw)
    }

    pub(super) fn branch(&mut self, condition: &Code<'t>, arms: [&Code<'t>; 2], at: Node<'t>, is_used: bool) -> Value {
        let condition = self.value(condition);
        let condition = self.hand_over(&condition);
        let is_constant =
            self.context.helper.is_some() || condition.descendants().all(|part| part.receiver().is_none());
        if let Some(holds) = settle(&condition).truth().filter(|_| is_constant) {
            let outer = self.premises.len();
            self.premises.push(Premise {
                value: condition,
                holds: !holds,
                branch: self.progress,
                written: self.dialect.condition(at),
            });
            self.unreachable(arms[usize::from(holds)]);
            self.premises.truncate(outer);
            return self.evaluate(arms[usize::from(!holds)], is_used);
        }
        let (branch, first, outer) = (self.progress, self.detail.assertions.len(), self.premises.len());
        let written = self.dialect.condition(at);
        let premise = |holds| Premise { value: condition.clone(), holds, branch, written: written.clone() };
        let (is_known, steps) = (self.is_asserted(&condition), self.detail.steps.len());
        let [(then, then_flow), (otherwise, otherwise_flow)] = [true, false].map(|holds| {
            self.premises.push(premise(holds));
            let value = self.evaluate(arms[usize::from(!holds)], is_used);
            self.premises.truncate(outer);
            (value, std::mem::replace(&mut self.frame.flow, Flow::Runs))
        });
        // `if (error) return done(error)` fails the test, in a way that needs no assertion of its own.
        let passes_on = |step: &Value| matches!(step.shape(), Shape::Call(callee, given) if callee.receiver().is_none() && given[..] == [condition.clone()]);
        let is_passed_on =
            self.detail.steps.get(steps).into_iter().chain(self.frame.results.last()).chain([&then]).any(passes_on);
        let is_check = self.turn_failures_into_claims(first, branch) || is_passed_on;
        if is_check || is_known {
            for assertion in &mut self.detail.assertions[first..] {
                assertion.conditions.retain(|premise| premise.branch != branch);
            }
        }
        match (then_flow, otherwise_flow) {
            (Flow::Runs, Flow::Runs) => {}
            (Flow::Runs, _) | (_, Flow::Runs) if is_check || is_known => {}
            (Flow::Runs, _) | (_, Flow::Runs) => self.premises.push(premise(then_flow == Flow::Runs)),
            _ => self.frame.flow = then_flow,
        }
        Value::operation("?:", [condition, then, otherwise])
    }

    pub(super) fn repeat(&mut self, item: &Pattern<'t>, over: &Code<'t>, body: &Code<'t>) -> Value {
        let over = self.value(over);
        let (outer, premises) = (self.frame.scope, self.premises.len());
        self.frame.scope = self.new_scope(Some(outer));
        self.for_each(&over, |walker, value| {
            walker.bind(item, value, true);
            walker.statement(body)
        });
        self.frame.scope = outer;
        self.premises.truncate(premises);
        self.stop(Flow::Runs)
    }

    /// Runs `walk` once for all items, and notes a literal table that has assertions run over it.
    pub(super) fn for_each(&mut self, over: &Value, walk: impl FnOnce(&mut Self, Value) -> Value) -> Value {
        let mut collection = over;
        while let Shape::Call(callee, arguments) = collection.shape()
            && callee.last_word().is_some_and(|name| ITERATORS.contains(&name))
            && let Some(inner) = arguments.first().or(callee.receiver())
        {
            collection = inner;
        }
        let table = self.literals.get(&collection.id()).cloned();
        // The rows are left out of the item, so that a new row changes no assertion.
        let item = Value::operation("each", if table.is_some() { vec![] } else { vec![over.clone()] });
        let first = self.detail.assertions.len();
        let result = self.within(|context| context.is_repeated = true, |walker| walk(walker, item));
        if collection.has_function() {
            self.hand_over(collection);
        }
        let is_tested = self.detail.assertions[first..]
            .iter()
            .any(|found| matches!(found.purpose, Purpose::Deliberate | Purpose::Setup));
        if let Some((file, rows)) = table.filter(|_| is_tested) {
            let place = rows.place(&file);
            if self.detail.tables.iter().all(|known| known.place != place) {
                self.detail.tables.push(Table { place, rows: rows.children().map(Node::print).collect() });
            }
        }
        result
    }

    pub(super) fn attempt(&mut self, body: &Code<'t>, catches: &[Catch<'t>]) -> Value {
        let (first, steps, premises) = (self.detail.assertions.len(), self.detail.steps.len(), self.premises.len());
        let value = self.statement(body);
        let flow = std::mem::replace(&mut self.frame.flow, Flow::Runs);
        self.premises.truncate(premises);
        let tried = first..self.detail.assertions.len();
        let subject = self.detail.steps[steps..].last().unwrap_or(&value).clone();
        // A loop that is left on success tries again after a failure.
        let is_retried = self.context.is_repeated && matches!(flow, Flow::Left | Flow::Returned);
        for catch in catches {
            let types = self.values(&catch.types);
            self.reread_failures(tried.clone(), &Claim::new(subject.clone(), Check::Throws, types));
            if self.handle(catch, &subject) || is_retried {
                continue;
            }
            if catch.catches_failures {
                self.spoil(tried.clone(), Defect::Swallowed);
            }
            // A call whose error is dropped cannot stand in for a check that it throws none.
            if self.detail.assertions.len() == first && (catch.catches_failures || catch.types.is_empty()) {
                self.detail.steps.truncate(steps);
            }
        }
        if catches.is_empty() {
            self.frame.flow = flow;
        }
        value
    }

    /// Runs each part, however the one before it ended.
    pub(super) fn each_regardless(&mut self, parts: &[Code<'t>]) -> Value {
        let mut flow = Flow::Runs;
        for part in parts {
            self.statement(part);
            if self.frame.flow != Flow::Runs {
                flow = std::mem::replace(&mut self.frame.flow, Flow::Runs);
            }
        }
        self.stop(flow)
    }

    /// Walks a handler, and says whether it does anything about the error.
    fn handle(&mut self, catch: &Catch<'t>, subject: &Value) -> bool {
        let (first, steps, premises) = (self.detail.assertions.len(), self.detail.steps.len(), self.premises.len());
        let (outer, error) = (self.frame.scope, Value::operation("thrown", [subject.clone()]));
        self.frame.scope = self.new_scope(Some(outer));
        self.bind(&catch.error, error.clone(), true);
        self.statement(&catch.body);
        (self.frame.scope, self.frame.flow) = (outer, Flow::Runs);
        self.premises.truncate(premises);
        let handled = first..self.detail.assertions.len();
        self.reread_failures(handled.clone(), &Claim::new(subject.clone(), Check::Throws, []).negated_if(true));
        let is_logged =
            |step: &Value| step.chain().any(|link| link.last_word().is_some_and(|at| LOGGERS.contains(&at)));
        let mut has_assignment = false;
        catch.body.visit(&mut |part| has_assignment |= matches!(part, Code::Assign(..)));
        let passes_on = |step: &Value| !is_logged(step) && step.descendants().any(|part| *part == error);
        !handled.is_empty() || has_assignment || self.detail.steps[steps..].iter().any(passes_on)
    }

    pub(super) fn with(&mut self, context: &Code<'t>, pattern: &Pattern<'t>, body: &Code<'t>) -> Value {
        let before = self.detail.assertions.len();
        let manager = self.value(context);
        let (first, steps) = (self.detail.assertions.len(), self.detail.steps.len());
        let expects_error = self.detail.assertions[before..].iter().any(|found| found.claim.check == Check::Throws);
        let bound = if expects_error { Value::operation("thrown", []) } else { manager.clone() };
        self.bind(pattern, bound, true);
        let value = self.statement(body);
        if expects_error {
            let subject = self.detail.steps.drain(steps..).next_back().unwrap_or_else(|| value.clone());
            self.detail.assertions[before..first].iter_mut().for_each(|found| found.claim.subject = subject.clone());
            self.frame.flow = Flow::Runs;
        } else if let (callee, types) = callee_and_arguments(&manager)
            && callee.last_word() == Some("suppress")
            && types
                .iter()
                .any(|kind| matches!(kind.last_word(), Some("AssertionError" | "Exception" | "BaseException")))
        {
            self.spoil(first..self.detail.assertions.len(), Defect::Swallowed);
        }
        value
    }

    pub(super) fn spoil(&mut self, assertions: Range<usize>, defect: Defect) {
        for assertion in self.detail.assertions.get_mut(assertions).unwrap_or_default() {
            assertion.defect.get_or_insert(defect);
        }
    }
}
