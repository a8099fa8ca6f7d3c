//! `loadsift decompose`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use loadsift::dataset::{self, Dataset, Spoiler};
use loadsift::formats::names::listed;
use loadsift::formats::{CsvWriter, write_atomically, write_npy};
use loadsift::rounded;
use loadsift::signal::decompose::{Emd, Ensemble, Method, Plan, StopRule, Vmd, summarise};
use loadsift::signal::wavelet::{Extension, PacketTree};
use loadsift_report::{Packet, Plot, Signal};
use serde::Serialize;

use crate::args::Reading;
use crate::console::Console;
use crate::output;
use crate::show::{self, PlotFlag, counted};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  loadsift decompose run1.csv --method ceemdan --max-imfs 4 -o modes.csv --plot modes.svg\n  \
    loadsift decompose run1.tdms --channel torque --method packets --wavelet sym4 -o bands.npy"
)]
pub struct Args {
    /// A signal file; give --channel if it has several
    file: PathBuf,
    /// How to split the signal
    #[arg(long, short, default_value = "emd")]
    method: MethodName,
    /// Where to write the parts: as CSV with a column for each, or as .npy with a row for each
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    plot: PlotFlag,
    #[command(flatten)]
    sifting: Sifting,
    #[command(flatten)]
    noise: Noise,
    #[command(flatten)]
    variational: Variational,
    #[command(flatten)]
    packets: Packets,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
enum MethodName {
    Emd,
    Eemd,
    Ceemdan,
    Iceemdan,
    Vmd,
    Packets,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "emd, eemd, ceemdan and iceemdan")]
struct Sifting {
    /// Most modes to take [default: all]
    #[arg(long, value_name = "N")]
    max_imfs: Option<usize>,
    /// Sifts a mode [default: 10], or their cap under another stop rule [default: 1000]
    #[arg(long, value_name = "N")]
    sifts: Option<usize>,
    /// When a mode has been sifted enough: fixed, sd, s-number or rilling [default: fixed]
    #[arg(long, value_name = "RULE")]
    stop: Option<StopRule>,
    /// Threshold of the sd rule [default: 0.2] or the rilling rule [default: 0.05]
    #[arg(long, value_name = "SHARE")]
    threshold: Option<f64>,
    /// Steady sifts in a row under the s-number rule [default: 4]
    #[arg(long, value_name = "N")]
    s_number: Option<usize>,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "eemd, ceemdan and iceemdan")]
struct Noise {
    /// Noisy copies to average [default: 100]
    #[arg(long, value_name = "N")]
    trials: Option<usize>,
    /// Standard deviation of the added noise, as a share of the signal's [default: 0.2]
    #[arg(long, value_name = "SHARE")]
    noise_std: Option<f64>,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "vmd")]
struct Variational {
    /// Modes to find [default: 4]
    #[arg(long, value_name = "N")]
    modes: Option<usize>,
    /// Bandwidth penalty [default: 2000]
    #[arg(long)]
    alpha: Option<f64>,
    /// Step of the dual ascent [default: 0]
    #[arg(long)]
    tau: Option<f64>,
    /// Relative change at which iteration ends [default: 1e-7]
    #[arg(long)]
    tol: Option<f64>,
    /// Most iterations [default: 500]
    #[arg(long, value_name = "N")]
    max_iter: Option<usize>,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "packets")]
struct Packets {
    /// haar, dmey, or a member of db, sym, coif, bior, rbio or fk [default: db3]
    #[arg(long, value_name = "NAME")]
    wavelet: Option<String>,
    /// Depth of the tree, which gives 2^N parts [default: 3]
    #[arg(long, value_name = "N")]
    level: Option<usize>,
    /// How the signal continues past its ends: periodization or symmetric [default: periodization]
    #[arg(long, value_name = "NAME")]
    mode: Option<Extension>,
}

/// The flags of one method, checked.
enum Splitter {
    Adaptive(Plan),
    Packets(PacketTree),
}

/// What was found. Frequencies are in Hz, or in cycles per sample where the rate is unknown.
#[derive(Serialize)]
struct Outcome {
    method: MethodName,
    channel: String,
    sample_rate: Option<f64>,
    length: usize,
    parts: Vec<Part>,
}

