//! The Action's two halves: `analysis` runs unprivileged on a change, and `relay` posts what a finished run left.

pub mod analysis;
mod annotations;
mod api;
mod artifact;
mod checkout;
mod client;
mod commenter;
mod context;
mod event;
mod lines;
pub mod log;
pub mod relay;
mod revisions;
mod sticky;
mod workflow_run;

pub use commenter::Commenter;
