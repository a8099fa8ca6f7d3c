//! What a comparison may vary, as people write it.

use std::str::FromStr;

use crate::recipe::Length;

/// Something that costs money or time, and that a model might do with less of.
#[derive(Clone, Debug, PartialEq)]
pub enum Variation {
    /// Fewer sensors: `channels`.
    Channels,
    /// These sample rates, in hertz: `rate=12k,3k,500`.
    Rates(Vec<f64>),
    /// These windows: `window=0.1s,0.5s`.
    Windows(Vec<Length>),
}

impl FromStr for Variation {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, values) = text.split_once('=').unwrap_or((text, ""));
        match (name.trim().to_lowercase().as_str(), values.trim()) {
            ("channels", "") => Ok(Self::Channels),
            ("rate", values) if !values.is_empty() => {
                values.split(',').map(hertz).collect::<Result<_, _>>().map(Self::Rates)
            }
            ("window", values) if !values.is_empty() => {
                values.split(',').map(str::parse).collect::<Result<_, _>>().map(Self::Windows)
            }
            _ => {
                Err(format!("cannot vary `{text}`; the forms are `channels`, `rate=12k,3k,500` and `window=0.1s,0.5s`"))
            }
        }
    }
}

fn hertz(text: &str) -> Result<f64, String> {
    let lower = text.trim().to_lowercase();
    let number = lower.strip_suffix("hz").unwrap_or(&lower);
    let (number, unit) = number.strip_suffix('k').map_or((number, 1.0), |number| (number, 1e3));
    let rate = number.trim().parse().ok().map(|number: f64| number * unit);
    rate.filter(|rate| rate.is_finite() && *rate > 0.0)
        .ok_or_else(|| format!("`{text}` is not a sample rate; give hertz, such as 500 or 12k"))
}
