//! Options by name. They are matched to the library's own structs when a call uses them, so none is listed here.

use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::ops::ControlFlow;

use perturbine::Runtime;
use perturbine::io::{ReadOptions, TableOptions};
use perturbine::nem::{self, Belief, DataOptions};
use perturbine::netprior::{self, EvaluateOptions, Matching};
use perturbine::report::Drawing;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{Fallible, create, guard, ptb_error, ptb_status};
use crate::pointers::{required, text, texts};

/// Is called when work starts and then every 50 ms, always on the calling thread. `total` is 0 if it is not known.
/// Return true to go on, or false to cancel. It must return: never throw or jump out of it.
pub type ptb_progress =
    Option<unsafe extern "C" fn(stage: *const c_char, done: usize, total: usize, context: *mut c_void) -> bool>;

/// The seed, threads and progress callback of a call, and its options by name.
///
/// Names and defaults are those of the command line, with _ for -. One object can serve both the reading and
/// the fit of an analysis. A call refuses any other name.
#[derive(Debug, Default)]
pub struct ptb_options {
    named: Map<String, Value>,
    prior: Vec<Belief>,
    seed: Option<u64>,
    threads: usize,
    progress: ptb_progress,
    context: Context,
}

#[derive(Debug, Default)]
struct Context(*mut c_void);

// SAFETY: it is only handed back to the callback, on the thread that made the call.
unsafe impl Sync for Context {}

/// Makes options that are all at their defaults.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_options_new(
    out: Option<&mut MaybeUninit<*mut ptb_options>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || Ok(ptb_options::default()))
}

/// Frees options.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_options_free(options: Option<Box<ptb_options>>) {
    drop(options);
}

/// Sets a number, such as "alpha" or "bootstrap".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_options_set_number(
    options: Option<&mut ptb_options>,
    name: *const c_char,
    value: f64,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    guard(error, || {
        // SAFETY: the header's contract.
        let name = unsafe { text(&name, "name") }?;
        match value {
            _ if !value.is_finite() => Err(ptb_error::argument(format!("{name} is {value}; it must be finite"))),
            _ if value == value as u64 as f64 => set(options, name, value as u64),
            _ => set(options, name, value),
        }
    })
}

/// Sets a switch, such as "absolute" or "null".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_options_set_flag(
    options: Option<&mut ptb_options>,
    name: *const c_char,
    value: bool,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    // SAFETY: the header's contract.
    guard(error, || set(options, unsafe { text(&name, "name") }?, value))
}

/// Sets a choice or a name, such as "method" to "em".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_options_set_text(
    options: Option<&mut ptb_options>,
    name: *const c_char,
    value: *const c_char,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    // SAFETY: the header's contract.
    guard(error, || unsafe { set(options, text(&name, "name")?, text(&value, "value")?) })
}

/// Sets a list of names, such as "columns".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_options_set_list(
    options: Option<&mut ptb_options>,
    name: *const c_char,
    values: *const *const c_char,
    count: usize,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    // SAFETY: the header's contract.
    guard(error, || unsafe { set(options, text(&name, "name")?, texts(&values, count, "values")?) })
}

/// Adds prior knowledge of one relation, for ptb_nem. Log odds of INFINITY require it, and of -INFINITY forbid it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_options_add_prior(
    options: Option<&mut ptb_options>,
    upstream: *const c_char,
    downstream: *const c_char,
    log_odds: f64,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    guard(error, || {
        // SAFETY: the header's contract.
        let (upstream, downstream) = unsafe { (text(&upstream, "upstream")?, text(&downstream, "downstream")?) };
        if log_odds.is_nan() {
            return Err(ptb_error::argument(format!("the log odds from {upstream} to {downstream} are NaN")));
        }
        let belief = Belief { upstream: upstream.into(), downstream: downstream.into(), log_odds };
        required(options, "options").map(|options| options.prior.push(belief))
    })
}

