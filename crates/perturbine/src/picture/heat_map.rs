//! The responses as a heat map: genes in the hierarchy's order, and effects by where they attach.

use std::collections::HashMap;
use std::fmt::Write;

use itertools::Itertools;

use super::scene::Responses;
use super::svg::{INK, LETTER, SET_COLOURS, escape, text};
use super::view::View;

/// Blue against orange, which the colour-blind can tell apart. Level 0 is white.
const FALLS: [&str; 5] = ["#dbe9f6", "#b0d0e8", "#6fa8d2", "#2f77b4", "#0b4a8b"];
const RISES: [&str; 5] = ["#fdebd3", "#fbcf9a", "#f5a552", "#dd7510", "#a04a00"];
const MISSING: &str = "#bbbbbb";
/// Up to this many genes, the cells are large enough to name the effects.
const FEW_GENES: usize = 70;
const NAMED_EFFECTS: usize = 72;
const MOST_CELLS: usize = 150_000;
const LONGEST_NAME: usize = 24;
const MARGIN: f64 = 14.0;

/// The genes and effects of a heat map, and the size of a cell.
struct Grid {
    genes: Vec<usize>,
    /// By gene, over all effects.
    values: Vec<Vec<f32>>,
    effects: Vec<usize>,
    cell: (f64, f64),
    origin: (f64, f64),
}

impl View<'_> {
    pub(crate) fn heat_map(&self) -> String {
        self.heat_map_of(NAMED_EFFECTS)
    }

    /// With few genes, it has at most so many `effects`.
    pub(crate) fn heat_map_of(&self, effects: usize) -> String {
        let Some(responses) = self.scene.responses.as_ref().filter(|_| !self.boxes.is_empty()) else {
            return self.frame("Heat map", "", (0.0, 0.0), Vec::new());
        };
        let modules = self.scene.modules.iter().zip(1..);
        let module_of: HashMap<usize, usize> =
            modules.flat_map(|(it, number)| it.genes.iter().map(move |&gene| (gene, number))).collect();
        let genes = self.boxes.iter().flat_map(|it| it.1.clone());
        // A module's genes come together, where its highest one does.
        let mut firsts = HashMap::new();
        let places = genes.enumerate().map(|(place, gene)| {
            (module_of.get(&gene).map_or(place, |module| *firsts.entry(module).or_insert(place)), gene)
        });
        let genes = places.sorted_by_key(|it| it.0).map(|it| it.1).collect_vec();
        let values = genes.iter().map(|&gene| responses.of(gene)).collect_vec();
        let is_named = genes.len() <= FEW_GENES;
        let count = if is_named { effects } else { (MOST_CELLS / genes.len()).min(280) };
        let effects = self.ordered(responses, &genes, &values, strongest(&values, count));

        let (cell, font) = if is_named { ((12.0, 14.0), 10.0) } else { ((3.0, 9.0), 8.0) };
        let room =
            |names: &[String]| names.iter().map(|name| name.chars().count()).max().unwrap_or(0) as f64 * font * LETTER;
        let rows = genes.iter().map(|&gene| short(&self.scene.genes[gene].name)).collect_vec();
        let columns =
            effects.iter().filter(|_| is_named).map(|&effect| short(&responses.effects[effect])).collect_vec();
        let origin = ((MARGIN + room(&rows) + 12.0).ceil(), (MARGIN + room(&columns)).ceil());
        let grid = Grid { genes, values, effects, cell, origin };
        let limit = if responses.signed { grid.limit() } else { 1.0 };

        let drawing = format!(
            "{}<g font-size=\"{font}\">\n{}{}</g>\n",
            grid.cells(limit, responses.signed),
            grid.names(&rows, &columns),
            grid.brackets(&module_of, &self.set_of)
        );
        let (right, foot) = grid.corner(grid.genes.len(), grid.effects.len());
        let (scale, low) = match responses.signed {
            true => (FALLS.into_iter().rev().chain(["white"]).chain(RISES).collect_vec(), format!("−{limit}")),
            false => (["white"].into_iter().chain(FALLS).collect(), "0".into()),
        };
        let step = 33.0 / scale.len() as f64;
        let swatch = |(place, colour)| {
            format!(
                r#"<rect x="{:.1}" y="-5" width="{step:.1}" height="10" fill="{colour}"/>"#,
                step * place as f64 - 16.0
            )
        };
        let mut legend = vec![
            (
                scale.into_iter().enumerate().map(swatch).collect(),
                format!("The {}, from {low} to {limit}", responses.unit),
            ),
            (
                String::new(),
                format!(
                    "Rows are perturbations. Columns are their {} strongest effects, of {}.",
                    grid.effects.len(),
                    responses.measured
                ),
            ),
        ];
        if drawing.contains(MISSING) {
            legend.push((
                format!(r#"<rect x="-6" y="-5" width="12" height="10" fill="{MISSING}"/>"#),
                "Not measured".into(),
            ));
        }
        self.frame("Heat map", &drawing, (right + 70.0, foot + 6.0), legend)
    }

    /// By the row of the group that each attaches to or, if that is not drawn, of the gene that shows it most.
    fn ordered(&self, responses: &Responses, genes: &[usize], values: &[Vec<f32>], effects: Vec<usize>) -> Vec<usize> {
        let row_of: HashMap<_, _> =
            genes.iter().enumerate().rev().map(|(row, &gene)| (self.scene.genes[gene].group, row)).collect();
        let place = |&effect: &usize| {
            let peak =
                || values.iter().position_min_by_key(|row| std::cmp::Reverse(size(row[effect]).to_bits())).unwrap_or(0);
            let row = responses.attached[effect].and_then(|group| row_of.get(&group).copied()).unwrap_or_else(peak);
            (row, values[row][effect] < 0.0)
        };
        effects.into_iter().sorted_by_cached_key(place).collect()
    }
}

