//! Where to draw a hierarchy's boxes and arrows.

use std::collections::HashMap;

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use rust_sugiyama::configure::{Config, CrossingMinimization, RankingType};

pub(super) const LINE_HEIGHT: f64 = 16.0;
const LETTER_WIDTH: f64 = 7.8;
const PADDING: f64 = 14.0;
const GAP: f64 = 14.0;
const LAYER_GAP: f64 = 60.0;
/// A layer is filled up to this width, or in a large drawing to about its height.
const PAGE_WIDTH: f64 = 900.0;
/// A group's box shows at most this many lines.
const MAX_LINES: usize = 6;
/// Past this many boxes and bends, routing takes seconds and helps no reader, so boxes are just set in their layers.
const MAX_ROUTED: usize = 3000;

/// A drawing of a hierarchy, in pixels from the top left, with upstream groups on top.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layout {
    /// The drawing's width and height.
    pub size: (f64, f64),
    /// A box for each group.
    pub boxes: Vec<GroupBox>,
    /// For each edge, the points from the foot of one box to the head of the other. Pairs of points cross the gaps.
    pub routes: Vec<Vec<(f64, f64)>>,
}

/// One group's box.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroupBox {
    /// Its centre.
    pub centre: (f64, f64),
    /// Its width and height.
    pub size: (f64, f64),
    /// Its text.
    pub lines: Vec<String>,
}

/// A box, or a bend where an edge passes through a layer.
#[derive(Clone, Copy, Default)]
struct Node {
    layer: usize,
    size: (f64, f64),
    x: f64,
    /// The top and the foot of its layer.
    band: (f64, f64),
}

/// `groups` has each box's names. An edge leads to a later group, and edges are in order of their upper groups.
pub(super) fn of(groups: &[Vec<String>], edges: &[(usize, usize)]) -> Layout {
    let lines = groups.iter().map(|group| label(group)).collect_vec();
    let widths = lines.iter().map(|lines| size(lines).0 + GAP).collect_vec();
    let page = PAGE_WIDTH.max((widths.iter().sum::<f64>() * 2.0 * LAYER_GAP).sqrt());
    let layers = layers(&widths, edges, page);
    let mut nodes = lines
        .iter()
        .zip(&layers)
        .map(|(lines, &layer)| Node { layer, size: size(lines), ..Node::default() })
        .collect_vec();
    let is_routed = nodes.len() + edges.iter().map(|&(a, b)| layers[b] - layers[a]).sum::<usize>() <= MAX_ROUTED;

    // Bends are nodes of our own, because the crate does not say where it puts those that it makes.
    let mut path = |&(upper, lower): &(usize, usize)| {
        let first = nodes.len();
        nodes.extend(
            (layers[upper] + 1..layers[lower]).filter(|_| is_routed).map(|layer| Node { layer, ..Node::default() }),
        );
        [upper].into_iter().chain(first..nodes.len()).chain([lower]).collect_vec()
    };
    let paths = edges.iter().map(&mut path).collect_vec();
    let parts = if is_routed { arrange(&mut nodes, &paths) } else { line_up(&mut nodes) };
    let size = pack(&mut nodes, parts, page);

    let centre = |node: &Node| (node.x, node.band.0.midpoint(node.band.1));
    let route = |path: &Vec<usize>| {
        let [first, last] = [path[0], path[path.len() - 1]].map(|end| &nodes[end]);
        let gaps = path
            .iter()
            .tuple_windows()
            .flat_map(|(&a, &b)| [(nodes[a].x, nodes[a].band.1), (nodes[b].x, nodes[b].band.0)]);
        let (foot, head) =
            ((first.x, centre(first).1 + first.size.1 / 2.0), (last.x, centre(last).1 - last.size.1 / 2.0));
        [foot].into_iter().chain(gaps).chain([head]).collect()
    };
    let boxes =
        lines.into_iter().zip(&nodes).map(|(lines, node)| GroupBox { centre: centre(node), size: node.size, lines });
    Layout { size, routes: paths.iter().map(route).collect(), boxes: boxes.collect() }
}

