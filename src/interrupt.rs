//! Removing a half-written file when the process is ended early.

use std::ffi::{CString, c_char};
use std::path::Path;
use std::sync::atomic::{AtomicPtr, Ordering};

/// The path of the latest draft. Its name is random, so it does no harm once the draft is gone.
static DRAFT: AtomicPtr<c_char> = AtomicPtr::new(std::ptr::null_mut());

/// Call it before the file is made.
pub fn watch(draft: &Path) {
    #[cfg(unix)]
    {
        static HANDLERS: std::sync::Once = std::sync::Once::new();
        HANDLERS.call_once(handle_signals);
    }
    if let Ok(path) = CString::new(draft.as_os_str().as_encoded_bytes()) {
        // Never freed, since a handler may be reading it.
        DRAFT.store(path.into_raw(), Ordering::SeqCst);
    }
}

/// Safe to call in a signal handler.
pub fn remove_draft() {
    let path = DRAFT.load(Ordering::SeqCst);
    if !path.is_null() {
        // SAFETY: it is a C string that is never freed.
        unsafe { libc::unlink(path) };
    }
}

#[cfg(unix)]
fn handle_signals() {
    extern "C" fn end(signal: libc::c_int) {
        remove_draft();
        // SAFETY: both may be called in a handler. The parent then sees which signal ended the process.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGXFSZ] {
        // SAFETY: `end` calls only what a handler may.
        unsafe {
            // What the parent told us to ignore, as `nohup` does, stays ignored.
            if libc::signal(signal, end as *const () as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}
