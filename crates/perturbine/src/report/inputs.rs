//! Inputs as tables, in the forms that the readers take.

use super::graph::pairs;
use super::{Report, Table};
use crate::netprior::{Inputs, Labels, Network};
use crate::{Runtime, nem, netprior};

impl Report {
    /// One table for each network, then `labels` and `phenotypes`.
    pub fn of_inputs(inputs: &Inputs, runtime: &Runtime) -> Self {
        Self::new("read", runtime.seed(), ()).with_inputs(inputs)
    }

    /// The tables of [`Self::of_inputs`], then `truth`.
    pub fn of_simulated_screen(simulation: &netprior::Simulation, runtime: &Runtime) -> Self {
        Self::new("simulate screen", runtime.seed(), &simulation.design)
            .with_inputs(&simulation.inputs)
            .with([classes("truth", &simulation.truth)])
    }

    /// The tables `effects` and `truth`.
    pub fn of_simulated_hierarchy(simulation: &nem::Simulation, runtime: &Runtime) -> Self {
        let nem::Simulation { effects, genes, truth, inverted, design, .. } = simulation;
        let signs = design.data.is_signed().then(|| truth.edges().map(|(a, b)| inverted[a] != inverted[b]));
        Self::new("simulate hierarchy", runtime.seed(), design).with([
            Table::new("effects").matrix("effect", effects.columns(), effects.rows()),
            pairs("truth", genes, truth.edges()).signs(signs),
        ])
    }

    /// The table `relations`, with these pairs as they are.
    pub fn of_relations(relations: &[(String, String)], runtime: &Runtime) -> Self {
        Self::of_table(ends("relations", relations.iter().map(|(a, b)| (a, b))), runtime)
    }

    /// The table `prior`.
    pub fn of_prior(prior: &[nem::Belief], runtime: &Runtime) -> Self {
        let table = ends("prior", prior.iter().map(|it| (&it.upstream, &it.downstream)));
        Self::of_table(table.numbers("log_odds", prior.iter().map(|it| it.log_odds)), runtime)
    }

    /// The table `profiles`.
    pub fn of_profiles(profiles: &netprior::Phenotypes, runtime: &Runtime) -> Self {
        Self::of_table(Table::new("profiles").matrix("gene", profiles.columns(), profiles.iter()), runtime)
    }

    /// The table `effects`.
    pub fn of_measurements(matrix: &nem::Measurements, runtime: &Runtime) -> Self {
        Self::of_table(Table::new("effects").matrix("effect", matrix.columns(), matrix.rows()), runtime)
    }

    fn of_table(table: Table, runtime: &Runtime) -> Self {
        Self::new("read", runtime.seed(), ()).with([table])
    }

    fn with_inputs(self, inputs: &Inputs) -> Self {
        let phenotypes = Table::new("phenotypes").matrix("gene", inputs.phenotypes.columns(), inputs.phenotypes.iter());
        self.with(inputs.networks.iter().map(|network| edges(network.name(), network)))
            .with([classes("labels", &inputs.labels), phenotypes])
    }
}

pub(super) fn edges(name: &str, network: &Network) -> Table {
    let genes: Vec<String> = network.genes().map(String::from).collect();
    Table::new(name)
        .names("gene_a", genes.clone(), network.links().map(|(a, ..)| a))
        .names("gene_b", genes, network.links().map(|(_, b, _)| b))
        .numbers("weight", network.links().map(|(.., weight)| weight))
}

fn ends<'a>(name: &str, pairs: impl Iterator<Item = (&'a String, &'a String)> + Clone) -> Table {
    Table::new(name).text("upstream", pairs.clone().map(|pair| pair.0)).text("downstream", pairs.map(|pair| pair.1))
}

fn classes(name: &str, labels: &Labels) -> Table {
    Table::new(name)
        .text("gene", labels.iter().map(|(gene, _)| gene))
        .counts("label", labels.iter().map(|(_, hit)| hit.into()))
}
