//! The C interface of Perturbine. Each function checks its pointers, calls the library and returns a status.
//!
//! `include/perturbine.h` is generated from this crate. Its opening comment, which `cbindgen.toml` holds, is the one
//! safety contract of all the functions here.

#![allow(unsafe_code, reason = "this is the boundary")]
#![allow(non_camel_case_types, reason = "types have the names that C sees")]
#![allow(clippy::missing_safety_doc, reason = "the header states the contract once")]

mod counts;
mod edges;
mod effects;
mod error;
mod hierarchy;
mod inputs;
mod laplacian;
mod matrix;
mod options;
mod pointers;
mod ranking;
mod result;
mod table;

use std::ffi::c_char;

pub use counts::*;
pub use edges::*;
pub use effects::*;
pub use error::*;
pub use hierarchy::*;
pub use inputs::*;
pub use laplacian::*;
pub use matrix::*;
pub use options::*;
pub use ranking::*;
pub use result::*;
pub use table::*;

/// The library's version, such as "0.1.0". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
