use std::process::ExitCode;

use libmimalloc_sys::{mi_free, mi_malloc, mi_realloc, mi_zalloc};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut std::ffi::c_void {
    // SAFETY: mimalloc accepts any size, and refuses one that is too large.
    unsafe { mi_zalloc(count.saturating_mul(size)) }
}

fn main() -> ExitCode {
    // SAFETY: tree-sitter has allocated nothing yet, and no other thread exists.
    unsafe {
        tree_sitter::set_allocator(Some(tree_sitter::Allocator {
            malloc: mi_malloc,
            calloc,
            realloc: mi_realloc,
            free: mi_free,
        }))
    };
    testdelta::cli::main()
}
