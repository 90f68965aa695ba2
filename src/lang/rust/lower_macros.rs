//! Macro calls as the assertion walker follows them. Those of the tests are expanded.

use super::expand::expand;
use super::grammar::string_value;
use super::items::macro_call;
use super::lower::{HELD, Lower};
use super::patterns::fits;
use super::stand_in::is_expression;
use super::tokens::{Kind, Run, Tokens};
use crate::lang::checks::Code;
use crate::limits;
use crate::syntax::Node;

const PANICS: [&str; 5] = ["bail", "panic", "todo", "unimplemented", "unreachable"];
/// The assertions that need no expanding, whoever defines them. A `debug_` or `prop_` before them is dropped.
const PLAIN_ASSERTIONS: [&str; 4] = ["assert", "assert_eq", "assert_ne", "assert_matches"];

impl<'a> Lower<'_, '_, 'a> {
    pub fn macro_call(self, written: &str, node: Node<'a>) -> Code<'a> {
        let Some(list) = node.children().last() else { return Code::NOTHING };
        let (name, at) = (written.trim_start_matches("debug_").trim_start_matches("prop_"), self.at(node));
        let tokens = Tokens::of(list.text());
        if !PLAIN_ASSERTIONS.contains(&name)
            && let Some(definition) = self.within.helper_macro(written)
            && let Some(output) =
                expand(definition.outline.tokens(&definition.rules.tokens).all(), tokens.all().inner())
        {
            return self.text(&output.text, node);
        }
        if list.kind() == "token_tree" {
            return self.tokens(written, tokens.all().inner(), node);
        }
        let (first, second) = (|| self.optional(list.child(0)), list.child(1).map_or("_", Node::text));
        let matched = || {
            // Negated twice, the last part of the block is a value and no step of the test.
            let not = |code| Code::operation("!", [code]);
            Code::Block(vec![Code::hold(HELD, first()), not(not(fits(&Code::Name(HELD.into(), at), second, at)))])
        };
        match name {
            "assert" | "ensure" => Code::Assert(Box::new(first()), at),
            "assert_matches" => Code::Assert(Box::new(matched()), at),
            "matches" => matched(),
            "vec" => Code::List(self.all(list), list),
            "dbg" => first(),
            _ if PANICS.contains(&name) => Code::throw(Code::NOTHING, at),
            _ if name.ends_with("_snapshot") => {
                let inline =
                    list.children().find_map(|argument| string_value(argument.text().strip_prefix('@')?.trim_start()));
                let subject = list.children().find(|argument| !argument.kind().ends_with("_literal")).or(list.child(0));
                Code::assertion("snapshot")
                    .call([self.optional(subject)].into_iter().chain(inline.map(Code::text)).collect(), at)
            }
            _ if name.contains("assert") => Code::assertion(name).call(self.all(list), at),
            _ => Code::operation(name, self.all(list)),
        }
    }

    /// A macro from elsewhere: its arguments if they are expressions, and else the assertions written in them.
    fn tokens(self, name: &str, tokens: Run<'_>, node: Node<'a>) -> Code<'a> {
        let text = || Code::opaque(tokens.print());
        if name.contains("assert") {
            return Code::assertion(name).call(vec![text()], self.at(node));
        }
        let has_calls =
            tokens.suffixes().any(|next| next.kind() == Some(Kind::Word) && matches!(next.rest().head(), "(" | "!"));
        if has_calls && tokens.arguments().all(is_expression) && !node.text().ends_with('}') {
            return Code::operation(name, [self.text(&format!("({}\n)", tokens.text()), node)]);
        }
        let mut end = 0;
        let assertions = tokens
            .suffixes()
            .filter(|next| next.kind() == Some(Kind::Word) && next.head().contains("assert"))
            .filter_map(|start| {
                let mut rest = start;
                macro_call(&mut rest).filter(|_| start.start() >= end)?;
                end = start.before(rest).range().end;
                Some(self.text(start.before(rest).text(), node))
            });
        Code::operation(name, assertions.chain([text()]).collect::<Vec<_>>())
    }

    /// Statements that the macro call `node` gave.
    fn text(self, statements: &str, node: Node<'a>) -> Code<'a> {
        let depth = self.site.map_or(0, |(_, depth)| depth + 1);
        self.expansions.set(if depth < 8 * limits::HELPER_DEPTH {
            self.expansions.get().saturating_sub(1 + statements.len() / 1024)
        } else {
            0
        });
        let parse = || self.within.workspace.parse_block(&format!("{{{statements}\n}}"));
        Self { site: Some((self.at(node), depth)), ..self }.optional((self.expansions.get() > 0).then(parse).flatten())
    }
}
