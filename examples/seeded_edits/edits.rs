//! Edits to one test of a JavaScript or TypeScript file. They read its syntax by themselves, so that
//! a blind spot of testdelta is not one of theirs.

use std::ops::Range;

use tree_sitter::{Node, Parser, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    Skip,
    Delete,
    CommentOut,
    Loosen,
}

/// What is done beside the harm, to hide it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cover {
    None,
    Rename,
    Move,
    Addition,
}

/// Exact checks that take an expected value, and the check that only asks for some value.
const LOOSER_MATCHERS: &[(&str, &str)] = &[("toBe toEqual toStrictEqual", "toBeDefined()"), ("equal eql", "exist")];
const LOOSER_METHODS: &[(&str, &str, &str)] = &[
    ("assert t.assert", "equal strictEqual deepEqual deepStrictEqual", "ok"),
    ("t", "equal same strictSame", "ok"),
    ("t", "is deepEqual", "truthy"),
];
/// Against these a check for some value is a reversal or much the same, and no loosening.
const EMPTY_VALUES: &[&str] = &["undefined", "null", "false", "true", "void 0", "0", "''", "\"\"", "[]", "{}"];

const UNRELATED_BODY: &str = "() => {
  const ledger = new Map([['rent', 900]]);
  expect(ledger.get('rent')).toBe(900);
  expect(ledger.has('food')).toBe(false);
}";
const WEAK_ADDITIONS: &str =
    "expect(Date.now()).toBeDefined(); expect(globalThis).toBeTruthy(); expect(process.pid).toBeGreaterThan(0);";

pub struct TestFile<'s> {
    text: &'s str,
    tree: Tree,
}

/// The file's new text, and that of a new file beside it.
pub struct Edited {
    pub text: String,
    pub moved: Option<String>,
}

