//! Turns objects, one for each row, into columns.

use std::collections::HashMap;

use super::node::Node;
use crate::contents::{Column, Contents, Heading, child};
use crate::limits::{self, Budget};
use crate::{Channel, Labels, Problem, ReadOptions, Result, names, number};

/// The columns of some rows. A value that a row lacks is missing.
#[derive(Default)]
pub(super) struct Records {
    fields: Vec<Field>,
    places: HashMap<String, usize>,
    rows: usize,
    /// The path of the value at hand, and the field that it most likely is.
    path: String,
    expected: usize,
}

struct Field {
    name: String,
    numbers: Vec<f64>,
    /// The rows that hold text other than a number.
    texts: Labels,
    text_rows: usize,
}

impl Records {
    pub fn push(&mut self, row: &Node, budget: &Budget) -> Result<(), Problem> {
        self.expected = 0;
        self.member(row);
        self.rows += 1;
        self.check(budget)
    }

    fn check(&self, budget: &Budget) -> Result<(), Problem> {
        limits::check_channels(self.fields.len()).and(budget.check((self.rows * self.fields.len()) as u64 * 8))
    }

    fn member(&mut self, value: &Node) {
        let length = self.path.len();
        let mut within = |key: &str, value: &Node| {
            self.path.push_str(if length == 0 { "" } else { "." });
            self.path.push_str(key);
            self.member(value);
            self.path.truncate(length);
        };
        match value {
            Node::Object(members) => members.iter().for_each(|(key, value)| within(key, value)),
            Node::List(items) => items.iter().enumerate().for_each(|(at, item)| within(&names::unnamed(at), item)),
            Node::Numbers(all) => {
                all.iter().enumerate().for_each(|(at, &x)| within(&names::unnamed(at), &Node::Number(x)))
            }
            Node::Number(number) => self.put(*number, None),
            Node::Text(text) => match number::parse(text, None) {
                None if !number::is_missing(text) => self.put(f64::NAN, Some(text)),
                number => self.put(number.unwrap_or(f64::NAN), None),
            },
        }
    }

    fn put(&mut self, number: f64, text: Option<&str>) {
        let is_expected = self.fields.get(self.expected).is_some_and(|field| field.name == self.path);
        let place = if is_expected { self.expected } else { self.place_of(self.path.clone()) };
        let field = &mut self.fields[place];
        field.numbers.resize(self.rows, f64::NAN);
        field.numbers.push(number);
        if let Some(text) = text {
            field.texts.push(self.rows, text);
            field.text_rows += 1;
        }
        self.expected = place + 1;
    }

    fn place_of(&mut self, name: String) -> usize {
        *self.places.entry(name).or_insert_with_key(|name| {
            self.fields.push(Field { name: name.clone(), numbers: Vec::new(), texts: Labels::default(), text_rows: 0 });
            self.fields.len() - 1
        })
    }

    /// Adds the rows that follow these.
    pub fn append(&mut self, later: Self, budget: &Budget) -> Result<(), Problem> {
        let before = self.rows;
        self.rows += later.rows;
        for Field { name, numbers, texts, text_rows } in later.fields {
            let place = self.place_of(name);
            self.check(budget)?;
            let field = &mut self.fields[place];
            field.numbers.resize(before, f64::NAN);
            field.numbers.extend(numbers);
            texts.runs.iter().for_each(|(row, text)| field.texts.push(before + row, text));
            field.text_rows += text_rows;
        }
        Ok(())
    }

    /// `rename` gives a field its name within `scope`.
    pub fn add_to(
        self,
        contents: &mut Contents,
        scope: &str,
        options: &ReadOptions,
        rename: impl Fn(usize, String) -> (String, Option<String>),
    ) {
        for (place, Field { name, mut numbers, texts, text_rows }) in self.fields.into_iter().enumerate() {
            let (name, unit) = rename(place, name);
            numbers.resize(self.rows, f64::NAN);
            if text_rows > 0 && text_rows >= numbers.iter().filter(|number| !number.is_nan()).count() {
                let mut labels = Labels { name: child(scope, &name), runs: Vec::new() };
                let mut runs = texts.runs.iter().peekable();
                let mut text = "";
                for (row, number) in numbers.iter().enumerate() {
                    text = runs.next_if(|run| run.0 == row).map_or(text, |run| &run.1);
                    if number.is_nan() { labels.push(row, text) } else { labels.push(row, &number.to_string()) }
                }
                contents.add_texts(labels, self.rows, options);
            } else {
                let is_unnamed = loadsift_conventions::names::is_unnamed(&name);
                let unit = unit.or(names::split_unit(&name).1.map(str::to_owned));
                let channel = Channel { unit, ..Channel::new(child(scope, &name), numbers) };
                let column = Column::new(if is_unnamed { Heading::Unnamed } else { Heading::Named }, channel);
                contents.columns.push(Column { scope: scope.to_owned(), own_name: name, ..column });
            }
        }
    }
}
