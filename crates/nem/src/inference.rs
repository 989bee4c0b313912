//! The entry points.

use std::borrow::Cow;

use itertools::Itertools;
use perturbine_runtime::{BadSize, Launch, Runtime};

use crate::graph::Graph;
use crate::infer::{self, Paper};
use crate::{Effects, Error, GraphScore, Inference, Options, Pairs};

/// Infers the hierarchy of the perturbed genes.
///
/// ```
/// use perturbine_nem::{Data, Design, Effects, Options, nem, simulate};
/// use perturbine_runtime::Runtime;
///
/// let (runtime, mut design) = (Runtime::default(), Design::default());
/// design.effects = Some(200);
/// let simulation = simulate(&design, &runtime)?;
/// let inference = nem(&Effects::new(Data::Binary, &simulation.effects)?, &Options::default(), &runtime)?;
/// assert_eq!(inference.graph, simulation.truth);
/// # Ok::<(), perturbine_nem::Error>(())
/// ```
///
/// # Errors
/// If an option is out of range or does not suit the data, there are too many perturbations for the method, or the
/// prior names an unknown gene or contradicts itself.
pub fn nem(effects: &Effects, options: &Options, runtime: &Runtime) -> Result<Inference, Error> {
    options.check(effects)?;
    let used = &*common_effects(effects, options)?;
    runtime.run(|job| {
        let mut model = infer::model(job, used, options)?;
        let findings = model.fit(job)?;
        let support =
            (options.bootstrap > 0).then(|| infer::bootstrap(job, used, &*model, options.bootstrap)).transpose()?;
        drop(model);
        let mut inference = Inference::new(used, effects.effects().len(), options, findings);
        inference.support = support.map(Pairs::of_rows);
        if options.sensitivity {
            inference.sensitivity = Paper::new(used, options, None)?.sensitivity(job, &inference.graph)?;
        }
        Ok(inference)
    })
}

/// The score of the closure of `graph`, whose nodes are [`Effects::genes`]. It is what [`nem`] reports for that graph.
///
/// Of the options, only the rates, `plain`, `null` and `min_experiments` matter. Rates that are not given are estimated
/// for this graph. [`Effects::graph`] makes a graph from names.
///
/// # Errors
/// If the graph has the wrong number of nodes, or the rates are out of range or do not suit the data.
pub fn score(effects: &Effects, graph: &Graph, options: &Options, runtime: &Runtime) -> Result<GraphScore, Error> {
    BadSize::unless_count("nodes in the graph", graph.nodes(), effects.genes().len())?;
    let effects = &*common_effects(effects, options)?;
    runtime.run(|job| infer::model(job, effects, options)?.score(job, graph.closure()))
}

fn common_effects<'a>(effects: &'a Effects, options: &Options) -> Result<Cow<'a, Effects>, Error> {
    if options.min_experiments == 0 {
        return Ok(Cow::Borrowed(effects));
    }
    if effects.data().is_signed() {
        return Err(Error::NotBinary { option: "min_experiments", data: effects.data() });
    }
    let sightings = |effect| (0..effects.genes().len()).map(|gene| effects.sightings(effect, gene)).sum::<usize>();
    let kept =
        (0..effects.effects().len()).filter(|&effect| sightings(effect) >= options.min_experiments).collect_vec();
    if kept.is_empty() {
        Err(Error::Empty("effects left after filtering"))
    } else {
        Ok(Cow::Owned(effects.select(&kept)))
    }
}
