//! What an item's attributes say: whether it is built, whether it is a test, and how it runs.

use std::ops::Range;

use super::grammar::string_value;
use super::outline::Outline;
use super::tokens::{Kind, Run};
use crate::model::Condition;

/// Attributes that make a function a test, beside `test` and those that end in `_test`.
const TEST_ATTRIBUTES: [&str; 9] =
    ["apply", "gtest", "parameterized", "proptest", "quickcheck", "rstest", "test", "test_case", "test_matrix"];
/// Attributes that end in `_test` but only accompany one.
const COMPANIONS: [&str; 2] = ["traced_test", "serial_test"];

/// The term that holds whenever tests are built.
pub const IN_TESTS: &str = "test";

pub fn marks_test(name: &str) -> bool {
    TEST_ATTRIBUTES.contains(&name) || name.ends_with("_test") && !COMPANIONS.contains(&name)
}

/// One attribute, taken out of any `cfg_attr`.
pub struct Attribute<'a> {
    pub path: Vec<&'a str>,
    /// What follows the path: `(…)`, `= value` or nothing.
    pub rest: Range<u32>,
    pub applies_if: Condition,
    pub offset: u32,
}

pub struct Attributes<'a> {
    pub outline: &'a Outline,
    pub all: Vec<Attribute<'a>>,
}

impl<'a> Attributes<'a> {
    pub fn read(outline: &'a Outline, ranges: &[Range<u32>]) -> Self {
        let mut attributes = Self { outline, all: vec![] };
        for range in ranges {
            attributes.add(outline.tokens(range).all(), &Condition::constant(true));
        }
        attributes
    }

    fn add(&mut self, mut run: Run<'_>, applies_if: &Condition) {
        let offset = run.start();
        let words = run.until(|next| next.kind() != Some(Kind::Word) && next.head() != "::");
        let path: Vec<_> =
            words.filter(|word| word.head() != "::").map(|word| self.outline.slice(&word.range())).collect();
        if path == ["cfg_attr"] {
            let mut parts = run.inner().arguments();
            let applies_if = applies_if.clone().and(parts.next().map_or(Condition::constant(true), predicate));
            parts.for_each(|part| self.add(part, &applies_if));
        } else {
            self.all.push(Attribute { path, rest: run.range(), applies_if: applies_if.clone(), offset });
        }
    }

    pub fn named(&self, name: &'static str) -> impl Iterator<Item = &Attribute<'a>> {
        self.all.iter().filter(move |attribute| attribute.name() == name)
    }

    /// rstest gives an attribute that stands before a `case` to that case alone.
    pub fn case_after(&self, attribute: &Attribute<'_>) -> Option<&Attribute<'a>> {
        let later = &self.all[self.all.partition_point(|other| other.offset <= attribute.offset)..];
        later.iter().find(|other| other.name() == "case")
    }

    /// What its `cfg` attributes ask for.
    pub fn built_if(&self) -> Condition {
        let asked =
            |cfg: &Attribute<'_>| cfg.applies_if.negated().or(predicate(self.outline.tokens(&cfg.rest).all().inner()));
        Condition::all(self.named("cfg").map(asked))
    }

    /// When the function is a test.
    pub fn is_test_if(&self) -> Condition {
        if self.named("template").next().is_some() {
            return Condition::constant(false);
        }
        let marks = self.all.iter().filter(|attribute| marks_test(attribute.name())).map(|mark| match mark.name() {
            "wasm_bindgen_test" if mark.rest.is_empty() => {
                mark.applies_if.clone().and(Condition::term("target_arch = \"wasm32\""))
            }
            _ => mark.applies_if.clone(),
        });
        Condition::any(marks)
    }

    /// The first string in an attribute, as in `ignore = "slow"` and `should_panic(expected = "empty")`.
    pub fn string(&self, attribute: &Attribute<'_>) -> Option<String> {
        let tokens = self.outline.tokens(&attribute.rest);
        let literal = tokens.all().suffixes().find(|token| token.kind() == Some(Kind::Literal))?;
        string_value(literal.head()).map(Into::into)
    }
}

impl<'a> Attribute<'a> {
    /// The last word of its path. `#[case::empty(…)]` is a `case`.
    pub fn name(&self) -> &'a str {
        if self.path.first() == Some(&"case") { "case" } else { self.path.last().unwrap_or(&"") }
    }
}

fn predicate(run: Run<'_>) -> Condition {
    let parts = || run.rest().inner().arguments().map(predicate);
    match run.head() {
        "all" => Condition::all(parts()),
        "any" => Condition::any(parts()),
        "not" => Condition::all(parts()).negated(),
        "true" => Condition::constant(true),
        // By convention nobody sets `FALSE`.
        "false" | "FALSE" => Condition::constant(false),
        _ => Condition::term(run.arguments().next().unwrap_or(run).print()),
    }
}

/// What is left of a condition when tests are built.
pub fn in_tests(condition: &Condition) -> Condition {
    condition.map_terms(|term| if term == IN_TESTS { Condition::constant(true) } else { Condition::term(term) })
}

/// Whether code under this condition is built for tests alone.
pub fn is_test_only(condition: &Condition) -> bool {
    condition.implies(&Condition::term(IN_TESTS))
}
