//! What a comparison has to say, and no more than a comment needs.

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Report {}
