//! The double-knockout test of Markowetz et al. (2007), section 4.2: a double should lie above both of its singles.
//!
//! `cargo bench --bench double_knockouts -- FILE`, where FILE is a binary matrix whose doubles are named `A.B`.

use itertools::Itertools;
use perturbine::nem::{Data, Effects, Measurements, Method, Options};
use perturbine::{Error, Runtime, io, nem};

fn main() -> Result<(), Error> {
    let Some(path) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) else {
        eprintln!("double_knockouts needs the path of a matrix; skipped");
        return Ok(());
    };
    let runtime = Runtime::default();
    let matrix = io::read_measurements(path, &runtime)?;
    let place = |name: &str| matrix.columns().iter().position(|column| column == name);
    let trio =
        |(double, name): (usize, &String)| name.split_once('.').and_then(|(a, b)| Some([double, place(a)?, place(b)?]));
    let trios = matrix
        .columns()
        .iter()
        .enumerate()
        .filter_map(trio)
        .map(|trio| of_trio(&matrix, trio))
        .collect::<Result<Vec<_>, _>>()?;

    println!(
        "| Rates | Method | Singles placed | Below the double | In its group | Above it | Unrelated |\n|---|---|--:|--:|--:|--:|--:|"
    );
    for (rates, given) in [("α = 0.01, β = 0.05", Some((0.01, 0.05))), ("estimated", None)] {
        for method in [Method::Search, Method::Exhaustive, Method::Pairwise, Method::Triples] {
            let mut options = Options::default();
            options.method = method;
            (options.alpha, options.beta) = given.unzip();
            let mut counts = [0; 4];
            for effects in &trios {
                let found = nem(effects, &options, &runtime)?;
                for single in [1, 2].into_iter().filter(|&single| found.perturbations[single].placed) {
                    let relation = (found.graph.contains(0, single), found.graph.contains(single, 0));
                    let kinds = [(true, false), (true, true), (false, true), (false, false)];
                    counts.iter_mut().zip(kinds).for_each(|(count, kind)| *count += usize::from(relation == kind));
                }
            }
            let placed: usize = counts.iter().sum();
            println!("| {rates} | `{method}` | {placed} of {} | {} |", 2 * trios.len(), counts.iter().join(" | "));
        }
    }
    Ok(())
}

fn of_trio(matrix: &Measurements, trio: [usize; 3]) -> Result<Effects, Error> {
    let mut part = Measurements::new(trio.map(|column| &matrix.columns()[column]));
    matrix.rows().try_for_each(|(effect, row)| part.push(effect, &trio.map(|column| row[column])))?;
    Ok(Effects::new(Data::Binary, &part)?)
}
