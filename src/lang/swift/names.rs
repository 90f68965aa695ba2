//! What a file declares and mentions, by its tokens alone, at a fraction of the cost of parsing it.

use super::lexer::{Kind, Tokens, names_a_type};
use crate::lang::mentions::Mentions;

pub struct Names {
    /// Types, global functions and global constants. Sorted.
    pub declared: Vec<String>,
    pub extended: Vec<String>,
    pub words: Mentions,
}

impl Names {
    pub fn of(text: &str) -> Self {
        let tokens = Tokens::of(text);
        let (mut declared, mut extended) = (vec![], vec![]);
        for (mut rank, token) in tokens.all.iter().enumerate().skip(1).filter(|(_, token)| !token.is_in_code) {
            let keyword = tokens.text(rank - 1);
            let is_global = token.depth == 0 && matches!(keyword, "func" | "let" | "var");
            if is_global || keyword == "typealias" || names_a_type(&tokens.all, rank) {
                while tokens.text(rank + 1) == "." {
                    rank += 2;
                }
                let names = if keyword == "extension" { &mut extended } else { &mut declared };
                names.push(tokens.text(rank).trim_matches('`').to_owned());
            }
        }
        for names in [&mut declared, &mut extended] {
            names.sort();
            names.dedup();
        }
        let words = tokens.all.iter().filter(|token| token.kind == Kind::Word);
        Self { declared, extended, words: words.map(|word| word.text.trim_matches('`')).collect() }
    }

    pub fn introduces(&self, name: &str) -> bool {
        self.declared.binary_search_by(|declared| (**declared).cmp(name)).is_ok()
    }
}
