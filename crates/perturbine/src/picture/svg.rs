//! What both figures share: the frame, text, colours and the legend.

use itertools::Itertools;

use super::view::View;

pub(super) const INK: &str = "#334155";
/// Okabe and Ito's colours, which the colour-blind can tell apart.
pub(super) const SET_COLOURS: [&str; 7] = ["#e69f00", "#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"];
const LEAST_WIDTH: f64 = 440.0;
const LINE: f64 = 17.0;
/// The mean width of a letter, as a share of its size, with room for capitals.
pub(super) const LETTER: f64 = 0.65;
/// Where a legend's words start, and how many silent genes it names.
const INDENT: f64 = 50.0;
const SILENT_NAMED: usize = 40;

/// Lines of a sign, drawn about the origin, and its meaning.
pub(super) type Legend = Vec<(String, String)>;

impl View<'_> {
    /// A whole SVG file: a drawing of this size, and below it the legend, with the sets and the genes without a response.
    pub(super) fn frame(&self, title: &str, drawing: &str, size: (f64, f64), mut legend: Legend) -> String {
        let swatch = |colour| format!(r#"<rect x="-12" y="-5" width="24" height="10" fill="{colour}"/>"#);
        legend.extend(SET_COLOURS.into_iter().map(swatch).zip(self.sets.iter().cloned()));
        if !self.silent.is_empty() {
            let rest =
                (self.silent.len() > SILENT_NAMED).then(|| format!("and {} more", self.silent.len() - SILENT_NAMED));
            let names =
                self.silent.iter().take(SILENT_NAMED).map(|&gene| &self.scene.genes[gene].name).chain(&rest).join(", ");
            legend.push((String::new(), format!("Not drawn, for want of a detectable response: {names}")));
        }
        let (width, mut y, mut lines) = (size.0.max(LEAST_WIDTH).ceil(), size.1.ceil(), String::new());
        for (sign, meaning) in legend {
            lines += &format!("<g transform=\"translate(28 {})\">{sign}</g>", y + LINE - 4.0);
            for line in wrapped(&meaning, ((width.min(1000.0) - INDENT) / (11.0 * LETTER * 0.9)) as usize) {
                y += LINE;
                lines += &text((INDENT, y), &line);
            }
        }
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" role="group" aria-label="{title}">
<rect width="100%" height="100%" fill="white"/>
{drawing}<g class="legend" font-size="11" fill="{INK}">
{lines}</g>
</svg>
"##,
            height = y + 12.0
        )
    }
}

fn wrapped(text: &str, letters: usize) -> Vec<String> {
    let fits = |line: &str, word: &str| line.chars().count() + word.chars().count() < letters;
    let join = |line: String, word: String| if fits(&line, &word) { Ok(line + " " + &word) } else { Err((line, word)) };
    text.split(' ').map(String::from).coalesce(join).collect()
}

pub(super) fn text((x, y): (f64, f64), text: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\">{}</text>\n", escape(text))
}

/// XML cannot hold control characters at all.
pub(super) fn escape(text: &str) -> String {
    html_escape::encode_text(text).replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}
