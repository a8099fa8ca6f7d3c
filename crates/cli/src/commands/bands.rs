//! `loadsift bands`.

use std::path::PathBuf;

use loadsift::bands::{self, Bands, Curve, Requirement, in_words};
use loadsift::{Notice, rounded};
use loadsift_report::Plot;

use crate::args::Text;
use crate::console::Console;
use crate::show::{self, PlotFlag};

const EXAMPLES: &str = "\
Examples:
  loadsift bands trials.csv --by intake --limit 'breakage<=3%' --limit 'loss<=8%'
  loadsift bands trials.csv --by speed --limit 'efficiency>=85' --plot speed.svg

Without columns of those names, breakage is F1/(F1+F2) and loss is (F3+F4)/(F3+F4+F5), from columns of masses.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A table with a row for each trial
    trials: PathBuf,
    /// The column that sets the load, such as the intake
    #[arg(long, value_name = "COLUMN")]
    by: String,
    /// What a column must keep to under normal load; give it once for each limit
    #[arg(long, value_name = "COLUMN<=VALUE", required = true)]
    limit: Vec<Requirement>,
    #[command(flatten)]
    plot: PlotFlag,
    #[command(flatten)]
    text: Text,
}

pub fn run(args: &Args, console: &Console) -> anyhow::Result<()> {
    args.plot.check([&*args.trials])?;
    let bands = bands::find(&args.trials, &args.text.options(), &args.by, &args.limit)?;
    console.notices(&bands.notices.iter().map(Notice::new).collect::<Vec<_>>());
    // The fits are shown even where they leave no range, since they show why.
    args.plot.write(console, || Ok(Plot::bands(&bands)))?;
    if console.json {
        console.print_json(&bands)?;
    } else {
        let parts = [fits(&bands)].into_iter().chain(bands.normal.map(|normal| classes(&bands.by, normal)));
        console.print(parts.collect::<Vec<_>>().join("\n\n"))?;
    }
    bands.require_normal()?;
    Ok(())
}

fn fits(bands: &Bands) -> String {
    let term = |value: f64| format!("{} {}", if value < 0.0 { '-' } else { '+' }, rounded(value.abs()));
    let row = |curve: &Curve| {
        [
            curve.to_string(),
            format!("{} x² {} x {}", rounded(curve.fit.a), term(curve.fit.b), term(curve.fit.c)),
            format!("{:.4}", curve.r_squared),
            format!("{} at {}", rounded(curve.best[1]), rounded(curve.best[0])),
            if curve.ranges.is_empty() { "nowhere".to_owned() } else { in_words(&curve.ranges) },
        ]
    };
    let table = show::table(&["limit", "fit", "R²", "best", "holds"], bands.curves.iter().map(row));
    format!("Fits against x = {}, tried from {}\n{table}", bands.by, in_words(&[bands.tried]))
}

fn classes(by: &str, normal @ [low, high]: [f64; 2]) -> String {
    let rows = [
        (low > 0.0).then(|| ["no", "0"].map(str::to_owned)),
        (low != 0.0).then(|| ["low".to_owned(), format!("below {}", rounded(low))]),
        Some(["normal".to_owned(), in_words(&[normal])]),
        Some(["high".to_owned(), format!("above {}", rounded(high))]),
    ];
    show::table(&["load", by], rows.into_iter().flatten())
}
