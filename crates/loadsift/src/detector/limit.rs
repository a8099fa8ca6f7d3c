//! The score that a given share of new healthy windows will pass.
//!
//! It is a quantile of the held-out scores. Where those differ mostly between groups, and the groups are few, the next
//! group may well be worse than any so far, and the quantile moves outward as Student's t does from the normal.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::HeldOut;
use crate::split::gather;

/// With fewer degrees of freedom, the limit would be too far off to catch anything.
const LEAST_FREEDOM: f64 = 3.0;
/// Student's t is compared with the normal no further out than this share, for the same reason.
const FARTHEST_TAIL: f64 = 0.01;
/// Ordinary scores are about 1, and are far below that only where windows differ by less than the tolerance.
const LEAST_SCORE: f64 = 0.7;

/// The least of `values` that at least `share` of them do not exceed; the largest, for a share over 1.
pub(crate) fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    let rank = (share * values.len() as f64).ceil() as usize;
    values.get(rank.saturating_sub(1)).or(values.last()).copied().unwrap_or(0.0)
}

/// `share` lies between 0 and a half.
pub(crate) fn limit(held_out: &[HeldOut], share: f64) -> f64 {
    let logs: Vec<f64> = held_out.iter().map(|one| one.score.max(1e-3).ln()).collect();
    let normal = Normal::standard();
    let deviate = |share: f64| -normal.inverse_cdf(share);
    let tail = share.clamp(FARTHEST_TAIL, 0.25);
    // As in a prediction interval, the mean of so few is in doubt too.
    let freedom = freedom(held_out, &logs);
    let student = StudentsT::new(0.0, (1.0 + freedom.recip()).sqrt(), freedom).map(|t| -t.inverse_cdf(tail));
    let wanted = deviate(share) * student.map_or(1.0, |student| student / deviate(tail));

    // Past the largest score, the tail is taken to be log-normal.
    let (count, at) = (logs.len().max(1) as f64, |share: f64| quantile(logs.clone(), share));
    let spread = (at(0.9) - at(0.5)) / deviate(0.1);
    let beyond = (wanted - deviate(1.0 / (count + 1.0))).max(0.0);
    (at(normal.cdf(wanted) * (count + 1.0) / count) + spread * beyond).exp().max(LEAST_SCORE)
}

/// Satterthwaite's degrees of freedom for the variance of a new window in a new unit.
fn freedom(held_out: &[HeldOut], logs: &[f64]) -> f64 {
    let units = gather(0..logs.len(), |at| held_out[at].unit);
    let scatter = |places: &[usize]| {
        let mean = places.iter().map(|&at| logs[at]).sum::<f64>() / places.len() as f64;
        places.iter().map(|&at| (logs[at] - mean).powi(2)).sum::<f64>()
    };
    let total = scatter(&(0..logs.len()).collect::<Vec<_>>()).max(f64::MIN_POSITIVE);
    let within = units.values().map(|places| scatter(places)).sum::<f64>() / total;
    let [among, inside] = [units.len().saturating_sub(1), logs.len() - units.len()].map(|count| count.max(1) as f64);
    ((1.0 - within).powi(2) / among + within.powi(2) / inside).recip().clamp(LEAST_FREEDOM, 1000.0)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// The mean share of new windows over a limit that was set for 1% on six groups of 100.
    fn false_alarms(between: f64, within: f64) -> f64 {
        let (mut random, normal) = (ChaCha8Rng::seed_from_u64(1), Normal::standard());
        let mut draw = || normal.inverse_cdf(random.random_range(1e-9..1.0));
        let mut trial = || {
            let mut held_out = Vec::new();
            for unit in 0..6 {
                let own = between * draw();
                let window = |window| HeldOut { window, fold: unit, unit, score: (own + within * draw()).exp() };
                held_out.extend((0..100).map(window));
            }
            normal.sf(limit(&held_out, 0.01).ln() / between.hypot(within))
        };
        (0..200).map(|_| trial()).sum::<f64>() / 200.0
    }

    #[test]
    fn the_limit_holds_for_new_groups_whether_or_not_groups_differ() {
        let (alike, unlike) = (false_alarms(0.0, 0.2), false_alarms(0.2, 0.1));
        assert!((0.006..0.014).contains(&alike) && unlike < 0.025, "{alike} and {unlike}");
    }
}
