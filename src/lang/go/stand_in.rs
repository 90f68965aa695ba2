//! Valid Go that the grammar lacks, replaced by text of the same length that it can parse.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::grammar::GRAMMAR;
use crate::syntax::{Refusal, Tree};

/// `new(value)`, a variable named `make`, a group of declarations
/// that ends on the line of its last one, and a method with type parameters.
static LACKING: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"\b(?:new|make)\s*\(",
        r"\b(?:var|const)\s*(?<group>\((?:[^()\n]|\([^()\n]*\))+\))",
        r"(?m)^func\s*\([^()]*\)\s*\w+(?<generic>\[(?:[^\[\]]|\[[^\[\]]*\])+\])\(",
    ];
    Regex::new(&patterns.join("|")).expect("the pattern is valid")
});

pub fn parse(mut text: String) -> Result<Tree, Refusal> {
    if !text.ends_with('\n') {
        text.push('\n');
    }
    let tree = Tree::parse(&GRAMMAR, text)?;
    if tree.errors().is_empty() {
        return Ok(tree);
    }
    let stand_in = LACKING.replace_all(tree.text(), |found: &Captures<'_>| {
        let start = found.get_match().start() as u32;
        if tree.is_near_error(start..start) { stand_in(found) } else { found[0].to_owned() }
    });
    let second = Tree::parse_stand_in(&GRAMMAR, &stand_in, tree.text().to_owned())?;
    Ok(if second.errors().len() < tree.errors().len() { second } else { tree })
}

fn stand_in(found: &Captures<'_>) -> String {
    let whole = &found[0];
    if let Some(group) = found.name("group") {
        let keyword = &whole[..whole.len() - group.len()];
        // The declarations after a semicolon become assignments, which is near enough.
        format!("{keyword} {} ", &group.as_str()[1..group.len() - 1])
    } else if let Some(generic) = found.name("generic") {
        format!("{}{}(", &whole[..whole.len() - generic.len() - 1], " ".repeat(generic.len()))
    } else {
        format!("_{}", &whole[1..])
    }
}
