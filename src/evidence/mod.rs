//! What else the rules must know, read for changed tests only.
