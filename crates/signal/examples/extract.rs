//! Extracts features on request, so that `bench/features.py` can time them beside its peers.
//!
//! The arguments are a layout and a list of families, both as JSON, and a file of windows × channels × samples as raw
//! floats. For each line of input it extracts every window, and answers with the width and the estimated work. The line
//! `fit` fits the families again first, and the line `rows` also sends the rows, as raw floats.

use std::error::Error;
use std::io::{self, Write};

use loadsift_signal::features::{Extractor, Family, Layout};
use rayon::prelude::*;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [layout, families, path] = arguments.as_slice() else {
        return Err("usage: extract LAYOUT FAMILIES WINDOWS".into());
    };
    let (layout, families): (Layout, Vec<Family>) = (serde_json::from_str(layout)?, serde_json::from_str(families)?);
    let samples: Vec<f64> = std::fs::read(path)?.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect();
    let channels: Vec<&[f64]> = samples.chunks_exact(layout.length.max(1)).collect();
    let windows: Vec<_> = channels.chunks_exact(layout.channels.len().max(1)).map(<[_]>::to_vec).collect();

    let fit = || Extractor::new(&layout, None, &families, 0, &windows);
    let mut extractor = fit()?;
    let mut output = io::BufWriter::new(io::stdout().lock());
    for line in io::stdin().lines() {
        let request = line?;
        if request == "fit" {
            extractor = fit()?;
        }
        let rows = windows.par_iter().map(|window| extractor.extract(window)).collect::<Result<Vec<_>, _>>()?;
        writeln!(output, "{} {}", extractor.width(), extractor.work())?;
        if request == "rows" {
            rows.iter().flatten().try_for_each(|value| output.write_all(&value.to_ne_bytes()))?;
        }
        output.flush()?;
    }
    Ok(())
}
