//! `FUZZ_TARGET=NAME testdelta-fuzz [libFuzzer's arguments]`, or `testdelta-fuzz seeds FOLDER`. `fuzz/run` does both.

mod seeds;

use std::ffi::{CString, c_char, c_int};
use std::path::Path;
use std::sync::LazyLock;

use testdelta::fuzzing;

static TARGET: LazyLock<fn(&[u8])> =
    LazyLock::new(|| match std::env::var("FUZZ_TARGET").unwrap_or_default().as_str() {
        "configs" => fuzzing::configs,
        "inventories" => fuzzing::inventories,
        "report" => fuzzing::report,
        "results" => fuzzing::results,
        language if seeds::LANGUAGES.iter().any(|(name, _)| *name == language) => fuzzing::project,
        other => panic!("FUZZ_TARGET names no target: `{other}`"),
    });

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));

type Callback = unsafe extern "C" fn(*const u8, usize) -> c_int;

unsafe extern "C" {
    fn LLVMFuzzerTestOneInput(data: *const u8, size: usize) -> c_int;
    fn LLVMFuzzerRunDriver(argc: *mut c_int, argv: *mut *mut *mut c_char, callback: Callback) -> c_int;
}

/// With libFuzzer's own `main`, Rust would not catch a worker's stack overflow, and its input would be lost.
fn main() -> std::io::Result<()> {
    let arguments: Vec<_> = std::env::args().collect();
    if let [_, command, folder] = &arguments[..]
        && command == "seeds"
    {
        return seeds::write(Path::new(folder));
    }
    let mut count = arguments.len() as c_int;
    let pointers = arguments.into_iter().map(|argument| CString::new(argument).unwrap().into_raw());
    let mut pointers: Vec<_> = pointers.chain([std::ptr::null_mut()]).collect();
    // SAFETY: these are a C program's arguments, and they outlive the call.
    std::process::exit(unsafe { LLVMFuzzerRunDriver(&mut count, &mut pointers.as_mut_ptr(), LLVMFuzzerTestOneInput) })
}
