//! Gives a table's columns their roles.
//!
//! There is one rule. A role goes to the column that an option names, or else to the one with the role's likeliest
//! name, or else to the only one that could have it. Otherwise the run stops, and names the option.

mod account;
mod names;
mod options;

use itertools::Itertools;

pub use self::account::ColumnAccount;
pub(super) use self::account::listed;
pub(super) use self::names::{HITS, NON_HITS, Name, Role};
pub use self::options::{Replicates, TableOptions};

/// What a column holds in its first rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Values {
    Missing,
    /// Only 0 and 1.
    Flags,
    Whole,
    Real,
    /// Numbers and text.
    Mixed,
    Text,
}

impl Values {
    /// `None` stands for text, and NaN for a missing value.
    pub(super) fn of(cells: impl Iterator<Item = Option<f64>>) -> Self {
        let (mut has_text, mut numbers) = (false, Self::Missing);
        for cell in cells {
            match cell {
                None => has_text = true,
                Some(value) if value.is_nan() || numbers == Self::Real => {}
                Some(0.0 | 1.0) if numbers != Self::Whole => numbers = Self::Flags,
                Some(value) => numbers = if value.fract() == 0.0 { Self::Whole } else { Self::Real },
            }
        }
        match (has_text, numbers) {
            (false, _) => numbers,
            (true, Self::Missing) => Self::Text,
            (true, _) => Self::Mixed,
        }
    }

