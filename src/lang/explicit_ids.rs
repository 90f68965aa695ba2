//! The ids that authors give their tests in comments and titles.

use std::ops::Range;

use crate::syntax::Tree;

/// The ids in the comments above a test: `testdelta:id NAME` and `tiden:id 42`.
pub fn in_comments(comments: &[&str]) -> Vec<String> {
    let after = |marker: &'static str| {
        let rests = comments.iter().flat_map(move |comment| comment.split(marker).skip(1));
        rests.filter(|rest| rest.starts_with([' ', '\t'])).filter_map(|rest| rest.lines().next())
    };
    let names =
        after("testdelta:id").filter_map(|rest| rest.trim_end().trim_end_matches("*/").split_whitespace().next());
    names.map(str::to_owned).chain(after("tiden:id").flat_map(numbers)).collect()
}

/// The ids above a declaration that starts with attributes, and among those: `head` ends at its name.
pub fn around(tree: &Tree, head: Range<u32>) -> Vec<String> {
    in_comments(&tree.comments_above(head.start).into_iter().chain(tree.comments_in(head)).collect::<Vec<_>>())
}

/// The ids in a title that has `(Tiden ID: 42)` or `(Tiden ID: 42, 43)`.
pub fn in_title(title: &str) -> Vec<String> {
    title
        .split("(Tiden ID:")
        .skip(1)
        .filter_map(|rest| rest.split_once(')'))
        .flat_map(|(list, _)| numbers(list))
        .collect()
}

pub fn tiden(number: impl std::fmt::Display) -> String {
    format!("tiden:{number}")
}

/// The ids in a list of Tiden's numbers.
pub fn numbers(list: &str) -> impl Iterator<Item = String> {
    list.split([',', ' ', '\t']).filter(|word| !word.is_empty()).map_while(|word| word.parse::<u64>().ok()).map(tiden)
}
