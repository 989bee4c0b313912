//! Runs one feature through the Rust interface, as `features.py` describes.

use std::error::Error;
use std::time::Instant;

use perturbine::graph::Graph;
use perturbine::nem::{Data, DataOptions};
use perturbine::netprior::{self, Inputs, Network, Screen};
use perturbine::{Report, Runtime, io};
use serde_json::{Map, Value, from_value};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [repeats, command, rest @ ..] = &arguments[..] else { return Ok(()) };
    let (runtime, reading) = (Runtime::default(), io::ReadOptions::default());
    let (mut inputs, mut effects, mut expression) = (Inputs::default(), "", None);
    let (mut options, mut data) = (Map::new(), DataOptions::default());
    for (name, value) in rest.iter().filter_map(|argument| argument.split_once('=')) {
        match name {
            "network" | "graph" => inputs.networks.extend(io::read_networks(value, &reading, &runtime)?),
            "labels" => inputs.labels = io::read_labels(value, &reading, &runtime)?,
            "phenotypes" | "profiles" => inputs.phenotypes = io::read_phenotypes(value, &reading, &runtime)?,
            "expression" => expression = Some(io::read_measurements(value, &runtime)?),
            "effects" => effects = value,
            "data" => data.data = value.parse::<Data>()?,
            _ => _ = options.insert(name.into(), serde_json::from_str(value).unwrap_or(value.into())),
        }
    }

    // Like the other languages, this starts from edges that are pairs of names.
    let join = || {
        let networks = inputs.networks.iter().map(|network| Network::from_edges(network.name(), network.edges()));
        let networks = networks.collect::<Result<_, _>>()?;
        Screen::join(Inputs::new(networks, inputs.labels.clone(), inputs.phenotypes.clone()), &runtime)
    };
    let run = |options: Value| -> Result<Report, Box<dyn Error>> {
        Ok(match command.as_str() {
            "prioritise" => {
                Report::of_ranking(&perturbine::prioritise(&join()?, &from_value(options)?, &runtime)?, &runtime)
            }
            "evaluate" => {
                let evaluation = perturbine::evaluate(&join()?, &Default::default(), &from_value(options)?, &runtime)?;
                Report::of_evaluation(&evaluation, &runtime)
            }
            "network" => {
                let options = from_value(options)?;
                let network = netprior::correlate("edges", &inputs.phenotypes, &options, &runtime)?;
                Report::of_networks(&[network], &options, &runtime)
            }
            "nem" => {
                let effects = io::read_effects(effects, &data, &runtime)?;
                Report::of_inference(&perturbine::nem(&effects, &from_value(options)?, &runtime)?, &runtime)
            }
            "discretise" => {
                let expression = expression.as_ref().ok_or("no expression")?;
                Report::of_discretised(&perturbine::discretise(expression, &from_value(options)?)?, &runtime)
            }
            _ => {
                let (graph, names) = Graph::from_names(inputs.networks[0].edges().map(|(a, b, _)| (a, b)))?;
                Report::of_graph(&graph, &names, &runtime)
            }
        })
    };

    let (mut fastest, mut report) = (f64::INFINITY, None);
    for _ in 0..repeats.parse()? {
        let start = Instant::now();
        report = Some(run(options.clone().into())?);
        fastest = fastest.min(start.elapsed().as_secs_f64());
    }
    println!("{fastest}");
    for (_, column) in &report.ok_or("no repeats")?.tables[0].columns {
        if let Some(values) = column.to_numbers() {
            values.iter().take(1000).for_each(|value| println!("{value}"));
        }
    }
    Ok(())
}
