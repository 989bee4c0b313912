//! A hierarchy as boxes and arrows.

use std::collections::HashMap;

use itertools::Itertools;

use super::layout::{GroupBox, LINE_HEIGHT, Layout};
use super::scene::Arrow;
use super::svg::{INK, Legend, SET_COLOURS, escape, text};
use super::view::View;

/// The length of an arrow's tip.
const TIP: f64 = 7.0;
const BOX: &str = r##"rx="4" fill="#eef3fa" stroke="#334155""##;
const LABEL: &str = r##"font-size="10" fill="#9a3412" text-anchor="middle""##;
const LABEL_SIZE: (f64, f64) = (24.0, 11.0);

impl View<'_> {
    pub(crate) fn hierarchy(&self) -> String {
        self.hierarchy_as(&self.layout())
    }

    /// A page finds the groups of an arrow, and the genes of a box, by their `data-` attributes.
    pub(crate) fn hierarchy_as(&self, layout: &Layout) -> String {
        let marked = |arrow: &Arrow, drawing: String| {
            let [upper, lower] = [arrow.upper, arrow.lower].map(|end| self.boxes[end].0);
            let confidence = arrow.confidence.map(|it| format!(r#" data-confidence="{it:.3}""#)).unwrap_or_default();
            format!("<g data-upper=\"{upper}\" data-lower=\"{lower}\"{confidence}>{drawing}</g>\n")
        };
        let routes = self.arrows.iter().zip(&layout.routes);
        let arrows = routes.clone().map(|(it, route)| marked(it, arrow(route, it))).join("");
        let mut taken = HashMap::new();
        let labels =
            routes.filter_map(|(it, route)| Some(marked(it, label(route, it.confidence?, &mut taken)))).join("");
        let boxes = layout.boxes.iter().zip(&self.boxes).map(|(shape, it)| self.group(shape, it)).join("");
        let drawing = format!(
            "<g class=\"arrows\" fill=\"none\" stroke=\"{INK}\" stroke-opacity=\"0.7\" stroke-width=\"1.2\">\n{arrows}</g>\n\
             <g {LABEL}>\n{labels}</g>\n<g font-size=\"12\" text-anchor=\"middle\">\n{boxes}</g>\n"
        );
        self.frame("Hierarchy", &drawing, layout.size, self.legend())
    }

    /// A band along the foot has the colours of the genes' sets.
    fn group(&self, shape: &GroupBox, (group, genes): &(usize, Vec<usize>)) -> String {
        let GroupBox { centre: (x, y), size: (width, height), ref lines } = *shape;
        let (left, top, first) =
            (x - width / 2.0, y - height / 2.0, y + 4.0 - LINE_HEIGHT * (lines.len() - 1) as f64 / 2.0);
        let step = (width - 2.0) / genes.len() as f64;
        let band = genes.iter().filter_map(|gene| self.set_of.get(gene)).sorted().zip(0..).map(|(&set, place)| {
            let (x, y) = (left + 1.0 + step * f64::from(place), top + height - 6.0);
            format!(r#"<path d="M{x:.1} {y:.1}h{step:.1}v5.5h-{step:.1}z" fill="{}"/>"#, SET_COLOURS[set])
        });
        format!(
            "<g data-group=\"{group}\"><title>{}</title><rect x=\"{left:.1}\" y=\"{top:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" {BOX}/>{}{}</g>\n",
            escape(&genes.iter().map(|&gene| self.label(gene)).join(", ")),
            band.format(""),
            lines.iter().zip(0..).map(|(line, row)| text((x, first + LINE_HEIGHT * f64::from(row)), line)).format("")
        )
    }

    /// Only the signs that the figure has.
    fn legend(&self) -> Legend {
        let line = |rest: &str| format!(r#"<path d="M-13 0h26{rest} fill="none" stroke="{INK}" stroke-width="1.2"/>"#);
        let (arrows, mut genes) = (&self.arrows, self.boxes.iter().flat_map(|it| &it.1));
        let least = if self.min_confidence > 0.0 {
            format!("; those below {} are left out", self.min_confidence)
        } else {
            String::new()
        };
        let measure = format!("An arrow's {}{least}", self.scene.measure.as_deref().unwrap_or_default());
        let entries = [
            (
                true,
                format!(r#"<rect x="-12" y="-6" width="24" height="12" {BOX}/>"#),
                "Genes whose responses cannot be told apart",
            ),
            (arrows.iter().any(|it| !it.represses), line("m-6 -3l6 3l-6 3\""), "The upper response contains the lower"),
            (
                arrows.iter().any(|it| it.represses),
                line("v-5v10\""),
                "The upper response contains the reverse of the lower",
            ),
            (
                arrows.iter().any(|it| it.confidence.is_some()) || !least.is_empty(),
                format!("<text y=\"4\" {LABEL}>0.9</text>"),
                &measure,
            ),
            (arrows.iter().any(is_doubtful), line("\" stroke-dasharray=\"4 3\""), "Less likely than not"),
            (
                genes.any(|&gene| self.scene.genes[gene].opposed),
                "<text y=\"4\" x=\"-7\">(−)</text>".into(),
                "A response that is the reverse of its group's",
            ),
        ];
        entries.into_iter().filter(|entry| entry.0).map(|(_, sign, meaning)| (sign, meaning.into())).collect()
    }
}

fn is_doubtful(arrow: &Arrow) -> bool {
    arrow.confidence.is_some_and(|confidence| confidence < 0.5)
}

/// Straight down through the layers, and in an S across each gap.
fn arrow(route: &[(f64, f64)], arrow: &Arrow) -> String {
    let (start, (end, stop)) = (route[0], (route[route.len() - 1].0, route[route.len() - 1].1 - TIP));
    let gaps = route[1..].iter().tuples().map(|(&(x, y), &(to_x, to_y))| {
        let (to_y, middle) = (to_y.min(stop - 2.0), y.midpoint(to_y));
        format!("V{y:.1}C{x:.1} {middle:.1} {to_x:.1} {middle:.1} {to_x:.1} {to_y:.1}")
    });
    let dashes = if is_doubtful(arrow) { r#" stroke-dasharray="4 3""# } else { "" };
    let tip = match arrow.represses {
        true => format!(r#"<path class="bar" d="M{:.1} {stop:.1}h16" stroke-width="2.5"/>"#, end - 8.0),
        false => format!(r#"<path d="M{:.1} {stop:.1}h8l-4 {TIP}z" fill="{INK}" stroke="none"/>"#, end - 4.0),
    };
    format!("<path d=\"M{:.1} {:.1}{}V{stop:.1}\"{dashes}/>{tip}", start.0, start.1, gaps.format(""))
}

/// On the edge, as near the middle of a gap as the labels so far allow. Those are `taken`, by the cells of a grid.
fn label(route: &[(f64, f64)], confidence: f64, taken: &mut HashMap<(i64, i64), (f64, f64)>) -> String {
    let (width, height) = LABEL_SIZE;
    let on_curve = |(t, &[from, to]): (f64, &[(f64, f64); 2])| {
        (from.0 + (to.0 - from.0) * t * t * (3.0 - 2.0 * t), from.1 + (to.1 - from.1) * t * (1.5 - 1.5 * t + t * t))
    };
    let places = [0.5, 0.3, 0.7, 0.4, 0.6, 0.15].into_iter().cartesian_product(route[1..].as_chunks().0).map(on_curve);
    let cell = |(x, y): (f64, f64)| ((x / width) as i64, (y / height) as i64);
    let clashes = |&(x, y): &(f64, f64)| {
        let (column, row) = cell((x, y));
        let near = (column - 1..=column + 1).cartesian_product(row - 1..=row + 1).filter_map(|cell| taken.get(&cell));
        near.filter(|other| (other.0 - x).abs() < width && (other.1 - y).abs() < height).count()
    };
    let (x, y) = places.min_by_key(clashes).unwrap_or(route[0]);
    taken.insert(cell((x, y)), (x, y));
    let (left, top) = (x - width / 2.0, y - 7.0);
    format!(r#"<rect x="{left:.1}" y="{top:.1}" width="{width}" height="{height}" fill="white"/>"#)
        + &text((x, y + 2.0), &format!("{confidence:.2}"))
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
