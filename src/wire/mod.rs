//! The versioned JSON formats.
