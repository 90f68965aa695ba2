//! The threads that all parallel work runs on.

use std::sync::OnceLock;

use crate::limits;

/// Runs `work` on threads whose stacks are deep enough for any tree within the limits.
pub fn on_workers<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: OnceLock<rayon::ThreadPool> = OnceLock::new();
    let build = || {
        rayon::ThreadPoolBuilder::new().stack_size(limits::STACK_BYTES).build().expect("the system can start threads")
    };
    POOL.get_or_init(build).install(work)
}
