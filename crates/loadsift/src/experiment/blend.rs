//! Weights for a small ensemble, from its candidates' out-of-fold errors.
//!
//! Greedy selection with replacement overfits when there are few groups. So it is repeated on resampled groups, each
//! time with a random share of the candidates, and the picks are averaged.

use loadsift_learn::{Matrix, Target};
use loadsift_runtime::doubt::softmax;
use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::doubt::fit_inverse_temperature;
use crate::recipe::SearchSettings;
use crate::split::{SplitUnit, gather};

/// Only this many of the best candidates are considered.
pub(super) const MAX_CANDIDATES: usize = 64;
const BAGS: usize = 100;
const PICKS: usize = 10;
/// A lighter member is not worth its time in prediction.
const LEAST_WEIGHT: f64 = 0.02;

/// At most `settings.members` candidates with weights that sum to 1, heaviest first.
///
/// `outputs` holds a matrix for each candidate, with a row for each case; `units` holds each case's unit.
pub(super) fn weights(
    outputs: Vec<Matrix>,
    truth: &Target,
    units: &[SplitUnit],
    settings: &SearchSettings,
) -> Vec<(usize, f64)> {
    let (factor, errors): (Vec<f64>, Vec<Matrix>) =
        outputs.into_par_iter().map(|outputs| errors(outputs, truth)).unzip();
    let picks = most_picked(&errors, units, settings);
    let mut weights: Vec<_> =
        picks.into_iter().map(|(candidate, picks)| (candidate, picks * factor[candidate])).collect();
    weights.sort_by(|a, b| b.1.total_cmp(&a.1));
    let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
    weights.into_iter().map(|(candidate, weight)| (candidate, weight / total)).collect()
}

/// The factor that calibrates a candidate, and its errors once calibrated.
///
/// Ridge can name every class rightly with outputs far from 0 and 1. Raw, it would lose to bolder and worse learners.
fn errors(mut outputs: Matrix, truth: &Target) -> (f64, Matrix) {
    let mut factor = 1.0;
    if let Target::Classes { labels, .. } = truth {
        factor = fit_inverse_temperature(&outputs, labels, labels.len());
        outputs = Matrix::from_rows(outputs.cols(), outputs.iter_rows().map(|row| softmax(row, factor)));
    }
    outputs.as_mut_slice().iter_mut().zip(truth.to_matrix().as_slice()).for_each(|(output, truth)| *output -= truth);
    (factor, outputs)
}

/// The candidates picked most often over all the bags, and how often.
fn most_picked(errors: &[Matrix], units: &[SplitUnit], settings: &SearchSettings) -> Vec<(usize, f64)> {
    let count = errors.len();
    // A blend's squared error is a quadratic form in its weights, so these products are all that selection needs.
    let products = |cases: Vec<usize>| {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let product =
            |at: usize| cases.iter().map(|&case| dot(errors[at / count].row(case), errors[at % count].row(case))).sum();
        (0..count * count).map(product).collect::<Vec<f64>>()
    };
    let by_unit: Vec<_> = gather(0..units.len(), |case| units[case]).into_values().map(products).collect();

    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut picks = vec![0.0; count];
    for _ in 0..BAGS {
        let mut bag = vec![0.0; count * count];
        for _ in 0..by_unit.len() {
            let drawn = &by_unit[random.random_range(0..by_unit.len())];
            bag.iter_mut().zip(drawn).for_each(|(total, product)| *total += product);
        }
        let offered =
            sample(&mut random, count, ((settings.offered * count as f64).ceil() as usize).clamp(2, count)).into_vec();
        select_greedily(&bag, count, &offered).for_each(|candidate| picks[candidate] += 1.0);
    }

    let mut kept: Vec<(usize, f64)> = picks.into_iter().enumerate().collect();
    kept.sort_by(|a, b| b.1.total_cmp(&a.1));
    let least = (LEAST_WEIGHT * (BAGS * PICKS) as f64).min(kept[0].1);
    kept.retain(|&(_, picks)| picks >= least);
    kept.truncate(settings.members);
    kept
}

/// Each pick is the candidate whose addition leaves the mean of the picks with the least squared error.
fn select_greedily<'a>(products: &'a [f64], count: usize, offered: &'a [usize]) -> impl Iterator<Item = usize> + 'a {
    let mut with_picked = vec![0.0; count];
    (0..PICKS).filter_map(move |_| {
        let growth = |candidate: usize| 2.0 * with_picked[candidate] + products[candidate * count + candidate];
        let best = *offered.iter().min_by(|&&a, &&b| growth(a).total_cmp(&growth(b)))?;
        with_picked.iter_mut().zip(&products[best * count..]).for_each(|(total, product)| *total += product);
        Some(best)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keeping(members: usize) -> SearchSettings {
        SearchSettings { members, ..SearchSettings::default() }
    }

    #[test]
    fn opposite_errors_are_blended_and_a_poor_candidate_is_left_out() {
        let column = |scale: f64| {
            let values: Vec<f64> = (0..20).map(|case| scale * (1.0 + f64::from(case % 3))).collect();
            Matrix::from_rows(1, values.chunks(1))
        };
        let units: Vec<SplitUnit> = (0..20).map(SplitUnit::Group).collect();
        let kept = weights(
            vec![column(50.0), column(1.0), column(-1.0)],
            &Target::Numbers(vec![0.0; 20]),
            &units,
            &keeping(3),
        );
        let mut members: Vec<usize> = kept.iter().map(|(candidate, _)| *candidate).collect();
        members.sort_unstable();
        assert_eq!(members, [1, 2]);
        assert!(kept.iter().all(|(_, weight)| (weight - 0.5).abs() < 0.1), "{kept:?}");
    }

    #[test]
    fn a_timid_candidate_that_is_right_outweighs_a_bold_one_that_errs() {
        let labels: Vec<usize> = (0..40).map(|case| case % 2).collect();
        let timid = Matrix::from_fn(40, 2, |case, class| if class == case % 2 { 0.55 } else { 0.45 });
        let bold = Matrix::from_fn(40, 2, |case, class| f64::from((class == case % 2) != (case % 10 == 0)));
        let units: Vec<SplitUnit> = (0..40).map(SplitUnit::Group).collect();
        let kept = weights(vec![bold, timid], &Target::Classes { labels, count: 2 }, &units, &keeping(2));
        assert!(kept[0].0 == 1 && kept[0].1 > 0.9, "{kept:?}");
    }
}
