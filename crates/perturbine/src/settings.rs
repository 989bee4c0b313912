//! Options by name, as other languages give them. They are matched to the library's own structs, so none is listed.

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::Error;

/// What serde expects, in words that users of any language know.
const KINDS: [(&str, &str); 7] = [
    ("expected usize", "expected a whole number that is not negative"),
    ("expected u32", "expected a whole number that is not negative"),
    ("expected u16", "expected a whole number from 0 to 65535"),
    ("expected f64", "expected a number"),
    ("expected a sequence", "expected a list of names"),
    ("floating point", "number"),
    ("unknown variant", "unknown choice"),
];

/// One call's options by name. It takes each struct that it needs, and then checks that no name is left over.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    given: Map<String, Value>,
    known: Vec<String>,
}

impl Settings {
    /// Names are those of the structs' fields.
    pub fn new(given: Map<String, Value>) -> Self {
        Self { given, known: Vec::new() }
    }

    /// The defaults of `T`, with any of its fields that were given.
    ///
    /// # Errors
    /// If a value is of the wrong kind.
    pub fn take<T: Default + Serialize + DeserializeOwned>(&mut self) -> Result<T, Error> {
        let (mut taken, mut given) = (T::default(), Map::new());
        for name in fields::<T>() {
            // Adding one value at a time shows which is to blame.
            if let Some(value) = self.given.get(&name) {
                given.insert(name.clone(), value.clone());
                let plain =
                    |cause: String| KINDS.iter().fold(cause, |cause, (theirs, ours)| cause.replace(theirs, ours));
                taken = T::deserialize(&given)
                    .map_err(|cause| Error::Setting(format!("{name}: {}", plain(cause.to_string()))))?;
            }
            self.known.push(name);
        }
        Ok(taken)
    }

    /// Lets the fields of `T` pass, since they are meant for another step of the same analysis.
    pub fn allow<T: Default + Serialize>(&mut self) -> &mut Self {
        self.known.extend(fields::<T>());
        self
    }

    /// Ends the taking.
    ///
    /// # Errors
    /// If a name was neither taken nor allowed.
    pub fn finish(&self) -> Result<(), Error> {
        let Some(name) = self.given.keys().find(|name| !self.known.contains(name)) else { return Ok(()) };
        let known = self.known.iter().map(String::as_str).unique().chain(["seed", "threads"]).join(", ");
        Err(Error::Setting(format!("{name} is not an option of this call, which takes {known}")))
    }
}

fn fields<T: Default + Serialize>() -> Vec<String> {
    let defaults = serde_json::to_value(T::default()).unwrap_or_default();
    defaults.as_object().into_iter().flat_map(Map::keys).cloned().collect()
}
