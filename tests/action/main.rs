//! The checks of the Action that need tools beyond Rust and git: act, and GitHub's OpenAPI description.
//!
//! `cargo test` leaves this target out. `.ci/action` installs the tools and runs it.

// Only a part of what the main tests share is used here.
#![allow(dead_code)]

#[path = "../it/github/fake.rs"]
mod fake;
#[path = "../it/github/openapi.rs"]
mod openapi;
#[path = "../it/support.rs"]
mod support;
#[path = "../it/github/world.rs"]
mod world;

mod act;
mod description;
