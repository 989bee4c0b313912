//! Any result, as a tree of named arrays.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::ptr;

use itertools::Itertools;
use perturbine::Report;
use perturbine::report::{Column, Table, Texts};
use serde_json::Value;

use crate::error::{Fallible, guard, ptb_error, ptb_status};
use crate::pointers::{array, required, text};

/// What a ptb_value holds.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ptb_kind {
    /// Nothing: an option that was not given, or a figure that does not apply.
    PtbNone = 0,
    /// `numbers`, in which NaN is missing.
    PtbNumbers = 1,
    /// `numbers`, each 1 for true, 0 for false or NaN for missing.
    PtbFlags = 2,
    /// `text`, in which empty text is missing.
    PtbText = 3,
    /// `items`, of any kind.
    PtbList = 4,
    /// `items`, which are columns of equal length.
    PtbTable = 5,
}

/// One part of a result. Of its three arrays, the two that its kind does not use are null.
#[repr(C)]
#[derive(Debug)]
pub struct ptb_value {
    /// Its name in its list or table. It may be empty.
    pub name: *const c_char,
    /// Which array it uses.
    pub kind: ptb_kind,
    /// The length of that array.
    pub length: usize,
    /// See ptb_kind.
    pub numbers: *const f64,
    /// See ptb_kind.
    pub text: *const *const c_char,
    /// See ptb_kind.
    pub items: *const ptb_value,
}

/// The result of any analysis: a list of what the command line would write. A table has its file's name without
/// ".tsv". "summary" is summary.json as a list, and other files, such as "hierarchy.svg", are one text each.
#[derive(Debug)]
pub struct ptb_result {
    root: ptb_value,
    storage: Storage,
}

/// Frees a result, and all that points into it.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_result_free(result: Option<Box<ptb_result>>) {
    drop(result);
}

/// Finds a part by its path, such as "ranking", "ranking/score" or "summary/log_likelihood". "" gives the whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_result_get(
    result: Option<&ptb_result>,
    path: *const c_char,
    out: Option<&mut MaybeUninit<*const ptb_value>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    guard(error, || {
        let out = required(out, "out")?.write(ptr::null());
        // SAFETY: the header's contract.
        *out = find(&required(result, "result")?.root, unsafe { text(&path, "path") }?)?;
        Ok(())
    })
}

/// Gives a table's column of text, such as "relations/upstream", as one index for each row.
///
/// A column of genes has their places in the input, and a column of groups their numbers from 0, in the order of
/// "groups". For a ranking, genes are in order of name, which is the caller's order where they were given by index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_result_indices(
    result: Option<&ptb_result>,
    path: *const c_char,
    out: Option<&mut MaybeUninit<*const u32>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    guard(error, || {
        let (out, result) = (required(out, "out")?.write(ptr::null()), required(result, "result")?);
        // SAFETY: the header's contract.
        let path = unsafe { text(&path, "path") }?;
        let column = find(&result.root, path)?.text;
        let found = result.storage.indices.iter().find(|(text, _)| *text == column);
        *out = found.ok_or_else(|| ptb_error::argument(format!("{path} is not a column of text")))?.1.places().as_ptr();
        Ok(())
    })
}

fn find<'a>(value: &'a ptb_value, path: &str) -> Fallible<&'a ptb_value> {
    if path.is_empty() {
        return Ok(value);
    }
    // SAFETY: only `Storage` makes values, and the result that holds `value` keeps their arrays and names alive.
    let items = unsafe {
        let items = array(&value.items, if value.items.is_null() { 0 } else { value.length }, "items")?;
        items.iter().map(|item| (CStr::from_ptr(item.name).to_string_lossy(), item)).collect_vec()
    };
    let (first, rest) = path.split_once('/').unwrap_or((path, ""));
    // A network's name may have a slash of its own.
    let named = |wanted: &str| items.iter().find(|(name, _)| name == wanted).map(|&(_, item)| item);
    named(path).map(Ok).or(named(first).map(|item| find(item, rest))).unwrap_or_else(|| {
        let known = items.iter().map(|(name, _)| name).join(", ");
        Err(ptb_error::argument(format!("the result has no {first} here, only: {known}")))
    })
}

