//! Names that people type more than once, and not always alike.

use std::collections::HashMap;

use loadsift_conventions::Notice;
use loadsift_conventions::names::{fold, listed, quoted, spelling_key};
use loadsift_formats::parse_number;

/// The distinct names among many, and which of them each is.
pub(crate) struct Spellings {
    /// Each in its commonest spelling, in natural order.
    pub names: Vec<String>,
    pub indices: Vec<usize>,
    /// One for each name that was spelled in several ways.
    pub notices: Vec<Notice>,
}

impl Spellings {
    /// `kind` is what a name stands for.
    pub fn of(texts: &[&str], kind: &str) -> Self {
        let mut uses: HashMap<String, Vec<(&str, usize)>> = HashMap::new();
        for &text in texts {
            let spellings = uses.entry(spelling_key(text)).or_default();
            match spellings.iter_mut().find(|(known, _)| *known == text) {
                Some((_, count)) => *count += 1,
                None => spellings.push((text, 1)),
            }
        }
        let mut uses: Vec<_> = uses.into_values().collect();
        uses.iter_mut().for_each(|spellings| spellings.sort_by_key(|&(_, count)| std::cmp::Reverse(count)));
        uses.sort_by_cached_key(|spellings| natural_order(spellings[0].0));
        if let Some(numbers) = uses.iter().map(|all| parse_number(all[0].0, None)).collect::<Option<Vec<_>>>() {
            let mut by_value: Vec<_> = numbers.into_iter().zip(uses).collect();
            by_value.sort_by(|a, b| a.0.total_cmp(&b.0));
            uses = by_value.into_iter().map(|(_, spellings)| spellings).collect();
        }

        let index: HashMap<_, _> =
            uses.iter().zip(0..).flat_map(|(all, i)| all.iter().map(move |one| (one.0, i))).collect();
        let notice = |all: &Vec<(&str, usize)>| {
            let others: Vec<_> = all[1..].iter().map(|one| one.0).collect();
            format!("{} was taken for the {kind} {}", listed(&others), quoted(all[0].0)).into()
        };
        Self {
            names: uses.iter().map(|all| all[0].0.to_owned()).collect(),
            indices: texts.iter().map(|text| index[text]).collect(),
            notices: uses.iter().filter(|all| all.len() > 1).map(notice).collect(),
        }
    }
}

/// A sort key that puts `run2` before `run10`.
pub(crate) fn natural_order(text: &str) -> impl Ord + use<> {
    let folded = fold(text);
    let runs = folded.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let part = |run: &[u8]| match run[0].is_ascii_digit() {
        true => [&[b'0'; 24][run.len().min(24)..], run].concat(),
        false => run.to_vec(),
    };
    (runs.flat_map(part).collect::<Vec<_>>(), text.to_owned())
}
