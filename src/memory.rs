//! Staying within the memory that the process may have, and saying so when that fails.

use std::cell::Cell;
use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::limits;

/// A shorter text cannot take much memory to parse, and is spared the cost of counting.
const METERED_TEXT_BYTES: usize = 256 << 10;
/// Only one parse at a time grows beyond this.
const HEAVY_PARSE_BYTES: isize = 64 << 20;
/// What each worker needs of a capped address space: its stack, the allocators' reserves, and room to work.
const BYTES_FOR_A_THREAD: u64 = 512 << 20;

thread_local! {
    /// What this thread's parser holds, while that is counted.
    static PARSER_BYTES: Cell<Option<isize>> = const { Cell::new(None) };
}

/// For the allocator that the program gives to tree-sitter.
#[inline]
pub fn count_parser_bytes(change: impl FnOnce() -> isize) {
    if let Some(held) = PARSER_BYTES.get() {
        PARSER_BYTES.set(Some(held + change()));
    }
}

/// Watches the memory of one parse, until its tree is freed.
pub struct Meter {
    turn: Option<MutexGuard<'static, ()>>,
}

impl Meter {
    pub fn for_text(text: &str) -> Self {
        PARSER_BYTES.set((text.len() > METERED_TEXT_BYTES).then_some(0));
        Self { turn: None }
    }

    /// Whether the parse has just become a heavy one, and so has waited for any other to end.
    pub fn waited_its_turn(&mut self) -> bool {
        static HEAVY: Mutex<()> = Mutex::new(());
        let waits = self.turn.is_none() && PARSER_BYTES.get() > Some(HEAVY_PARSE_BYTES);
        if waits {
            self.turn = Some(HEAVY.lock().unwrap_or_else(PoisonError::into_inner));
        }
        waits
    }

    pub fn is_counting(&self) -> bool {
        PARSER_BYTES.get().is_some()
    }

    pub fn is_past_limit(&self) -> bool {
        PARSER_BYTES.get() > Some(limits::PARSE_BYTES)
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        PARSER_BYTES.set(None);
    }
}

/// Prepares for `ulimit -v` and `ulimit -d`. Gives the number of workers that fit, or 0, which leaves it to rayon.
pub fn fit_threads() -> usize {
    let Some(cap) = cap() else { return 0 };
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it sets one number. libgit2 uses glibc's allocator, which would reserve 64 MiB for each thread.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
    let asked_for =
        std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok()).filter(|count| *count > 0);
    let wanted = asked_for.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    wanted.min((cap / BYTES_FOR_A_THREAD).max(1) as usize)
}

#[cfg(unix)]
fn cap() -> Option<u64> {
    let cap_on = |resource| {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: it only writes to `limit`.
        let is_known = unsafe { libc::getrlimit(resource, &mut limit) } == 0;
        #[allow(clippy::unnecessary_cast, reason = "its width differs by platform")]
        (is_known && limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur as u64)
    };
    [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().filter_map(cap_on).min()
}

#[cfg(not(unix))]
fn cap() -> Option<u64> {
    None
}

/// Ends the program as one that could not finish, where Rust would abort. It allocates nothing.
pub fn run_out() -> ! {
    // Held to the end, so that no other thread says it again.
    let mut errors = std::io::stderr().lock();
    let _ = errors.write_all(
        b"testdelta: out of memory. Allow it more, or ask for less: `--no-dependencies` makes a scan, \
          its inventory and a comparison much smaller\n",
    );
    crate::interrupt::remove_draft();
    // SAFETY: it ends the process without running anything that might allocate.
    unsafe { libc::_exit(2) }
}
