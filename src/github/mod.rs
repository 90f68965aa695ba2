//! The two halves of the GitHub Action.