    pub(super) fn has_text(self) -> bool {
        matches!(self, Self::Text | Self::Mixed)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Column {
    /// As written, or its number where there is no header.
    pub(super) title: String,
    pub(super) name: Name,
    pub(super) values: Values,
    /// Whether it counts up by one from row to row, whatever it is called.
    pub(super) is_serial: bool,
    role: Option<&'static str>,
}

impl Column {
    pub(super) fn new(title: Option<&str>, place: usize, values: Values) -> Self {
        // What R and pandas call row names that had no heading.
        let is_unnamed = place == 0
            && (matches!(title, Some("...1" | "Unnamed: 0")) || title == Some("X") && values != Values::Flags);
        let name = Name::new(if is_unnamed { "" } else { title.unwrap_or("untitled") });
        Self {
            title: title.map_or_else(|| (place + 1).to_string(), String::from),
            name,
            values,
            is_serial: false,
            role: None,
        }
    }

    /// Whether its values suit `role`. A column headed `effect` holds genes in one table, and their sizes in another.
    fn suits(&self, role: Role) -> bool {
        use Role::*;
        match role {
            Gene | Identifier | Key | Perturbation | Sample | From | To | Set => self.values != Values::Real,
            Label | Prior | Category | Remark => true,
            _ => self.values != Values::Text,
        }
    }

    pub(super) fn is(&self, roles: &[Role]) -> bool {
        roles.iter().any(|&role| self.name.is(&[role]) && self.suits(role))
    }

    /// Whether it can be a measurement. Identifiers, ranks and counts are whole numbers, so a perturbed gene that is
    /// called `RANK` is not taken for one.
    pub(super) fn is_data(&self) -> bool {
        use Role::*;
        match self.values {
            Values::Text => false,
            Values::Whole => !self.is_serial && !self.name.is(&[Gene, Identifier, Key, Count, Remark]),
            Values::Real => true,
            Values::Flags => !self.name.plain.is_empty() && !self.name.is(&[Remark]),
            Values::Missing | Values::Mixed => !self.name.is(&[Gene, Identifier, Key, Count, Category, Remark]),
        }
    }

    fn shown(&self, place: usize) -> String {
        if self.title.is_empty() { format!("{} (unnamed)", place + 1) } else { self.title.clone() }
    }
}

/// A table's columns, and the roles that they have been given so far.
#[derive(Debug)]
pub(super) struct Columns {
    pub(super) all: Vec<Column>,
    options: TableOptions,
    /// The roles that are settled, with their columns.
    settled: Vec<(Role, Option<usize>)>,
}

impl Columns {
    pub(super) fn new(all: Vec<Column>, options: &TableOptions) -> Self {
        Self { all, options: options.clone(), settled: Vec::new() }
    }

    /// Says which roles this kind of table has, and settles those that an option chooses.
    pub(super) fn expect(&mut self, roles: &[Role]) -> Result<(), String> {
        for &role in roles {
            let choice = self.options.column(role).filter(|_| self.settled(role).is_none());
            let Some(choice) = choice.map(String::from) else { continue };
            let resolve = |name: &str| self.titled(name).map(Some).or((name == "none").then_some(None));
            let column = resolve(&choice).or_else(|| choice.split(',').map(str::trim).find_map(resolve));
            let column = column.ok_or_else(|| {
                format!("{}. For several tables, give names with commas between", self.lacks(&choice))
            })?;
            if let Some((column, earlier)) = column.and_then(|at| Some((&self.all[at].title, self.all[at].role?))) {
                return Err(format!("the column {column} cannot be both the {earlier} and the {}", <&str>::from(role)));
            }
            self.settle(role, column);
        }
        Ok(())
    }

    /// The column of this name, however it is punctuated, or of this number.
    pub(super) fn titled(&self, title: &str) -> Option<usize> {
        let exact = self.all.iter().position(|column| column.title == title);
        let numbered = title.parse::<usize>().ok().filter(|number| (1..=self.all.len()).contains(number));
        exact.or(numbered.map(|number| number - 1)).or_else(|| self.plain(&Name::new(title).plain))
    }

    /// The column whose [`Name::plain`] is this.
    pub(super) fn plain(&self, plain: &str) -> Option<usize> {
        self.all.iter().position(|column| column.name.plain == plain)
    }

    /// The columns that have no role yet, and pass `test`.
    pub(super) fn free(&self, test: impl Fn(&Column) -> bool) -> Vec<usize> {
        let is_blank = |column: &Column| column.title.is_empty() && column.values == Values::Missing;
        self.all.iter().positions(|column| column.role.is_none() && !is_blank(column) && test(column)).collect()
    }

    pub(super) fn settled(&self, role: Role) -> Option<Option<usize>> {
        self.settled.iter().find(|it| it.0 == role).map(|it| it.1)
    }

    /// Whether [`Self::find`] would find a column.
    pub(super) fn has(&self, role: Role) -> bool {
        self.settled(role).map_or_else(|| !self.free(|column| column.is(&[role])).is_empty(), |it| it.is_some())
    }

    /// The column that an option or a name gives `role`.
    pub(super) fn find(&mut self, role: Role) -> Result<Option<usize>, String> {
        self.find_as(role, &[role])
    }

    /// The same by the names of any of `kinds`, the first preferred. Names in words go before names in numbers.
    pub(super) fn find_as(&mut self, role: Role, kinds: &[Role]) -> Result<Option<usize>, String> {
        let rank = |&at: &usize| {
            let column = &self.all[at];
            let place = |(kind, &role)| Some((kind, column.name.place(role)?));
            (
                !column.values.has_text() && column.suits(Role::Gene) && role == Role::Gene,
                kinds.iter().enumerate().find_map(place),
            )
        };
        let best = self.free(|column| column.is(kinds)).into_iter().min_set_by_key(rank);
        self.at_most_one(role, &best)
    }

    /// Gives an unsettled `role` to the only one of `candidates`, if there is any.
    pub(super) fn at_most_one(&mut self, role: Role, candidates: &[usize]) -> Result<Option<usize>, String> {
        match (self.settled(role), candidates) {
            (Some(column), _) => Ok(column),
            (None, []) => Ok(None),
            (None, &[column]) => Ok(self.settle(role, Some(column))),
            _ => Err(self.cannot_tell(role)),
        }
    }

    /// The same for a role that the table must have.
    pub(super) fn exactly_one(&mut self, role: Role, candidates: &[usize]) -> Result<usize, String> {
        self.at_most_one(role, candidates)?.ok_or_else(|| self.cannot_tell(role))
    }

    /// The column that names the genes, if any does. Numbers do that only where no text could.
    pub(super) fn genes(&mut self) -> Result<Option<usize>, String> {
        let texts = self.free(|it| it.values.has_text() && !it.name.is_known());
        let mut kinds = vec![Role::Gene, Role::Identifier];
        kinds.extend(
            (texts.is_empty() || !self.free(|it| it.is(&[Role::Key]) && it.values.has_text()).is_empty())
                .then_some(Role::Key),
        );
        if let Some(column) = self.find_as(Role::Gene, &kinds)? {
            return Ok(Some(column));
        }
        // Beside a column of text, one of both text and numbers has a faulty number, unless it comes first.
        let texts = texts.into_iter().filter(|&at| at == 0 || self.all[at].values == Values::Text).collect_vec();
        self.at_most_one(Role::Gene, &texts)
    }

    /// The same for a table that must name them, whose first column may then hold any identifiers.
    pub(super) fn require_genes(&mut self) -> Result<usize, String> {
        self.genes()?;
        let first = self.free(|it| it.suits(Role::Gene) && (it.values != Values::Flags || self.all.len() == 1));
        self.exactly_one(Role::Gene, &first[..usize::from(first.first() == Some(&0))])
    }

    pub(super) fn settle(&mut self, role: Role, column: Option<usize>) -> Option<usize> {
        self.settled.push((role, column));
        column.inspect(|&column| self.take(role.into(), [column]))
    }

    /// Marks columns as used.
    pub(super) fn take(&mut self, role: &'static str, columns: impl IntoIterator<Item = usize>) {
        columns.into_iter().for_each(|column| self.all[column].role = Some(role));
    }

    /// Chooses among all but the `hidden` columns, which must have no role yet.
    pub(super) fn without<T>(&mut self, hidden: &[usize], choose: impl FnOnce(&mut Self) -> T) -> T {
        self.take("hidden", hidden.iter().copied());
        let chosen = choose(self);
        hidden.iter().for_each(|&column| self.all[column].role = None);
        chosen
    }

    pub(super) fn titles(&self, columns: &[usize]) -> Vec<String> {
        columns.iter().map(|&column| self.all[column].title.clone()).collect()
    }

    pub(super) fn cannot_tell(&self, role: Role) -> String {
        if self.all.is_empty() {
            return "the table has no rows".into();
        }
        let (what, option) = match role {
            Role::From | Role::To => ("two columns have an edge's genes".into(), "s from_column and to_column".into()),
            _ => (
                format!("column is the {}", <&str>::from(role).replace('_', " ")),
                format!(" {}_column", <&str>::from(role)),
            ),
        };
        let none = if matches!(role, Role::Weight | Role::Label) { ", which may be none" } else { "" };
        format!("cannot tell which {what}, among {}; choose with the option{option}{none}", self.list())
    }

    pub(super) fn lacks(&self, title: &str) -> String {
        format!("it has no column {title}, only {}", self.list())
    }

    pub(super) fn list(&self) -> String {
        listed(self.all.iter().enumerate().map(|(place, column)| column.shown(place)), 30)
    }

    pub(super) fn account(&self, table: String) -> ColumnAccount {
        let having = |role: Option<&str>| {
            let columns = self.all.iter().enumerate().filter(|(_, column)| column.role == role);
            columns.map(|(place, column)| column.shown(place)).collect()
        };
        let taken = self.all.iter().filter_map(|column| column.role).unique().map(|role| (role, having(Some(role))));
        ColumnAccount { table, taken: taken.collect(), left: having(None), decisions: Vec::new() }
    }
}
