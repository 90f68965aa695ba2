//! An example's `// Output:` comment, which is its assertion.

use crate::model::Test;
use crate::syntax::Node;

pub struct Output {
    pub is_ordered: bool,
    pub text: String,
    pub offset: u32,
}

/// What an example must print: its last group of comments, if that starts with `Output:`.
pub fn expected_output(function: Node<'_>) -> Option<Output> {
    let (tree, body) = (function.tree(), function.field("body")?);
    let last = tree.comments_in(body.start()..body.end()).next_back()?;
    let last_start = body.start() + body.text().rfind(last)? as u32;
    let group = tree.comments_above(last_start).into_iter().chain([last]);
    let lines =
        group.flat_map(|comment| comment.strip_prefix("//").unwrap_or(comment.trim_matches(['/', '*'])).lines());
    let text = lines.map(str::trim).collect::<Vec<_>>().join("\n");
    let (label, rest) = text.split_once(':')?;
    let is_ordered = label.trim().eq_ignore_ascii_case("output");
    (is_ordered || label.trim().eq_ignore_ascii_case("unordered output")).then(|| Output {
        is_ordered,
        text: rest.trim().to_owned(),
        offset: last_start,
    })
}

/// Makes an example's output part of its body.
pub fn add_output(test: &mut Test, function: Node<'_>) {
    if test.title.starts_with("Example")
        && let Some((body, output)) = test.body.as_mut().zip(expected_output(function))
    {
        body.hash = body.hash.and(&output.text);
        test.expect_count = Some(test.expect_count.unwrap_or(0) + 1);
    }
}
