//! Matching the tests of two inventories.
