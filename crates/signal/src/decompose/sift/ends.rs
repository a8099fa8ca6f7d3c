//! Rilling's ends: two extrema of each kind are mirrored past each end of the signal.
//!
//! With the extrema numbered from the end inwards, `|` for the end sample and `'` for an image, the slots hold:
//!
//! ```text
//! 4' 3' 2' 1' 0 1 2    about extremum 0, where the end sample lies between the envelopes
//! 2' 1' 0' |  0 1 2    about the end sample, which becomes a knot, where it lies outside them
//! 2' 3' 0' 1' 0 1 2    about the end sample, where the first form would not reach the end
//! ```
//!
//! The last form is out of order so that each envelope keeps to every second slot.

use std::ops::Range;

use super::{FIRST_EXTREMUM, FIRST_SLOT, Knots, MIRRORED, WORD};

/// Which slots hold knots.
pub(super) struct Extent {
    /// The first and last slot of each envelope.
    pub(super) envelopes: [(usize, usize); 2],
    /// How many slots from [`FIRST_SLOT`] cover them all.
    pub(super) slots: usize,
    /// The slot of the last knot at or before sample 0.
    pub(super) opening_slot: usize,
}

impl Extent {
    /// Whether these slots, counted from [`FIRST_SLOT`], may lie outside an envelope or hold one of its outer knots.
    #[inline(always)]
    pub(super) fn is_near_an_end(&self, slots: Range<usize>) -> bool {
        slots.start < MIRRORED + 2 || slots.end + MIRRORED + 2 > self.slots
    }
}

/// A knot, by its distance inwards from an end.
#[derive(Clone, Copy)]
struct Knot {
    distance: f64,
    value: f64,
}

/// Adds knots on both sides of the `count` extrema, and marks those that fall inside the signal.
pub(super) fn mirror(samples: &[f64], count: usize, knots: &mut Knots, marks: &mut [u64]) -> Extent {
    let (positions, values) = (&mut knots.positions[..], &mut knots.values[..]);
    let last_extremum = FIRST_EXTREMUM + count - 1;
    let last_position = (samples.len() - 1) as f64;
    let left = images(samples[0], count, |index| Knot {
        distance: positions[FIRST_EXTREMUM + index],
        value: values[FIRST_EXTREMUM + index],
    });
    let right = images(samples[samples.len() - 1], count, |index| Knot {
        distance: last_position - positions[last_extremum - index],
        value: values[last_extremum - index],
    });

    let mut place = |slot: usize, position: f64, image: Knot| {
        (positions[slot], values[slot]) = (position, image.value);
        if image.distance > 0.0 {
            marks[position as usize / WORD] |= 1 << (position as usize % WORD);
        }
    };
    let mut envelopes = [(0, 0); 2];
    let mut opening_slot = FIRST_EXTREMUM - 1;
    for outwards in 0..MIRRORED {
        if let Some(image) = left[outwards] {
            let slot = FIRST_EXTREMUM - 1 - outwards;
            place(slot, image.distance, image);
            envelopes[slot % 2].0 = slot;
            opening_slot -= usize::from(image.distance > 0.0);
        }
        if let Some(image) = right[outwards] {
            let slot = last_extremum + 1 + outwards;
            place(slot, last_position - image.distance, image);
            envelopes[slot % 2].1 = slot;
        }
    }
    Extent { envelopes, slots: last_extremum + MIRRORED + 1 - FIRST_SLOT, opening_slot }
}

/// The knots that go past one end, in the order of their slots outwards.
#[inline(always)]
fn images(end_value: f64, count: usize, extremum: impl Fn(usize) -> Knot) -> [Option<Knot>; MIRRORED] {
    let image = |axis: f64, index: usize| {
        (index < count).then(|| Knot { distance: 2.0 * axis - extremum(index).distance, ..extremum(index) })
    };
    let (outer, inner) = (extremum(0), extremum(1));
    let is_between = if outer.value > inner.value { end_value > inner.value } else { end_value < inner.value };
    // Of the two envelopes' furthest images, the nearer one.
    let shorter_reach = extremum(MIRRORED.min(count - 1) - 1).distance;
    if !is_between {
        [Some(Knot { distance: 0.0, value: end_value }), image(0.0, 0), image(0.0, 1), image(0.0, 2)]
    } else if shorter_reach >= 2.0 * outer.distance {
        let axis = outer.distance;
        [image(axis, 1), image(axis, 2), image(axis, 3), image(axis, 4)]
    } else {
        [image(0.0, 1), image(0.0, 0), image(0.0, 3), image(0.0, 2)]
    }
}
