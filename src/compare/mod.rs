//! The whole pipeline, from two snapshots to a report.

mod revisions;

pub use revisions::{Revisions, Sides};
