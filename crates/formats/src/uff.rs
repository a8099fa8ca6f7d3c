//! Universal files: the time responses among their data sets of type 58, as text or binary.
//!
//! A data set lies between two lines of `-1`. Type 58 has eleven header records, and then its values.

use crate::binary::{Bytes, Endian, Scalar};
use crate::contents::{Column, Contents, Heading};
use crate::moment::Origin;
use crate::{Channel, Problem, Result, TimeUnit, limits, names, rate};

const DELIMITER: &[u8] = b"    -1";
const FREQUENCY_AXIS: f64 = 18.0;

pub(crate) fn recognises(head: &[u8]) -> bool {
    let mut lines = head.trim_ascii_start().split(|&byte| byte == b'\n');
    // A column of whole numbers may start like this too, but it is not padded to six places.
    let opens = memchr::memmem::find(&head[..head.len().min(16)], DELIMITER).is_some();
    opens
        && lines.next().is_some_and(is_delimiter)
        && lines.take(8).any(|line| line.iter().any(u8::is_ascii_alphabetic) || line.len() > 20)
}

fn is_delimiter(line: &[u8]) -> bool {
    line.trim_ascii() == b"-1" && line.trim_ascii_end().len() <= 6
}

fn next_line<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1);
    rest.split_off(..length).filter(|line| !line.is_empty())
}

pub(crate) fn read(mut rest: &[u8]) -> Result<Contents, Problem> {
    let (mut contents, mut others) = (Contents::new("UFF"), std::collections::BTreeSet::new());
    while let Some(line) = next_line(&mut rest) {
        if !is_delimiter(line) {
            continue;
        }
        let Some(heading) = next_line(&mut rest) else { break };
        let kind = field(heading, 0..7);
        if matches!(kind.as_str(), "58" | "58b") {
            function(heading, kind == "58b", &mut rest, &mut contents)?;
        } else {
            up_to_delimiter(&mut rest)?;
            others.insert(kind);
        }
        limits::check_channels(contents.columns.len() + contents.file.aside.len())?;
    }
    for kind in others {
        let what = match kind.as_str() {
            "55" | "2414" => "mode shapes or other results at nodes",
            _ if !contents.columns.is_empty() => continue,
            "15" | "18" | "82" | "2411" | "2412" | "2420" => "geometry",
            _ => "no time response, as type 58 does",
        };
        contents.pass_over(format!("data set {kind}"), what);
    }
    Ok(contents)
}

/// What is left of the current data set.
fn up_to_delimiter<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8], Problem> {
    let all = *rest;
    loop {
        let length = all.len() - rest.len();
        if is_delimiter(next_line(rest).ok_or_else(|| Problem::damaged("a data set has no closing -1"))?) {
            return Ok(&all[..length]);
        }
    }
}

fn field(line: &[u8], columns: std::ops::Range<usize>) -> String {
    let text = String::from_utf8_lossy(line);
    text.chars().skip(columns.start).take(columns.len()).collect::<String>().trim().to_owned()
}

/// Fortran's numbers, which may touch (`1.0E+00-2.0E+00`) and may have a `D` for the `E`, or nothing before
/// an exponent of three digits (`1.5-101`).
fn numbers(text: &[u8]) -> impl Iterator<Item = f64> + use<> {
    let (text, mut offset): (Vec<_>, _) =
        (text.iter().map(|&c| if matches!(c, b'D' | b'd') { b'E' } else { c }).collect(), 0);
    std::iter::from_fn(move || {
        let rest = text[offset..].trim_ascii_start();
        let (mut value, mut length) = fast_float2::parse_partial(rest).ok()?;
        let (digits, after) = rest.split_at(length);
        if let [b'+' | b'-', b'1'..=b'3', b'0'..=b'9', b'0'..=b'9', ..] = after
            && !matches!(after.get(4), Some(b'.' | b'0'..=b'9'))
            && digits.contains(&b'.')
            && let Ok(scaled) = fast_float2::parse([digits, b"E", &after[..4]].concat())
        {
            (value, length) = (scaled, length + 4);
        }
        offset = text.len() - rest.len() + length;
        Some(value)
    })
}

fn first<const N: usize>(text: &[u8]) -> Result<[f64; N], Problem> {
    let wrong =
        |_| Problem::Damaged(format!("expected {N} numbers in the header {}", names::quoted(&field(text, 0..80))));
    numbers(text).take(N).collect::<Vec<_>>().try_into().map_err(wrong)
}