#[derive(Default, Serialize)]
struct Part {
    name: String,
    mean_frequency: f64,
    energy_share: f64,
    correlation: f64,
    /// Of a VMD mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    centre: Option<f64>,
    /// Of a packet.
    #[serde(skip_serializing_if = "Option::is_none")]
    band: Option<(f64, f64)>,
    #[serde(skip)]
    samples: Vec<f64>,
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    let splitter = args.splitter(console.seed)?;
    if let Some(path) = &args.output {
        output::check(path, [args.file.as_path()])?;
    }
    args.plot.check(args.output.iter().chain([&args.file]).map(PathBuf::as_path))?;
    let dataset = open(&args.file, &args.reading.options(), console)?;
    let sample_rate = Some(dataset.sample_rate).filter(|rate| rate.is_finite());
    let split = |_, channels: &[&[f64]]| {
        splitter.split(channels[0], sample_rate.unwrap_or(1.0)).with_context(|| args.file.display().to_string())
    };
    let parts = dataset.map(&[0], split)?.remove(0);
    let (channel, length) = (dataset.channels[0].clone(), dataset.recordings[0].length);
    let outcome = Outcome { method: args.method, channel, sample_rate, length, parts };

    if let Some(path) = &args.output {
        outcome.write(path)?;
    }
    args.plot.write(console, || Ok(outcome.draw(&dataset)?.simulated(loadsift::simulate::is_simulated(&args.file))))?;
    if console.json {
        return Ok(console.print_json(&outcome)?);
    }
    console.print(outcome.table())?;
    if let Some(path) = &args.output {
        let (parts, samples) = (counted(outcome.parts.len(), "part"), counted(length, "sample"));
        console.print(format!("\nWrote {parts} of {samples} to {}", path.display()))?;
    }
    Ok(())
}

/// One channel of one recording. Unlike a model, a decomposition can do without a sample rate.
fn open(path: &Path, options: &dataset::Options, console: &Console) -> Result<Dataset> {
    let shown = path.display();
    if dataset::lists_recordings(path, options) {
        bail!("{shown}: is a data set; give one of its files");
    }
    let dataset = Dataset::inspected(path, options)?;
    let is_fatal = |kind| kind == Spoiler::MissingValue || (kind == Spoiler::SampleRate && options.resample.is_some());
    if let Some(finding) = dataset.findings.iter().find(|finding| is_fatal(finding.kind)) {
        bail!("{finding}");
    }
    if dataset.recordings.len() > 1 {
        bail!("{shown}: it holds {} recordings, but one is needed", dataset.recordings.len());
    }
    if dataset.channels.len() > 1 {
        bail!("{shown}: it has the channels {}; choose one with --channel", listed(&dataset.channels));
    }
    console.notices(&dataset.notices);
    Ok(dataset)
}

impl Args {
    fn splitter(&self, seed: u64) -> Result<Splitter> {
        self.refuse_other_methods_flags()?;
        let Sifting { max_imfs, sifts, stop, threshold, s_number } = self.sifting;
        let stop = stop.unwrap_or_default().tuned(threshold, s_number)?;
        let usual = Ensemble::default();
        let trials = self.noise.trials.unwrap_or(usual.trials);
        let noise_std = self.noise.noise_std.unwrap_or(usual.noise_std);
        let ensemble = Ensemble { trials, noise_std, max_imfs, sifts, stop };
        let method = match self.method {
            MethodName::Emd => Method::Emd(Emd { max_imfs, sifts, stop }),
            MethodName::Eemd => Method::Eemd(ensemble),
            MethodName::Ceemdan => Method::Ceemdan(ensemble),
            MethodName::Iceemdan => Method::Iceemdan(ensemble),
            MethodName::Vmd => Method::Vmd(self.variational.settings()),
            MethodName::Packets => {
                let Packets { wavelet, level, mode } = &self.packets;
                let tree =
                    PacketTree::new(wavelet.as_deref().unwrap_or("db3"), level.unwrap_or(3), mode.unwrap_or_default());
                return Ok(Splitter::Packets(tree?));
            }
        };
        Ok(Splitter::Adaptive(Plan::new(method, seed)?))
    }

    fn refuse_other_methods_flags(&self) -> Result<()> {
        let is_ensemble = matches!(self.method, MethodName::Eemd | MethodName::Ceemdan | MethodName::Iceemdan);
        if self.sifting != Sifting::default() && !is_ensemble && self.method != MethodName::Emd {
            bail!("--max-imfs, --sifts and the stop rules need --method emd, eemd, ceemdan or iceemdan");
        }
        if self.noise != Noise::default() && !is_ensemble {
            bail!("--trials and --noise-std need --method eemd, ceemdan or iceemdan");
        }
        if self.variational != Variational::default() && self.method != MethodName::Vmd {
            bail!("--modes, --alpha, --tau, --tol and --max-iter need --method vmd");
        }
        if self.packets != Packets::default() && self.method != MethodName::Packets {
            bail!("--wavelet, --level and --mode need --method packets");
        }
        Ok(())
    }
}

