//! The part of a scene that one figure shows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use derive_setters::Setters;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::layout::{self, Layout};
use super::scene::{Arrow, Scene};
use super::svg::SET_COLOURS;
use crate::graph::Graph;
use crate::netprior::GeneSet;
use crate::{BadOption, Error, nem};

/// What a figure shows. By default, the whole fit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Setters)]
#[setters(prefix = "with_", strip_option)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FigureOptions {
    /// These genes, beside those of any `module`. An arrow may then pass through genes that are not shown.
    pub genes: Vec<String>,
    /// The genes of this module, counted from 1.
    pub module: Option<usize>,
    /// Only arrows with at least this support or probability.
    pub min_confidence: f64,
}

pub(crate) struct View<'a> {
    pub(super) scene: &'a Scene,
    /// The groups that are drawn, each with its chosen genes.
    pub(super) boxes: Vec<(usize, Vec<usize>)>,
    /// Between places in `boxes`.
    pub(super) arrows: Vec<Arrow>,
    /// The chosen genes that have no response.
    pub(super) silent: Vec<usize>,
    pub(super) min_confidence: f64,
    /// The names of the sets that have a colour, and each gene's place among them.
    pub(super) sets: Vec<String>,
    pub(super) set_of: HashMap<usize, usize>,
}

impl Scene {
    pub(crate) fn whole(&self) -> View<'_> {
        self.part(&(0..self.genes.len()).collect_vec(), 0.0)
    }

    pub(crate) fn view(&self, options: &FigureOptions, sets: &[GeneSet]) -> Result<View<'_>, Error> {
        let FigureOptions { genes, module, min_confidence: least } = options;
        BadOption::unless((0.0..=1.0).contains(least), "min_confidence", least, "from 0 to 1")
            .map_err(nem::Error::from)?;
        if *least > 0.0 && self.measure.is_none() {
            return Err(Error::Figure(
                "this fit's arrows have no confidence; fit again with the option bootstrap".into(),
            ));
        }
        let places: HashMap<&str, usize> = self.genes.iter().map(|gene| gene.name.as_str()).zip(0..).collect();
        let find = |name: &String| places.get(name.as_str()).copied();
        let named = genes.iter().map(|name| {
            find(name).ok_or_else(|| Error::Figure(format!("{name} is not among the fit's perturbations")))
        });
        let mut chosen: Vec<usize> = named.try_collect()?;
        if let Some(number) = module {
            let absent = || {
                Error::Figure(format!(
                    "there is no module {number}; the fit has {}, counted from 1",
                    self.modules.len()
                ))
            };
            chosen.extend(&self.modules.get(number.wrapping_sub(1)).ok_or_else(absent)?.genes);
        } else if genes.is_empty() {
            chosen.extend(0..self.genes.len());
        }
        let mut view = self.part(&chosen, *least);
        view.colour(sets.iter().map(|set| (&set.name, set.genes.iter().filter_map(find).collect())).collect());
        if view.sets.is_empty() && !sets.is_empty() {
            return Err(Error::Figure(
                "no gene set has any of the figure's genes; are they named in another way?".into(),
            ));
        }
        Ok(view)
    }

    pub(crate) fn part(&self, genes: &[usize], min_confidence: f64) -> View<'_> {
        let (placed, silent): (Vec<_>, _) =
            genes.iter().copied().sorted().dedup().partition(|&gene| self.genes[gene].placed);
        let boxes =
            placed.into_iter().into_group_map_by(|&gene| self.genes[gene].group).into_iter().sorted().collect_vec();
        let arrows = self.arrows_among(&boxes.iter().map(|it| it.0).collect_vec(), min_confidence);
        View { scene: self, boxes, arrows, silent, min_confidence, sets: Vec::new(), set_of: HashMap::new() }
    }

    /// A path through other groups is one arrow, as sure as the weakest step of the surest such path.
    fn arrows_among(&self, groups: &[usize], min_confidence: f64) -> Vec<Arrow> {
        let from = |group: usize| {
            let onward = self.arrows[self.arrows.partition_point(|arrow| arrow.upper < group)..].iter();
            onward
                .take_while(move |arrow| arrow.upper == group)
                .filter(|it| it.confidence.is_none_or(|it| it >= min_confidence))
        };
        let (mut arrows, mut has_joined) = (Vec::new(), false);
        for (upper, &group) in groups.iter().enumerate() {
            let mut reached: BTreeMap<usize, Arrow> = from(group).map(|&arrow| (arrow.lower, arrow)).collect();
            while let Some((group, path)) = reached.pop_first() {
                if let Ok(lower) = groups.binary_search(&group) {
                    arrows.push(Arrow { upper, lower, ..path });
                    continue;
                }
                has_joined = true;
                for step in from(group) {
                    let confidence = path.confidence.zip(step.confidence).map(|(a, b)| a.min(b));
                    let longer = Arrow { confidence, represses: path.represses != step.represses, ..path };
                    reached
                        .entry(step.lower)
                        .and_modify(|best| {
                            if confidence > best.confidence {
                                *best = longer
                            }
                        })
                        .or_insert(longer);
                }
            }
        }
        // Only paths that were joined can be shortcuts.
        if has_joined && let Ok(graph) = Graph::from_edges(groups.len(), arrows.iter().map(|it| (it.upper, it.lower))) {
            let reduced = graph.reduction();
            arrows.retain(|arrow| reduced.contains(arrow.upper, arrow.lower));
        }
        arrows
    }
}

