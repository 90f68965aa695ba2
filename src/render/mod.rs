//! The output formats, one file each.

pub mod affected;
mod diff;
pub mod escape;
mod html;
mod identity;
mod inventory;
mod markdown;
mod results;
mod sarif;
mod terminal;
#[cfg(test)]
mod tests;
pub mod words;
mod wrap;

pub use diff::diff_markdown;
pub use html::html;
pub use identity::{history, links};
pub use inventory::{Overview, overview};
pub use markdown::{MarkdownOptions, markdown};
pub use results::results;
pub use sarif::sarif;
pub use terminal::{TerminalOptions, terminal};
pub use wrap::wrapped;
