//! TOML values that know their key and their line.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Error, MAX_BYTES};
use crate::formula::{Formula, Variable};

pub(super) struct Document<'a> {
    name: &'a str,
    text: &'a str,
    root: Spanned<DeValue<'a>>,
    /// The names that every formula may use.
    pub parameters: Vec<(String, Formula)>,
    /// Whether the file has a `[time]`, so that its data may use `t`.
    pub evolves: bool,
}

impl<'a> Document<'a> {
    pub fn parse(name: &'a str, text: &'a str) -> Result<Self, Error> {
        if text.len() > MAX_BYTES {
            let cause = format!("it is larger than the limit of {MAX_BYTES} bytes");
            return Err(Error { file: name.into(), line: None, cause });
        }
        let table = DeTable::parse(text).map_err(|error| Error {
            file: name.into(),
            line: error.span().map(|span| line_at(text, span.start)),
            cause: format!("this is not valid TOML: {}", error.message()),
        })?;
        Ok(Self {
            name,
            text,
            root: Spanned::new(table.span(), DeValue::Table(table.into_inner())),
            parameters: Vec::new(),
            evolves: false,
        })
    }

    pub fn root(&self) -> Value<'_> {
        Value { document: self, key: "the file", toml: &self.root }
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    document: &'a Document<'a>,
    key: &'a str,
    toml: &'a Spanned<DeValue<'a>>,
}

impl<'a> Value<'a> {
    pub fn line(&self) -> usize {
        line_at(self.document.text, self.toml.span().start)
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error { file: self.document.name.into(), line: Some(self.line()), cause: cause.to_string() }
    }

    /// An error that says what this value has to be.
    pub fn must_be(&self, wanted: impl std::fmt::Display) -> Error {
        self.error(format!("`{}` must be {wanted}", self.key))
    }

    /// The values of a table's keys, in any letter case. Any other key is an error.
    pub fn keys<const COUNT: usize>(
        &self,
        known: [&'static str; COUNT],
    ) -> Result<[Option<Self>; COUNT], Error> {
        let listed = || known.map(|key| format!("`{key}`")).join(", ");
        let table =
            self.toml.get_ref().as_table().ok_or_else(|| self.must_be(format!("a table of {}", listed())))?;
        let mut values = [None; COUNT];
        for (key, toml) in table {
            let (value, name) = (Self { toml, ..*self }, key.get_ref());
            let Some(place) = known.iter().position(|own| own.eq_ignore_ascii_case(name)) else {
                let name = name.escape_debug().to_string();
                return Err(value.error(format!(
                    "unknown key `{name:.40}`; {} takes {}",
                    self.key,
                    listed()
                )));
            };
            if values[place].replace(Self { key: known[place], ..value }).is_some() {
                return Err(value.error(format!("the key `{}` is given twice", known[place])));
            }
        }
        Ok(values)
    }

    /// As [`Self::keys`], where each key must be there.
    pub fn required<const COUNT: usize>(&self, known: [&'static str; COUNT]) -> Result<[Self; COUNT], Error> {
        let values = self.keys(known)?;
        match values.iter().position(Option::is_none) {
            Some(place) => Err(self.error(format!("`{}` needs `{}`", self.key, known[place]))),
            None => Ok(values.map(|value| value.unwrap_or(*self))),
        }
    }

    /// The keys of a table with their values, in the order of the file.
    pub fn entries(&self) -> Result<Vec<(&'a str, Self)>, Error> {
        let table =
            self.toml.get_ref().as_table().ok_or_else(|| self.must_be("a table of names and values"))?;
        let mut entries: Vec<_> =
            table.iter().map(|(key, toml)| Self { key: key.get_ref(), toml, ..*self }).collect();
        entries.sort_by_key(|entry| entry.toml.span().start);
        Ok(entries.into_iter().map(|entry| (entry.key, entry)).collect())
    }

    /// The items, if this is an array.
    pub fn items(&self) -> Option<Vec<Self>> {
        Some(self.toml.get_ref().as_array()?.iter().map(|toml| Self { toml, ..*self }).collect())
    }

    /// The items of an array, or else the value itself.
    pub fn one_or_more(&self) -> Vec<Self> {
        self.items().unwrap_or_else(|| vec![*self])
    }

    pub fn text(&self) -> Result<&'a str, Error> {
        self.toml.get_ref().as_str().ok_or_else(|| self.must_be("text in quotes"))
    }

    /// A name, or a list of names that is not empty.
    pub fn names(&self) -> Result<Vec<&'a str>, Error> {
        match self.one_or_more() {
            items if items.is_empty() => Err(self.must_be("a name, or a list of one name or more")),
            items => items.iter().map(Self::text).collect(),
        }
    }

