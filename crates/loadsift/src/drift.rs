//! Whether drift could explain a score.
//!
//! A machine warms up, a sensor settles, and recordings that are close in time are alike whatever the load. That can
//! pass for skill only where three things hold, which are asked of each order that the recordings may have been made in:
//!
//! 1. The target goes with time. A placebo that knows only the time, and repeats the nearest target that it was
//!    trained on, has a good part of the model's skill; or the target changes only a few times.
//! 2. The features that follow the target also wander while it stands still.
//! 3. None of them steps with the target by far more than it wanders.

use loadsift_data::Dataset;
use loadsift_learn::{Matrix, Target};
use loadsift_runtime::features::pool;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::error::Result;
use crate::extraction::FeatureSet;
use crate::split::{Split, SplitUnit, WindowLabels, gather};

/// The placebo rivals the model with this share of its skill, and at least so much skill of its own.
const RIVAL_SHARE: f64 = 0.5;
const LEAST_RIVAL_SKILL: f64 = 0.3;
/// Up to this many changes of target are few, if it then stays for so many moments on average.
const FEW_CHANGES: usize = 10;
const LONG_STAY: usize = 4;
/// Drift favours a model that has learnt nothing from these recordings only by luck, which runs out after this many.
const LUCKY_CHANGES: usize = 2;
/// Windows in blocks of time are pooled into about this many moments.
const MOST_MOMENTS: usize = 200;
/// The features that are looked at, being those that follow the target best.
const MOST_FEATURES: usize = 64;
/// Features wander if fewer than one in a hundred shuffles leave neighbours as alike.
const SHUFFLES: usize = 500;
const MOST_AS_ALIKE: usize = SHUFFLES / 100;
/// An effect stands if its variance is this many times the drift's. A steady trend gives 3, and a random walk 1 on
/// average, but with a long tail. So the second is added, but less of it the more often a target comes back.
const LEAST_EFFECT: f64 = 4.0;
const EFFECT_WITHOUT_RETURN: f64 = 196.0;

/// A score that beats guessing, and the windows that it came from.
pub(crate) struct Claim<'a> {
    pub dataset: &'a Dataset,
    pub labels: &'a WindowLabels,
    /// It has no folds where a saved model was scored.
    pub split: &'a Split,
    /// The share of the baseline's loss that the model does away with.
    pub skill: f64,
}

/// Windows that count as one point in time: a group, or a short part of a block.
struct Moment {
    rows: Vec<usize>,
    fold: Option<usize>,
    /// The mean number, or the index of the commonest class.
    target: f64,
}

/// A feature at each moment, with a variance of 1, divided into what the target explains and the rest.
struct Course {
    effect: Vec<f64>,
    rest: Vec<f64>,
    explained: f64,
}

