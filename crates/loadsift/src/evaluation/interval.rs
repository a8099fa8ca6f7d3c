//! 95% intervals that count groups, not windows, as the independent evidence.
//!
//! A bootstrap over five or ten groups is too narrow, and has no width at all when every answer is right. So these
//! use the variance between groups with Student's t.

use std::collections::BTreeMap;

use statrs::distribution::{ContinuousCDF, StudentsT};

/// A mean of values that come in groups.
pub(crate) struct GroupedMean {
    pub mean: f64,
    /// The cluster-robust variance of the mean.
    variance: f64,
    count: f64,
    groups: f64,
}

impl GroupedMean {
    pub fn new<'a>(values: impl Iterator<Item = (&'a str, f64)>) -> Self {
        let mut totals: BTreeMap<&str, (f64, f64)> = BTreeMap::new();
        for (group, value) in values {
            let (sum, count) = totals.entry(group).or_default();
            (*sum, *count) = (*sum + value, *count + 1.0);
        }
        let count: f64 = totals.values().map(|(_, count)| count).sum();
        let mean = totals.values().map(|(sum, _)| sum).sum::<f64>() / count;
        let groups = totals.len() as f64;
        let scatter: f64 = totals.values().map(|(sum, size)| ((sum - mean * size) / count).powi(2)).sum();
        Self { mean, variance: scatter * groups / (groups - 1.0), count, groups }
    }

    fn t(&self) -> Option<f64> {
        Some(StudentsT::new(0.0, 1.0, self.groups - 1.0).ok()?.inverse_cdf(0.975))
    }

    /// Whether the mean is above zero by a one-sided test at 10%. One group is taken at its word.
    pub fn is_above_zero(&self) -> bool {
        let margin = |t: StudentsT| t.inverse_cdf(0.9) * self.variance.sqrt();
        self.mean > StudentsT::new(0.0, 1.0, self.groups - 1.0).map_or(0.0, margin)
    }

    /// Wilson's interval, on the number of independent answers that would have this variance.
    pub fn proportion_interval(&self) -> Option<[f64; 2]> {
        let (share, t) = (self.mean, self.t()?);
        let spread = share * (1.0 - share);
        // Where all are right or all wrong, nothing shows how alike a group's answers are: count each group once.
        let (size, t) = if spread == 0.0 { (self.groups, 1.96) } else { ((spread / self.variance).min(self.count), t) };
        let pull = t * t / size;
        let centre = (share + pull / 2.0) / (1.0 + pull);
        let reach = (pull * spread + pull * pull / 4.0).sqrt() / (1.0 + pull);
        Some([(centre - reach).clamp(0.0, share), (centre + reach).clamp(share, 1.0)])
    }

    /// An interval that is symmetric in the logarithm, as suits a mean of squares.
    pub fn positive_interval(&self) -> Option<[f64; 2]> {
        let factor = (self.t()? * self.variance.sqrt() / self.mean.max(f64::MIN_POSITIVE)).exp();
        Some([self.mean / factor, self.mean * factor])
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    const GROUPS: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];

    #[test]
    fn the_interval_covers_the_truth_when_groups_differ() {
        let mut random = ChaCha8Rng::seed_from_u64(3);
        let mut covers = || {
            let mut hits = Vec::new();
            for group in GROUPS {
                let skill = random.random_range(0.5..1.0);
                hits.extend((0..50).map(|_| (group, f64::from(random.random_bool(skill)))));
            }
            let [low, high] = GroupedMean::new(hits.into_iter()).proportion_interval().unwrap();
            (low..=high).contains(&0.75)
        };
        let covered = (0..1000).filter(|_| covers()).count();
        assert!((920..=985).contains(&covered), "{covered} of 1000");
    }

    #[test]
    fn a_perfect_score_on_few_groups_is_not_certain() {
        let hits = GROUPS.into_iter().cycle().take(800).map(|group| (group, 1.0));
        let [low, high] = GroupedMean::new(hits).proportion_interval().unwrap();
        assert!((0.6..0.7).contains(&low) && high == 1.0, "{low} to {high}");
    }

    #[test]
    fn one_group_gives_no_interval() {
        assert_eq!(GroupedMean::new([("a", 1.0), ("a", 0.0)].into_iter()).proportion_interval(), None);
    }
}