impl Variational {
    fn settings(&self) -> Vmd {
        let usual = Vmd::default();
        Vmd {
            modes: self.modes.unwrap_or(usual.modes),
            alpha: self.alpha.unwrap_or(usual.alpha),
            tau: self.tau.unwrap_or(usual.tau),
            tol: self.tol.unwrap_or(usual.tol),
            max_iter: self.max_iter.unwrap_or(usual.max_iter),
        }
    }
}

impl Splitter {
    fn split(&self, signal: &[f64], rate: f64) -> Result<Vec<Part>> {
        let mut parts: Vec<Part> = match self {
            Self::Adaptive(plan) => {
                let found = plan.decompose(signal)?;
                let part = |(index, samples): (usize, &[f64])| Part {
                    name: if index < found.modes().len() { format!("mode{}", index + 1) } else { "residue".to_owned() },
                    centre: found.centres().get(index).map(|centre| centre * rate),
                    samples: samples.to_vec(),
                    ..Part::default()
                };
                found.parts().enumerate().map(part).collect()
            }
            Self::Packets(tree) => {
                let part = |(node, samples)| {
                    let band = Some(tree.band_hz(node, rate));
                    Part { name: format!("packet{}", node + 1), band, samples, ..Part::default() }
                };
                tree.parts(signal)?.into_iter().enumerate().map(part).collect()
            }
        };
        let summaries = summarise(signal, &parts.iter().map(|part| &part.samples[..]).collect::<Vec<_>>())?;
        for (part, summary) in parts.iter_mut().zip(summaries) {
            part.mean_frequency = summary.mean_frequency * rate;
            (part.energy_share, part.correlation) = (summary.energy_share, summary.correlation);
        }
        Ok(parts)
    }
}

impl Outcome {
    fn write(&self, path: &Path) -> Result<()> {
        Ok(write_atomically(path, |out| {
            if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("npy")) {
                let values = self.parts.iter().flat_map(|part| &part.samples).copied();
                return write_npy(out, &[self.parts.len(), self.length], values);
            }
            let mut csv = CsvWriter::new(out);
            csv.row(self.parts.iter().map(|part| &part.name))?;
            (0..self.length).try_for_each(|index| csv.row(self.parts.iter().map(|part| part.samples[index])))
        })?)
    }

    fn draw(&self, dataset: &Dataset) -> Result<Plot> {
        let draw = |_, channels: &[&[f64]]| {
            let (name, unit) = (&self.channel, dataset.units[0].as_deref());
            let signal = Signal { name, unit, sample_rate: self.sample_rate, start: 0, samples: channels[0] };
            let parts = self.parts.iter();
            anyhow::Ok(if self.method == MethodName::Packets {
                let packets = parts.map(|part| Packet { share: part.energy_share, samples: &part.samples });
                Plot::packets(&signal, &packets.collect::<Vec<_>>())
            } else {
                Plot::modes(&signal, &parts.map(|part| &part.samples[..]).collect::<Vec<_>>())
            })
        };
        let method = match self.method.to_possible_value().filter(|_| self.method != MethodName::Packets) {
            Some(method) => method.get_name().to_uppercase(),
            None => "Wavelet packets".to_owned(),
        };
        Ok(dataset.map(&[0], draw)?.remove(0).titled(format!("{method} of {}", dataset.recordings[0].name)))
    }

    fn table(&self) -> String {
        let unit = if self.sample_rate.is_some() { "Hz" } else { "cycles/sample" };
        let (frequency, band) = (format!("mean frequency ({unit})"), format!("band ({unit})"));
        let mut header = vec!["part", &frequency, "energy share", "correlation"];
        header.extend((self.method == MethodName::Packets).then_some(&*band));
        let row = |part: &Part| {
            let (share, correlation) =
                (format!("{:.2}%", 100.0 * part.energy_share), format!("{:.3}", part.correlation));
            let band = part.band.map(|(low, high)| format!("{} to {}", rounded(low), rounded(high)));
            [part.name.clone(), rounded(part.mean_frequency), share, correlation].into_iter().chain(band)
        };
        show::table(&header, self.parts.iter().map(row))
    }
}
