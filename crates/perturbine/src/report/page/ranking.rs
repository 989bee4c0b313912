//! The pages of a ranking and of its evaluation. Their scripts fill them in.

use maud::html;

use super::{Body, data};
use crate::Report;

pub(super) fn of_ranking(report: &Report) -> Body {
    let has = |name| report.table(name).is_some_and(|table| table.rows() > 0);
    // Without labels the two lists are one.
    let is_by_phenotype = has("hits") && report.summary["input"]["positives"] == 0;
    let content = html! {
        @if has("hits") || has("ranking") {
            section {
                h2 { "Genes" }
                div.controls {
                    div #lists role="group" aria-label="List" {}
                    input #search type="search" placeholder="Search genes" aria-label="Search genes";
                }
                p #purpose .aside {}
                div #genes {}
            }
            section.pair #charts {}
        }
        @if has("sets") {
            section { h2 { "Gene sets" } p.aside { "Choose a set to see its top genes." } div.pair { div #sets {} div #set-genes {} } }
        }
    };
    let names = ["ranking", "known", "hits", "weights", "sets", "set_rankings"];
    let data = data::tables(report, &names[usize::from(is_by_phenotype)..]);
    Body { title: "Ranked genes", content, data, script: include_str!("ranking.js") }
}

pub(super) fn of_evaluation(report: &Report) -> Body {
    let content = html! {
        section.pair #charts {}
        section {
            h2 { "Accuracy" }
            p.aside {
                "crossfit is the default ranking, and em the published algorithm. phenotype and degree use no links. "
                "Known genes are well-studied genes, and a network that was built from pathways already holds their labels."
            }
            div #performance {}
        }
        @if report.table("stability").is_some_and(|table| table.rows() > 0) {
            section { h2 { "Stability" } p.aside { "Agreement between fits on 80% of the phenotypes; 1 is perfect." } div #stability {} }
        }
    };
    let data = data::tables(report, &["performance", "overlap", "stability"]);
    Body { title: "Did the networks help?", content, data, script: include_str!("evaluation.js") }
}
