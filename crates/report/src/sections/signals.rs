//! What the signals look like, and what denoising does to them.

use loadsift::insight::{Denoising, Part, Samples};

use super::{kind_noun, left_out};
use crate::chart::style::{self, Key};
use crate::chart::{Axis, Mark, Panel, Plot, Row};
use crate::page::{Block, HALF, Section, WIDE};
use crate::plots::{along, keys, overlaid_spectra, part_name, sample_panels};
use crate::text::{percent, with_unit};

pub fn samples(samples: &Samples, target: &str) -> Option<Section> {
    let caption = format!(
        "One window of {} from each {}, and its power spectral density. The spectra share one scale.{}",
        samples.channel,
        kind_noun(&samples.kinds, target),
        left_out(&samples.kinds)
    );
    let height = if samples.windows.len() > 6 { 84.0 } else { 104.0 };
    let plots = sample_panels(samples).flatten().map(|panel| Plot::of_panel(HALF, height, panel));
    let overlay = Block::figure(
        &format!(
            "The mean spectrum of a few recordings of each {}, in the channel that the model relies on most.",
            kind_noun(&samples.kinds, target)
        ),
        &keys(&samples.kinds),
        [Plot::of_panel(WIDE, 240.0, overlaid_spectra(samples))],
    );
    Section::new("signals", "What the signals look like", [overlay, Block::figure(&caption, &[], plots)])
}

pub fn denoising(denoising: &Denoising, samples: &Samples) -> Option<Section> {
    let (count, time, unit) = (denoising.parts.len(), along("time (s)", &denoising.before), samples.unit.as_deref());
    let part = |(at, part): (usize, &Part)| {
        let (colour, verdict) = if part.kept { (style::BLUE, "kept") } else { (style::GREY, "dropped") };
        let (x, y) = (time.clone().labelled_if(at + 1 == count), Axis::linear(unit.unwrap_or_default()));
        let panel = Panel::new(x, y, [Mark::trace(&part.signal, colour)])
            .titled(format!("{}: {verdict}", part_name(at, count)))
            .noting(format!("correlation {:.2}, {} of the variance", part.correlation, percent(part.variance_share)));
        Row::of(56.0, panel)
    };
    let parts = Plot::new(WIDE, denoising.parts.iter().enumerate().map(part).collect());

    let keys = [Key::new("as recorded", style::GREY), Key::new("denoised", style::BLUE)];
    let traces = [Mark::trace(&denoising.before, style::GREY), Mark::trace(&denoising.after, style::BLUE)];
    let both = Plot::of_panel(WIDE, 170.0, Panel::new(time, Axis::linear(&with_unit(&samples.channel, unit)), traces));
    let caption = format!(
        "The parts of one window of {} ({}). A part is kept if it correlates with the window and carries enough of \
         its variance, so each window may keep different ones.",
        samples.windows[denoising.sample].recording, samples.kinds.names[denoising.sample]
    );
    let blocks =
        [Block::figure(&caption, &[], [parts]), Block::figure("That window, before and after.", &keys, [both])];
    Section::new("denoising", "How a window is denoised", blocks)
}
