//! When a piece of Python runs, with named conditions written out.

use super::grammar::GRAMMAR;
use super::names::{Code, Names};
use super::nodes::{Shapes, is_sequence};
use crate::model::Condition;
use crate::syntax::{Node, Tree};

/// Expressions that a name is replaced by in a condition.
const LOGIC: [&str; 6] = ["boolean_operator", "not_operator", "comparison_operator", "call", "true", "false"];

/// The ways to ask for one platform, as terms. The first stands for all.
const PLATFORMS: [&[&str]; 3] = [
    &[
        "'win32' == sys.platform",
        "sys.platform.startswith('win')",
        "sys.platform.startswith('win32')",
        "'nt' == os.name",
        "'Windows' == platform.system()",
    ],
    &["'darwin' == sys.platform", "sys.platform.startswith('darwin')", "'Darwin' == platform.system()"],
    &["'linux' == sys.platform", "sys.platform.startswith('linux')", "'Linux' == platform.system()"],
];

/// The methods by which a hook or fixture asks a test for one of its marks.
const MARK_QUERIES: [&str; 3] = ["get_closest_marker", "get_marker", "iter_markers"];

/// How many earlier ways out of a function are made part of the condition of a `return`.
const EXITS: usize = 8;

/// The term that holds for the tests that carry a mark.
fn marked(name: &str) -> String {
    format!("marked({name})")
}

/// The mark that a term asks for.
pub fn mark_of(term: &str) -> Option<&str> {
    term.strip_prefix("marked(")?.strip_suffix(')')
}

/// A condition given as source text, as `skipif` and `-m` take it.
pub fn parsed(source: &str) -> Option<Condition> {
    let tree = Tree::parse(&GRAMMAR, source.trim().to_owned()).ok().filter(|tree| tree.errors().is_empty())?;
    Some(with_plain_platforms(tree.root().child(0)?.child(0)?.condition()))
}

fn with_plain_platforms(mut condition: Condition) -> Condition {
    for terms in &mut condition.any_of {
        for term in terms.iter_mut() {
            if let Some(ways) = PLATFORMS.iter().find(|ways| ways.contains(&term.text.as_str())) {
                term.text = ways[0].to_owned();
            }
        }
        terms.sort();
    }
    condition
}

impl<'a> Names<'a> {
    pub fn condition(&self, code: Code<'a>) -> Condition {
        with_plain_platforms(code.node.condition_with(&mut |part| self.known(code.at(part))))
    }

    fn known(&self, code: Code<'a>) -> Option<Condition> {
        let node = code.node;
        match (node.kind(), node.operation()) {
            ("identifier" | "attribute", _) => {
                let value = self.value(code).code().filter(|value| LOGIC.contains(&value.node.kind()))?;
                // A flag of the code under test may be set at run time.
                let is_flag = value.path != code.path && matches!(value.node.kind(), "true" | "false");
                let is_rebound = value.outline.rebound.contains(node.last_name());
                self.follow(code, || (!is_flag && !is_rebound).then(|| self.condition(value)))
            }
            ("call", _) if MARK_QUERIES.contains(&node.callee().last_name()) => {
                Some(Condition::term(marked(&node.argument(0, "name")?.string()?)))
            }
            // A runner imports the file, and never runs it as a script.
            (_, Some((Some(left), "==", right)))
                if left.text() == "__name__" && right.string().as_deref() == Some("__main__") =>
            {
                Some(Condition::constant(false))
            }
            (_, Some((Some(left), operator @ ("in" | "not in"), right))) => {
                Some(membership(left, right).negated_if(operator == "not in"))
            }
            (_, Some((Some(left), operator @ ("is" | "is not"), right))) if right.kind() == "none" => {
                let is_mark =
                    |found: &Condition| found.any_of.concat().iter().any(|term| mark_of(&term.text).is_some());
                let is_there = self.known(code.at(left)).filter(is_mark)?;
                Some(is_there.negated_if(operator == "is"))
            }
            _ => None,
        }
    }

