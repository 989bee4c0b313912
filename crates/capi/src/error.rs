//! Statuses, errors, and the guard around every entry.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use crate::pointers::required;

/// How a call ended.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ptb_status {
    /// It succeeded.
    PtbOk = 0,
    /// A pointer, size, enum value or option was not what the call takes.
    PtbBadArgument = 1,
    /// The library refused the data, a file or an option's value.
    PtbBadInput = 2,
    /// The progress callback asked to stop.
    PtbCancelled = 3,
    /// The solver did not meet its tolerance. Its last iterate was written.
    PtbNotConverged = 4,
    /// A bug in Perturbine.
    PtbInternal = 5,
}

/// Why a call failed.
#[derive(Debug)]
pub struct ptb_error {
    status: ptb_status,
    message: CString,
}

/// The cause, in a sentence. Null gives empty text.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_error_message(error: Option<&ptb_error>) -> *const c_char {
    error.map_or(c"", |error| &error.message).as_ptr()
}

/// Frees an error.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_error_free(error: Option<Box<ptb_error>>) {
    drop(error);
}

pub(crate) type Fallible<T = ()> = Result<T, ptb_error>;

impl ptb_error {
    pub(crate) fn new(status: ptb_status, message: impl ToString) -> Self {
        Self { status, message: CString::new(message.to_string().replace('\0', " ")).unwrap_or_default() }
    }

    pub(crate) fn argument(message: impl ToString) -> Self {
        Self::new(ptb_status::PtbBadArgument, message)
    }
}

impl<E: Into<perturbine::Error>> From<E> for ptb_error {
    fn from(error: E) -> Self {
        let error = error.into();
        let status = match error {
            perturbine::Error::Cancelled => ptb_status::PtbCancelled,
            perturbine::Error::Setting(_) => ptb_status::PtbBadArgument,
            _ => ptb_status::PtbBadInput,
        };
        Self::new(status, error)
    }
}

/// Runs the body of an entry, and turns its failure or panic into a status.
pub(crate) fn guard(error: Option<&mut MaybeUninit<*mut ptb_error>>, body: impl FnOnce() -> Fallible) -> ptb_status {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(ptb_error::new(ptb_status::PtbInternal, format!("a bug in Perturbine: {}", cause.unwrap_or("it panicked"))))
    });
    let status = outcome.as_ref().err().map_or(ptb_status::PtbOk, |failure| failure.status);
    if let Some(error) = error {
        error.write(outcome.err().map_or(ptr::null_mut(), |failure| Box::into_raw(Box::new(failure))));
    }
    status
}

/// [`guard`] for an entry that hands out a new handle.
pub(crate) fn create<T>(
    out: Option<&mut MaybeUninit<*mut T>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
    body: impl FnOnce() -> Fallible<T>,
) -> ptb_status {
    guard(error, || {
        let out = required(out, "out")?.write(ptr::null_mut());
        *out = Box::into_raw(Box::new(body()?));
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        let mut error = MaybeUninit::uninit();
        assert_eq!(guard(Some(&mut error), || panic!("broken")), ptb_status::PtbInternal);
        // SAFETY: the guard has just boxed it.
        assert_eq!(unsafe { Box::from_raw(error.assume_init()) }.message, c"a bug in Perturbine: broken");
    }
}
