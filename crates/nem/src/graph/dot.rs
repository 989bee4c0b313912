//! A hierarchy in Graphviz's language.

use itertools::Itertools;

use super::Hierarchy;

impl Hierarchy {
    /// The hierarchy as DOT, with one box for each group. `support`, if given, has a value for each edge. A repressing
    /// edge ends in a bar.
    ///
    /// # Panics
    /// If a node has no name, or an edge no support.
    pub fn to_dot(&self, names: &[String], support: Option<&[f64]>) -> String {
        let boxes = self.groups.iter().enumerate().map(|(index, group)| {
            format!(
                "  g{index} [label=\"{}\"];\n",
                group.iter().map(|&node| escape(&self.label(node, names))).join("\\n")
            )
        });
        let arrows = self.edges.iter().enumerate().map(|(edge, (upper, lower))| {
            let label = support.map(|support| format!("label=\"{:.2}\"", support[edge]));
            let style = label.into_iter().chain(self.repressing[edge].then(|| "arrowhead=tee".into())).join(", ");
            format!("  g{upper} -> g{lower}{};\n", if style.is_empty() { style } else { format!(" [{style}]") })
        });
        format!("digraph hierarchy {{\n  node [shape=box, style=rounded];\n{}}}\n", boxes.chain(arrows).join(""))
    }
}

/// Graphviz reads backslash escapes and HTML entities inside a quoted label.
fn escape(name: &str) -> String {
    name.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use crate::graph::Graph;

    #[test]
    fn names_stay_text() {
        let names = ["a\"]; b", "c\\", "d"].map(String::from);
        let dot = Graph::from_edges(3, [(0, 1), (1, 2), (2, 1)]).unwrap().hierarchy().to_dot(&names, Some(&[0.5]));
        let lines: Vec<_> = dot.lines().map(str::trim).collect();
        assert_eq!(lines[2..5], [r#"g0 [label="a\"]; b"];"#, r#"g1 [label="c\\\nd"];"#, r#"g0 -> g1 [label="0.50"];"#]);
    }
}
