//! The language-neutral records. This module imports nothing else of ours.

mod affected;
mod assertion;
mod change;
mod condition;
mod event;
mod evidence;
mod finding;
mod graph;
mod inventory;
mod link;
mod listed;
mod report;
mod run;
mod settings;
mod sketch;
mod test;
mod value;
mod words;

pub use affected::*;
pub use assertion::*;
pub use change::*;
pub use condition::*;
pub use event::*;
pub use evidence::*;
pub use finding::*;
pub use graph::*;
pub use inventory::*;
pub use link::*;
pub use listed::*;
pub use report::*;
pub use run::*;
pub use settings::*;
pub use sketch::*;
pub use test::*;
pub use value::*;
pub use words::*;
