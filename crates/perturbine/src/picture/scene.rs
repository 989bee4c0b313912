//! All that the figures of a fit are drawn from, in a form that can be stored.

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Error;
use crate::graph::Hierarchy;
use crate::nem::{Data, Inference};

/// The level of a missing value.
const MISSING: i8 = i8::MIN;

/// A hierarchy with its modules and its evidence. [`Report::of_figure`](crate::Report::of_figure) draws any part of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub(crate) genes: Vec<Gene>,
    /// A group comes before all that lie below it.
    pub(crate) groups: Vec<Vec<usize>>,
    /// In order of their upper groups.
    pub(crate) arrows: Vec<Arrow>,
    /// What the arrows' confidence is.
    pub(crate) measure: Option<String>,
    pub(crate) modules: Vec<Module>,
    pub(crate) responses: Option<Responses>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gene {
    pub(crate) name: String,
    pub(crate) group: usize,
    pub(crate) placed: bool,
    pub(crate) opposed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Arrow {
    pub(crate) upper: usize,
    pub(crate) lower: usize,
    pub(crate) confidence: Option<f64>,
    pub(crate) represses: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Module {
    pub(crate) genes: Vec<usize>,
    pub(crate) up: Vec<String>,
    pub(crate) down: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Responses {
    pub(crate) unit: String,
    pub(crate) signed: bool,
    pub(crate) effects: Vec<String>,
    /// How many there were, before any were left out.
    pub(crate) measured: usize,
    /// By effect, its likeliest group.
    pub(crate) attached: Vec<Option<usize>>,
    /// By gene, its largest size.
    scales: Vec<f32>,
    /// By gene and then effect. A level q stands for q |q| / 127² of the gene's scale.
    #[serde(serialize_with = "encode", deserialize_with = "decode")]
    levels: Vec<i8>,
}

impl Scene {
    /// The file that holds it in a folder of results.
    pub const FILE: &str = "figure.json";

    /// Reads what a result holds as [`Self::FILE`].
    ///
    /// # Errors
    /// If the text is no such file, or its parts do not agree.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let refuse =
            |cause: &dyn std::fmt::Display| Error::Figure(format!("this is not a fit's {}: {cause}", Self::FILE));
        let scene: Self = serde_json::from_str(text).map_err(|cause| refuse(&cause))?;
        if scene.is_sound() { Ok(scene) } else { Err(refuse(&"its parts do not agree")) }
    }

    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a scene has only text for keys")
    }

    pub(crate) fn of_hierarchy(hierarchy: &Hierarchy, names: &[String], confidences: Option<&[f64]>) -> Self {
        let gene = |(node, &group): (usize, _)| Gene {
            name: names[node].clone(),
            group,
            placed: true,
            opposed: hierarchy.opposed[node],
        };
        let arrow = |(edge, &(upper, lower)): (usize, _)| Arrow {
            upper,
            lower,
            confidence: confidences.map(|all| all[edge]),
            represses: hierarchy.repressing[edge],
        };
        Self {
            genes: hierarchy.group_of.iter().enumerate().map(gene).collect(),
            groups: hierarchy.groups.clone(),
            arrows: hierarchy.edges.iter().enumerate().map(arrow).collect(),
            measure: confidences.map(|_| "confidence".into()),
            ..Self::default()
        }
    }

    pub(crate) fn of_inference(inference: &Inference) -> Self {
        let support = inference.edge_support().map(|all| ("bootstrap support", all));
        let (measure, confidences) = support.or_else(|| Some(("probability", inference.edge_probabilities()?))).unzip();
        let mut scene = Self::of_hierarchy(&inference.hierarchy, &inference.genes, confidences.as_deref());
        scene.genes.iter_mut().zip(&inference.perturbations).for_each(|(gene, it)| gene.placed = it.placed);
        let names = |rows: &[usize]| rows.iter().map(|&row| inference.attachments[row].effect.clone()).collect();
        let modules = inference.modules.iter().map(|it| Module {
            genes: it.genes.clone(),
            up: names(&it.up),
            down: names(&it.down),
        });
        Self {
            measure: measure.map(String::from),
            modules: modules.collect(),
            responses: Some(Responses::new(inference)),
            ..scene
        }
    }

    pub(crate) fn confidences(&self) -> Option<Vec<f64>> {
        self.arrows.iter().map(|arrow| arrow.confidence).collect()
    }

    fn is_sound(&self) -> bool {
        let (genes, groups) = (self.genes.len(), self.groups.len());
        let fits = |it: &Responses| {
            [it.scales.len(), it.levels.len(), it.attached.len()] == [genes, genes * it.effects.len(), it.effects.len()]
        };
        self.genes.iter().all(|gene| gene.group < groups)
            && self.groups.iter().chain(self.modules.iter().map(|it| &it.genes)).flatten().all(|&gene| gene < genes)
            && self.arrows.iter().all(|arrow| arrow.upper < arrow.lower && arrow.lower < groups)
            && self.arrows.is_sorted_by_key(|arrow| arrow.upper)
            && self.responses.iter().all(fits)
    }
}

impl Responses {
    fn new(inference: &Inference) -> Self {
        let (responses, account) = (&inference.responses, inference.account);
        let largest = |values: &Vec<f32>| values.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
        let scales = responses.values.iter().map(largest).collect_vec();
        let level = |value: f32, scale: f32| {
            if value.is_nan() { MISSING } else { (127.0 * (value.abs() / scale).sqrt() + 0.5).copysign(value) as i8 }
        };
        let levels =
            responses.values.iter().zip(&scales).flat_map(|(all, &scale)| all.iter().map(move |&it| level(it, scale)));
        let unit = match account.data {
            Data::ZScores => "z-score",
            Data::LogFoldChanges if account.experiments > account.perturbations => "scaled log fold change",
            Data::LogFoldChanges => "log fold change",
            Data::LogOdds | Data::PValues => "chance of an effect",
            _ => "share of replicates with a call",
        };
        let attachments = responses.effects.iter().map(|&row| &inference.attachments[row]);
        Self {
            unit: unit.into(),
            signed: account.data.is_signed(),
            effects: attachments.clone().map(|it| it.effect.clone()).collect(),
            measured: account.effects,
            attached: attachments.map(|it| it.best().0).collect(),
            levels: levels.collect(),
            scales,
        }
    }

    /// A gene's response, with NaN where missing.
    pub(super) fn of(&self, gene: usize) -> Vec<f32> {
        let unit = self.scales[gene] / (127.0 * 127.0);
        let value =
            |&level: &i8| if level == MISSING { f32::NAN } else { f32::from(level) * f32::from(level.abs()) * unit };
        self.levels[gene * self.effects.len()..][..self.effects.len()].iter().map(value).collect()
    }
}

fn encode<S: Serializer>(levels: &[i8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(levels.iter().map(|level| level.cast_unsigned()).collect_vec()))
}

fn decode<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Vec<i8>, D::Error> {
    let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)?;
    Ok(bytes.into_iter().map(u8::cast_signed).collect())
}
