//! The file readers, on small files of our own making.

#![cfg(feature = "io")]

mod any_bytes;
mod as_saved;
mod formats;
mod packed;
mod read;
mod roles;
