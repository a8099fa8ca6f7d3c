//! Which window a recipe gets on a data set.

use std::collections::BTreeMap;

use crate::dataset::{Dataset, Values};
use crate::recipe::{Length, Recipe};
use crate::split::LEAST_FOR_BLOCKS;
use crate::window::Windowing;
use crate::{Error, Result};

/// The fewest windows for which a longer window is preferred to a shorter one.
const ENOUGH_IN_ALL: usize = 30;
/// The same, for a class that must be scored on blocks of time: five blocks, with room for the gaps.
const ENOUGH_FOR_BLOCKS: usize = 20;
/// A recording this many times shorter than the median was cut off, and must not set the window for the rest.
const STUB_RATIO: usize = 10;
/// A recipe's shortest length is not halved below this.
const SHORTEST_HALF: usize = 32;

/// The windowing that `recipe` prefers for `dataset`, no longer than `cap`, and what to tell the user about it.
pub(super) fn choose(dataset: &Dataset, recipe: &Recipe, cap: Option<Length>) -> Result<(Windowing, Option<String>)> {
    let in_samples = |length: Length| length.samples(dataset.sample_rate).map(|n| n.unwrap_or(usize::MAX));
    let cap = in_samples(cap.unwrap_or(Length::Recording)).map_err(Error::Unsuitable)?;
    let lengths = recipe.window.lengths.iter().map(|&length| Ok(in_samples(length)?.min(cap)));
    let mut lengths = lengths.collect::<Result<Vec<_>, String>>().map_err(|cause| recipe.refuse(cause))?;
    lengths.sort_unstable_by(|a, b| b.cmp(a));
    let is_flexible = lengths.len() > 1;

    let mut sizes: Vec<_> = dataset.recordings.iter().map(|recording| (recording.length, &recording.name)).collect();
    sizes.sort_unstable();
    let (Some(&(shortest, name)), Some(&(longest, _)), Some(&preferred)) =
        (sizes.first(), sizes.last(), lengths.first())
    else {
        return Err(Error::Unsuitable("there are no recordings to cut into windows".to_owned()));
    };
    let median = sizes[sizes.len() / 2].0;
    let too_short = |cause: String| Err(Error::Unsuitable(format!("has {shortest} samples, {cause}")).within(name));
    let is_stub = shortest < median / STUB_RATIO;
    if is_stub && shortest < preferred {
        return too_short(format!(
            "which is shorter than the window and far shorter than the others (their median is {median}). Take it, or \
             its label, out of the data set, or give a --window that it holds"
        ));
    }
    if shortest < Length::MIN_SAMPLES {
        return too_short(format!("but a window needs at least {}", Length::MIN_SAMPLES));
    }

    let whole = if is_stub {
        Windowing::Fixed { length: preferred }
    } else if shortest == longest || longest > cap {
        Windowing::Fixed { length: shortest.min(cap) }
    } else {
        Windowing::Whole { shortest, median, longest }
    };
    let fits = |length: usize| length <= shortest / 2;
    let fixed = lengths.iter().filter(|&&length| fits(length)).map(|&length| Windowing::Fixed { length });
    let options: Vec<_> = (!fits(preferred)).then_some(whole).into_iter().chain(fixed).collect();
    let ample = options.iter().find(|&&option| gives(dataset, option, ENOUGH_IN_ALL, ENOUGH_FOR_BLOCKS));
    let mut chosen = *ample.or(options.last()).unwrap_or(&whole);
    if is_flexible {
        let halves = std::iter::successors(Some(chosen.shortest() / 2), |length| Some(length / 2));
        let halves = halves.take_while(|&length| length >= SHORTEST_HALF).map(|length| Windowing::Fixed { length });
        let can_be_scored = |option: &Windowing| gives(dataset, *option, 0, LEAST_FOR_BLOCKS);
        chosen = std::iter::once(chosen).chain(halves).find(can_be_scored).unwrap_or(chosen);
    }

    let notice = (chosen == whole && !fits(preferred)).then(|| {
        let what = match whole {
            Windowing::Whole { .. } => format!("each recording is one window of {shortest} to {longest} samples"),
            Windowing::Fixed { length } if length == longest => {
                format!("each recording is one window of {length} samples")
            }
            Windowing::Fixed { length } => format!("the window is {length} samples"),
        };
        match preferred {
            usize::MAX => format!("{what}, as the recipe asks"),
            _ if is_flexible => what,
            _ => format!("{what}, since {name} holds fewer than two windows of {preferred}"),
        }
    });
    Ok((chosen, notice))
}

/// Whether there would be this many windows in all, and this many in each class that has a single group.
fn gives(dataset: &Dataset, windowing: Windowing, in_all: usize, in_a_lone_group: usize) -> bool {
    let class_of = |index: usize| match dataset.target.as_ref().map(|target| &target.values) {
        Some(Values::Classes { labels, .. }) => labels[index],
        _ => 0,
    };
    let mut classes = BTreeMap::new();
    for (index, recording) in dataset.recordings.iter().enumerate() {
        let (windows, first_group, several_groups) =
            classes.entry(class_of(index)).or_insert((0, recording.group, false));
        *windows += windowing.count(recording.length);
        *several_groups |= recording.group != *first_group;
    }
    classes.values().map(|(windows, ..)| windows).sum::<usize>() >= in_all
        && classes.values().all(|&(windows, _, several_groups)| several_groups || windows >= in_a_lone_group)
}
