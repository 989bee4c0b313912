//! Networks, labels and phenotypes, joined by gene name.

use faer::{Mat, MatRef};
use itertools::Itertools;
use perturbine_linalg::Adjacency;
use perturbine_runtime::{BadOption, BadSize, Job, Launch, Runtime};
use rayon::prelude::*;

use super::matches::{Matches, Matching};
use super::universe::{Universe, sort_key};
use super::{
    Account, GeneSet, Labels, MAX_EDGES, MAX_GENES, MAX_NETWORKS, MAX_PHENOTYPES, MAX_SET_SCORES, Network, Phenotypes,
    SourceAccount,
};
use crate::{Error, Options};

/// Fewer controls say too little of the noise.
const MIN_CONTROLS: usize = 20;

/// Everything that is known about a screen, by gene name.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Inputs {
    /// One or more networks, each with a name of its own.
    pub networks: Vec<Network>,
    /// The known genes, if there are any.
    pub labels: Labels,
    /// Any number of columns, including none.
    pub phenotypes: Phenotypes,
    /// Genes to remove from every input, such as control guides.
    pub exclude: Vec<String>,
    /// Genes whose phenotypes are noise alone. Without them, the noise is learnt from all genes.
    pub controls: Vec<String>,
    /// Sets to rank the genes for, each in turn as the known hits.
    pub gene_sets: Vec<GeneSet>,
    /// How names are matched.
    pub matching: Matching,
}

impl Inputs {
    /// Inputs that exclude nothing and match names exactly. Pass `Default::default()` for no labels or phenotypes.
    pub fn new(networks: Vec<Network>, labels: Labels, phenotypes: Phenotypes) -> Self {
        Self { networks, labels, phenotypes, ..Self::default() }
    }
}

/// The joined inputs. Genes, networks and phenotype columns are sorted by name.
#[derive(Clone, Debug)]
pub struct Screen {
    pub(crate) genes: Vec<String>,
    pub(crate) network_names: Vec<String>,
    /// Each divided by its Frobenius norm.
    pub(crate) networks: Vec<Adjacency>,
    pub(crate) labels: Vec<Option<bool>>,
    pub(crate) phenotype_names: Vec<String>,
    /// Genes by columns, with NaN where missing.
    pub(crate) phenotypes: Mat<f64>,
    /// The controls that have a phenotype, in order.
    pub(crate) controls: Vec<usize>,
    pub(crate) gene_sets: Vec<(String, Vec<usize>)>,
    account: Account,
}

impl Screen {
    /// Joins the inputs. A labelled gene that no other input has is left out, and counted.
    ///
    /// # Errors
    /// If there is no network, there are labels but no known hit, there are too few controls, two networks share a name, the labels or the phenotypes mostly
    /// match nothing, a network matches nothing, or ignoring case brings conflicting rows together.
    pub fn join(mut inputs: Inputs, runtime: &Runtime) -> Result<Self, Error> {
        let min_match = inputs.matching.min_match;
        BadOption::unless((0.0..=1.0).contains(&min_match), "min_match", min_match, "from 0 to 1")?;
        inputs.networks.sort_by_key(|network| sort_key(network.name()));
        check_networks(&inputs.networks)?;
        BadSize::unless_within("phenotype columns", inputs.phenotypes.columns().len(), MAX_PHENOTYPES)?;
        runtime.run(|job| Self::join_in(job, inputs))
    }

    /// For callers who already have indices: gene i is row i of everything, and is named `i`.
    ///
    /// Networks and phenotype columns are named by their index too. [`Adjacency::from_matrix`] takes sprs matrices.
    ///
    /// # Errors
    /// If the sizes disagree, or as [`Self::join`].
    pub fn from_matrices(
        networks: &[Adjacency],
        labels: &[Option<bool>],
        phenotypes: MatRef<f64>,
        runtime: &Runtime,
    ) -> Result<Self, Error> {
        BadSize::unless_within("genes", labels.len(), MAX_GENES)?;
        BadSize::unless_count("rows of phenotypes", phenotypes.nrows(), labels.len())?;
        let numbered = |count: usize| (0..count).map(|index| index.to_string()).collect_vec();
        let genes = numbered(labels.len());
        let named = |(name, graph): (String, &Adjacency)| {
            BadSize::unless_count("nodes in a network", graph.nodes(), genes.len())?;
            Network::from_indices(name, &genes, graph.edges())
        };
        let networks = numbered(networks.len()).into_iter().zip(networks).map(named).try_collect()?;
        let known = Labels::new(genes.iter().zip(labels).filter_map(|(gene, &label)| Some((gene, label?))))?;
        let mut table = Phenotypes::new(numbered(phenotypes.ncols()))?;
        for (gene, row) in genes.iter().zip(phenotypes.row_iter()) {
            table.insert(gene, &row.iter().copied().collect_vec())?;
        }
        Self::join(Inputs::new(networks, known, table), runtime)
    }

    /// Every gene of any network or of the phenotypes.
    pub fn genes(&self) -> &[String] {
        &self.genes
    }

    /// What became of every gene and edge of the inputs.
    pub fn account(&self) -> &Account {
        &self.account
    }

