//! Tests through real git repositories and the real binary. One binary, so that it links once.

mod affected;
mod assertions;
mod cases;
mod compare;
mod diff;
mod docs;
mod first_run;
mod github;
mod identity;
mod input;
mod lang_go;
mod lang_js;
mod lang_php;
mod lang_python;
mod lang_rust;
mod lang_swift;
mod mcp;
mod released;
mod results;
mod scan;
mod scan_command;
mod support;
