//! The output formats, one file each.

pub mod escape;
mod markdown;
pub mod words;

pub use markdown::{MarkdownOptions, markdown};