/// Each group lies in the first layer below its parents that has room, or if it has none, in the last above its children.
fn layers(widths: &[f64], edges: &[(usize, usize)], page: f64) -> Vec<usize> {
    let mut parts = UnionFind::new(widths.len());
    edges.iter().for_each(|&(upper, lower)| _ = parts.union(upper, lower));
    let parents = edges.iter().map(|&(upper, lower)| (lower, upper)).into_group_map();
    let (mut layers, mut filled) = (vec![0isize; widths.len()], HashMap::new());
    let mut settle = |group: usize, mut layer: isize, step: isize| loop {
        let filled = filled.entry((parts.find(group), layer)).or_insert(0.0);
        if *filled == 0.0 || *filled + widths[group] <= page {
            *filled += widths[group];
            return layer;
        }
        layer += step;
    };
    for (group, parents) in (0..widths.len()).filter_map(|group| Some((group, parents.get(&group)?))) {
        layers[group] = settle(group, parents.iter().map(|&parent| layers[parent] + 1).max().unwrap_or(0), 1);
    }
    for children in edges.chunk_by(|a, b| a.0 == b.0).filter(|children| !parents.contains_key(&children[0].0)) {
        layers[children[0].0] =
            settle(children[0].0, children.iter().map(|it| layers[it.1] - 1).min().unwrap_or(0), -1);
    }
    let top = layers.iter().min().copied().unwrap_or(0);
    layers.into_iter().map(|layer| layer.abs_diff(top)).collect()
}

fn label(group: &[String]) -> Vec<String> {
    let per_line = group.len().div_ceil(MAX_LINES).min(3);
    let mut lines = group.chunks(per_line).map(|line| line.join(", ")).collect_vec();
    if lines.len() > MAX_LINES {
        lines.splice(MAX_LINES - 1.., [format!("and {} more", group.len() - per_line * (MAX_LINES - 1))]);
    }
    lines
}

fn size(lines: &[String]) -> (f64, f64) {
    let letters = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
    (letters as f64 * LETTER_WIDTH + PADDING, lines.len() as f64 * LINE_HEIGHT + PADDING / 2.0)
}

/// Gives each node an x that keeps crossings few, and returns the connected parts.
fn arrange(nodes: &mut [Node], paths: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let vertices = (0..).zip(&*nodes).map(|(index, node)| (index, node.size)).collect_vec();
    let links = paths.iter().flat_map(|path| path.iter().map(|&node| node as u32).tuple_windows()).collect_vec();
    let config = Config {
        vertex_spacing: GAP,
        ranking_type: RankingType::Original,
        c_minimization: CrossingMinimization::Barycenter,
        transpose: false,
        ..Config::default()
    };
    let parts = rust_sugiyama::from_vertices_and_edges(&vertices, &links, &config);
    parts.iter().flat_map(|part| &part.0).for_each(|&(node, (x, _))| nodes[node].x = x);
    let parts = parts.into_iter().map(|part| part.0.into_iter().map(|(node, _)| node).collect_vec()).collect_vec();
    parts.iter().for_each(|part| narrow(nodes, part));
    parts
}

