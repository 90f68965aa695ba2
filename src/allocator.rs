//! mimalloc for Rust and for tree-sitter, which allocates once for each node.
//! Only programs include this file: a library leaves the choice to its user.

use std::ffi::{c_int, c_void};

use libmimalloc_sys::{mi_free, mi_malloc, mi_realloc, mi_register_error, mi_usable_size, mi_zalloc};
use testdelta::cli::{count_parser_bytes, run_out};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Counts a block that was just allocated (1) or is about to be freed (-1).
unsafe fn counted(block: *mut c_void, sign: isize) -> *mut c_void {
    // SAFETY: the caller's block is mimalloc's own, or null.
    count_parser_bytes(|| sign * unsafe { mi_usable_size(block) } as isize);
    block
}

unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
    // SAFETY: mimalloc accepts any size, and refuses one that is too large.
    unsafe { counted(mi_malloc(size), 1) }
}

unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    // SAFETY: as for `malloc`.
    unsafe { counted(mi_zalloc(count.saturating_mul(size)), 1) }
}

unsafe extern "C" fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: tree-sitter hands back only what it got here.
    unsafe { counted(mi_realloc(counted(block, -1), size), 1) }
}

unsafe extern "C" fn free(block: *mut c_void) {
    // SAFETY: as for `realloc`.
    unsafe { mi_free(counted(block, -1)) }
}

extern "C" fn on_error(error: c_int, _: *mut c_void) {
    if error == libc::ENOMEM {
        run_out();
    }
}

/// # Safety
/// Must be called before tree-sitter allocates anything, and before any other thread starts.
pub unsafe fn share_with_tree_sitter() {
    // SAFETY: the caller's promise is the one that both ask for.
    unsafe {
        mi_register_error(Some(on_error), std::ptr::null_mut());
        tree_sitter::set_allocator(Some(tree_sitter::Allocator { malloc, calloc, realloc, free }));
    }
}
