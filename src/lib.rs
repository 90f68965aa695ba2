//! Tells a reviewer what a change did to the tests.

#![allow(dead_code, unused_imports)]

#[doc(hidden)]
pub mod cli;
mod compare;
mod config;
mod diff;
mod error;
mod evidence;
mod github;
mod history;
mod lang;
mod limits;
mod mcp;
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

pub use error::{Error, Result};
