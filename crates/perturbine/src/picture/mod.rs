//! Pictures of a hierarchy. Nothing here runs until one is asked for.

mod arrows;
mod heat_map;
mod layout;
mod scene;
mod svg;
mod view;

pub use layout::{GroupBox, Layout};
pub use scene::Scene;
pub use view::FigureOptions;

use crate::graph::Hierarchy;

/// Draws a [`Hierarchy`].
pub trait Draw {
    /// Lays the groups out in layers (Sugiyama, Tagawa and Toda 1981). Unconnected parts are set side by side.
    ///
    /// # Panics
    /// If a node has no name.
    fn layout(&self, names: &[String]) -> Layout;

    /// The hierarchy as SVG with a legend, drawn as `layout` says. `support`, if given, has a value for each edge, which is written
    /// on it; an edge with less than one half is dashed. A repressing edge ends in a bar.
    ///
    /// # Panics
    /// If a node has no name, or an edge no support.
    fn to_svg(&self, layout: &Layout, names: &[String], support: Option<&[f64]>) -> String;
}

impl Draw for Hierarchy {
    fn layout(&self, names: &[String]) -> Layout {
        Scene::of_hierarchy(self, names, None).whole().layout()
    }

    fn to_svg(&self, layout: &Layout, names: &[String], support: Option<&[f64]>) -> String {
        Scene::of_hierarchy(self, names, support).whole().hierarchy_as(layout)
    }
}
