//! Turns raw values into physical ones, by the chain of scales in a channel's properties.

use super::metadata::{Properties, Value};
use crate::limits::NESTING;
use crate::stored::Conversion;

/// The scales of the first of these objects that has any. An error says what the channel holds.
pub(super) fn conversion<'a>(mut lineage: impl Iterator<Item = &'a Properties>) -> Result<Conversion, String> {
    let Some((properties, last)) = lineage.find_map(|properties| Some((properties, last_scale(properties)?))) else {
        return Ok(Conversion::default());
    };
    if properties.get("NI_Scaling_Status").and_then(Value::text) == Some("scaled") {
        return Ok(Conversion::default());
    }
    // Each scale names its input. The chain ends at a number without a type, which is the raw data.
    let (mut chain, mut scale) = (Vec::new(), Some(last));
    while let Some(index) = scale {
        let property = |name: &str| properties.get(&format!("NI_Scale[{index}]_{name}"));
        let Some(kind) = property("Scale_Type").and_then(Value::text) else { break };
        let number = |name: &str| property(&format!("{kind}_{name}")).and_then(Value::number);
        let coefficients = match kind {
            "Linear" => [number("Y_Intercept"), number("Slope")].into_iter().collect(),
            "Polynomial" => {
                let count = number("Coefficients_Size").unwrap_or(4.0) as usize;
                (0..count).map(|power| number(&format!("Coefficients[{power}]")).filter(|_| power < NESTING)).collect()
            }
            "AdvancedAPI" => Some(vec![0.0, 1.0]),
            _ => return Err(format!("raw values under a {kind} scale; save them scaled")),
        };
        let sound: Option<Vec<f64>> = coefficients.filter(|_| chain.len() < NESTING);
        chain.push(sound.ok_or_else(|| format!("raw values under a damaged {kind} scale"))?);
        scale = number("Input_Source").map(|source| source as u64);
    }
    chain.reverse();
    Ok(Conversion { polynomials: chain, ..Conversion::default() })
}

fn last_scale(properties: &Properties) -> Option<u64> {
    match properties.get("NI_Number_Of_Scales").and_then(Value::number) {
        Some(count) => (count as u64).checked_sub(1),
        None => (0..NESTING as u64).rfind(|index| properties.contains_key(&format!("NI_Scale[{index}]_Scale_Type"))),
    }
}