impl View<'_> {
    pub(crate) fn groups(&self) -> impl Iterator<Item = usize> {
        self.boxes.iter().map(|it| it.0)
    }

    pub(crate) fn layout(&self) -> Layout {
        let labels =
            self.boxes.iter().map(|(_, genes)| genes.iter().map(|&gene| self.label(gene)).collect()).collect_vec();
        layout::of(&labels, &self.arrows.iter().map(|arrow| (arrow.upper, arrow.lower)).collect_vec())
    }

    pub(super) fn label(&self, gene: usize) -> String {
        let gene = &self.scene.genes[gene];
        format!("{}{}", if gene.opposed { "(−) " } else { "" }, gene.name)
    }

    /// Each colour goes to the set with the most genes that have none yet.
    fn colour(&mut self, sets: Vec<(&String, HashSet<usize>)>) {
        let mut plain = self.boxes.iter().flat_map(|it| it.1.clone()).collect_vec();
        for colour in 0..SET_COLOURS.len() {
            let count = |genes: &HashSet<usize>| plain.iter().filter(|gene| genes.contains(gene)).count();
            let best = sets.iter().min_by_key(|(_, genes)| (Reverse(count(genes)), genes.len()));
            let Some((name, genes)) = best.filter(|(_, genes)| count(genes) > 0) else { return };
            self.set_of.extend(plain.extract_if(.., |gene| genes.contains(gene)).map(|gene| (gene, colour)));
            self.sets.push(name.to_string());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hidden_step_leaves_one_arrow_with_the_weaker_confidence_and_the_product_of_the_signs() {
        let mut hierarchy = Graph::from_edges(3, [(0, 1), (1, 2)]).unwrap().hierarchy();
        hierarchy.repressing = vec![true, false];
        let scene = Scene::of_hierarchy(&hierarchy, &["a", "b", "c"].map(String::from), Some(&[0.9, 0.6]));
        assert_eq!(
            scene.part(&[0, 2], 0.5).arrows,
            [Arrow { upper: 0, lower: 1, confidence: Some(0.6), represses: true }]
        );
        assert_eq!(scene.part(&[0, 2], 0.7).arrows, []);
        assert_eq!(Scene::from_json(&scene.to_json()).unwrap(), scene);
        assert!(Scene::from_json(&scene.to_json().replace("\"lower\":2", "\"lower\":9")).is_err());
    }
}
