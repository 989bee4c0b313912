//! The entry points.

use std::borrow::Cow;

use itertools::Itertools;
use perturbine_runtime::{BadSize, Job, Runtime};

use crate::graph::Graph;
use crate::infer::{confidence, fit, signed};
use crate::score::nested::{Rates, Ratios};
use crate::search::Effort;
use crate::{Data, Effects, Error, GraphScore, Inference, Options};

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
        let mut sensitivity = Vec::new();
        let (findings, support) = if used.data().is_signed() {
            let fitted = signed::Fitted::new(job, used, options)?;
            let found = fitted.find(job, options.method, Effort::full(options.effort))?;
            let again = |job: Job, drawn: &Effects, effort| {
                signed::Fitted::new(job, drawn, options)?.find(job, options.method, effort)
            };
            (fitted.findings(found), confidence::bootstrap(job, used, options, again)?)
        } else {
            let (model, found) = fit::fit(job, used, options)?;
            if options.sensitivity {
                sensitivity = confidence::sensitivity(job, used, &model, &found.graph)?;
            }
            let again = |job: Job, drawn: &Effects, effort| model.find(job, drawn, effort, None);
            (model.findings(used, found), confidence::bootstrap(job, used, options, again)?)
        };
        let mut inference = Inference::new(used, effects.effects().len(), options, findings);
        (inference.support, inference.sensitivity) = (support, sensitivity);
        Ok(inference)
    })
}

/// The marginal likelihood of the closure of `graph`, whose nodes are [`Effects::genes`].
///
/// Of the options, only `alpha`, `beta`, `null` and `min_experiments` matter. Rates that binary data is not given are
/// estimated for this graph. [`Effects::graph`] makes a graph from names.
///
/// # Errors
/// If the graph has the wrong number of nodes, or the rates are out of range or do not suit the data.
pub fn score(effects: &Effects, graph: &Graph, options: &Options, runtime: &Runtime) -> Result<GraphScore, Error> {
    BadSize::unless_count("nodes in the graph", graph.nodes(), effects.genes().len())?;
    let (effects, graph) = (&*common_effects(effects, options)?, graph.closure());
    runtime.run(|job| {
        let rates = match options.given_rates(effects)? {
            None if effects.data().is_signed() => {
                let log_likelihood = signed::Fitted::new(job, effects, options)?.log_odds(&graph);
                return Ok(GraphScore { log_likelihood, alpha: None, beta: None, graph });
            }
            None if effects.data() == Data::Binary => {
                Some(Rates::hopeful(effects).fitted(job, effects, &graph, options.null)?)
            }
            given => given,
        };
        let log_likelihood = Ratios::new(effects, rates.as_ref(), options.null).log_likelihood(&graph);
        Ok(GraphScore {
            log_likelihood,
            alpha: rates.as_ref().map(Rates::mean_alpha),
            beta: rates.map(|rates| rates.beta),
            graph,
        })
    })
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
