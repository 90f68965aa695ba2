//! mimalloc for Rust and for tree-sitter, which allocates once for each node.
//! Only programs include this file: a library leaves the choice to its user.

use libmimalloc_sys::{mi_free, mi_malloc, mi_realloc, mi_zalloc};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut std::ffi::c_void {
    // SAFETY: mimalloc accepts any size, and refuses one that is too large.
    unsafe { mi_zalloc(count.saturating_mul(size)) }
}

/// # Safety
/// Must be called before tree-sitter allocates anything, and before any other thread starts.
pub unsafe fn share_with_tree_sitter() {
    let allocator = tree_sitter::Allocator { malloc: mi_malloc, calloc, realloc: mi_realloc, free: mi_free };
    // SAFETY: the caller's promise is the one that tree-sitter asks for.
    unsafe { tree_sitter::set_allocator(Some(allocator)) };
}
