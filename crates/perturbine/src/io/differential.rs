//! Long tables of differential expression, with a row for each perturbation and gene.

use foldhash::HashMap;
use perturbine_runtime::Job;

use super::columns::{Columns, Role, Values};
use super::samples;
use super::table::{Refusal, Row, Table};
use crate::Error;
use crate::nem::{Change, Data, DataOptions, DifferentialBuilder, Effects};

pub(super) const ROLES: [Role; 7] = [
    Role::Gene,
    Role::LogFoldChange,
    Role::FoldChange,
    Role::ZScore,
    Role::StandardError,
    Role::PValue,
    Role::AdjustedPValue,
];

/// Whether a table has changes beside their tests or their perturbations, and so is no matrix.
pub(super) fn is_long(columns: &Columns) -> bool {
    use Role::*;
    let has = |roles: &[Role]| {
        roles.iter().any(|&role| columns.settled(role).is_some_and(|it| it.is_some()))
            || !columns.free(|it| it.is(roles) && it.values != Values::Flags).is_empty()
    };
    let has_perturbations = !columns.free(|it| it.is(&[Perturbation]) && it.values.has_text()).is_empty();
    has(&[LogFoldChange, FoldChange, ZScore, Size])
        && (columns.has(PValue) || columns.has(AdjustedPValue) || has_perturbations && columns.has(Gene))
        || columns.settled(Perturbation).flatten().is_some()
        || [LogFoldChange, FoldChange, ZScore].iter().any(|&role| columns.settled(role).flatten().is_some())
}

/// Reads one table that names its perturbations, or several that are named by them.
pub(super) fn read<'a>(
    job: Job,
    mut tables: impl ExactSizeIterator<Item = Result<Table<'a>, Error>>,
    options: &DataOptions,
) -> Result<Effects, Error> {
    let (mut builder, mut genes) = (DifferentialBuilder::new(options)?, Genes::default());
    let is_one = tables.len() == 1;
    while let Some(mut table) = tables.next().transpose()? {
        let chosen = table.choose(|columns| Chosen::new(columns, is_one, options.data))?;
        let file = table.source.name_and_extensions().0;
        table.for_each(job, |row| {
            let perturbation = chosen.perturbation.map_or(Ok(file.as_str()), |column| row.name(column))?;
            Ok(builder.add(perturbation, genes.name(row, &chosen)?, chosen.change(row)?)?)
        })?;
        if tables.len() > 0 {
            continue;
        }
        if is_one && table.columns.all[chosen.gene].is(&[Role::Key]) && builder.shares_no_gene() {
            return Err(table.error(
                "no two perturbations have a row name in common, as happens when rbind makes them unique; \
                 keep the genes in a column of their own",
            ));
        }
        let names = samples::perturbations(job, &table.source, &builder.perturbations())?;
        table.decisions.push(match builder.is_significant_only() {
            true => "only significant rows are listed, so a pair without a row is a small change".into(),
            false => "all tested rows are listed, so a pair without a row is missing".into(),
        });
        return builder.finish_as(&names).map_err(|error| if is_one { table.error(error) } else { error.into() });
    }
    Ok(builder.finish()?)
}

struct Chosen {
    perturbation: Option<usize>,
    gene: usize,
    identifier: Option<usize>,
    log_fold_change: Option<usize>,
    ratio: Option<usize>,
    z_score: Option<usize>,
    standard_error: Option<usize>,
    p_value: Option<usize>,
    adjusted_p_value: Option<usize>,
}

impl Chosen {
    fn new(columns: &mut Columns, names_perturbations: bool, data: Data) -> Result<Self, String> {
        use Role::*;
        let is_unsettled = |columns: &Columns, role| columns.settled(role).flatten().is_none();
        let log_fold_change = if is_unsettled(columns, FoldChange) { columns.find(LogFoldChange)? } else { None };
        let ratio = if log_fold_change.is_none() { columns.find(FoldChange)? } else { None };
        let log_fold_change = if ratio.is_none() { columns.find_as(LogFoldChange, &[Size])? } else { None };
        let (p_value, adjusted_p_value) = (columns.find(PValue)?, columns.find(AdjustedPValue)?);
        let z_score = columns.find(ZScore)?;
        let has_change = log_fold_change.or(ratio).is_some();
        let standard_error = if p_value.or(z_score).is_none() { columns.find(StandardError)? } else { None };
        if !has_change && z_score.is_none() {
            return Err(columns.cannot_tell(LogFoldChange));
        }
        let is_tested = p_value.or(adjusted_p_value).or(z_score).or(standard_error).is_some();
        if !is_tested && !matches!(data, Data::Auto | Data::LogFoldChanges) {
            return Err(columns.cannot_tell(PValue));
        }

        let mut perturbation = if names_perturbations { columns.find(Perturbation)? } else { None };
        // Beside a regulator, a target is what was measured.
        columns.genes()?;
        columns.find_as(Gene, &[To])?;
        let gene = columns.require_genes()?;
        if names_perturbations {
            let others = columns.free(|it| it.values.has_text() && !it.name.is_known());
            perturbation = Some(
                columns
                    .exactly_one(Perturbation, &others)
                    .map_err(|cause| cause + ". Or give several files, each named by its perturbation")?,
            );
        }
        let identifier = columns.free(|it| it.is(&[Identifier])).first().copied();
        columns.settle(Identifier, identifier);
        Ok(Self {
            perturbation,
            gene,
            identifier,
            log_fold_change,
            ratio,
            z_score,
            standard_error,
            p_value,
            adjusted_p_value,
        })
    }

    fn change(&self, row: &Row) -> Result<Change, Refusal> {
        let number = |column: Option<usize>| column.map(|column| row.number(column)).transpose();
        let ratio = number(self.ratio)?;
        if ratio.is_some_and(|ratio| ratio < 0.0) {
            return Err("a fold_change is negative, so it is no ratio; if it is a log, name it with the option \
                        log_fold_change_column"
                .into());
        }
        let mut change = Change::default();
        change.log_fold_change = number(self.log_fold_change)?.or(ratio.map(f64::log2));
        let of_error = number(self.standard_error)?.zip(change.log_fold_change).map(|(error, size)| size / error);
        change.z_score = number(self.z_score)?.or(of_error);
        (change.p_value, change.adjusted_p_value) = (number(self.p_value)?, number(self.adjusted_p_value)?);
        Ok(change)
    }
}

/// Names genes by their symbols. Where two share one, or one has none, the identifier tells them apart.
#[derive(Default)]
struct Genes {
    identifiers: HashMap<String, String>,
    joined: String,
}

impl Genes {
    fn name<'a>(&'a mut self, row: &Row<'a>, chosen: &Chosen) -> Result<&'a str, Refusal> {
        let Some(column) = chosen.identifier else { return row.name(chosen.gene) };
        let (symbol, identifier) = (row.text(chosen.gene), row.text(column));
        if symbol.is_empty() {
            return row.name(column);
        }
        if !self.identifiers.contains_key(symbol) {
            self.identifiers.insert(symbol.into(), identifier.into());
        }
        if self.identifiers[symbol] == identifier {
            return row.name(chosen.gene);
        }
        self.joined = format!("{} ({identifier})", row.name(chosen.gene)?);
        Ok(&self.joined)
    }
}
