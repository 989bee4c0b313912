//! The page of a hierarchy. Figures wait in templates until they are opened.

use itertools::Itertools;
use maud::{Markup, PreEscaped, html};

use super::{Body, data};
use crate::Report;
use crate::picture::Scene;
use crate::report::findings::counted;

/// A fit with at most this many responses shows its figures at once.
const SMALL: usize = 40;
/// The names that a closed module lists, and the effects in an open one's heat map.
const NAMED: usize = 14;
const EFFECTS: usize = 40;

pub(super) fn body(report: &Report) -> Body {
    let empty = Scene::default();
    let scene = report.scene().unwrap_or(&empty);
    let silent = scene.genes.iter().filter(|gene| !gene.placed).map(|gene| &gene.name).sorted().collect_vec();
    let in_modules: std::collections::HashSet<_> = scene.modules.iter().flat_map(|module| &module.genes).collect();
    let alone =
        (0..scene.genes.len()).filter(|gene| scene.genes[*gene].placed && !in_modules.contains(gene)).collect_vec();
    let figure = |name| report.documents.iter().find(|it| it.0 == name).map_or("", |it| &it.1);
    let is_small = scene.genes.len() - silent.len() <= SMALL;
    let content = html! {
        div.controls.sticky {
            input #search type="search" placeholder="Search genes" aria-label="Search genes";
            @if let Some(measure) = scene.measure.as_ref().filter(|_| !scene.arrows.is_empty()) {
                label { "Least " (measure) " " input #confidence type="range" min="0" max="1" step="0.05" value="0"; }
            }
            output #status {}
        }
        section {
            h2 { "Modules" }
            p.aside { "Perturbations whose responses are alike, largest first. Open one for its groups and arrows." }
            div #modules {
                @for (module, number) in scene.modules.iter().zip(1..) {
                    (card(scene, &format!("Module {number}"), &module.genes, html! {
                        @let is_signed = scene.responses.as_ref().is_some_and(|it| it.signed);
                        @if !module.up.is_empty() { span.effects { b { (if is_signed { "Up " } else { "Effects " }) } (module.up.join(", ")) } }
                        @if !module.down.is_empty() { span.effects { b { "Down " } (module.down.join(", ")) } }
                    }))
                }
                @if !alone.is_empty() { (card(scene, "In no module", &alone, html! {})) }
            }
        }
        section {
            h2 { "The whole fit" }
            p.aside {
                "An arrow says that the upper response contains the lower, as it would if the upper gene acted through the "
                "lower. It does not prove that. Click an arrow for its evidence."
            }
            details #hierarchy open[is_small] { summary { "Hierarchy" } template { div.figure { (PreEscaped(figure("hierarchy.svg"))) } } }
            details #heat-map open[is_small] { summary { "Heat map" } template { div.figure { (PreEscaped(figure("heatmap.svg"))) } } }
        }
        @if !silent.is_empty() {
            section #silent {
                h2 { "No detectable response" }
                p.aside { "These cannot be placed. Check that their perturbations worked." }
                ul.names { @for name in silent { li { (name) } " " } }
            }
        }
        @if report.table("perturbations").is_some() {
            section {
                h2 { "Quality" }
                p.aside { "Each perturbation's cells, how far its own gene fell, and its other effects at a false discovery rate of 5%." }
                div.pair { div #perturbations {} div #calibration {} }
                @if report.table("guides").is_some() { details { summary { "Guides" } div #guides {} } }
            }
        }
        dialog #evidence closedby="any" aria-label="Evidence" {}
    };
    let tables = data::tables(report, &["perturbations", "guides", "calibration"]);
    let data = format!("{{\"scene\":{},\"tables\":{tables}}}", figure(Scene::FILE));
    Body { title: "Hierarchy of perturbations", content, data, script: include_str!("hierarchy.js") }
}

fn card(scene: &Scene, title: &str, genes: &[usize], effects: Markup) -> Markup {
    let view = scene.part(genes, 0.0);
    html! {
        details.module data-genes=(genes.iter().join(" ")) {
            summary {
                span.title { (title) } span.aside { " · " (counted(genes.len(), "gene")) }
                span.genes {
                    (genes.iter().take(NAMED).map(|&gene| &scene.genes[gene].name).join(", "))
                    @if genes.len() > NAMED { " and " (genes.len() - NAMED) " more" }
                }
                (effects)
            }
            template {
                div.figures { div.figure { (PreEscaped(view.hierarchy())) } div.figure { (PreEscaped(view.heat_map_of(EFFECTS))) } }
            }
        }
    }
}
