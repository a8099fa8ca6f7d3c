//! A JSON value that borrows its texts, keeps the order of its keys, and holds a list of numbers as just that.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

pub(super) enum Node<'a> {
    /// NaN for `null`, and 0 or 1 for `false` and `true`.
    Number(f64),
    Text(Cow<'a, str>),
    Numbers(Vec<f64>),
    List(Vec<Node<'a>>),
    Object(Vec<(Cow<'a, str>, Node<'a>)>),
}

impl<'a> Node<'a> {
    pub fn of_list(items: impl IntoIterator<Item = Self>) -> Self {
        items.into_iter().fold(Self::Numbers(Vec::new()), Self::with)
    }

    /// A list with one more item.
    fn with(self, item: Self) -> Self {
        match (self, item) {
            (Self::Numbers(mut numbers), Self::Number(number)) => {
                numbers.push(number);
                Self::Numbers(numbers)
            }
            (Self::Numbers(numbers), item) => Self::List(numbers.into_iter().map(Self::Number).chain([item]).collect()),
            (Self::List(mut items), item) => {
                items.push(item);
                Self::List(items)
            }
            (other, _) => other,
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The text under the first of an object's keys that is among some words.
    pub fn text_under(&self, words: &str) -> Option<&str> {
        let Self::Object(members) = self else { return None };
        members
            .iter()
            .find_map(|(key, value)| value.text().filter(|_| crate::names::is_among(&key.to_lowercase(), words)))
    }
}

impl<'a> Deserialize<'a> for Node<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Builder)
    }
}

struct Builder;

impl<'a> Visitor<'a> for Builder {
    type Value = Node<'a>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Node<'a>, E> {
        Ok(Node::Number(f64::NAN))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node<'a>, E> {
        Ok(Node::Number(value.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node<'a>, E> {
        Ok(Node::Number(value as f64))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node<'a>, E> {
        Ok(Node::Number(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node<'a>, E> {
        Ok(Node::Number(value))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Node<'a>, E> {
        Ok(Node::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node<'a>, E> {
        Ok(Node::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Node<'a>, A::Error> {
        let mut list = Node::Numbers(Vec::new());
        while let Some(item) = items.next_element()? {
            list = list.with(item);
        }
        Ok(list)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<Node<'a>, A::Error> {
        let mut members = Vec::new();
        while let Some((Node::Text(key), value)) = entries.next_entry()? {
            members.push((key, value));
        }
        Ok(Node::Object(members))
    }
}
