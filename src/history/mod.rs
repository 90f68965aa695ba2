//! A test through many commits.
