//! Turning expression into effects (Markowetz et al. 2005 and 2007, section 4).

use derive_setters::Setters;
use itertools::Itertools;
use perturbine_runtime::BadOption;
use serde::{Deserialize, Serialize};

use super::Measurements;
use crate::{Error, Options};

/// Added to the misread and the total cells of a control, so that neither rate is ever zero.
const PSEUDOCOUNT: f64 = 20.0;

/// How expression becomes effects.
///
/// With both controls named, an effect is a value that falls back towards the negative control. With neither, the
/// values are log ratios against one control, and an effect is an outlier in its column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[setters(prefix = "with_", strip_option)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DiscretiseOptions {
    /// The name of the columns that were stimulated but not perturbed.
    #[setters(into)]
    pub positive_control: Option<String>,
    /// The name of the columns that were neither.
    #[setters(into)]
    pub negative_control: Option<String>,
    /// The base of the data's logarithms. Two controls need it; it has no default, since a wrong one goes unseen.
    pub log_base: Option<f64>,
    /// Two controls: only rows induced more than this many times are kept.
    pub fold: f64,
    /// Two controls: a value at or below cutoff · positive + (1 − cutoff) · negative is an effect.
    pub cutoff: f64,
    /// One control: a value more than this many standard deviations from its column's mean is an effect.
    pub deviations: f64,
    /// Effects seen in fewer experiments are left out.
    pub min_experiments: usize,
}

impl Default for DiscretiseOptions {
    fn default() -> Self {
        Self {
            positive_control: None,
            negative_control: None,
            log_base: None,
            fold: 2.0,
            cutoff: 0.7,
            deviations: 3.0,
            min_experiments: 0,
        }
    }
}

/// A binary matrix, and what was learnt in making it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Discretised {
    /// The effects, without the control columns.
    pub effects: Measurements,
    /// The false-positive rate among the positive controls, if there are any.
    pub alpha: Option<f64>,
    /// The false-negative rate among the negative controls, if there are any.
    pub beta: Option<f64>,
    /// The same two with half a pseudocount, as a prior needs them.
    measured: Option<(f64, f64)>,
    /// Rows given.
    pub rows: usize,
    /// Rows left out because the stimulus represses them more than `fold` times.
    pub repressed: usize,
    /// Rows left out because the stimulus changes them less, or a control was not measured.
    pub unchanged: usize,
    /// Rows left out because they show in fewer than `min_experiments`.
    pub rare: usize,
    /// The options used.
    pub options: DiscretiseOptions,
}

/// Decides which values of log `expression` are effects. Missing values stay missing.
///
/// # Errors
/// If an option is missing or out of range, a control is not found, a value is infinite, or no row is left.
pub fn discretise(expression: &Measurements, options: &DiscretiseOptions) -> Result<Discretised, Error> {
    options.check()?;
    for (effect, values) in expression.rows() {
        if let Some((column, &value)) = expression.columns().iter().zip(values).find(|cell| cell.1.is_infinite()) {
            let (effect, perturbation) = (effect.into(), column.clone());
            return Err(Error::Value { effect, perturbation, value, expected: "expression must be finite" });
        }
    }
    match (&options.positive_control, &options.negative_control, options.log_base) {
        (None, None, _) => one_control(expression, options),
        (Some(positive), Some(negative), Some(base)) => two_controls(expression, [positive, negative], base, options),
        (Some(_), Some(_), None) => Err(Error::Usage("two controls need log_base, the base of the data's logarithms")),
        _ => Err(Error::Usage("name both positive_control and negative_control, or neither")),
    }
    .and_then(|result| {
        if result.effects.rows().len() > 0 { Ok(result) } else { Err(Error::Empty("rows left after filtering")) }
    })
}

fn one_control(expression: &Measurements, options: &DiscretiseOptions) -> Result<Discretised, Error> {
    let values = || expression.rows().flat_map(|(_, row)| row);
    if values().all(|value| value.is_nan() || *value >= 0.0) && values().any(|&value| value > 1.0) {
        return Err(Error::Usage(
            "no value is negative, so these are not log ratios to a control; subtract the controls, or name them with \
             the options positive_control and negative_control",
        ));
    }
    let moments = |column: usize| {
        let values = expression.rows().map(|(_, row)| row[column]).filter(|value| !value.is_nan()).collect_vec();
        let centre = mean(values.iter().copied());
        let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
        (centre, (squares / (values.len() as f64 - 1.0)).sqrt())
    };
    let moments = (0..expression.columns().len()).map(moments).collect_vec();
    let mut result = Discretised::new(Measurements::new(expression.columns()), expression, options);
    for (effect, row) in expression.rows() {
        let calls = row
            .iter()
            .zip(&moments)
            .map(|(&x, (centre, spread))| call(x, (x - centre).abs() > options.deviations * spread));
        result.keep_if_common(effect, &calls.collect_vec())?;
    }
    Ok(result)
}

