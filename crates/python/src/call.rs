//! The life of a call: its options, the interpreter lock, progress, Ctrl-C and errors.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use perturbine::io::Reader;
use perturbine::{Error, Progress, Report, Runtime, Settings};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

use crate::result;

#[derive(FromPyObject)]
pub(crate) struct Call {
    /// A JSON object.
    options: String,
    seed: Option<u64>,
    threads: usize,
    progress: Py<PyAny>,
}

impl Call {
    /// Takes the options of one struct, and refuses any others.
    pub(crate) fn only<T: Default + serde::Serialize + serde::de::DeserializeOwned>(
        mut settings: Settings,
    ) -> Result<T, Error> {
        let taken = settings.take()?;
        settings.finish().map(|()| taken)
    }

    /// Runs `work` without the interpreter lock.
    pub(crate) fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(Settings, &Runtime) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let given = serde_json::from_str(&self.options).map_err(|cause| PyValueError::new_err(cause.to_string()))?;
        let raised = OnceLock::new();
        let tell = |at: Progress| {
            let told = Python::attach(|py| {
                py.check_signals().and_then(|()| self.progress.call1(py, (at.stage, at.done, at.total)).map(drop))
            });
            told.map_or_else(|error| ControlFlow::Break(_ = raised.set(error)), ControlFlow::Continue)
        };
        let runtime = Runtime::default()
            .with_seed(self.seed.unwrap_or(Runtime::default().seed()))
            .with_threads(self.threads)
            .on_progress(tell);
        let outcome = py.detach(|| work(Settings::new(given), &runtime));
        drop(runtime);
        raised.into_inner().map_or_else(|| outcome.map_err(exception), Err)
    }

    /// The same for work that reads tables and makes a report.
    pub(crate) fn report<'py>(
        &self,
        py: Python<'py>,
        work: impl FnOnce(Settings, &Reader, &Runtime) -> Result<Report, Error> + Send,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (page, report) = self.run(py, |mut settings, runtime| {
            let reader = Reader::new(settings.take()?);
            let report = work(settings, &reader, runtime)?.state("columns", reader.account());
            Ok((report.page(), report))
        })?;
        result::to_python(py, report, page)
    }
}

fn exception(error: Error) -> PyErr {
    match &error {
        // The kind chooses among OSError's subclasses, such as FileNotFoundError.
        Error::Io { source, .. } => std::io::Error::new(source.kind(), error.to_string()).into(),
        Error::Runtime(_) => PyOSError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}
