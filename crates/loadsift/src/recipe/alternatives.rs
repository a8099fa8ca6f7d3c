//! The rule that a list or a range in place of a value asks for a search.
//!
//! The learning stages search their own grids, sharing work between points. For the other stages, and for lists of
//! whole stages, each alternative becomes a candidate of its own.

use loadsift_learn::Grid;
use serde::de::DeserializeOwned;
use toml::Value;

/// The most candidates in a recipe.
pub(super) const MAX_CANDIDATES: usize = 1000;

/// Every `T` that `value` stands for.
pub(super) fn alternatives<T: DeserializeOwned>(value: &Value) -> Result<Vec<T>, String> {
    let complaint = match value.clone().try_into::<T>() {
        Ok(one) => return Ok(vec![one]),
        Err(error) => error.to_string().split_whitespace().collect::<Vec<_>>().join(" "),
    };
    let Some(options) = choices(value).or_else(|| with_one_key_chosen::<T>(value)) else { return Err(complaint) };
    let mut all = Vec::new();
    for option in options? {
        all.extend(alternatives(&option)?);
        within_limit(all.len())?;
    }
    Ok(all)
}

/// Every way to take one item from each list.
pub(super) fn product<T: Clone>(lists: &[Vec<T>]) -> Result<Vec<Vec<T>>, String> {
    within_limit(lists.iter().fold(1, |count, list| list.len().saturating_mul(count)))?;
    Ok(lists.iter().fold(vec![Vec::new()], |heads, list| {
        let extended = |head: Vec<T>| list.iter().map(move |item| [&head[..], std::slice::from_ref(item)].concat());
        heads.into_iter().flat_map(extended).collect()
    }))
}

pub(super) fn within_limit(candidates: usize) -> Result<(), String> {
    if candidates > MAX_CANDIDATES {
        return Err(format!("the lists make {candidates} or more pipelines to try; the limit is {MAX_CANDIDATES}"));
    }
    Ok(())
}

/// The items of a list, or the points of a range.
fn choices(value: &Value) -> Option<Result<Vec<Value>, String>> {
    match value {
        Value::Array(items) if items.is_empty() => Some(Err("a list needs at least one value".to_owned())),
        Value::Array(items) => Some(Ok(items.clone())),
        Value::Table(range) if range.contains_key("from") => {
            let whole = range.get("from").is_some_and(Value::is_integer);
            let point = |&x: &f64| if whole { Value::Integer(x.round() as i64) } else { Value::Float(x) };
            let grid = value.clone().try_into::<Grid>().map_err(|error| error.message().to_owned());
            Some(grid.map(|grid| grid.values().iter().map(point).collect()))
        }
        _ => None,
    }
}

/// Copies of a table, one for each choice under the first key that `T` cannot take as it stands.
fn with_one_key_chosen<T: DeserializeOwned>(value: &Value) -> Option<Result<Vec<Value>, String>> {
    let table = value.as_table()?;
    let plain: toml::Table =
        table.iter().filter(|(_, value)| choices(value).is_none()).map(|(k, v)| (k.clone(), v.clone())).collect();
    let with = |base: &toml::Table, key: &str, value: Value| {
        let mut table = base.clone();
        table.insert(key.to_owned(), value);
        Value::Table(table)
    };
    let refused = |key: &str, value: &Value| with(&plain, key, value.clone()).try_into::<T>().is_err();
    let (key, options) = table
        .iter()
        .filter(|(key, value)| refused(key, value))
        .find_map(|(key, value)| Some((key, choices(value)?)))?;
    Some(options.map(|options| options.into_iter().map(|option| with(table, key, option)).collect()))
}