    /// What must hold for `code` to run once its function, class or module does.
    pub fn runs_if(&self, code: Code<'a>) -> Condition {
        let scope = code.node.scope();
        let steps = std::iter::once(code.node).chain(code.node.ancestors()).zip(code.node.ancestors());
        let branches = steps.take_while(|(_, parent)| *parent != scope);
        branches
            .filter_map(|(child, parent)| self.branch(code.at(parent), child))
            .fold(Condition::constant(true), |inner, outer| outer.and(inner))
    }

    /// As `runs_if`, for a `return` that others may come before.
    pub fn returns_if(&self, code: Code<'a>) -> Condition {
        let exits = code.node.scope().own_nodes().filter(|node| node.kind() == "return_statement");
        let earlier = exits.take_while(|exit| *exit != code.node).take(EXITS);
        earlier.fold(self.runs_if(code), |all, exit| all.and(self.runs_if(code.at(exit)).negated()))
    }

    /// What must hold for `child` to run, when `parent` chooses whether it does.
    pub fn branch(&self, parent: Code<'a>, child: Node<'a>) -> Option<Condition> {
        let node = parent.node;
        let test = |part: Option<Node<'a>>| Some(self.condition(parent.at(part?)));
        match (node.kind(), child.field_name()) {
            ("if_statement" | "elif_clause", "consequence") | ("while_statement", "body") => {
                test(node.field("condition"))
            }
            ("if_statement", "alternative") => {
                let earlier =
                    [node].into_iter().chain(node.fields("alternative").take_while(|clause| *clause != child));
                earlier.filter_map(|clause| Some(test(clause.field("condition"))?.negated())).reduce(Condition::and)
            }
            ("conditional_expression", _) if node.child(0) == Some(child) => test(node.child(1)),
            ("conditional_expression", _) if node.child(2) == Some(child) => Some(test(node.child(1))?.negated()),
            ("try_statement", _) if child.kind() == "except_clause" => Some(Condition::term(caught(child))),
            ("try_statement", _) if child.kind() == "else_clause" => {
                Some(Condition::term(caught(node.child_of_kind("except_clause")?)).negated())
            }
            ("case_clause", "consequence") => Some(Condition::term(format!("case {}", node.child(0)?.print()))),
            ("for_statement", "alternative") => Some(Condition::term("the loop ends without a break")),
            ("for_statement", "body") => self
                .known(parent.at(node.field("right")?))
                .filter(|_| MARK_QUERIES.contains(&node.field("right").map_or("", |right| right.callee().last_name()))),
            _ => node.branch_to(child, &mut |part| self.known(parent.at(part))),
        }
    }
}

fn caught(clause: Node<'_>) -> String {
    let error =
        clause.field("value").map(|value| value.child(0).filter(|_| value.kind() == "as_pattern").unwrap_or(value));
    let import =
        clause.parent().and_then(|attempt| attempt.statements().next()).filter(|it| it.kind().starts_with("import"));
    match import.and_then(|import| import.descendants().find(|name| name.kind() == "dotted_name")) {
        Some(module) => cannot_import(&format!("'{}'", module.text())),
        None => format!("{} is raised", error.map_or("an exception".to_owned(), Node::print)),
    }
}

/// The term that holds when a module, named by a printed expression, is missing.
pub fn cannot_import(module: &str) -> String {
    format!("{module} cannot be imported")
}

fn membership(item: Node<'_>, group: Node<'_>) -> Condition {
    if let (Some(mark), "keywords") = (item.string(), group.last_name()) {
        return Condition::term(marked(&mark));
    }
    if !is_sequence(group) {
        return Condition::term(format!("{} in {}", item.print(), group.print()));
    }
    Condition::any(group.children().map(|member| Condition::equality(&item.print(), &member.print())))
}
