//! What a file's words suggest, at a fraction of the cost of parsing it.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

/// The words with which a line starts that declares a class or a function. A method has its visibility first.
const OPENINGS: &[&str] = &[
    "<?php",
    "abstract class",
    "class ",
    "extends ",
    "final class",
    "final readonly",
    "function ",
    "readonly class",
    "trait ",
];

#[derive(Default)]
pub struct Glance {
    /// Classes, traits and functions.
    pub declared: Vec<String>,
    pub extended: Vec<String>,
    /// The `code` of each word, once.
    pub words: Vec<u64>,
}

impl Glance {
    pub fn of(text: &str) -> Self {
        let mut glance = Self::default();
        for line in text.lines() {
            let tokens = line.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '\\'));
            let words = tokens.filter(|word| !word.is_empty()).map(super::grammar::short_name);
            glance.words.extend(words.clone().map(code));
            if !OPENINGS.iter().any(|opening| line.trim_start().starts_with(opening)) {
                continue;
            }
            for (keyword, name) in words.clone().zip(words.skip(1)) {
                match keyword {
                    "function" if !line.contains(&format!("function {name}")) => {}
                    "class" | "trait" | "function" => glance.declared.push(name.to_owned()),
                    "extends" => glance.extended.push(name.to_owned()),
                    _ => {}
                }
            }
        }
        glance.words.sort_unstable();
        glance.words.dedup();
        glance.words.shrink_to_fit();
        glance
    }
}

pub fn code(word: &str) -> u64 {
    FxBuildHasher.hash_one(word)
}
