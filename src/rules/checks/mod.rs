//! What the rules about assertions share: the fate of each assertion of a changed test.

mod arms;
mod former_skips;
mod moves;
mod pairing;
mod ranking;
mod subjects;
mod successors;
mod verdicts;

use rayon::prelude::*;

use self::ranking::Rank;
use super::Hit;
use crate::model::{Assertion, Check, Claim, Defect, Detail, Evidence, Message, Pair, Purpose, Shape, Value};

/// Reports cut long code short, so a difference that comes later than this may not be seen.
const MAX_SHARED_CHARS: usize = 200;
/// How much is shown before such a difference.
const LEAD_CHARS: usize = 40;

/// One test that ran before and after, and the assertions that it does not have as they were.
pub struct Edit<'e> {
    pub pair: &'e Pair<'e>,
    pub before: &'e Detail,
    pub after: &'e Detail,
    pub outcomes: Vec<Outcome<'e>>,
}

#[derive(Clone, Copy)]
pub struct Outcome<'e> {
    pub old: &'e Assertion,
    pub new: Option<&'e Assertion>,
    pub fate: Fate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Dropped,
    Loosened,
    Conditional,
    Spoiled(Defect),
    Flipped,
    Changed,
}

pub use moves::Moves;

pub fn edits<'e>(evidence: &'e Evidence<'e>) -> Vec<Edit<'e>> {
    let edit = |(pair, before, after): (&'e Pair<'e>, &'e Detail, &'e Detail)| {
        let is_table = |test: &crate::model::Test| test.cases.is_parameterized || test.cases.is_in_loop;
        let mut outcomes = pairing::outcomes(before, after, is_table(pair.after) && !is_table(pair.before));
        outcomes.retain(|outcome| !former_skips::explain(outcome, pair.before));
        (!outcomes.is_empty()).then_some(Edit { pair, before, after, outcomes })
    };
    evidence.detailed().collect::<Vec<_>>().into_par_iter().filter_map(edit).collect()
}

/// Whether `after` asks all that `before` did, if perhaps with other values.
pub fn loses_nothing(before: &Detail, after: &Detail) -> bool {
    !after.is_partial && pairing::outcomes(before, after, false).iter().all(|outcome| outcome.fate == Fate::Changed)
}

/// Whether `new`, run for one more row of its table, could ask what `old` did.
pub fn may_stand_for(old: &Claim, new: &Assertion) -> bool {
    let is_fixed = new.claim.expected.iter().all(Value::is_literal);
    new.may_fail()
        && new.purpose != Purpose::Hook
        && match ranking::rank(old, &new.claim) {
            Rank::Kept | Rank::Unknown => true,
            Rank::Changed => !is_fixed,
            Rank::Flipped | Rank::Looser => false,
        }
}

impl<'e> Edit<'e> {
    pub fn with_fate(&self, is_wanted: impl Fn(Fate) -> bool) -> Vec<Outcome<'e>> {
        self.outcomes.iter().filter(|outcome| is_wanted(outcome.fate)).copied().collect()
    }

    /// Whether the test lost assertions and has none left, not even one that cannot fail.
    pub fn is_left_bare(&self) -> bool {
        let counts = |assertion: &Assertion| match assertion.purpose {
            Purpose::Deliberate | Purpose::Setup | Purpose::Subtest => assertion.claim.check != Check::Plan,
            Purpose::Incidental => assertion.claim.check == Check::Present,
            Purpose::Hook => false,
        };
        self.outcomes.iter().any(|outcome| outcome.fate == Fate::Dropped) && !self.after.assertions.iter().any(counts)
    }

    /// Whether an expectation was reversed and nothing else says that the test is now about something else.
    pub fn is_reversal(&self, outcome: &Outcome<'_>) -> bool {
        outcome.fate == Fate::Flipped
            && outcome.new.is_some_and(|new| new.claim.subject == outcome.old.claim.subject)
            && self.pair.before.title == self.pair.after.title
            && self.before.steps == self.after.steps
    }

    /// Tells of the first outcome and counts the rest. One edit of a helper, or one that is repeated
    /// through a file, is one finding.
    pub fn hit(&self, outcomes: &[Outcome<'e>], describe: impl Fn(&Outcome<'e>) -> Message) -> Option<Hit<'e>> {
        let (first, rest) = outcomes.split_first()?;
        let message = describe(first);
        let cause = format!("{}\0{message}", first.old.place.file);
        let mut places: Vec<_> =
            rest.iter().map(|other| &other.old.place).filter(|at| **at != first.old.place).collect();
        places.sort();
        places.dedup();
        let mut hit = Hit::on_pair(self.pair, message).because(cause);
        if !places.is_empty() {
            hit = hit.remark(Message::new(format!("And {} more", crate::model::number(places.len()))));
        }
        Some(match first.new {
            Some(new) if new.text == first.old.text => hit.at(new.called_at.as_ref().unwrap_or(&new.place)),
            Some(new) => hit.at(&new.place),
            None => hit,
        })
    }
}

impl Outcome<'_> {
    /// `label`, the old assertion and the new one. Where both read the same, the values that they resolve to.
    pub fn before_and_after(&self, label: &str) -> Message {
        if let Some(new) = self.new
            && let Some(start) = late_difference(&self.old.text, &new.text)
        {
            let [was, is] = [self.old, new].map(|side| format!("…{}", &side.text[start..]));
            return Message::new(label).code(was).text(" → ").code(is);
        }
        let message = Message::new(label).code(&self.old.text);
        let Some(new) = self.new else { return message.and(self.whereabouts()) };
        if new.text != self.old.text {
            return message.text(" → ").code(&new.text[shared_links(&self.old.text, &new.text)..]);
        }
        let mut values = self.old.claim.expected.iter().zip(&new.claim.expected).filter(|(was, is)| was != is);
        match values.find_map(|(was, is)| shown(was).zip(shown(is))) {
            Some((was, is)) => message.text(", from ").code(was).text(" to ").code(is),
            None => message.text(", through a value that it uses"),
        }
    }

    fn whereabouts(&self) -> Message {
        self.old.helper.as_ref().map_or_else(Message::default, |helper| Message::new(" in ").code(helper))
    }
}

/// Where to start showing two texts that differ only after a long common start.
fn late_difference(old: &str, new: &str) -> Option<usize> {
    let shared = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
    let (start, _) = old.char_indices().nth(shared.checked_sub(LEAD_CHARS)?)?;
    (shared > MAX_SHARED_CHARS && old != new).then_some(start)
}

/// The length of the calls that two chains start with: `expect(a).` of `expect(a).toBe(1)` and `expect(a).toBeTruthy()`.
fn shared_links(old: &str, new: &str) -> usize {
    let (mut depth, mut end, mut last) = (0, 0, 0);
    for (at, (byte, _)) in old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).enumerate() {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        if (last, byte, depth) == (b')', b'.', 0) {
            end = at + 1;
        }
        last = byte;
    }
    end
}

fn shown(value: &Value) -> Option<String> {
    match value.shape() {
        Shape::Bool(value) => Some(value.to_string()),
        Shape::Number(number) => Some(number.to_string()),
        Shape::Text(text) => Some(format!("{text:?}")),
        Shape::Pattern(pattern) => Some(format!("/{pattern}/")),
        _ => None,
    }
}
