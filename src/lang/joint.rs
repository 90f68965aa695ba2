//! A value that is made once from many files, by all the threads that need it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Like `OnceLock`, but a thread that would wait for the first reads a share of the files instead.
/// rayon cannot do this: a thread that steals work while it holds the lock may come to wait for itself.
pub struct Joint<T> {
    taken: AtomicUsize,
    value: OnceLock<T>,
}

impl<T> Default for Joint<T> {
    fn default() -> Self {
        Self { taken: AtomicUsize::new(0), value: OnceLock::new() }
    }
}

impl<T> Joint<T> {
    /// Every caller gives the same `files`. `read` fills a cache that `make` then draws on.
    pub fn get_or_init<F, R>(
        &self,
        files: impl IntoIterator<Item = F>,
        read: impl Fn(F) -> R,
        make: impl FnOnce() -> T,
    ) -> &T {
        let (mut files, mut passed) = (files.into_iter(), 0);
        while self.value.get().is_none() {
            let rank = self.taken.fetch_add(1, Ordering::Relaxed);
            let Some(file) = files.nth(rank - passed) else { break };
            passed = rank + 1;
            read(file);
        }
        self.value.get_or_init(make)
    }
}
