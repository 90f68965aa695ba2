//! The threads that all parallel work runs on.

use std::cmp::Reverse;
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::limits;

/// Runs `work` on threads whose stacks are deep enough for any tree within the limits.
pub fn on_workers<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: OnceLock<rayon::ThreadPool> = OnceLock::new();
    let build = || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(crate::memory::fit_threads());
        pool.stack_size(limits::STACK_BYTES).build().expect("the system can start threads")
    };
    POOL.get_or_init(build).install(work)
}

/// Maps `items` on all cores and keeps their order. The largest start first, so that no core is left waiting for one at the end.
pub fn largest_first<T: Send + Sync, R: Send>(
    items: Vec<T>,
    size: impl Fn(&T) -> u64 + Sync,
    map: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let mut queue: Vec<_> = items.into_par_iter().enumerate().map(|(rank, item)| (size(&item), rank, item)).collect();
    queue.sort_by_key(|(size, ..)| Reverse(*size));
    let mut done: Vec<_> = queue.into_iter().par_bridge().map(|(_, rank, item)| (rank, map(item))).collect();
    done.sort_unstable_by_key(|(rank, _)| *rank);
    done.into_iter().map(|(_, result)| result).collect()
}
