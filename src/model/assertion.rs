//! What a test checks.

/// What the rules must know of one test, read only for tests that changed.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Detail {}
