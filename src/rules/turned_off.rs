use super::{Hit, Rule, guards};
use crate::model::{Evidence, Level, Message, Pair, State};

pub static RULE: Rule = Rule {
    id: "turned-off",
    level: Level::Warning,
    summary: "skips a test that ran, or skips it in more places",
    page: include_str!("../../docs/rules/turned-off.md"),
    check,
};

fn check<'e>(evidence: &'e Evidence<'e>) -> Vec<Hit<'e>> {
    let of_pair = |pair: &Pair<'e>| match pair.is_turned_off() {
        true => Some(hit(evidence, pair)),
        false => guards::on_row("Turned off", pair, pair.new_row_guard(true)?).into(),
    };
    evidence.pairs.iter().filter_map(of_pair).collect()
}

fn hit<'e>(evidence: &Evidence<'_>, pair: &Pair<'e>) -> Hit<'e> {
    let Some(guard) = pair.new_skip() else {
        let condition = pair.after.declared_if.as_ref().map_or("", |condition| &condition.text);
        let message = Message::new("Now declared only when ").code(condition);
        return Hit::on_pair(pair, message).because(format!("{}\n{condition}", pair.after.file));
    };
    let verb = if guard.state == State::NotLoaded { "No longer loaded" } else { "Turned off" };
    let comment = pair.comment.as_deref();
    let mut hit = guards::explained(verb, guard, comment, |message| Hit::on_pair(pair, message));
    let skips = pair.before.guards.iter().filter(|guard| guard.stops());
    let before: Vec<_> = skips.filter_map(|guard| Some(&guard.condition.as_ref()?.text)).collect();
    if !before.is_empty() {
        hit = hit.remark(Message::new("Before, it was off when ").list(before));
    }
    let accepts = |text: &str| evidence.accepted_skip_reason.is_some_and(|pattern| pattern.is_match(text));
    hit.level(guard.reason.as_deref().into_iter().chain(comment).any(accepts).then_some(Level::Note))
}