fn function(heading: &[u8], binary: bool, rest: &mut &[u8], contents: &mut Contents) -> Result<(), Problem> {
    let records: Vec<_> = std::iter::from_fn(|| next_line(rest)).take(11).collect();
    let [title, _, _, _, _, function, form, abscissa, ordinate, _, _] = records[..] else {
        return Err(Problem::damaged("a data set ends within its header"));
    };
    let given = |text: String| Some(text).filter(|text| !text.is_empty() && !text.eq_ignore_ascii_case("none"));
    let name = given(field(title, 0..80)).or_else(|| given(field(ordinate, 26..46)));
    let signals = || contents.columns.iter().filter(|column| column.heading == Heading::Signal).count();
    let name = name.unwrap_or_else(|| names::unnamed(signals()));
    let ([function], [axis_kind], [precision, count, even, _, step]) =
        (first(function)?, first(abscissa)?, first(form)?);
    let (count, even) = (count as usize, even != 0.0);

    let block = binary.then(|| binary_block(heading, rest)).transpose()?;
    let text = if binary { &[] } else { up_to_delimiter(rest)? };
    let scalar = match precision as u8 {
        _ if function > 1.0 || axis_kind == FREQUENCY_AXIS => {
            Err("a spectrum or another function that is not a time response")
        }
        2 => Ok(Scalar::F32),
        4 => Ok(Scalar::F64),
        _ => Err("complex numbers"),
    };
    let scalar = match scalar {
        Ok(scalar) => scalar,
        Err(what) => {
            contents.pass_over(name, what);
            return Ok(());
        }
    };
    let (times, samples) = match block {
        Some(block) => binary_values(block, scalar, count, even),
        None if even => (Vec::new(), numbers(text).take(count).collect()),
        None => numbers(text).collect::<Vec<_>>().chunks_exact(2).take(count).map(|pair| (pair[0], pair[1])).unzip(),
    };
    if samples.len() != count {
        return Err(Problem::Damaged(format!("`{name}` should hold {count} values, but holds {}", samples.len())));
    }

    let seconds = field(abscissa, 47..67).parse().map_or(1.0, |unit: TimeUnit| unit.seconds);
    let mut channel = Channel { unit: given(field(ordinate, 47..67)), ..Channel::new(name, samples) };
    channel.state_rate(rate::rate_of(step * seconds).filter(|_| even), "the abscissa's increment");
    // Each data set has its own abscissa.
    let scope = contents.columns.len().to_string();
    if !even {
        let times = Channel::new("abscissa", times.iter().map(|time| time * seconds).collect());
        contents.columns.push(Column { scope: scope.clone(), ..Column::new(Heading::Clock(Origin::default()), times) });
    }
    contents.columns.push(Column { scope, ..Column::new(Heading::Signal, channel) });
    Ok(())
}

/// The block whose size the heading declares, whatever it holds and whatever follows it.
fn binary_block<'a>(heading: &[u8], rest: &mut &'a [u8]) -> Result<Bytes<'a>, Problem> {
    let [order, format, _, size] = first(heading.get(7..).unwrap_or_default())?;
    if format != 2.0 {
        return Err(Problem::Unsupported("UFF 58b in DEC VMS or IBM floating point".to_owned()));
    }
    let mut bytes = Bytes { rest, endian: if order == 2.0 { Endian::Big } else { Endian::Little } };
    let block = bytes.take(size as usize)?;
    // Some writers put a line end before the closing -1, and some leave that out.
    *rest = memchr::memmem::find(bytes.rest, DELIMITER).map_or(&[], |end| &bytes.rest[end + DELIMITER.len()..]);
    Ok(Bytes { rest: block, ..bytes })
}

/// The times, if they are uneven, and the values. Beside doubles, writers keep the times as either singles or doubles.
fn binary_values(block: Bytes, scalar: Scalar, count: usize, even: bool) -> (Vec<f64>, Vec<f64>) {
    let time = if block.rest.len() / 16 == count { Scalar::F64 } else { Scalar::F32 };
    let time_size = if even { 0 } else { time.size() };
    let stride = time_size + scalar.size();
    let used = &block.rest[..block.rest.len().min(count.saturating_mul(stride))];
    let times = time.all_in(if even { &[] } else { used }, stride, block.endian);
    (times, scalar.all_in(used.get(time_size..).unwrap_or_default(), stride, block.endian))
}
