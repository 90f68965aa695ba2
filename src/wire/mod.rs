//! The versioned JSON formats.

mod report;

pub use report::ReportFile;
