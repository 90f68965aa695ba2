//! The rules, one file each. They read `model` alone, so every rule works in every language.

mod added_skipped;
mod assertions_gone;
mod assertions_weakened;
mod cases_dropped;
mod checks;
mod commented_out;
mod expectation_changed;
mod expectation_flipped;
mod expected_to_fail;
mod focused;
mod guards;
mod heirs;
mod hit;
mod mentions;
mod never_ran;
mod not_collected;
mod policy_changed;
mod removed;
mod retries_raised;
mod rows;
mod snapshot_changed;
mod turned_off;
mod unreadable;

use rayon::prelude::*;

use crate::model::{Evidence, Finding, Level};
pub use hit::Hit;

pub static RULES: &[&Rule] = &[
    &focused::RULE,
    &turned_off::RULE,
    &commented_out::RULE,
    &removed::RULE,
    &not_collected::RULE,
    &assertions_gone::RULE,
    &assertions_weakened::RULE,
    &expectation_flipped::RULE,
    &expected_to_fail::RULE,
    &cases_dropped::RULE,
    &unreadable::RULE,
    &policy_changed::RULE,
    &never_ran::RULE,
    &added_skipped::RULE,
    &retries_raised::RULE,
    &expectation_changed::RULE,
    &snapshot_changed::RULE,
];

pub struct Rule {
    pub id: &'static str,
    pub level: Level,
    /// Completes "The change …".
    pub summary: &'static str,
    /// Its page in `docs/rules`, which `explain` prints.
    pub page: &'static str,
    pub check: for<'e> fn(&'e Evidence<'e>) -> Vec<Hit<'e>>,
}

/// The rule with this id, or an error that suggests one.
pub fn named(id: &str) -> Result<&'static Rule, String> {
    let rules = || RULES.iter().copied();
    rules().find(|rule| rule.id == id).ok_or_else(|| unknown("rule", id, rules().map(|rule| rule.id)))
}

/// Says that `word` is none of `known`, and names the one that was likely meant, or else all.
pub fn unknown<'k>(what: &str, word: &str, known: impl Iterator<Item = &'k str>) -> String {
    const ALIKE: f64 = 0.75;
    let scored: Vec<_> = known.map(|known| (strsim::jaro_winkler(&word.to_lowercase(), known), known)).collect();
    match scored.iter().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(score, _)| *score >= ALIKE) {
        Some((_, nearest)) => format!("unknown {what} `{word}`. Did you mean `{nearest}`?"),
        None => {
            let all: Vec<_> = scored.iter().map(|(_, known)| *known).collect();
            format!("unknown {what} `{word}`. Choose from `{}`", all.join("`, `"))
        }
    }
}

/// Runs every rule. `level_of` is the policy: a rule's level for a path, or `None` where it is off.
pub fn check<'e>(evidence: &'e Evidence<'e>, level_of: impl Fn(&Rule, &str) -> Option<Level> + Sync) -> Vec<Finding> {
    let run = |rule: &&Rule| hit::findings(rule.id, (rule.check)(evidence), |path| level_of(rule, path));
    let mut findings: Vec<_> = RULES.par_iter().flat_map_iter(run).collect();
    findings.sort_by(|a, b| b.level.cmp(&a.level).then_with(|| a.location.cmp(&b.location)));
    findings
}
