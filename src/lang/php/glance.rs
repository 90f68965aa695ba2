//! What a file's words suggest, at a fraction of the cost of parsing it.

use super::grammar::short_name;
use crate::lang::mentions::Mentions;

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
    pub words: Mentions,
}

impl Glance {
    pub fn of(text: &str) -> Self {
        let mut glance = Self { words: words(text).collect(), ..Self::default() };
        for line in text.lines().filter(|line| OPENINGS.iter().any(|opening| line.trim_start().starts_with(opening))) {
            for (keyword, name) in words(line).zip(words(line).skip(1)) {
                match keyword {
                    "function" if !line.contains(&format!("function {name}")) => {}
                    "class" | "trait" | "function" => glance.declared.push(name.to_owned()),
                    "extends" => glance.extended.push(name.to_owned()),
                    _ => {}
                }
            }
        }

        glance
    }
}

/// Each without its namespace.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let tokens = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '\\'));
    tokens.filter(|word| !word.is_empty()).map(short_name)
}
