//! The tables and pictures of any graph.

use super::{Report, Table};
use crate::graph::{FigureOptions, Graph, Hierarchy, Scene};
use crate::netprior::GeneSet;
use crate::{Error, Runtime};

/// A longer list of relations would take gigabytes.
const MAX_RELATIONS: usize = 25_000_000;

impl Report {
    /// For any graph on the nodes `names`: the tables `relations` (its closure, up to 25 million), `reduction`, `groups`, `hierarchy`,
    /// `layout` and `routes`, and the hierarchy as DOT and SVG.
    ///
    /// # Panics
    /// If a node has no name.
    pub fn of_graph(graph: &Graph, names: &[String], runtime: &Runtime) -> Self {
        let closed = graph.closure();
        let hierarchy = closed.hierarchy();
        let count = closed.edge_count();
        let note = format!("The closure has {count} relations, too many to list. The reduction implies them all.");
        Self::new("graph", runtime.seed(), ())
            .state("relations", count)
            .state("notes", Vec::from_iter((count > MAX_RELATIONS).then_some(note)))
            .with((count <= MAX_RELATIONS).then(|| pairs("relations", names, closed.edges())))
            .with([pairs("reduction", names, hierarchy.reduction().edges())])
            .with([
                groups(&hierarchy, names),
                pairs("hierarchy", &hierarchy.group_names(names), hierarchy.edges.iter().copied()),
            ])
            .drawn(&hierarchy, names, &Scene::of_hierarchy(&hierarchy, names, None))
    }

    /// `hierarchy.svg` and `heatmap.svg` for a part of a fit, with its genes coloured by `sets`.
    ///
    /// # Errors
    /// If the options name a gene or a module that the fit lacks, or no set has any of the genes.
    pub fn of_figure(
        scene: &Scene,
        options: &FigureOptions,
        sets: &[GeneSet],
        runtime: &Runtime,
    ) -> Result<Self, Error> {
        let view = scene.view(options, sets)?;
        let documents = vec![("hierarchy.svg", view.hierarchy()), ("heatmap.svg", view.heat_map())];
        Ok(Self { documents, ..Self::new("figure", runtime.seed(), options) })
    }

    /// Adds the pictures, and their geometry for those who draw their own. A route's `row` is its edge's in `hierarchy`.
    pub(super) fn drawn(mut self, hierarchy: &Hierarchy, names: &[String], scene: &Scene) -> Self {
        let (view, group_names) = (scene.whole(), hierarchy.group_names(names));
        let layout = view.layout();
        self.documents.push(("hierarchy.dot", hierarchy.to_dot(names, scene.confidences().as_deref())));
        self.documents.push(("hierarchy.svg", view.hierarchy_as(&layout)));
        let boxes = Table::new("layout")
            .names("group", group_names, view.groups())
            .text("label", layout.boxes.iter().map(|shape| shape.lines.join(" / ")))
            .numbers("x", layout.boxes.iter().map(|shape| shape.centre.0))
            .numbers("y", layout.boxes.iter().map(|shape| shape.centre.1))
            .numbers("width", layout.boxes.iter().map(|shape| shape.size.0))
            .numbers("height", layout.boxes.iter().map(|shape| shape.size.1));
        let points = (1..).zip(&layout.routes).flat_map(|(row, route)| route.iter().map(move |point| (row, point)));
        let routes = Table::new("routes")
            .counts("row", points.clone().map(|(row, _)| row))
            .numbers("x", points.clone().map(|(_, point)| point.0))
            .numbers("y", points.map(|(_, point)| point.1));
        self.with([boxes, routes])
    }
}

pub(super) fn pairs(name: &str, nodes: &[String], pairs: impl IntoIterator<Item = (usize, usize)>) -> Table {
    let (upper, lower): (Vec<_>, Vec<_>) = pairs.into_iter().map(|(a, b)| (a as u32, b as u32)).unzip();
    let places = |places: Vec<u32>| places.into_iter().map(|place| place as usize);
    Table::new(name).names("upstream", nodes, places(upper)).names("downstream", nodes, places(lower))
}

pub(super) fn groups(hierarchy: &Hierarchy, genes: &[String]) -> Table {
    let (members, names) = (hierarchy.groups.concat(), hierarchy.group_names(genes));
    Table::new("groups")
        .names("gene", genes, members.iter().copied())
        .names("group", names, members.iter().map(|&gene| hierarchy.group_of[gene]))
        .counts("level", members.iter().map(|&gene| hierarchy.levels[hierarchy.group_of[gene]]))
}