/// Sets the seed of every random choice. The default is 1.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_options_set_seed(
    options: Option<&mut ptb_options>,
    seed: u64,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    guard(error, || required(options, "options").map(|options| options.seed = Some(seed)))
}

/// Sets how many threads to use. The default, 0, uses every core.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_options_set_threads(
    options: Option<&mut ptb_options>,
    threads: usize,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    guard(error, || required(options, "options").map(|options| options.threads = threads))
}

/// Sets the progress callback, or with null removes it. `context` is kept, and handed to it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_options_set_progress(
    options: Option<&mut ptb_options>,
    progress: ptb_progress,
    context: *mut c_void,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    guard(error, || required(options, "options").map(|it| (it.progress, it.context) = (progress, Context(context))))
}

fn set(options: Option<&mut ptb_options>, name: &str, value: impl Into<Value>) -> Fallible {
    if ["seed", "threads", "prior"].contains(&name) {
        return Err(ptb_error::argument(format!("{name} has a function of its own")));
    }
    required(options, "options")?.named.insert(name.into(), value.into());
    Ok(())
}

/// One call's view of its options. It takes each struct that it needs, and gets its runtime once none is left over.
pub(crate) struct Settings<'a> {
    options: Option<&'a ptb_options>,
    named: perturbine::Settings,
    takes_prior: bool,
}

impl<'a> Settings<'a> {
    pub(crate) fn new(options: Option<&'a ptb_options>) -> Self {
        let named = perturbine::Settings::new(options.map(|options| options.named.clone()).unwrap_or_default());
        Self { options, named, takes_prior: false }
    }

    /// For any step from the files to a ranking.
    pub(crate) fn of_ranking(options: Option<&'a ptb_options>) -> Self {
        let mut settings = Self::new(options);
        settings.named.allow::<netprior::Options>().allow::<Matching>().allow::<ReadOptions>().allow::<TableOptions>();
        settings
    }

    /// For reading those files, which may be meant for an evaluation.
    pub(crate) fn of_screen(options: Option<&'a ptb_options>) -> Self {
        let mut settings = Self::of_ranking(options);
        settings.named.allow::<EvaluateOptions>();
        settings
    }

    /// For any step from the effects to a hierarchy.
    pub(crate) fn of_hierarchy(options: Option<&'a ptb_options>) -> Self {
        let mut settings = Self { takes_prior: true, ..Self::new(options) };
        settings.named.allow::<nem::Options>().allow::<Drawing>().allow::<DataOptions>().allow::<TableOptions>();
        settings
    }

    /// For a call that takes one struct.
    pub(crate) fn only<T: Default + Serialize + DeserializeOwned>(
        options: Option<&'a ptb_options>,
    ) -> Fallible<(T, Runtime<'a>)> {
        let mut settings = Self::new(options);
        Ok((settings.take()?, settings.runtime()?))
    }

    pub(crate) fn take<T: Default + Serialize + DeserializeOwned>(&mut self) -> Fallible<T> {
        Ok(self.named.take()?)
    }

    pub(crate) fn take_prior(&mut self) -> Vec<Belief> {
        self.takes_prior = true;
        self.options.map(|options| options.prior.clone()).unwrap_or_default()
    }

    pub(crate) fn runtime(self) -> Fallible<Runtime<'a>> {
        let runtime = Runtime::default();
        let Some(options) = self.options else { return Ok(runtime) };
        self.named.finish()?;
        if !options.prior.is_empty() && !self.takes_prior {
            return Err(ptb_error::argument("prior is not an option of this call"));
        }
        let seed = options.seed.unwrap_or(runtime.seed());
        Ok(runtime.with_seed(seed).with_threads(options.threads).on_progress(move |at| {
            let stage = CString::new(at.stage).unwrap_or_default();
            // SAFETY: whoever set the callback vouched for it and its context.
            let goes_on = unsafe {
                options.progress.is_none_or(|call| call(stage.as_ptr(), at.done, at.total, options.context.0))
            };
            if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        }))
    }
}
