//! The tables and pictures of any graph.

use itertools::Itertools;

use super::{Report, Table};
use crate::Runtime;
use crate::graph::{Graph, Hierarchy};

impl Report {
    /// For any graph on the nodes `names`: the tables `relations` (its closure), `reduction`, `groups`, `hierarchy`,
    /// `layout` and `routes`, and the hierarchy as DOT and SVG.
    ///
    /// # Panics
    /// If a node has no name.
    pub fn of_graph(graph: &Graph, names: &[String], runtime: &Runtime) -> Self {
        let closed = graph.closure();
        let hierarchy = closed.hierarchy();
        Self::new("graph", runtime.seed(), ())
            .with([pairs("relations", names, &closed.edges().collect_vec())])
            .with([pairs("reduction", names, &hierarchy.reduction().edges().collect_vec())])
            .with([groups(&hierarchy, names), pairs("hierarchy", &hierarchy.group_names(names), &hierarchy.edges)])
            .drawn(&hierarchy, names, None)
    }

    /// Adds the pictures, and their geometry for those who draw their own. A route's `row` is its edge's in `hierarchy`.
    pub(super) fn drawn(mut self, hierarchy: &Hierarchy, names: &[String], support: Option<&[f64]>) -> Self {
        let layout = hierarchy.layout(names);
        self.documents.push(("hierarchy.dot", hierarchy.to_dot(names, support)));
        self.documents.push(("hierarchy.svg", hierarchy.to_svg(&layout, names, support)));
        let boxes = Table::new("layout")
            .text("group", hierarchy.group_names(names))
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

pub(super) fn pairs(name: &str, nodes: &[String], pairs: &[(usize, usize)]) -> Table {
    Table::new(name)
        .text("upstream", pairs.iter().map(|&(upper, _)| &nodes[upper]))
        .text("downstream", pairs.iter().map(|&(_, lower)| &nodes[lower]))
}

pub(super) fn groups(hierarchy: &Hierarchy, genes: &[String]) -> Table {
    let (members, names) = (hierarchy.groups.concat(), hierarchy.group_names(genes));
    Table::new("groups")
        .text("gene", members.iter().map(|&gene| &genes[gene]))
        .text("group", members.iter().map(|&gene| &names[hierarchy.group_of[gene]]))
        .counts("level", members.iter().map(|&gene| hierarchy.levels[hierarchy.group_of[gene]]))
}
