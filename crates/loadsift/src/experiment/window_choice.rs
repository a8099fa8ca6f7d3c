//! Which window a recipe gets on a data set.

use loadsift_data::Dataset;
use loadsift_runtime::Windowing;

use super::lengths::{are_cycles, by_class, sound_recordings};
use crate::error::{Error, Result};
use crate::extraction::window_count;
use crate::recipe::{Length, Recipe};
use crate::split::LEAST_FOR_BLOCKS;

/// The fewest windows for which a longer window is preferred to a shorter one.
const ENOUGH_IN_ALL: usize = 30;
/// The same where the target varies within recordings, since a long window would average that away.
const ENOUGH_FOR_A_COURSE: usize = 300;
/// The same, for a class that must be scored on blocks of time: five blocks, with room for the gaps.
const ENOUGH_FOR_BLOCKS: usize = 20;
/// A recipe's shortest length is not halved below this.
const SHORTEST_HALF: usize = 32;

/// The windowing that `recipe` prefers for `dataset`, no longer than `cap`, and what to tell the user about it.
pub(crate) fn choose(dataset: &Dataset, recipe: &Recipe, cap: Option<Length>) -> Result<(Windowing, Option<String>)> {
    let in_samples = |length: Length| length.samples(dataset.sample_rate).map(|n| n.unwrap_or(usize::MAX));
    let cap = in_samples(cap.unwrap_or(Length::Recording)).map_err(Error::WindowLength)?;
    let lengths = recipe.window.lengths.iter().map(|&length| Ok(in_samples(length)?.min(cap)));
    let mut lengths = lengths.collect::<Result<Vec<_>, String>>().map_err(|cause| recipe.refuse(cause))?;
    lengths.sort_unstable_by(|a, b| b.cmp(a));
    let is_flexible = lengths.len() > 1;

    let sound = sound_recordings(dataset);
    let (Some(&first), Some(&preferred)) = (sound.first(), lengths.first()) else {
        return Err(Error::NoRecordings);
    };
    let [shortest, median, longest] =
        [0, sound.len() / 2, sound.len() - 1].map(|rank| dataset.recordings[sound[rank]].unbroken_length());
    let name = &dataset.recordings[first].name;
    if shortest < Length::MIN_SAMPLES {
        return Err(Error::TooShort { samples: shortest, least: Length::MIN_SAMPLES }.within(name));
    }

    let fits = |length: usize| length <= shortest / 2;
    let stand_in = if fits(preferred) {
        None
    } else if shortest == longest || longest > cap {
        Some(Windowing::Fixed { length: shortest.min(cap) })
    } else if preferred == usize::MAX || (!dataset.is_log && are_cycles(dataset, &sound)?) {
        Some(Windowing::Whole { shortest, median, longest })
    } else {
        // Half leaves room for a new recording that is shorter than these.
        let length = if preferred <= shortest { preferred } else { (shortest / 2).max(Length::MIN_SAMPLES) };
        Some(Windowing::Fixed { length })
    };
    let fixed = lengths.iter().filter(|&&length| fits(length)).map(|&length| Windowing::Fixed { length });
    let options: Vec<_> = stand_in.into_iter().chain(fixed).collect();
    let enough = if dataset.has_varying_target() { ENOUGH_FOR_A_COURSE } else { ENOUGH_IN_ALL };
    let ample = options.iter().find(|&&option| gives(dataset, option, enough, ENOUGH_FOR_BLOCKS));
    let mut chosen = *ample.unwrap_or(&options[options.len() - 1]);
    if is_flexible {
        let halves = std::iter::successors(Some(chosen.shortest() / 2), |length| Some(length / 2));
        let halves = halves.take_while(|&length| length >= SHORTEST_HALF).map(|length| Windowing::Fixed { length });
        let can_be_scored = |option: &Windowing| gives(dataset, *option, 0, LEAST_FOR_BLOCKS);
        chosen = std::iter::once(chosen).chain(halves).find(can_be_scored).unwrap_or(chosen);
    }

    let notice = (Some(chosen) == stand_in && chosen != Windowing::Fixed { length: preferred }).then(|| {
        let what = match chosen {
            Windowing::Whole { .. } => format!("each recording is one window of {shortest} to {longest} samples"),
            Windowing::Fixed { length } if length == longest => {
                format!("each recording is one window of {length} samples")
            }
            Windowing::Fixed { length } => format!("the window is {length} samples"),
        };
        match preferred {
            usize::MAX => format!("{what}, as the recipe asks"),
            _ if is_flexible && chosen.length() >= shortest => what,
            _ if is_flexible => format!("{what}, since {name} has only {shortest}"),
            _ => format!("{what}, since {name} holds fewer than two windows of {preferred}"),
        }
    });
    Ok((chosen, notice))
}

/// Whether there would be this many windows in all, and this many in each class that has a single group.
fn gives(dataset: &Dataset, windowing: Windowing, in_all: usize, in_a_lone_group: usize) -> bool {
    let windows =
        |class: &[usize]| class.iter().map(|&at| window_count(windowing, &dataset.recordings[at])).sum::<usize>();
    let is_lone =
        |class: &[usize]| class.iter().all(|&at| dataset.recordings[at].group == dataset.recordings[class[0]].group);
    let classes: Vec<_> = by_class(dataset).map(|class| (windows(&class), is_lone(&class))).collect();
    classes.iter().map(|&(windows, _)| windows).sum::<usize>() >= in_all
        && classes.iter().all(|&(windows, is_lone)| !is_lone || windows >= in_a_lone_group)
}
