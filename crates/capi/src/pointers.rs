//! From the caller's pointers to slices and text. Everything that can be checked is; the rest is the header's contract.
//!
//! A pointer is taken by reference, so what it points to cannot outlive the argument that holds it.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};

use crate::error::{Fallible, ptb_error};

/// No real matrix has more rows or columns, and naming more by their index would exhaust memory.
const MAX_NAMES: usize = 10_000_000;
/// No real array is longer.
const MAX_LENGTH: u64 = 1 << 36;

pub(crate) fn required<T>(pointer: Option<T>, what: &str) -> Fallible<T> {
    pointer.ok_or_else(|| ptb_error::argument(format!("{what} is null")))
}

pub(crate) fn at_most(count: usize, limit: usize, what: &str) -> Fallible {
    match count <= limit {
        true => Ok(()),
        false => Err(ptb_error::argument(format!("{what}: {count} is more than the limit of {limit}"))),
    }
}

/// The variant whose number is `value`, where `all` lists them with their numbers.
pub(crate) fn variant<T: Copy>(value: i32, all: &[T], number: fn(T) -> i32, what: &str) -> Fallible<T> {
    let found = all.iter().copied().find(|&variant| number(variant) == value);
    found.ok_or_else(|| ptb_error::argument(format!("{value} is not a {what}")))
}

/// `pointer` must be null, or valid for `length` values.
pub(crate) unsafe fn array<'a, T>(pointer: &'a *const T, length: usize, what: &str) -> Fallible<&'a [T]> {
    at_most(length, MAX_LENGTH.min(isize::MAX as u64 / size_of::<T>() as u64) as usize, what)?;
    if length == 0 {
        return Ok(&[]);
    }
    required((!pointer.is_null()).then_some(()), what)?;
    // SAFETY: it is not null, the size fits an `isize`, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(*pointer, length) })
}

/// `pointer` must be null, or end in a NUL.
pub(crate) unsafe fn text<'a>(pointer: &'a *const c_char, what: &str) -> Fallible<&'a str> {
    required((!pointer.is_null()).then_some(()), what)?;
    // SAFETY: it is not null, and the caller vouches for the rest.
    let text = unsafe { CStr::from_ptr(*pointer) };
    text.to_str().map_err(|_| ptb_error::argument(format!("{what} is not UTF-8: {}", text.to_string_lossy())))
}

/// `pointer` must be null, or valid for `length` texts.
pub(crate) unsafe fn texts<'a>(pointer: &'a *const *const c_char, length: usize, what: &str) -> Fallible<Vec<&'a str>> {
    let each = format!("one of {what}");
    // SAFETY: the caller vouches for the array and for each text.
    unsafe { array(pointer, length, what)?.iter().map(|pointer| text(pointer, &each)).collect() }
}

/// As [`texts`], but null names things by their index.
pub(crate) unsafe fn names<'a>(
    pointer: &'a *const *const c_char,
    length: usize,
    what: &str,
) -> Fallible<Vec<Cow<'a, str>>> {
    at_most(length, MAX_NAMES, what)?;
    if pointer.is_null() {
        return Ok((0..length).map(|index| index.to_string().into()).collect());
    }
    // SAFETY: the caller vouches for it.
    Ok(unsafe { texts(pointer, length, what) }?.into_iter().map(Cow::Borrowed).collect())
}