fn two_controls(
    expression: &Measurements,
    controls: [&String; 2],
    log_base: f64,
    options: &DiscretiseOptions,
) -> Result<Discretised, Error> {
    let names = expression.columns();
    if let Some(absent) = controls.into_iter().find(|control| !names.contains(control)) {
        return Err(Error::unknown(absent, "columns", names));
    }
    let [positive, negative] = controls.map(|control| names.iter().positions(|name| name == control).collect_vec());
    let perturbed = names.iter().positions(|name| !controls.contains(&name)).collect_vec();
    if perturbed.is_empty() {
        return Err(Error::Empty("columns besides the controls"));
    }

    let mut result = Discretised::new(Measurements::new(perturbed.iter().map(|&c| &names[c])), expression, options);
    let (mut positive_calls, mut negative_calls) = (Vec::new(), Vec::new());
    let least_change = options.fold.log(log_base);
    for (effect, row) in expression.rows() {
        let [high, low] = [&positive, &negative].map(|columns| mean(columns.iter().map(|&column| row[column])));
        if high - low > least_change {
            let threshold = options.cutoff * high + (1.0 - options.cutoff) * low;
            let calls = |columns: &[usize]| columns.iter().map(|&c| call(row[c], row[c] <= threshold)).collect_vec();
            positive_calls.extend(calls(&positive));
            negative_calls.extend(calls(&negative));
            result.keep_if_common(effect, &calls(&perturbed))?;
        } else if low - high > least_change {
            result.repressed += 1;
        } else {
            result.unchanged += 1;
        }
    }
    result.alpha = Some(error_rate(&positive_calls, 1.0, PSEUDOCOUNT));
    result.beta = Some(error_rate(&negative_calls, 0.0, PSEUDOCOUNT));
    result.measured = Some((error_rate(&positive_calls, 1.0, 0.5), error_rate(&negative_calls, 0.0, 0.5)));
    Ok(result)
}

fn call(value: f64, is_effect: bool) -> f64 {
    if value.is_nan() { value } else { f64::from(is_effect) }
}

/// Of the values that are not missing; NaN if there are none.
fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (count, sum) =
        values.filter(|value| !value.is_nan()).fold((0.0, 0.0), |(count, sum), x| (count + 1.0, sum + x));
    sum / count
}

fn error_rate(calls: &[f64], misread: f64, pseudocount: f64) -> f64 {
    let wrong = calls.iter().filter(|&&call| call == misread).count() as f64;
    (wrong + pseudocount) / (calls.iter().filter(|call| !call.is_nan()).count() as f64 + pseudocount)
}

impl Discretised {
    /// `options`, with the rates that the controls gave as the prior of their estimates.
    pub fn with_prior(&self, options: Options) -> Options {
        // Controls that are misread as often as not say nothing.
        let (prior_alpha, prior_beta) = self.measured.filter(|(alpha, beta)| alpha + beta < 1.0).unzip();
        Options { prior_alpha, prior_beta, ..options }
    }

    fn new(effects: Measurements, from: &Measurements, options: &DiscretiseOptions) -> Self {
        let (rows, options) = (from.rows().len(), options.clone());
        Self { effects, alpha: None, beta: None, measured: None, rows, repressed: 0, unchanged: 0, rare: 0, options }
    }

    fn keep_if_common(&mut self, effect: &str, calls: &[f64]) -> Result<(), Error> {
        if calls.iter().filter(|&&call| call == 1.0).count() < self.options.min_experiments {
            self.rare += 1;
            return Ok(());
        }
        self.effects.push(effect, calls)
    }
}

impl DiscretiseOptions {
    fn check(&self) -> Result<(), Error> {
        let Self { fold, cutoff, deviations, .. } = *self;
        let base = self.log_base.unwrap_or(2.0);
        BadOption::unless(base.is_finite() && base > 1.0, "log_base", base, "above 1")?;
        BadOption::unless(fold.is_finite() && fold >= 1.0, "fold", fold, "at least 1")?;
        BadOption::unless((0.0..=1.0).contains(&cutoff), "cutoff", cutoff, "from 0 to 1")?;
        BadOption::unless(deviations.is_finite() && deviations > 0.0, "deviations", deviations, "positive")?;
        if self.positive_control.is_some() && self.positive_control == self.negative_control {
            return Err(Error::Usage("positive_control and negative_control must differ"));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn controls(log_base: Option<f64>) -> DiscretiseOptions {
        let (positive_control, negative_control) = (Some("on".into()), Some("off".into()));
        DiscretiseOptions { positive_control, negative_control, log_base, cutoff: 0.75, ..Default::default() }
    }

    fn expression() -> Measurements {
        let mut matrix = Measurements::new(["off", "on", "on", "a", "b"]);
        matrix.push("induced", &[0.0, 2.0, 6.0, 3.0, 3.1]).unwrap();
        matrix.push("repressed", &[4.0, 0.0, 0.0, 1.0, 1.0]).unwrap();
        matrix.push("exactly twofold", &[0.0, 1.0, 1.0, 0.0, 0.0]).unwrap();
        matrix
    }

    #[test]
    fn two_controls_by_hand() {
        let result = discretise(&expression(), &controls(Some(2.0))).unwrap();
        assert_eq!(result.effects.rows().collect_vec(), [("induced", &[1.0, 0.0][..])]);
        assert_eq!((result.alpha, result.beta), (Some(21.0 / 22.0), Some(20.0 / 21.0)));
        assert_eq!((result.repressed, result.unchanged), (1, 1));
    }

    #[test]
    fn the_log_base_must_be_stated_and_matters() {
        assert!(discretise(&expression(), &controls(None)).unwrap_err().to_string().contains("log_base"));
        assert_eq!(discretise(&expression(), &controls(Some(10.0))).unwrap().effects.rows().len(), 2);
    }

    #[test]
    fn one_control_finds_outliers_of_either_sign_and_rare_effects_go() {
        let mut matrix = Measurements::new(["a", "b"]);
        (0..30).for_each(|row| matrix.push("flat", &[f64::from(row % 2), 0.0]).unwrap());
        matrix.push("both", &[50.0, -50.0]).unwrap();
        let result = discretise(&matrix, &DiscretiseOptions { min_experiments: 2, ..Default::default() }).unwrap();
        assert_eq!(result.effects.rows().collect_vec(), [("both", &[1.0, 1.0][..])]);
        assert_eq!(result.rare, 30);
    }
}
