//! The whole pipeline, from two revisions to a report.
