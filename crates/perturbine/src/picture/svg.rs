//! A hierarchy as a picture.

use itertools::Itertools;

use super::layout::LINE_HEIGHT;
use crate::graph::{GroupBox, Hierarchy, Layout};

const HEAD: &str = r##"<defs><marker id="tip" viewBox="0 0 8 8" refX="1" refY="4" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8z" fill="#45556c"/></marker></defs>
<rect width="100%" height="100%" fill="white"/>"##;
/// The length of an arrow's tip.
const TIP: f64 = 7.0;

pub(super) fn of(hierarchy: &Hierarchy, layout: &Layout, names: &[String], support: Option<&[f64]>) -> String {
    let (width, height) = (layout.size.0.ceil(), layout.size.1.ceil());
    let routes = layout.routes.iter().enumerate().map(|(edge, route)| (route, support.map(|support| support[edge])));
    let arrows =
        routes.clone().zip(&hierarchy.repressing).map(|((route, support), &bar)| arrow(route, support, bar)).join("");
    let mut taken = Vec::new();
    let labels = routes.filter_map(|(route, support)| Some(edge_label(route, support?, &mut taken))).join("");
    let boxes = layout.boxes.iter().zip(hierarchy.group_names(names)).map(|(shape, name)| group(shape, &name)).join("");
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" text-anchor="middle">
{HEAD}
<g fill="none" stroke="#45556c" stroke-opacity="0.7" stroke-width="1.2" marker-end="url(#tip)">
{arrows}</g>
<g font-size="10" fill="#9a3412">
{labels}</g>
<g font-size="12">
{boxes}</g>
</svg>
"##
    )
}

/// Straight down through the layers, and in an S across each gap.
fn arrow(route: &[(f64, f64)], support: Option<f64>, represses: bool) -> String {
    let stop = route[route.len() - 1].1 - TIP;
    let gaps = route[1..].iter().tuples().map(|(&(x, y), &(to_x, to_y))| {
        let (to_y, middle) = (to_y.min(stop - 2.0), y.midpoint(to_y));
        format!("V{y:.1}C{x:.1} {middle:.1} {to_x:.1} {middle:.1} {to_x:.1} {to_y:.1}")
    });
    let dashes = if support.is_some_and(|support| support < 0.5) { r#" stroke-dasharray="4 3""# } else { "" };
    let (start, end) = (route[0], route[route.len() - 1]);
    let (tip, bar) = match represses {
        true => (
            r#" marker-end="none""#,
            format!(r#"<path class="bar" d="M{:.1} {stop:.1}h16" stroke-width="2.5" marker-end="none"/>"#, end.0 - 8.0),
        ),
        false => ("", String::new()),
    };
    format!("<path d=\"M{:.1} {:.1}{}V{stop:.1}\"{dashes}{tip}/>{bar}\n", start.0, start.1, gaps.format(""))
}

/// On the edge, as near the middle of a gap as the labels at the places `taken` allow.
fn edge_label(route: &[(f64, f64)], support: f64, taken: &mut Vec<(f64, f64)>) -> String {
    let on_curve = |(t, &[from, to]): (f64, &[(f64, f64); 2])| {
        (from.0 + (to.0 - from.0) * t * t * (3.0 - 2.0 * t), from.1 + (to.1 - from.1) * t * (1.5 - 1.5 * t + t * t))
    };
    let places = [0.5, 0.3, 0.7, 0.4, 0.6, 0.15].into_iter().cartesian_product(route[1..].as_chunks().0).map(on_curve);
    let clashes = |&(x, y): &(f64, f64)| {
        taken.iter().filter(|other| (other.0 - x).abs() < 24.0 && (other.1 - y).abs() < 10.0).count()
    };
    let (x, y) = places.min_by_key(clashes).unwrap_or(route[0]);
    taken.push((x, y));
    format!(
        "<rect x=\"{:.1}\" y=\"{:.1}\" width=\"24\" height=\"11\" fill=\"white\"/><text x=\"{x:.1}\" y=\"{:.1}\">{support:.2}</text>\n",
        x - 12.0,
        y - 7.0,
        y + 2.0
    )
}

fn group(shape: &GroupBox, name: &str) -> String {
    let GroupBox { centre: (x, y), size: (width, height), ref lines } = *shape;
    let first = y + 4.0 - LINE_HEIGHT * (lines.len() - 1) as f64 / 2.0;
    let line = |(row, line): (usize, &String)| {
        format!("<text x=\"{x:.1}\" y=\"{:.1}\">{}</text>", first + LINE_HEIGHT * row as f64, escape(line))
    };
    format!(
        "<g><title>{}</title><rect x=\"{:.1}\" y=\"{:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" rx=\"5\" fill=\"#e8f0fb\" stroke=\"#45556c\"/>{}</g>\n",
        escape(name),
        x - width / 2.0,
        y - height / 2.0,
        lines.iter().enumerate().map(line).format("")
    )
}

/// XML cannot hold control characters at all.
fn escape(text: &str) -> String {
    html_escape::encode_text(text).replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

#[cfg(test)]
mod tests {
    use crate::graph::{Draw, Graph};

    #[test]
    fn names_stay_text_and_weak_edges_are_dashed() {
        let names = ["<script>", "a&b"].map(String::from);
        let hierarchy = Graph::from_edges(2, [(0, 1)]).unwrap().hierarchy();
        let svg = hierarchy.to_svg(&hierarchy.layout(&names), &names, Some(&[0.25]));
        assert!(svg.contains(">&lt;script&gt;</text>") && svg.contains(">a&amp;b</text>") && !svg.contains("<script"));
        assert!(svg.contains(">0.25</text>") && svg.contains("dasharray"));
    }
}
