//! JUnit results, joined to the declared tests.
