use super::{Hit, Rule};
use crate::model::{Evidence, Level, Message, Origin, Pair, Test, number};

pub static RULE: Rule = Rule {
    id: "retries-raised",
    level: Level::Note,
    summary: "raises a test's retries or timeout",
    page: include_str!("../../docs/rules/retries-raised.md"),
    check,
};

/// Mocha's, the lowest default of any runner: a first timeout up to this raises nothing.
const LOWEST_DEFAULT_TIMEOUT: u64 = 2_000;

fn check<'e>(evidence: &'e Evidence<'e>) -> Vec<Hit<'e>> {
    let mut hits = vec![];
    for pair in &evidence.pairs {
        for (text, origin) in [retries(pair), timeout(pair), slow(pair)].into_iter().flatten() {
            let scope = if origin == Origin::Config { "" } else { &pair.after.file };
            hits.push(Hit::on_pair(pair, Message::new(&text)).because(format!("{scope}\n{text}")));
        }
    }
    hits
}

fn retries(pair: &Pair<'_>) -> Option<(String, Origin)> {
    let (before, after) = (pair.before.retries.map_or(0, |setting| setting.value), pair.after.retries?);
    (after.value > before).then(|| (format!("Retries raised from {before} to {}", after.value), after.origin))
}

fn timeout(pair: &Pair<'_>) -> Option<(String, Origin)> {
    let (before, after) = (pair.before.timeout.map(|setting| setting.value), pair.after.timeout?);
    let ms = |value: u64| number(value as usize);
    // To the runners, a timeout of 0 is none at all.
    let text = match (before, after.value) {
        (Some(0), _) => return None,
        (_, 0) => "Timeout switched off".to_owned(),
        (Some(old), new) if new > old => format!("Timeout raised from {} to {} ms", ms(old), ms(new)),
        (None, new) if new > LOWEST_DEFAULT_TIMEOUT => format!("Timeout set to {} ms", ms(new)),
        _ => return None,
    };
    Some((text, after.origin))
}

fn slow(pair: &Pair<'_>) -> Option<(String, Origin)> {
    let is_slow = |test: &Test| test.annotations.iter().any(|annotation| annotation.kind == "slow");
    (is_slow(pair.after) && !is_slow(pair.before))
        .then(|| ("Marked slow, which raises the timeout".into(), Origin::Test))
}
