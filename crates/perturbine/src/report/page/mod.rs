//! A report as one page, which opens from disk with no network.
//!
//! Names reach it only as escaped text, or as JSON that the scripts set as text.

mod data;
mod hierarchy;
mod ranking;

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::Value;

use super::Report;

const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";
/// The most names that one cell of the account lists.
const LISTED: usize = 12;

/// What lies between the findings and the inputs.
struct Body {
    title: &'static str,
    content: Markup,
    /// JSON, for the script.
    data: String,
    script: &'static str,
}

impl Report {
    /// Whether [`Self::page`] gives one.
    pub fn has_page(&self) -> bool {
        self.body().is_some()
    }

    /// `report.html`, for a ranking, an evaluation, or a hierarchy that was drawn.
    pub fn page(&self) -> Option<String> {
        let Body { title, content, data, script } = self.body()?(self);
        // A script's one import is replaced by the file itself.
        let script = script.split_once("from \"./common.js\";").map_or(script, |(_, rest)| rest);
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    link rel="icon" href="data:,";
                    title { (title) " · Perturbine" }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    main { h1 { (title) } (self.opening()) (content) (self.closing()) }
                    script #data type="application/json" { (PreEscaped(data.replace('<', "\\u003c"))) }
                    script type="module" { (PreEscaped(include_str!("common.js"))) (PreEscaped(script)) }
                }
            }
        };
        Some(page.into_string())
    }

    fn body(&self) -> Option<fn(&Self) -> Body> {
        match self.summary.get("command")?.as_str()? {
            "prioritise" => Some(ranking::of_ranking),
            "evaluate" => Some(ranking::of_evaluation),
            "nem" if self.scene.is_some() => Some(hierarchy::body),
            _ => None,
        }
    }

    fn opening(&self) -> Markup {
        html! {
            section #findings { h2 { "Findings" } ul { @for finding in self.findings() { li { (finding) } } } }
            @if self.notes().next().is_some() {
                section #doubts { h2 { "Doubts" } ul { @for note in self.notes() { li { (note) } } } }
            }
        }
    }

    fn closing(&self) -> Markup {
        let part = |key| self.summary.get(key).unwrap_or(&Value::Null);
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        html! {
            section #inputs {
                h2 { "Inputs" }
                @if !list(part("columns")).is_empty() {
                    table.plain {
                        tr { th { "Table" } th { "Columns that were used" } th { "Left out" } }
                        @for table in list(part("columns")) {
                            tr { td { (words(&table["table"])) } td { (words(&table["taken"])) } td { (words(&table["left"])) } }
                        }
                    }
                }
                @if let Some(command) = part("command_line").as_str() { h3 { "Command" } pre { (command) } }
                details {
                    summary { "Options, and what became of the data" }
                    table.plain {
                        @for key in ["options", "model", "testing", "reading", "counts", "input"] {
                            @for (name, value) in part(key).as_object().into_iter().flatten() {
                                @if !words(value).is_empty() { tr { td { (key) } td { (name) } td { (words(value)) } } }
                            }
                        }
                    }
                }
                p.aside { "Perturbine " (words(part("version"))) ", seed " (part("seed")) "." }
            }
        }
    }
}

/// Any part of a summary on one line.
fn words(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            let rest = (items.len() > LISTED).then(|| format!("and {} more", items.len() - LISTED));
            items.iter().take(LISTED).map(words).chain(rest).join(", ")
        }
        Value::Object(fields) => fields.iter().map(|(name, value)| format!("{name} = {}", words(value))).join("; "),
        other => other.to_string(),
    }
}
