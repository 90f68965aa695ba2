//! `#if`: the parts of a file that are compiled only under a condition.

use super::lexer::{Kind, Tokens};
use crate::lang::directives;
use crate::limits;
use crate::model::Condition;

/// In source order.
#[derive(Default)]
pub struct Regions(Vec<Region>);

/// From one directive to the next of its `#if`.
pub struct Region {
    pub start: u32,
    end: u32,
    pub condition: Condition,
    parent: Option<usize>,
}

impl Regions {
    pub fn of(tokens: &Tokens<'_>) -> Self {
        let mut regions: Vec<Region> = vec![];
        // Each open region, and what holds when neither it nor one before it is taken.
        let mut open: Vec<(usize, Condition)> = vec![];
        for directive in tokens.all.iter().filter(|token| token.kind == Kind::Directive) {
            let (keyword, _) = parts(directive.text);
            let start = directive.start as u32;
            let mut otherwise = Condition::constant(true);
            if let Some((closed, left)) = open.pop_if(|_| keyword != "#if") {
                (regions[closed].end, otherwise) = (start, left);
            }
            if keyword != "#endif" && open.len() < limits::HELPER_DEPTH {
                let own = condition_of(directive.text);
                let (parent, condition) = (open.last().map(|outer| outer.0), otherwise.clone().and(own.clone()));
                open.push((regions.len(), otherwise.and(own.negated())));
                regions.push(Region { start, end: u32::MAX, condition, parent });
            }
        }
        Self(regions)
    }

    /// The regions that hold a byte and start at `from` or later, the innermost first.
    pub fn around(&self, at: u32, from: u32) -> impl Iterator<Item = &Region> {
        let last = self.0.partition_point(|region| region.start < at).checked_sub(1);
        let outward = std::iter::successors(last, |rank| self.0[*rank].parent).map(|rank| &self.0[rank]);
        outward.filter(move |region| region.start >= from && at < region.end)
    }

    /// What must hold for a byte to be compiled, once that at `from` is.
    pub fn condition(&self, at: u32, from: u32) -> Condition {
        self.around(at, from).fold(Condition::constant(true), |inner, region| region.condition.clone().and(inner))
    }
}

/// Its keyword, and what follows.
fn parts(directive: &str) -> (&str, &str) {
    directive.split_at(directive[1..].find(|c: char| !c.is_alphabetic()).map_or(directive.len(), |at| at + 1))
}

/// What one directive asks, whatever those before it did.
pub fn condition_of(directive: &str) -> Condition {
    match parts(directive) {
        ("#else", _) => Condition::constant(true),
        (_, rest) => directives::condition(rest, term),
    }
}

fn term(source: &str) -> Condition {
    source.parse().map_or_else(|_| Condition::term(source.replace(' ', "")), Condition::constant)
}