fn size(value: f32) -> f32 {
    value.abs().max(0.0)
}

fn short(name: &str) -> String {
    if name.chars().count() > LONGEST_NAME { format!("{name:.0$}…", LONGEST_NAME - 1) } else { name.into() }
}

/// Each gene in turn picks its largest effects. Ties go to those that the genes have most in common.
fn strongest(values: &[Vec<f32>], count: usize) -> Vec<usize> {
    let mut totals = vec![0.0; values[0].len()];
    values.iter().for_each(|row| totals.iter_mut().zip(row).for_each(|(total, &value)| *total += size(value)));
    let picks = values.iter().flat_map(|row| {
        let shown = (0..row.len()).filter(|&effect| size(row[effect]) > 0.0);
        shown
            .k_largest_relaxed_by_key(count, |&effect| (size(row[effect]).to_bits(), totals[effect].to_bits(), effect))
            .enumerate()
    });
    picks.sorted_by_key(|pick| pick.0).map(|pick| pick.1).unique().take(count).collect()
}

impl Grid {
    fn corner(&self, row: usize, column: usize) -> (f64, f64) {
        (self.origin.0 + self.cell.0 * column as f64, self.origin.1 + self.cell.1 * row as f64)
    }

    /// The size at which colours are full: about that of the median effect's peak, to one digit.
    fn limit(&self) -> f32 {
        let peaks =
            self.effects.iter().map(|&effect| self.values.iter().map(|row| size(row[effect])).fold(0.0, f32::max));
        let median = peaks.sorted_by(f32::total_cmp).nth(self.effects.len() / 2).unwrap_or(1.0);
        format!("{median:.0e}").parse().unwrap_or(1.0)
    }

    /// One path for each colour, in which a run of equal cells is one stroke.
    fn cells(&self, limit: f32, is_signed: bool) -> String {
        let colour = |value: f32| {
            let shades = if is_signed && value > 0.0 { RISES } else { FALLS };
            let level = ((size(value) / limit * 5.0).round() as usize).min(5);
            if value.is_nan() { Some(MISSING) } else { level.checked_sub(1).map(|level| shades[level]) }
        };
        let mut paths = std::collections::BTreeMap::<&str, String>::new();
        for (row, values) in self.values.iter().enumerate() {
            let mut column = 0;
            for (length, colour) in self.effects.iter().map(|&effect| colour(values[effect])).dedup_with_count() {
                colour.inspect(|colour| _ = write!(paths.entry(colour).or_default(), "M{column} {row}h{length}"));
                column += length;
            }
        }
        let (Self { origin: (x, y), cell: (width, height), .. }, (right, foot)) =
            (self, self.corner(self.genes.len(), self.effects.len()));
        format!(
            "<g transform=\"translate({x} {}) scale({width} {height})\" shape-rendering=\"crispEdges\">\n{}</g>\n\
             <path d=\"M{x} {y}H{right}V{foot}H{x}z\" fill=\"none\" stroke=\"{INK}\" stroke-width=\"0.6\"/>\n",
            y + height / 2.0,
            paths.iter().map(|(colour, path)| format!("<path stroke=\"{colour}\" d=\"{path}\"/>\n")).format("")
        )
    }

    fn names(&self, rows: &[String], columns: &[String]) -> String {
        let row = |(row, name): (usize, &String)| {
            text((self.origin.0 - 10.0, self.corner(row, 0).1 + 0.78 * self.cell.1), name)
        };
        let column = |(column, name): (usize, &String)| {
            let x = self.corner(0, column).0 + 0.8 * self.cell.0;
            format!(
                "<text transform=\"translate({x:.1} {}) rotate(-90)\">{}</text>\n",
                self.origin.1 - 4.0,
                escape(name)
            )
        };
        format!(
            "<g text-anchor=\"end\">\n{}</g>\n{}",
            rows.iter().enumerate().map(row).format(""),
            columns.iter().enumerate().map(column).format("")
        )
    }

    /// The modules on the right, and the sets' colours on the left.
    fn brackets(&self, module_of: &HashMap<usize, usize>, set_of: &HashMap<usize, usize>) -> String {
        let (mut drawing, mut row) = (String::new(), 0);
        for (length, module) in self.genes.iter().map(|gene| module_of.get(gene)).dedup_with_count() {
            let ((x, top), (left, foot)) = (self.corner(row, self.effects.len()), self.corner(row + length, 0));
            if let Some(number) = module {
                _ = write!(
                    drawing,
                    r#"<path d="M{} {}V{}" stroke="{INK}" stroke-width="2"/>"#,
                    x + 5.0,
                    top + 1.5,
                    foot - 1.5
                );
                _ = write!(drawing, r#"<path d="M{left} {foot}H{x}" stroke="{INK}" stroke-width="0.25"/>"#);
                drawing += &text((x + 10.0, top.midpoint(foot) + 3.0), &format!("Module {number}"));
            }
            row += length;
        }
        for (row, &set) in self.genes.iter().enumerate().filter_map(|(row, gene)| Some((row, set_of.get(gene)?))) {
            let (x, y) = self.corner(row, 0);
            _ = write!(
                drawing,
                r#"<rect x="{}" y="{y}" width="6" height="{}" fill="{}"/>"#,
                x - 8.0,
                self.cell.1,
                SET_COLOURS[set]
            );
        }
        drawing
    }
}
