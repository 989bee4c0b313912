//! Pictures of a hierarchy. Nothing here runs until one is asked for.

mod layout;
mod svg;

pub use layout::{GroupBox, Layout};

use crate::graph::Hierarchy;

/// Draws a [`Hierarchy`].
pub trait Draw {
    /// Lays the groups out in layers (Sugiyama, Tagawa and Toda 1981). Unconnected parts are set side by side.
    ///
    /// # Panics
    /// If a node has no name.
    fn layout(&self, names: &[String]) -> Layout;

    /// The hierarchy as SVG, drawn as `layout` says. `support`, if given, has a value for each edge, which is written
    /// on it; an edge with less than one half is dashed. A repressing edge ends in a bar.
    ///
    /// # Panics
    /// If a node has no name, or an edge no support.
    fn to_svg(&self, layout: &Layout, names: &[String], support: Option<&[f64]>) -> String;
}

impl Draw for Hierarchy {
    fn layout(&self, names: &[String]) -> Layout {
        layout::of(self, names)
    }

    fn to_svg(&self, layout: &Layout, names: &[String], support: Option<&[f64]>) -> String {
        svg::of(self, layout, names, support)
    }
}
