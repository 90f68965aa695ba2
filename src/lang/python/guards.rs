//! The marks that skip a test or expect it to fail.

use super::classes::Class;
use super::conditions;
use super::marks::{Kind, Mark};
use super::names::{Code, Names, Reach};
use super::nodes::Shapes;

use crate::model::{Condition, Guard, Origin, State};

impl<'a> Names<'a> {
    pub fn guards_of(&self, marks: &[Mark<'a>], origin: Origin) -> Vec<Guard> {
        let mut guards = vec![];
        for mark in marks {
            let own = match mark.kind {
                Kind::Wrapper => self.stops(None).of_hook(mark.code),
                _ => self.guard_of(mark).into_iter().collect(),
            };
            for guard in own.into_iter().filter_map(|guard| guard.only_if(mark.when.clone())) {
                // The condition of `requires("numpy")` is written in terms of its parameters.
                let by_call = mark.made_by.filter(|_| guard.condition.is_some());
                let condition = by_call.map(|call| Condition::term(call.node.print())).or(guard.condition);
                guards.push(Guard { condition, origin, place: mark.site.place(), ..guard });
            }
        }
        guards
    }

    fn guard_of(&self, mark: &Mark<'a>) -> Option<Guard> {
        let first = || mark.argument(0, "condition").map(|condition| self.condition(condition));
        let (state, condition, reason_at) = match mark.kind {
            Kind::Skip => (State::Skip, None, 0),
            Kind::SkipIf if mark.name.is_none() => (State::Skip, first(), 1),
            Kind::SkipIf => (State::Skip, self.any_condition(mark), usize::MAX),
            Kind::SkipUnless => (State::Skip, Some(first()?.negated()), 1),
            Kind::SkipsSometimes => (State::Skip, Some(Condition::term(mark.code.node.print())), usize::MAX),
            Kind::Xfail => {
                (State::ExpectedToFail, mark.name.as_ref().and_then(|_| self.any_condition(mark)), usize::MAX)
            }
            _ => return None,
        };
        let guard = Guard { state, reason: self.reason(mark.code, reason_at), ..Guard::default() };
        guard.only_if(Condition::all(condition))
    }

    /// pytest takes any number of conditions, each an expression or its source.
    fn any_condition(&self, mark: &Mark<'a>) -> Option<Condition> {
        let conditions = mark.positional().chain(mark.argument(usize::MAX, "condition"));
        let read = |condition: Code<'a>| match condition.node.string() {
            Some(source) => conditions::parsed(&source).unwrap_or_else(|| Condition::term(source)),
            None => self.condition(condition),
        };
        conditions.map(read).reduce(Condition::or)
    }

    pub fn reason(&self, call: Code<'a>, position: usize) -> Option<String> {
        let reason = call.node.argument(position, "reason").or_else(|| call.node.keyword("msg"))?;
        Some(self.literal(call.at(reason)).node.string().map_or_else(|| reason.print(), Into::into))
    }

    /// The functions of these names in a class, or else in the module.
    pub fn hooks(&self, module: Code<'a>, class: Option<&Class<'a>>, names: &[&str]) -> Vec<Code<'a>> {
        let sites = |name| class.map_or_else(|| self.global(module, name, Reach::Tests), |class| class.sites(name));
        names
            .iter()
            .filter_map(|name| self.of_sites(sites(name), Reach::Tests).of_kind("function_definition"))
            .collect()
    }
}

/// A guard of shared code as it applies to a test with these marks. When `picks_tests`, the code looks at
/// each test, and a condition that asks for no mark is taken to be about others.
pub fn for_marks(guard: &Guard, marks: &[String], picks_tests: bool) -> Option<Guard> {
    let Some(Condition { text, any_of }) = &guard.condition else { return Some(guard.clone()) };
    let any_of = any_of.iter().filter_map(|terms| {
        let (of_marks, others): (Vec<_>, Vec<_>) =
            terms.iter().cloned().partition(|term| conditions::mark_of(&term.text).is_some());
        let has = |name| marks.iter().any(|mark| Some(mark.as_str()) == name);
        let is_met = of_marks.iter().all(|term| has(conditions::mark_of(&term.text)) == term.holds);
        (is_met && (!picks_tests || of_marks.iter().any(|term| term.holds))).then_some(others)
    });
    let condition = Condition { text: text.clone(), any_of: any_of.collect() };
    Guard { condition: None, ..guard.clone() }.only_if(condition)
}
