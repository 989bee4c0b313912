//! The entry points.

use perturbine_runtime::{Job, Launch, Runtime};

use crate::bulk::Samples;
use crate::cells::{Baseline, Survey};
use crate::design::Design;
use crate::{Calibration, Contrast, Error, Experiment, Options, calibration};

/// With fewer controls, a dispersion cannot come from them alone.
const FEW_CONTROLS: usize = 10;
/// Bulk samples are few, and their mean count is high.
const MOST_SAMPLES: usize = 1000;
const LEAST_BULK_COUNT: f64 = 10.0;

/// Tests each perturbation against the controls of its batches. The counts are read twice, and never held.
///
/// ```
/// use perturbine_contrast::{Options, contrast, simulate};
///
/// let (runtime, mut options) = (Default::default(), Options::default());
/// let knock_down = (0..100).map(|gene| if gene == 0 { -2.0 } else { 0.0 }).collect();
/// let experiment = simulate(&[("G001".into(), knock_down)], 200, &runtime)?;
/// options.control = "control".into();
/// let found = contrast(&experiment, &options, &runtime)?;
/// assert!(found.responses[0].z_scores[0] < -5.0);
/// # Ok::<(), perturbine_contrast::Error>(())
/// ```
///
/// # Errors
/// If the counts cannot be read or are not whole numbers, no cell is a control, or a size is past its limit.
pub fn contrast(experiment: &Experiment, options: &Options, runtime: &Runtime) -> Result<Contrast, Error> {
    runtime.run(|job| Fit::new(job, experiment, options)?.contrast(job))
}

/// What is known after a first reading of the counts.
pub struct Fit<'a> {
    experiment: &'a Experiment<'a>,
    options: &'a Options,
    design: Design,
    model: Model,
}

enum Model {
    Cells(Baseline),
    Bulk(Samples),
}

impl<'a> Fit<'a> {
    /// Measures the depths and the controls.
    ///
    /// # Errors
    /// As [`contrast`].
    pub fn new(job: Job, experiment: &'a Experiment<'a>, options: &'a Options) -> Result<Self, Error> {
        let mut design = Design::new(experiment, options)?;
        let (survey, account) = (Survey::new(job, experiment, &design)?, &mut design.account);
        let is_deep =
            account.used <= MOST_SAMPLES && survey.total >= LEAST_BULK_COUNT * (account.used * account.genes) as f64;
        account.bulk = options.bulk.unwrap_or(account.controls < FEW_CONTROLS || is_deep);
        let model = match account.bulk {
            true => Model::Bulk(Samples::new(job, experiment, &design)?),
            false => Model::Cells(Baseline::new(survey, experiment, &design)),
        };
        Ok(Self { experiment, options, design, model })
    }

    /// Tests each perturbation.
    ///
    /// # Errors
    /// As [`contrast`].
    pub fn contrast(&self, job: Job) -> Result<Contrast, Error> {
        self.test(job, &vec![1.0; self.design.members.len()])
    }

    /// The same with a [`Calibration`], if there are enough control cells. That reads the counts twice more.
    ///
    /// # Errors
    /// As [`contrast`].
    pub fn calibrated_contrast(&self, job: Job) -> Result<Contrast, Error> {
        let mut contrast = self.contrast(job)?;
        if let Some(design) = calibration::shams(&self.design).filter(|_| !self.design.account.bulk) {
            let baseline = Baseline::new(Survey::new(job, self.experiment, &design)?, self.experiment, &design);
            let (shams, _) = baseline.test(job, self.experiment, &design, &vec![1.0; design.members.len()])?;
            contrast.calibration = Some(Calibration::new(&design, &shams, &contrast.responses));
        }
        Ok(contrast)
    }

    /// The same on cells that are drawn again, within each guide and batch, with the job's random numbers.
    ///
    /// # Errors
    /// As [`contrast`].
    pub fn resample(&self, job: Job) -> Result<Contrast, Error> {
        self.test(job, &self.design.resample(job.random()))
    }

    fn test(&self, job: Job, copies: &[f32]) -> Result<Contrast, Error> {
        let Self { experiment, options, design, model } = self;
        let (responses, guides) = match model {
            Model::Cells(baseline) => baseline.test(job, experiment, design, copies)?,
            Model::Bulk(samples) => (samples.test(job, design, copies)?, Vec::new()),
        };
        Ok(Contrast::new(experiment, design, options, responses, guides))
    }
}
