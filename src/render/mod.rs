//! The output formats, one file each.

mod diff;
pub mod escape;
mod identity;
mod inventory;
mod markdown;
pub mod words;

pub use diff::diff_markdown;
pub use identity::{history, links};
pub use inventory::{Overview, overview};
pub use markdown::{MarkdownOptions, markdown};