impl From<Report> for ptb_result {
    fn from(report: Report) -> Self {
        let mut storage = Storage::default();
        let page = report.page().map(|page| ("report.html", page));
        let json = ("summary.json", report.summary_json());
        let mut parts = report.tables.into_iter().map(|table| storage.table(table)).collect_vec();
        parts.push(storage.json("summary", &Value::Object(report.summary)));
        parts.extend(
            report.documents.iter().chain(&page).chain([&json]).map(|(name, text)| storage.text(name, &[text])),
        );
        Self { root: storage.items("", ptb_kind::PtbList, parts), storage }
    }
}

/// Owns all that a tree points to. The inner vectors never change once pushed, so their contents never move.
#[derive(Debug, Default)]
struct Storage {
    numbers: Vec<Vec<f64>>,
    bytes: Vec<Vec<u8>>,
    texts: Vec<Vec<*const c_char>>,
    items: Vec<Vec<ptb_value>>,
    /// Each column of text, by its array.
    indices: Vec<(*const *const c_char, Texts)>,
}

impl Storage {
    fn table(&mut self, table: Table) -> ptb_value {
        let columns = table.columns.into_iter().map(|(name, column)| match column {
            Column::Text(values) => {
                let names = self.terminated(values.names());
                let column = self.pointers(&name, values.places().iter().map(|&place| names[place as usize]).collect());
                self.indices.push((column.text, values));
                column
            }
            Column::Numbers(values) => self.numbers(&name, ptb_kind::PtbNumbers, values),
            Column::Integers(_) => {
                self.numbers(&name, ptb_kind::PtbNumbers, column.to_numbers().unwrap_or_default().into())
            }
            Column::Booleans(_) => {
                self.numbers(&name, ptb_kind::PtbFlags, column.to_numbers().unwrap_or_default().into())
            }
        });
        let columns = columns.collect();
        self.items(&table.name, ptb_kind::PtbTable, columns)
    }

    fn json(&mut self, name: &str, value: &Value) -> ptb_value {
        let items = match value {
            Value::Null => return self.bare(name, ptb_kind::PtbNone),
            Value::Bool(flag) => return self.numbers(name, ptb_kind::PtbFlags, vec![f64::from(*flag)]),
            Value::Number(number) => return self.numbers(name, ptb_kind::PtbNumbers, Vec::from_iter(number.as_f64())),
            Value::String(text) => return self.text(name, &[text]),
            Value::Array(values) => match values.iter().map(Value::as_str).collect::<Option<Vec<_>>>() {
                Some(texts) => return self.text(name, &texts),
                None => values.iter().map(|value| self.json("", value)).collect(),
            },
            Value::Object(fields) => fields.iter().map(|(name, value)| self.json(name, value)).collect(),
        };
        self.items(name, ptb_kind::PtbList, items)
    }

    fn numbers(&mut self, name: &str, kind: ptb_kind, values: Vec<f64>) -> ptb_value {
        ptb_value { length: values.len(), numbers: keep(&mut self.numbers, values), ..self.bare(name, kind) }
    }

    fn text(&mut self, name: &str, values: &[impl AsRef<str>]) -> ptb_value {
        let pointers = self.terminated(values);
        self.pointers(name, pointers)
    }

    fn pointers(&mut self, name: &str, pointers: Vec<*const c_char>) -> ptb_value {
        ptb_value {
            length: pointers.len(),
            text: keep(&mut self.texts, pointers),
            ..self.bare(name, ptb_kind::PtbText)
        }
    }

    fn items(&mut self, name: &str, kind: ptb_kind, items: Vec<ptb_value>) -> ptb_value {
        ptb_value { length: items.len(), items: keep(&mut self.items, items), ..self.bare(name, kind) }
    }

    fn bare(&mut self, name: &str, kind: ptb_kind) -> ptb_value {
        let name = self.terminated(&[name])[0];
        ptb_value { name, kind, length: 0, numbers: ptr::null(), text: ptr::null(), items: ptr::null() }
    }

    /// Copies texts into one buffer, each with its NUL.
    fn terminated(&mut self, texts: &[impl AsRef<str>]) -> Vec<*const c_char> {
        let (mut bytes, mut offsets) = (Vec::new(), Vec::with_capacity(texts.len()));
        for text in texts {
            offsets.push(bytes.len());
            bytes.extend_from_slice(text.as_ref().as_bytes());
            bytes.push(0);
        }
        let start = keep(&mut self.bytes, bytes);
        offsets.into_iter().map(|offset| start.wrapping_add(offset).cast()).collect()
    }
}

fn keep<T>(store: &mut Vec<Vec<T>>, values: Vec<T>) -> *const T {
    let start = values.as_ptr();
    store.push(values);
    start
}
