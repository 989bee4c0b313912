//! The tables of a contrast, and of simulated cells.

use std::fmt::Write;

use itertools::Itertools;
use perturbine_runtime::Launch;
use rayon::prelude::*;

use super::graph::pairs;
use super::{Report, Table, findings};
use crate::contrast::{Contrast, Experiment, Response};
use crate::{CellDesign, Error, Runtime, nem};

impl Report {
    /// The tables `effects`, which [`crate::nem()`] takes, and `perturbations`; and `guides`, if any were given.
    ///
    /// # Errors
    /// If the threads cannot be had, or the caller cancels.
    pub fn of_contrast(contrast: &Contrast, runtime: &Runtime) -> Result<Self, Error> {
        let effects = runtime.run(|_| Ok::<_, Error>(effects(contrast)))?;
        let report = Self::new("contrast", runtime.seed(), &contrast.options).with([effects]);
        Ok(report.with_contrast(contrast).state("notes", &contrast.notes))
    }

    /// Adds `perturbations` and any `guides` and `calibration`, and under `counts` in the summary what became of the cells.
    pub fn with_contrast(self, contrast: &Contrast) -> Self {
        let (each, untested) = (contrast.responses.iter(), &contrast.account.untested);
        let rows = each.clone().map(Some).chain(untested.iter().map(|_| None));
        let own = |values: fn(&Response) -> &Vec<f32>| {
            rows.clone().map(move |it| it.and_then(|it| Some(decimals(values(it)[it.own_gene?]))).unwrap_or(f64::NAN))
        };
        let perturbations = Table::new("perturbations")
            .text("perturbation", each.map(|it| &it.name).chain(untested))
            .counts("cells", rows.clone().map(|it| it.map_or(0, |it| it.cells)))
            .numbers("own_log_fold_change", own(|it| &it.log_fold_changes))
            .numbers("own_z_score", own(|it| &it.z_scores))
            .integers("effects", rows.clone().map(|it| Some(it?.effects as i32)))
            .booleans("responded", rows.clone().map(|it| Some(it?.responded)));
        let calibration = contrast.calibration.as_ref().map(|it| {
            Table::new("calibration")
                .numbers("p_value", it.rates.iter().map(|rate| rate.p_value))
                .rounded("shams", it.rates.iter().map(|rate| rate.shams))
                .rounded("perturbations", it.rates.iter().map(|rate| rate.perturbations))
        });
        let each = contrast.guides.iter();
        let guides = Table::new("guides")
            .text("guide", each.clone().map(|it| &it.name))
            .text("perturbation", each.clone().map(|it| &contrast.responses[it.perturbation].name))
            .counts("cells", each.clone().map(|it| it.cells))
            .numbers("strength", each.clone().map(|it| (it.strength * 100.0).round() / 100.0))
            .text("verdict", each.map(|it| it.verdict.to_string()));
        let findings = self.findings().map(String::from).chain(findings::of_contrast(contrast)).collect_vec();
        self.with([perturbations])
            .with((guides.rows() > 0).then_some(guides))
            .with(calibration)
            .state("counts", &contrast.account)
            .state("findings", findings)
    }

    /// Cell Ranger's three files, the sample sheet `cells`, and `truth`.
    ///
    /// # Errors
    /// If the counts cannot be streamed.
    pub fn of_simulated_cells(
        (experiment, truth): &(Experiment, nem::Simulation),
        design: &CellDesign,
        runtime: &Runtime,
    ) -> Result<Self, Error> {
        let ((genes, cells), mut lines, mut count) = (experiment.counts.shape(), String::new(), 0);
        runtime.run(|job| {
            experiment.counts.stream(job, &mut |entries| {
                entries.by_cells(|cell, rows, values| {
                    rows.iter()
                        .zip(values)
                        .for_each(|(row, value)| _ = writeln!(lines, "{} {} {value}", row + 1, cell + 1));
                    count += rows.len();
                });
            })
        })?;
        let names = (1..=cells).map(|cell| format!("cell{cell}")).collect_vec();
        let sheet = Table::new("cells").text("cell", &names).text("perturbation", experiment.perturbations.labels());
        let sheet = experiment.batches.iter().fold(sheet, |sheet, batches| sheet.text("batch", batches.labels()));
        let mut report = Self::new("simulate cells", runtime.seed(), design);
        report.documents = vec![
            (
                "matrix.mtx",
                format!("%%MatrixMarket matrix coordinate integer general\n{genes} {cells} {count}\n{lines}"),
            ),
            (
                "features.tsv",
                experiment.genes.iter().map(|it| format!("{0}\t{0}\tGene Expression\n", it.name)).collect(),
            ),
            ("barcodes.tsv", names.join("\n") + "\n"),
        ];
        Ok(report.with([sheet, pairs("truth", &truth.genes, truth.truth.edges())]))
    }
}

fn effects(contrast: &Contrast) -> Table {
    let (responses, genes) = (&contrast.responses, contrast.genes.len());
    let mut columns = [(); 5].map(|()| vec![0.0; responses.len() * genes]);
    let [changes, errors, z_scores, raw, adjusted] =
        columns.each_mut().map(|column| column.par_chunks_mut(genes.max(1)));
    (responses, changes, errors, z_scores, raw, adjusted).into_par_iter().for_each(
        |(it, changes, errors, z_scores, raw, adjusted)| {
            for (to, from) in [(changes, &it.log_fold_changes), (errors, &it.standard_errors), (z_scores, &it.z_scores)]
            {
                to.iter_mut().zip(from).for_each(|(to, &from)| *to = decimals(from));
            }
            let p_values = it.p_values();
            for (to, from) in [(raw, &p_values), (adjusted, &Response::adjust(&p_values))] {
                to.iter_mut().zip(from).for_each(|(to, &from)| *to = digits(from));
            }
        },
    );
    let names = responses.iter().map(|it| it.name.clone()).collect_vec();
    let table = Table::new("effects")
        .names("perturbation", names, (0..responses.len()).flat_map(|at| std::iter::repeat_n(at, genes)))
        .names("gene", &contrast.genes[..], (0..responses.len()).flat_map(|_| 0..genes));
    let titles = ["log_fold_change", "standard_error", "z_score", "p_value", "adjusted_p_value"];
    titles.into_iter().zip(columns).fold(table, |table, (title, values)| table.numbers(title, values))
}

/// Four decimals are more than any of these is known to.
fn decimals(value: f32) -> f64 {
    (f64::from(value) * 1e4).round() / 1e4
}

/// Four significant digits of a probability, as far down as a power of ten is exact.
fn digits(value: f64) -> f64 {
    let scale =
        std::iter::successors(Some(1e4), |scale| Some(scale * 10.0)).take(19).find(|scale| value * scale >= 1e3);
    scale.map_or(value, |scale| (value * scale).round() / scale)
}