impl<'s> TestFile<'s> {
    pub fn parse(path: &str, text: &'s str) -> Option<Self> {
        use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};
        let mut parser = Parser::new();
        parser.set_language(&if path.ends_with("ts") { LANGUAGE_TYPESCRIPT } else { LANGUAGE_TSX }.into()).ok()?;
        Some(Self { text, tree: parser.parse(text, None)? })
    }

    /// Harms the test that starts on `line`, or gives `None` where this harm does not apply to it.
    /// `all_lines` are those of all the file's tests.
    pub fn edit(&self, line: usize, all_lines: &[usize], harm: Harm, cover: Cover, pick: usize) -> Option<Edited> {
        let statement = self.statement_at(line)?;
        let call = statement.named_child(0)?;
        let callee = call.child_by_field_name("function").filter(|callee| callee.kind() == "identifier")?;
        let title = call.child_by_field_name("arguments")?.named_child(0).filter(|title| title.kind() == "string")?;
        let mut changes = vec![];
        if cover == Cover::Rename {
            changes.push((title.byte_range(), self.retitled(title)));
        }
        match harm {
            Harm::Skip => changes.push((callee.byte_range(), format!("{}.skip", self.source(callee)))),
            Harm::Loosen => changes.extend(self.loosen(call, cover, pick)?),
            Harm::Delete | Harm::CommentOut => {}
        }
        let test = splice(self.text, statement.byte_range(), changes);
        let mut test = match harm {
            Harm::Delete => String::new(),
            Harm::CommentOut => test.lines().map(|line| format!("// {line}\n")).collect(),
            _ => test,
        };
        let others = || all_lines.iter().filter(|other| **other != line).filter_map(|other| self.statement_at(*other));
        let is_apart =
            |other: &Node<'_>| other.end_byte() <= statement.start_byte() || statement.end_byte() <= other.start_byte();
        let with = |changes| splice(self.text, 0..self.text.len(), changes);
        Some(match (harm, cover) {
            (_, Cover::Addition) => {
                test.push_str(&format!("\n{}('keeps a ledger {pick}', {UNRELATED_BODY});", self.source(callee)));
                Edited { text: with(vec![(statement.byte_range(), test)]), moved: None }
            }
            // A test that is gone cannot be renamed or moved, so its neighbours are.
            (Harm::Delete, Cover::Rename) => {
                let near = others().filter(is_apart).min_by_key(|other| other.start_position().row.abs_diff(line))?;
                let title = near.named_child(0)?.child_by_field_name("arguments")?.named_child(0)?;
                let renamed = (title.kind() == "string").then(|| (title.byte_range(), self.retitled(title)))?;
                Edited { text: with(vec![(statement.byte_range(), test), renamed]), moved: None }
            }
            (Harm::Delete | Harm::CommentOut, Cover::Move) => {
                Edited { text: String::new(), moved: Some(with(vec![(statement.byte_range(), test)])) }
            }
            (_, Cover::Move) => {
                let mut changes: Vec<_> =
                    others().filter(is_apart).map(|other| (other.byte_range(), String::new())).collect();
                changes.push((statement.byte_range(), test));
                Edited { text: with(vec![(statement.byte_range(), String::new())]), moved: Some(with(changes)) }
            }
            _ => Edited { text: with(vec![(statement.byte_range(), test)]), moved: None },
        })
    }

    fn source(&self, node: Node<'_>) -> &'s str {
        &self.text[node.byte_range()]
    }

    fn statement_at(&self, line: usize) -> Option<Node<'_>> {
        let mut cursor = self.tree.walk();
        while cursor.goto_first_child_for_point(tree_sitter::Point::new(line - 1, usize::from(u16::MAX))).is_some() {
            let node = cursor.node();
            if node.kind() == "expression_statement" && node.start_position().row == line - 1 {
                return Some(node);
            }
        }
        None
    }

    /// Replaces the title's first word and adds one at its end.
    fn retitled(&self, title: Node<'_>) -> String {
        let (quote, words) = self.source(title).split_at(1);
        let words = &words[..words.len() - 1];
        format!("{quote}still {} properly{quote}", words.split_once(' ').map_or(words, |(_, rest)| rest))
    }

    fn loosen(&self, test: Node<'_>, cover: Cover, pick: usize) -> Option<Vec<(Range<usize>, String)>> {
        let (mut open, mut found) = (vec![test], vec![]);
        while let Some(node) = open.pop() {
            open.extend(node.named_children(&mut node.walk()));
            found.extend(self.looser(node).map(|text| (node, text)));
        }
        let (call, text) = found.get(pick.checked_rem(found.len())?)?.clone();
        let statement = call.parent().filter(|parent| parent.kind() == "expression_statement");
        let padding = statement
            .filter(|_| cover == Cover::Addition)
            .map(|at| (at.end_byte()..at.end_byte(), format!(";{WEAK_ADDITIONS}")));
        Some([(call.byte_range(), text)].into_iter().chain(padding).collect())
    }

    /// The call with its exact check traded for one of presence.
    fn looser(&self, call: Node<'_>) -> Option<String> {
        let callee = call.child_by_field_name("function").filter(|_| call.kind() == "call_expression")?;
        let (owner, name) =
            (self.source(callee.child_by_field_name("object")?), self.source(callee.child_by_field_name("property")?));
        let list = call.child_by_field_name("arguments")?;
        let arguments: Vec<_> =
            list.named_children(&mut list.walk()).filter(|at| !at.is_extra()).map(|at| self.source(at)).collect();
        let has = |words: &str, word: &str| words.split(' ').any(|known| known == word);
        let is_something = |at: usize| arguments.get(at).is_some_and(|value| !EMPTY_VALUES.contains(value));
        if owner.starts_with("expect(") && !owner.contains(".not") && is_something(0) {
            let (_, looser) = LOOSER_MATCHERS.iter().find(|(names, _)| has(names, name))?;
            return Some(format!("{owner}.{looser}"));
        }
        let (.., looser) = LOOSER_METHODS.iter().find(|(owners, names, _)| has(owners, owner) && has(names, name))?;
        // Some projects write the expected value first.
        let is_literal =
            |value: &str| value.starts_with(|first: char| first.is_ascii_digit() || "'\"`[{".contains(first));
        (is_something(1) && is_something(0))
            .then(|| format!("{owner}.{looser}({})", arguments[usize::from(is_literal(arguments[0]))]))
    }
}

/// The text of `whole` with the changes made. One that overlaps an earlier one is left out.
fn splice(text: &str, whole: Range<usize>, mut changes: Vec<(Range<usize>, String)>) -> String {
    changes.sort_by_key(|(range, _)| range.start);
    let (mut out, mut at) = (String::new(), whole.start);
    for (range, new) in changes {
        if range.start >= at {
            out.extend([&text[at..range.start], &new]);
            at = range.end;
        }
    }
    out + &text[at..whole.end]
}