    /// The phenotypes as the options ask the models of the labels to see them.
    pub(crate) fn phenotypes_for(&self, options: &Options) -> Mat<f64> {
        faer::zip!(&self.phenotypes).map(|faer::unzip!(&value)| if options.absolute { value.abs() } else { value })
    }

    fn join_in(job: Job, inputs: Inputs) -> Result<Self, Error> {
        job.begin("joining the inputs", inputs.networks.len());
        let universe = Universe::new(&inputs)?;
        let matches = Matches::new(&inputs, &universe);
        let hints = matches.check(inputs.matching.min_match)?;
        let mut sources = matches.accounts();
        let labels = place_labels(&inputs.labels, &universe)?;
        let (phenotype_names, phenotypes) = place_phenotypes(&inputs.phenotypes, &universe)?;
        let controls = place_controls(&inputs.controls, &universe, phenotypes.as_ref())?;
        let gene_sets = place_sets(&inputs.gene_sets, &universe)?;
        let labels_left_out = matches.unmatched(&matches.labels).into_iter().map(String::from).sorted().collect();
        let (in_no_network, exclude_unmatched) = (matches.in_no_network(), matches.idle_exclusions());

        let places = matches.networks.into_iter().map(|source| source.places).collect_vec();
        let network_names = inputs.networks.iter().map(|network| network.name().into()).collect();
        let build = |((network, places), source): ((Network, Vec<_>), &mut SourceAccount)| {
            let (graph, edges) = network.into_graph(universe.genes.len(), &places)?;
            source.edges = Some(edges);
            job.advance()?;
            Ok(graph.normalised())
        };
        let networks = inputs.networks.into_par_iter().zip(places).zip(&mut sources).with_max_len(1).map(build);
        let networks = networks.collect::<Result<_, Error>>()?;

        let [positives, negatives] = [true, false].map(|class| labels.iter().filter(|&&l| l == Some(class)).count());
        if positives == 0 && inputs.labels.iter().len() > 0 {
            return Err(Error::NoPositives);
        }
        let account = Account {
            genes: labels.len(),
            positives,
            negatives,
            controls: controls.len(),
            sources,
            labels_left_out,
            in_no_network,
            exclude_unmatched,
            hints,
            matching: inputs.matching,
        };
        Ok(Self {
            genes: universe.genes,
            network_names,
            networks,
            labels,
            phenotype_names,
            phenotypes,
            controls,
            gene_sets,
            account,
        })
    }
}

fn check_networks(sorted: &[Network]) -> Result<(), Error> {
    BadSize::unless_within("networks", sorted.len(), MAX_NETWORKS)?;
    BadSize::unless_within("edges", sorted.iter().map(|network| network.edges().len()).sum(), MAX_EDGES)?;
    match sorted.iter().map(Network::name).duplicates().next() {
        Some(name) => Err(Error::NetworkName(name.into())),
        None if sorted.is_empty() => Err(Error::NoNetwork),
        None => Ok(()),
    }
}

fn place_labels(labels: &Labels, universe: &Universe) -> Result<Vec<Option<bool>>, Error> {
    let mut placed = vec![None; universe.genes.len()];
    for (gene, hit) in labels.iter() {
        if universe.place(gene).is_some_and(|place| placed[place].replace(hit) == Some(!hit)) {
            return Err(Error::BothClasses(gene.into()));
        }
    }
    Ok(placed)
}

fn place_all(genes: &[String], universe: &Universe) -> Vec<usize> {
    genes.iter().filter_map(|gene| universe.place(gene)).sorted_unstable().dedup().collect()
}

fn place_controls(controls: &[String], universe: &Universe, phenotypes: MatRef<f64>) -> Result<Vec<usize>, Error> {
    let mut placed = place_all(controls, universe);
    placed.retain(|&gene| phenotypes.row(gene).iter().any(|value| !value.is_nan()));
    if !controls.is_empty() && placed.len() < MIN_CONTROLS {
        return Err(Error::TooFewControls { measured: placed.len(), least: MIN_CONTROLS });
    }
    Ok(placed)
}

fn place_sets(sets: &[GeneSet], universe: &Universe) -> Result<Vec<(String, Vec<usize>)>, Error> {
    BadSize::unless_within("gene sets", sets.len(), MAX_SET_SCORES / universe.genes.len().max(1))?;
    match sets.iter().map(|set| &set.name).duplicates().next() {
        Some(name) => Err(Error::SetName(name.clone())),
        None => Ok(sets.iter().map(|set| (set.name.clone(), place_all(&set.genes, universe))).collect()),
    }
}

fn place_phenotypes(table: &Phenotypes, universe: &Universe) -> Result<(Vec<String>, Mat<f64>), Error> {
    let order = (0..table.columns().len()).sorted_by_key(|&column| sort_key(&table.columns()[column])).collect_vec();
    let mut values = Mat::full(universe.genes.len(), order.len(), f64::NAN);
    let mut filled = vec![None; universe.genes.len()];
    for (gene, row) in table.iter() {
        let Some(place) = universe.place(gene) else { continue };
        if filled[place].replace(row).is_some_and(|earlier| !Phenotypes::same_row(earlier, row)) {
            return Err(Error::ConflictingRows(gene.into()));
        }
        order.iter().enumerate().for_each(|(to, &from)| values[(place, to)] = row[from]);
    }
    Ok((order.iter().map(|&column| table.columns()[column].clone()).collect(), values))
}
