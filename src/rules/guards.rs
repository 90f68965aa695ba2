//! How the rules describe a skip or an expected failure.

use super::Hit;
use crate::model::{Guard, Message, Origin, Pair};

/// The hit at `guard`, with its condition and reason. Guards that give one reason are one cause, and
/// so are those of one file that give none but have one condition.
pub fn explained<'e>(
    verb: &str,
    guard: &Guard,
    comment: Option<&str>,
    hit: impl FnOnce(Message) -> Hit<'e>,
) -> Hit<'e> {
    let reason = guard.reason.as_deref().or(comment).filter(|reason| !reason.is_empty());
    let mut message = Message::new(verb);
    if reason.is_none() && guard.condition.is_none() {
        message = message.text(match guard.origin {
            Origin::Test => "",
            Origin::Suite => " with the suite",
            Origin::File => " with the file",
            Origin::Config => " by the configuration",
        });
    }
    if let Some(condition) = &guard.condition {
        message = message.text(" when ").code(&condition.text);
    }
    let cause = match reason {
        Some(reason) => {
            message = message.text(". Reason: ").code(reason);
            Some(message.to_string())
        }
        None => guard.condition.as_ref().map(|_| format!("{}\n{message}", guard.place.file)),
    };
    cause.into_iter().fold(hit(message).at(&guard.place), Hit::because)
}

/// For a guard on one row of a table.
pub fn on_row<'e>(verb: &str, pair: &Pair<'e>, (row, guard): &(String, Guard)) -> Hit<'e> {
    explained(verb, guard, None, |message| Hit::on_pair(pair, message)).remark(Message::new("Only the row ").code(row))
}
