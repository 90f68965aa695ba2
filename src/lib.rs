//! Tells a reviewer what a change did to the tests.
//!
//! [`scan`] lists the tests of a revision, [`diff_inventories`] matches two such lists, and
//! [`format_diff_markdown`] writes the result for a reader.

#![warn(missing_docs, unnameable_types)]

mod affected;
mod api;
#[doc(hidden)]
#[cfg(not(fuzzing))]
pub mod cli;
mod compare;
mod config;
mod diff;
mod error;
mod evidence;
mod files;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod github;
mod history;
mod identity;
mod interrupt;
mod lang;
mod limits;
mod links;
mod mcp;
mod memory;
mod model;
mod paths;
mod reach;
mod render;
mod results;
mod rules;
mod scan;
mod snapshot;
mod syntax;
mod wire;
mod workers;

pub use api::{Change, Diff, Inventory, ScanOptions, Test, diff_inventories, format_diff_markdown, scan};
pub use error::{Error, Result};
pub use model::{Kind, State};

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
mod manual {}
