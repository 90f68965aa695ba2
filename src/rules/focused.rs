use rustc_hash::{FxHashMap, FxHashSet};

use super::{Hit, Rule};
use crate::model::{Evidence, Focus, Level, Message, Silences, Test, counted};

pub static RULE: Rule = Rule {
    id: "focused",
    level: Level::Error,
    summary: "adds `.only`, `fit`, `fdescribe` or the like",
    page: include_str!("../../docs/rules/focused.md"),
    check,
};

fn check<'e>(evidence: &'e Evidence<'e>) -> Vec<Hit<'e>> {
    // A test that joins a suite which was already focused brings no new marker.
    let kept = evidence.pairs.iter().filter(|pair| pair.before.focus.is_some());
    let old_markers: FxHashSet<_> = kept.filter_map(|pair| Some(&pair.after.focus.as_ref()?.place)).collect();
    let tests = evidence.pairs.iter().map(|pair| pair.after).chain(evidence.added.iter().map(|added| added.test));
    let focused: Vec<_> = tests
        .filter_map(|test| Some((test, test.focus.as_ref().filter(|focus| !old_markers.contains(&focus.place))?)))
        .collect();
    if focused.is_empty() {
        return vec![];
    }
    let mut others: FxHashMap<Reach<'_>, usize> = FxHashMap::default();
    for test in evidence.head.tests.iter().filter(|test| test.focus.is_none() && test.can_run()) {
        *others.entry(reach(test, Silences::File)).or_default() += 1;
        *others.entry(reach(test, Silences::Run)).or_default() += 1;
    }
    let is_whole = evidence.head.options.only_files.is_none();
    let hit = |(test, focus): (&'e Test, &Focus)| {
        let silenced = others.get(&reach(test, focus.silences)).copied().unwrap_or(0);
        Hit::on(test, message(focus.silences, silenced, is_whole)).at(&focus.place)
    };
    focused.into_iter().map(hit).collect()
}

/// A runner, and for a marker that only silences its file, that file.
type Reach<'t> = (&'t str, Option<&'t str>);

fn reach(test: &Test, silences: Silences) -> Reach<'_> {
    (&test.runner, (silences == Silences::File).then_some(&test.file))
}

fn message(silences: Silences, silenced: usize, is_whole: bool) -> Message {
    let (others, verb) = (counted(silenced, "other test"), if silenced == 1 { "stops" } else { "stop" });
    Message::new(match silences {
        Silences::Run if !is_whole => "Focused: every other test of the run stops running".to_owned(),
        _ if silenced == 0 => "Focused. No other test stops running yet".to_owned(),
        Silences::File => format!("Focused: {others} in this file {verb} running"),
        Silences::Run => format!("Focused: {others} {verb} running"),
    })
}