    /// Whether a parameter of the file has this name.
    pub fn has_parameter(&self, name: &str) -> bool {
        self.document.parameters.iter().any(|own| own.0.eq_ignore_ascii_case(name))
    }

    /// Whether this is the word, in any letter case.
    pub fn is_word(&self, word: &str) -> bool {
        self.toml.get_ref().as_str().is_some_and(|text| text.trim().eq_ignore_ascii_case(word))
    }

    pub fn flag(&self) -> Result<bool, Error> {
        self.toml.get_ref().as_bool().ok_or_else(|| self.must_be("true or false"))
    }

    pub fn whole_number(&self) -> Result<u64, Error> {
        let integer = self.toml.get_ref().as_integer();
        let value = integer.and_then(|integer| u64::from_str_radix(integer.as_str(), integer.radix()).ok());
        value.ok_or_else(|| self.must_be("a whole number that is not negative"))
    }

    /// A number, or a formula with no variable, such as `"pi/2"`.
    pub fn number(&self) -> Result<f64, Error> {
        self.formula(&[])?.constant().ok_or_else(|| self.must_be("a number"))
    }

    pub fn numbers(&self) -> Result<Vec<f64>, Error> {
        self.one_or_more().iter().map(Self::number).collect()
    }

    /// A number, or a formula in these variables.
    pub fn formula(&self, variables: &[Variable]) -> Result<Formula, Error> {
        self.formula_with(variables, &self.document.parameters)
    }

    /// A number or a formula in these variables, in `t` if the problem evolves, and in these of the solution. A
    /// parameter may have taken the name of one of those.
    pub fn datum(&self, variables: &[Variable], solution: &[Variable]) -> Result<Formula, Error> {
        let free = solution.iter().filter(|own| !self.has_parameter(&own.name()));
        let all: Vec<_> = variables.iter().chain(free).chain([&Variable::T]).copied().collect();
        match self.formula(&all)? {
            formula if formula.uses(Variable::T) && !self.document.evolves => {
                Err(self.error(format!("`{}` uses `t`, which needs a table [time] with the `end`", self.key)))
            }
            formula => Ok(formula),
        }
    }

    /// As [`Self::formula`], with other parameters than the document's.
    pub fn formula_with(
        &self,
        variables: &[Variable],
        parameters: &[(String, Formula)],
    ) -> Result<Formula, Error> {
        let formula = match self.toml.get_ref() {
            DeValue::String(text) => Formula::parse_with(text, variables, parameters)
                .map_err(|error| self.error(format!("`{}`, {error}", self.key)))?,
            DeValue::Integer(integer) if integer.radix() == 10 => {
                integer.as_str().parse().unwrap_or(f64::NAN).into()
            }
            DeValue::Float(float) => float.as_str().parse().unwrap_or(f64::NAN).into(),
            _ => return Err(self.must_be("a number, or a formula in quotes")),
        };
        match formula.constant() {
            Some(value) if !value.is_finite() => Err(self.error(format!("`{}` is not finite", self.key))),
            _ => Ok(formula),
        }
    }
}
