//! The entry point: which models run, on what.

mod assemble;
mod result;

use itertools::Itertools;
use perturbine_runtime::{Job, Launch, Runtime};
use rayon::prelude::*;

pub use self::result::{FixedEffect, HitList, NetworkWeight, Phenotype, Ranking, ScoredGene, SetRanking};
use crate::crossfit::{Covariates, Crossfit};
use crate::networks::Networks;
use crate::{Direction, Error, Method, Options, Screen, em, hits};

/// Ranks the genes of a screen: by how much they resemble the known hits, and by whether their own phenotypes are real.
///
/// ```
/// use perturbine_netprior::{Design, Options, Screen, prioritise, simulate};
/// use perturbine_runtime::Runtime;
///
/// let runtime = Runtime::default();
/// let screen = Screen::join(simulate(&Design::default(), &runtime)?.inputs, &runtime)?;
/// let ranking = prioritise(&screen, &Options::default(), &runtime)?;
/// println!("follow up {} first", ranking.genes[0].gene);
/// # Ok::<(), perturbine_netprior::Error>(())
/// ```
///
/// # Errors
/// If an option is out of range, there is nothing to rank by, or there are too few labels of a class for the method.
pub fn prioritise(screen: &Screen, options: &Options, runtime: &Runtime) -> Result<Ranking, Error> {
    options.check()?;
    let (labels, phenotypes) = (&screen.labels[..], screen.phenotypes_for(options));
    let direction = if options.absolute { Some(Direction::Both) } else { options.direction };
    runtime.run(|job| {
        job.begin("ranking", 0);
        let networks = Networks::new(&screen.networks, labels.len());
        let covariates = Covariates::new(phenotypes.as_ref());
        let resemblance = || match options.method {
            Method::Em => em::fit(job, &screen.networks, labels, phenotypes.as_ref(), options).map(Some),
            Method::Crossfit if screen.account().positives == 0 => Ok(None),
            Method::Crossfit => Crossfit::new(job, &networks, labels)?.explain(job, &covariates).map(Some),
        };
        let hits = || hits::fit(job, &networks, screen.phenotypes.as_ref(), labels, &screen.controls, direction);
        let (resemblance, hits) = rayon::join(resemblance, hits);
        let (resemblance, hits) = (resemblance?, hits?);
        if resemblance.is_none() && hits.is_none() && screen.gene_sets.is_empty() {
            return Err(Error::NothingToRankBy);
        }
        let sets = rank_sets(job, screen, &networks, &covariates)?;
        Ok(Ranking { sets, ..assemble::ranking(screen, options, resemblance, hits) })
    })
}

/// Runs `crossfit` with each set for the known hits. One that is too small or too large gets no scores.
fn rank_sets(
    job: Job,
    screen: &Screen,
    networks: &Networks,
    covariates: &Covariates,
) -> Result<Vec<SetRanking>, Error> {
    job.begin("ranking for each gene set", screen.gene_sets.len());
    let rank = |(name, members): &(String, Vec<usize>)| {
        let mut labels = vec![None; screen.genes.len()];
        members.iter().for_each(|&gene| labels[gene] = Some(true));
        let fit = match Crossfit::new(job, networks, &labels) {
            Err(Error::TooFewLabels { .. }) => Default::default(),
            crossfit => crossfit?.score(job, covariates)?,
        };
        job.advance()?;
        let order = assemble::best_first(&fit.scores).filter(|&gene| labels[gene].is_none()).collect_vec();
        Ok(SetRanking {
            set: name.clone(),
            members: members.clone(),
            learnt: fit.learnt == Some(true),
            scores: fit.scores,
            order,
        })
    };
    screen.gene_sets.par_iter().with_max_len(1).map(rank).collect()
}
