//! The flags that choose a method and set it up.

use anyhow::{Result, bail};
use clap::ValueEnum;
use loadsift::signal::decompose::{Emd, Ensemble, Method, Plan, StopRule, Vmd};
use loadsift::signal::wavelet::{Extension, PacketTree};
use serde::Serialize;

#[derive(clap::Args)]
pub struct MethodFlags {
    /// How to split the signal
    #[arg(long, short, default_value = "emd", display_order = 0)]
    pub method: MethodName,
    #[command(flatten)]
    sifting: Sifting,
    #[command(flatten)]
    noise: Noise,
    #[command(flatten)]
    variational: Variational,
    #[command(flatten)]
    packets: Packets,
}

#[derive(Clone, Copy, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum MethodName {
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
pub enum Splitter {
    Adaptive(Plan),
    Packets(PacketTree),
}

impl MethodFlags {
    pub fn splitter(&self, seed: u64) -> Result<Splitter> {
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