impl Claim<'_> {
    /// Why the score proves nothing, if that is so. `features` gives those of every window, if they are needed.
    pub fn objection(&self, features: impl FnOnce() -> Result<Vec<FeatureSet>>) -> Result<Option<String>> {
        if self.has_one_group_for_each_class() {
            let objection = "Each class has one group of its own, so whatever else differs between those would give \
                             this score too. Record each class again, on another day or after a restart.";
            return Ok(Some(objection.to_owned()));
        }
        if self.dataset.kinship.is_named && self.split.blocked.is_empty() {
            return Ok(None);
        }
        let orders = self.dataset.chronologies().into_iter().map(|order| (self.moments(&order.ranks), order.by));
        let suspect: Vec<_> = orders.filter(|(moments, _)| self.goes_with_time(moments)).collect();
        if suspect.is_empty() {
            return Ok(None);
        }
        let sets = features()?;
        let found = suspect.iter().find(|(moments, _)| self.could_be_drift(moments, &sets));
        Ok(found.map(|(_, by)| {
            format!(
                "The target goes with time, to judge by {by}, and the signal also drifts while the target stands \
                 still, so drift may explain this score. Record several separate runs that each go through the \
                 targets in another order, and give each run as a group."
            )
        }))
    }

    fn has_one_group_for_each_class(&self) -> bool {
        let Target::Classes { labels, .. } = &self.labels.target else { return false };
        let groups = gather(0..labels.len(), |row| self.labels.groups[row]);
        !self.split.units.iter().any(|unit| matches!(unit, Some(SplitUnit::Group(_))))
            && groups.values().all(|rows| rows.iter().all(|&row| labels[row] == labels[rows[0]]))
    }

    /// The tested windows, pooled and in order of time.
    fn moments(&self, ranks: &[usize]) -> Vec<Moment> {
        let Self { labels, split, .. } = self;
        let mut fold_of = vec![None; labels.len()];
        for (fold, rows) in split.folds.iter().enumerate() {
            rows.test.iter().for_each(|&row| fold_of[row] = Some(fold));
        }
        let time = |row: usize| (ranks[labels.recordings[row]], row);
        let mut rows: Vec<usize> = (0..labels.len()).filter(|&row| split.units[row].is_some()).collect();
        rows.sort_by_key(|&row| time(row));
        let (grouped, blocked): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|&row| matches!(split.units[row], Some(SplitUnit::Group(_))));
        let stretches = blocked.chunk_by(|&a, &b| split.units[a] == split.units[b]);
        // Windows that would share samples with the next part are left out.
        let size = blocked.len().div_ceil(MOST_MOMENTS).max(1);
        let parts = stretches.flat_map(|rows| rows.chunks(size + labels.overlap));
        let parts = parts.map(|rows| rows[..size.min(rows.len())].to_vec());
        let groups = gather(grouped.into_iter(), |row| labels.groups[row]).into_values();
        let moment = |rows: Vec<usize>| Moment { fold: fold_of[rows[0]], target: self.best_constant(&rows), rows };
        let mut moments: Vec<Moment> = groups.chain(parts).map(moment).collect();
        moments.sort_by_key(|moment| time(moment.rows[0]));
        moments
    }

    fn best_constant(&self, rows: &[usize]) -> f64 {
        match &self.labels.target {
            Target::Classes { labels, .. } => {
                let classes = gather(rows.iter().copied(), |row| labels[row]);
                classes.into_iter().max_by_key(|(_, rows)| rows.len()).map_or(0.0, |(class, _)| class as f64)
            }
            // Measured from the first, equal numbers have exactly that mean.
            Target::Numbers(values) => {
                values[rows[0]] + rows.iter().map(|&row| values[row] - values[rows[0]]).sum::<f64>() / rows.len() as f64
            }
        }
    }

    fn loss(&self, rows: &[usize], guess: f64) -> f64 {
        let of_row = |&row: &usize| match &self.labels.target {
            Target::Classes { labels, .. } => f64::from(labels[row] as f64 != guess),
            Target::Numbers(values) => (values[row] - guess).powi(2),
        };
        rows.iter().map(of_row).sum()
    }

    fn goes_with_time(&self, moments: &[Moment]) -> bool {
        let rows: Vec<usize> = moments.iter().flat_map(|moment| &moment.rows).copied().collect();
        let (guessing, changes) = (self.loss(&rows, self.best_constant(&rows)), changes(moments).count());
        // Groups that each go through the targets are a fair test, however those drift.
        let within: f64 = moments.iter().map(|moment| self.loss(&moment.rows, moment.target)).sum();
        if changes == 0 || within > guessing / 2.0 || (self.split.folds.is_empty() && changes > LUCKY_CHANGES) {
            return false;
        }
        let placebo_loss = |(at, moment): (usize, &Moment)| {
            let is_trained_on = |other: &&Moment| moment.fold.is_none() || other.fold != moment.fold;
            let at_distance = |distance: usize| {
                let sides = [at.checked_sub(distance), Some(at + distance)].into_iter().flatten();
                let nearest = sides.filter_map(|other| moments.get(other)).filter(is_trained_on);
                nearest.map(|other| self.loss(&moment.rows, other.target)).reduce(f64::midpoint)
            };
            (1..moments.len()).find_map(at_distance).unwrap_or(0.0)
        };
        let placebo_skill = 1.0 - moments.iter().enumerate().map(placebo_loss).sum::<f64>() / guessing;
        placebo_skill >= (RIVAL_SHARE * self.skill).max(LEAST_RIVAL_SKILL)
            || (changes <= FEW_CHANGES && moments.len() >= LONG_STAY * (changes + 1))
    }

    fn could_be_drift(&self, moments: &[Moment], sets: &[FeatureSet]) -> bool {
        let design = Design::of(moments, matches!(self.labels.target, Target::Classes { .. }));
        let mut courses = Vec::new();
        for set in sets {
            let rows: Vec<Vec<usize>> = moments.iter().map(|moment| set.rows_of(&moment.rows)).collect();
            let means: Matrix = pool(&set.values, rows.iter().map(Vec::as_slice));
            courses.extend((0..means.cols()).filter_map(|column| design.course(means.column(column).collect())));
            courses.sort_by(|a, b| b.explained.total_cmp(&a.explained));
            courses.truncate(MOST_FEATURES);
        }
        let changes: Vec<usize> = changes(moments).collect();
        let targets = gather(0..moments.len(), |at| moments[at].target.to_bits()).len();
        let returns = (changes.len() + 1).saturating_sub(targets);
        let needed = LEAST_EFFECT + EFFECT_WITHOUT_RETURN / (1 + 2 * returns) as f64;
        !courses.iter().any(|course| course.step_variance(&changes) > needed * course.drift_variance())
            && wander(&courses, &design.strata)
    }
}

