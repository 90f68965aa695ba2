//! Source on one line, the same however it was formatted: for titles, conditions and evidence.

use super::{Form, Node};

/// How tightly an operator binds, in every language that we read.
fn precedence(operator: &str) -> u8 {
    match operator {
        "??" | "||" | "or" => 2,
        "&&" | "and" => 3,
        "not" => 4,
        "==" | "!=" | "===" | "!==" | "<" | ">" | "<=" | ">=" | "in" | "not in" | "is" | "is not" | "instanceof" => 5,
        "|" | "^" | "&" | "<<" | ">>" | ">>>" => 6,
        "+" | "-" | "." => 7,
        "*" | "/" | "%" | "//" => 8,
        _ => 9,
    }
}

/// The precedence of anything that needs no parentheses.
const TIGHTEST: u8 = 11;

struct Printer {
    out: String,
    quote: char,
}

impl Printer {
    fn node(&mut self, node: Node<'_>) {
        match node.form() {
            Form::Nothing => {}
            Form::Only(part) => part.into_iter().for_each(|part| self.node(part)),
            Form::List => {
                self.out.push('[');
                for item in node.children() {
                    self.node(item);
                    self.mark(node, ',');
                }
                self.mark(node, ']');
            }
            Form::Text(value) => self.token(&quoted(&value, self.quote)),
            Form::Word(word) => self.token(&word),
            _ if node.is_leaf() && !node.text().starts_with(['(', '[', '{']) => self.leaf(node),
            _ => {
                let mut at = node.start();
                for (nth, slot) in node.slots().enumerate() {
                    self.gap(node, at, slot.start());
                    at = slot.end();
                    if nth > 0 && holds_statements(node) && !self.out.ends_with(' ') {
                        self.out.push(' ');
                    }
                    self.part(node, slot, nth);
                }
                self.gap(node, at, node.end());
            }
        }
    }

    fn part(&mut self, parent: Node<'_>, slot: Node<'_>, nth: usize) {
        let part = slot.unwrapped();
        // The source's own parentheses are kept only where the tree would be another without them.
        let is_operand =
            parent.binding() < TIGHTEST || (nth == 0 && slot.start() == parent.start() && slot.end() < parent.end());
        let needs_parentheses = part != slot
            && (slot.field_name() == "condition" && parent.kind().ends_with("statement")
                || is_operand
                    && part.binding() < TIGHTEST
                    && (part.binding(), u8::from(nth == 0)) < (parent.binding(), 1));
        if needs_parentheses {
            self.token("(");
            self.node(part);
            self.token(")");
        } else if !part.is_named() && nth > 0 && is_infix(parent, part) {
            self.out.push(' ');
            self.out.push_str(part.kind());
            self.out.push(' ');
        } else {
            self.node(part);
        }
    }

    fn leaf(&mut self, node: Node<'_>) {
        let text = node.text();
        if text.contains('\n') {
            self.token(&text.split_whitespace().collect::<Vec<_>>().join(" "))
        } else {
            self.token(text)
        }
    }

    /// The punctuation between two nodes.
    fn gap(&mut self, parent: Node<'_>, start: u32, end: u32) {
        let tree = parent.tree();
        let mut at = start;
        let comments = &tree.comments[tree.comments.partition_point(|comment| comment.start < start)..];
        for comment in comments.iter().take_while(|comment| comment.end <= end).chain([&(end..end)]) {
            for mark in tree.slice(at, comment.start).chars().filter(|mark| !mark.is_whitespace() && *mark != '\\') {
                self.mark(parent, mark);
            }
            at = comment.end;
        }
    }

    fn mark(&mut self, parent: Node<'_>, mark: char) {
        if matches!(mark, ')' | ']' | '}') {
            self.out.truncate(self.out.trim_end_matches([',', ' ']).len());
        }
        let is_spaced = !["substitution", "interpolation", "jsx"].iter().any(|kind| parent.kind().contains(kind));
        match mark {
            ',' if holds_statements(parent) => {}
            ';' => self.out.push_str(if self.out.ends_with(' ') { "" } else { " " }),
            ':' if parent.binding() < TIGHTEST => self.out.push_str(" : "),
            ',' | ':' => self.out.extend([mark, ' ']),
            '{' if is_spaced => self.out.push_str("{ "),
            '}' if is_spaced && !self.out.ends_with('{') => self.out.push_str(" }"),
            _ => self.out.push(mark),
        }
    }

    fn token(&mut self, token: &str) {
        let is_wordy = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '\'') || c == self.quote;
        if self.out.ends_with(|c| is_wordy(c) || c == ')') && token.starts_with(is_wordy) {
            self.out.push(' ');
        }
        self.out.push_str(token);
    }
}

/// Whether a node's children may be parted by a line break alone.
fn holds_statements(node: Node<'_>) -> bool {
    matches!(node.kind(), "statement_block" | "object_type" | "class_body" | "interface_body")
}

fn is_infix(parent: Node<'_>, token: Node<'_>) -> bool {
    token.end() < parent.end()
        && parent.kind() != "jsx_attribute"
        && (parent.binding() < TIGHTEST || matches!(token.kind(), "=>" | "="))
}

fn quoted(value: &str, quote: char) -> String {
    let escaped = value.replace('\\', "\\\\").replace(quote, &format!("\\{quote}"));
    format!("{quote}{}{quote}", escaped.replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t"))
}

impl<'t> Node<'t> {
    /// Its source on one line, with fixed spacing and quotes and no comments.
    pub fn print(self) -> String {
        self.print_with(self.tree.grammar.rules.quote)
    }

    /// As `print`, for what goes into an id or a hash: those have single quotes in every language.
    pub fn print_for_id(self) -> String {
        self.print_with('\'')
    }

    fn print_with(self, quote: char) -> String {
        let mut printer = Printer { out: String::new(), quote };
        printer.node(self);
        printer.out.truncate(printer.out.trim_end().len());
        printer.out
    }

    /// Its operator and operands, when it has the form `left operator right` or `operator operand`.
    pub fn operation(self) -> Option<(Option<Self>, &'t str, Self)> {
        if !self.tree.grammar.rules.operators.contains(&self.kind()) {
            return None;
        }
        let mut parts = self.parts();
        match (parts.next()?, parts.next()?, parts.next(), parts.next()) {
            (left, operator, Some(right), None) => Some((Some(left), operator.text(), right)),
            (operator, operand, None, _) => Some((None, operator.text(), operand)),
            _ => None,
        }
    }

    fn binding(self) -> u8 {
        match self.operation() {
            Some((Some(_), operator, _) | (None, operator @ "not", _)) => precedence(operator),
            Some((None, ..)) => 10,
            None if matches!(self.kind(), "await_expression" | "await") => 10,
            None if matches!(self.kind(), "ternary_expression" | "conditional_expression" | "as_expression") => 1,
            None => TIGHTEST,
        }
    }
}