/// The crate leaves wide gaps, and lets some boxes overlap. So its drawing is scaled to the fullest layer, and each
/// layer is then pushed apart, half to the left and half to the right.
fn narrow(nodes: &mut [Node], part: &[usize]) {
    let place = |a: &usize, b: &usize| {
        nodes[*a].layer.cmp(&nodes[*b].layer).then(nodes[*a].x.total_cmp(&nodes[*b].x)).then(a.cmp(b))
    };
    let order = part.iter().copied().sorted_by(place).collect_vec();
    let layers = order.chunk_by(|&a, &b| nodes[a].layer == nodes[b].layer).collect_vec();
    let gaps = |layer: &[usize]| {
        layer
            .array_windows()
            .map(|pair: &[usize; 2]| match pair.map(|node| nodes[node].size.0) {
                [0.0, 0.0] => GAP / 3.0,
                [a, b] => a.midpoint(b) + GAP,
            })
            .collect_vec()
    };
    let gaps = layers.iter().map(|layer| gaps(layer)).collect_vec();
    let (left, right) = part.iter().map(|&node| nodes[node].x).minmax().into_option().unwrap_or_default();
    let scale =
        (gaps.iter().map(|gaps| gaps.iter().sum::<f64>()).fold(0.0, f64::max) / (right - left).max(1.0)).min(1.0);
    for (layer, gaps) in layers.into_iter().zip(gaps) {
        let mut rightwards = layer.iter().map(|&node| scale * nodes[node].x).collect_vec();
        let mut leftwards = rightwards.clone();
        gaps.iter().enumerate().for_each(|(at, gap)| rightwards[at + 1] = rightwards[at + 1].max(rightwards[at] + gap));
        gaps.iter().enumerate().rev().for_each(|(at, gap)| leftwards[at] = leftwards[at].min(leftwards[at + 1] - gap));
        itertools::izip!(layer, leftwards, rightwards).for_each(|(&node, a, b)| nodes[node].x = a.midpoint(b));
    }
}

fn line_up(nodes: &mut [Node]) -> Vec<Vec<usize>> {
    let mut ends = vec![0.0; nodes.len()];
    for node in nodes.iter_mut() {
        node.x = ends[node.layer] + node.size.0 / 2.0;
        ends[node.layer] += node.size.0 + GAP;
    }
    nodes.iter_mut().for_each(|node| node.x -= ends[node.layer] / 2.0);
    vec![(0..nodes.len()).collect()]
}

/// Sets the parts in rows, largest first, and returns the size of the whole.
fn pack(nodes: &mut [Node], mut parts: Vec<Vec<usize>>, page: f64) -> (f64, f64) {
    parts.sort_by_key(|part| (usize::MAX - part.len(), part.iter().min().copied()));
    let (mut x, mut y, mut width, mut height) = (GAP, GAP, 0.0f64, 0.0f64);
    for part in parts {
        let edges = part.iter().flat_map(|&node| [-0.5, 0.5].map(|side| nodes[node].x + side * nodes[node].size.0));
        let (left, right) = edges.minmax().into_option().unwrap_or_default();
        if x > GAP && x + right - left > width.max(page) {
            (x, y) = (GAP, height + GAP);
        }
        let mut top = y;
        for (_, layer) in part.iter().copied().into_group_map_by(|&node| nodes[node].layer).into_iter().sorted() {
            let foot = top + layer.iter().map(|&node| nodes[node].size.1).fold(0.0, f64::max);
            layer.iter().for_each(|&node| (nodes[node].x, nodes[node].band) = (nodes[node].x - left + x, (top, foot)));
            // Wide drawings have long, flat edges, which need more room.
            (top, height) = (foot + LAYER_GAP.max((right - left) / 30.0).min(2.0 * LAYER_GAP), height.max(foot + GAP));
        }
        x += right - left + GAP;
        width = width.max(x);
    }
    (width, height)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::graph::{Draw, Graph};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn boxes_stay_apart_and_arrows_point_down(edges in prop::collection::vec((0..20usize, 0..20usize), 0..30)) {
            let names = (0..20).map(|node| "x".repeat(1 + node % 7)).collect_vec();
            let hierarchy = Graph::from_edges(20, edges).unwrap().hierarchy();
            let layout = hierarchy.layout(&names);
            prop_assert_eq!(&layout, &hierarchy.layout(&names));
            for [a, b] in layout.boxes.iter().array_combinations() {
                let is_beside = (a.centre.0 - b.centre.0).abs() * 2.0 >= a.size.0 + b.size.0;
                prop_assert!(is_beside || (a.centre.1 - b.centre.1).abs() * 2.0 >= a.size.1 + b.size.1);
            }
            prop_assert!(layout.routes.iter().all(|route| route.is_sorted_by(|a, b| a.1 <= b.1 + 1e-9)));
        }
    }
}
