//! What names a test beyond one inventory: its repository, and the links that authors declare.

pub mod links_file;
mod repository;
pub mod store;

pub use repository::repository_key;
