//! What all languages share of tree-sitter: parsing, walking, and layout-blind hashing and printing.
//!
//! tree-sitter's own tree is copied into a flat array and dropped. The copy is a fraction of the
//! size, many times faster to walk, and leaves out comments and punctuation.

mod condition;
mod escapes;
mod fingerprint;
mod grammar;
mod node;
mod parser;
mod print;
mod tree;

pub use escapes::unescape;
pub use grammar::{Branch, Form, Grammar, Rules};
pub use node::Node;
pub use parser::Parser;
pub use tree::{Refusal, Tree};