/// Each moment whose target is not that of the one before.
fn changes(moments: &[Moment]) -> impl Iterator<Item = usize> {
    (1..moments.len()).filter(|&at| moments[at].target != moments[at - 1].target)
}

/// What the target can explain of a feature: a mean for each class or set point, or else a cubic in the number.
struct Design {
    /// The moments that share a mean.
    strata: Vec<Vec<usize>>,
    /// Orthonormal, each with a mean of zero.
    curves: Vec<Vec<f64>>,
}

impl Design {
    fn of(moments: &[Moment], has_classes: bool) -> Self {
        let levels = gather(0..moments.len(), |at| moments[at].target.to_bits());
        if has_classes || 3 * levels.len() <= moments.len() {
            return Self { strata: levels.into_values().collect(), curves: Vec::new() };
        }
        let mut design = Self { strata: vec![(0..moments.len()).collect()], curves: Vec::new() };
        let Some(target) = standardised(moments.iter().map(|moment| moment.target).collect()) else { return design };
        for power in 1..=3.min(levels.len() as i32 - 1) {
            let rest = design.rest_of(&target.iter().map(|value| value.powi(power)).collect::<Vec<_>>());
            let length = dot(&rest, &rest).sqrt().max(f64::MIN_POSITIVE);
            design.curves.push(rest.iter().map(|value| value / length).collect());
        }
        design
    }

    fn rest_of(&self, values: &[f64]) -> Vec<f64> {
        let mut rest = values.to_vec();
        for stratum in &self.strata {
            let mean = stratum.iter().map(|&at| values[at]).sum::<f64>() / stratum.len() as f64;
            stratum.iter().for_each(|&at| rest[at] -= mean);
        }
        for curve in &self.curves {
            let weight = dot(curve, &rest);
            rest.iter_mut().zip(curve).for_each(|(value, curve)| *value -= weight * curve);
        }
        rest
    }

    /// `None` for a feature that follows the target without any scatter, as a peak's bin may by luck, or that never moves.
    fn course(&self, values: Vec<f64>) -> Option<Course> {
        let values = standardised(values)?;
        let rest = self.rest_of(&values);
        let unexplained = dot(&rest, &rest) / rest.len() as f64;
        let effect = values.iter().zip(&rest).map(|(value, rest)| value - rest).collect();
        (unexplained > f64::EPSILON).then_some(Course { effect, rest, explained: 1.0 - unexplained })
    }
}

impl Course {
    /// The variance between two equal classes that lie as far apart as the target moves this feature at a change.
    fn step_variance(&self, changes: &[usize]) -> f64 {
        changes.iter().map(|&at| (self.effect[at] - self.effect[at - 1]).powi(2) / 4.0).sum::<f64>()
            / changes.len() as f64
    }

    /// The variance that neighbours share, or as much as so few of them could hide.
    fn drift_variance(&self) -> f64 {
        let count = self.rest.len() as f64;
        (dot(&self.rest, &self.rest[1..]) / count).max((1.0 - self.explained) * 2.0 / count.sqrt())
    }
}

/// Whether neighbours in time are more alike than moments of one stratum are in any order.
fn wander(courses: &[Course], strata: &[Vec<usize>]) -> bool {
    let count = strata.iter().map(Vec::len).sum();
    // Squares let a few features that wander show among many that only scatter.
    let of_course = |course: &Course, order: &[usize]| {
        let shared: f64 = order.windows(2).map(|two| course.rest[two[0]] * course.rest[two[1]]).sum();
        course.explained * (shared.max(0.0) / (1.0 - course.explained)).powi(2)
    };
    let likeness = |order: &[usize]| courses.iter().map(|course| of_course(course, order)).sum::<f64>();
    let mut order: Vec<usize> = (0..count).collect();
    let (found, mut random) = (likeness(&order), ChaCha8Rng::seed_from_u64(0));
    let as_alike = (0..SHUFFLES).filter(|_| {
        for stratum in strata {
            let mut shuffled = stratum.clone();
            shuffled.shuffle(&mut random);
            stratum.iter().zip(shuffled).for_each(|(&place, moment)| order[place] = moment);
        }
        likeness(&order) >= found
    });
    as_alike.take(MOST_AS_ALIKE).count() < MOST_AS_ALIKE
}

fn standardised(values: Vec<f64>) -> Option<Vec<f64>> {
    let moments = loadsift_signal::Moments::of(&values);
    let varies = moments.std() > 1e-9 * moments.mean.abs() && moments.std().is_normal();
    varies.then(|| values.into_iter().map(|value| (value - moments.mean) / moments.std()).collect())
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
