//! A denoiser and feature families, bound to one layout.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Column, Columns, Context, Denoise, Denoiser, Family, Layout, Plan, Window};
use crate::{Error, Result};

const MAX_CHANNELS: usize = 1024;
const MAX_LENGTH: usize = 1 << 27;
const MAX_WIDTH: usize = 1 << 24;

/// Turns windows into rows of features. Clones share their plans.
///
/// It is saved as its settings and fitted values, which are checked when it is read back.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Extractor {
    saved: Arc<Saved>,
    width: usize,
    denoiser: Option<Arc<Denoiser>>,
    plans: Arc<OnceLock<Result<Vec<Plan>>>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    /// Of the channels that are read.
    layout: Layout,
    denoise: Option<Denoise>,
    families: Vec<Family>,
    seed: u64,
    /// One list for each family.
    fitted: Vec<Vec<f64>>,
    /// Where each channel that is read lies in a window, if the window has others too.
    #[serde(default)]
    subset: Option<Subset>,
}

/// Some of a window's channels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Subset {
    places: Vec<usize>,
    /// The channels in a window.
    among: usize,
}

impl Extractor {
    /// Checks the settings, and fits the families that need it on `examples`, which are training windows. The other
    /// families need none.
    pub fn new(
        layout: &Layout,
        denoise: Option<&Denoise>,
        families: &[Family],
        seed: u64,
        examples: &[Vec<&[f64]>],
    ) -> Result<Self> {
        let (layout, denoise, fitted) = (layout.clone(), denoise.cloned(), vec![Vec::new(); families.len()]);
        let saved = Saved { layout, denoise, families: families.to_vec(), seed, fitted, subset: None };
        let mut extractor = Self::unfitted(saved)?;
        if let Some(family) = families.iter().find(|family| family.is_fitted()) {
            if examples.is_empty() {
                return Err(family.blame(Error::setting("examples", "empty", "at least one training window")));
            }
            let denoised: Vec<_> = examples.par_iter().map(|window| extractor.prepare(window)).collect();
            let denoised = denoised.into_iter().collect::<Result<Vec<_>>>()?;
            let examples: Vec<_> =
                denoised.iter().zip(examples).map(|(new, old)| latest(new.as_deref(), old)).collect();
            let fitted = extractor.saved.members().map(|(family, context)| family.definition().fit(context, &examples));
            Arc::make_mut(&mut extractor.saved).fitted = fitted.collect();
            extractor.saved.check_fitted()?;
        }
        Ok(extractor)
    }

    /// Makes it take windows of `among` channels, and read only those at `places`, which stand for its own channels.
    pub fn reading_only(mut self, places: &[usize], among: usize) -> Result<Self> {
        Arc::make_mut(&mut self.saved).subset = Some(Subset { places: places.to_vec(), among });
        self.saved.check_subset().map(|()| self)
    }

    fn unfitted(saved: Saved) -> Result<Self> {
        Error::check_count("channels", saved.layout.channels.len(), 1..=MAX_CHANNELS)?;
        Error::check_positive("sample_rate", saved.layout.sample_rate)?;
        Error::check_count("window", saved.layout.length, 1..=MAX_LENGTH)?;
        saved.check_subset()?;
        saved.families.iter().try_for_each(Family::check)?;
        let width = saved.columns().map(|columns| columns.count).sum();
        Error::check_count("features", width, 0..=MAX_WIDTH)?;
        let denoiser = saved.denoise.as_ref().map(|denoise| Denoiser::new(denoise, saved.layout.length, saved.seed));
        Ok(Self { denoiser: denoiser.transpose()?.map(Arc::new), saved: Arc::new(saved), width, plans: Arc::default() })
    }

    /// The layout of the channels that it reads.
    pub fn layout(&self) -> &Layout {
        &self.saved.layout
    }

    /// The denoiser that each channel passes through, if there is one.
    pub fn denoiser(&self) -> Option<&Denoiser> {
        self.denoiser.as_deref()
    }

    /// The length of a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// What each value of a row is: family by family, and within most families channel by channel.
    pub fn columns(&self) -> Vec<Column> {
        let mut uses = HashMap::new();
        let distinct = |mut column: Column| {
            let count = uses.entry(column.name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if *count > 1 {
                column.name = format!("{} ({count})", column.name);
            }
            if let (Some(channel), Some(subset)) = (&mut column.channel, &self.saved.subset) {
                *channel = subset.places[*channel];
            }
            column
        };
        self.saved.columns().flat_map(|columns| (0..columns.count).map(columns.column)).map(distinct).collect()
    }

    /// See [`work`].
    pub fn work(&self) -> f64 {
        work(&self.saved.layout, self.saved.denoise.as_ref(), &self.saved.families)
    }

    /// The features of one window, given as one slice per channel.
    pub fn extract(&self, window: &[&[f64]]) -> Result<Vec<f64>> {
        let window = match &self.saved.subset {
            Some(Subset { among, .. }) if window.len() != *among => {
                return Err(Error::setting("channels", window.len(), among));
            }
            Some(Subset { places, .. }) => places.iter().map(|&place| window[place]).collect(),
            None => window.to_vec(),
        };
        let denoised = self.prepare(&window)?;
        let window = latest(denoised.as_deref(), &window);
        let mut row = Vec::with_capacity(self.width);
        for (plan, family) in self.plans()?.iter().zip(&self.saved.families) {
            plan(&window, &mut row).map_err(|error| family.blame(error))?;
        }
        debug_assert_eq!(row.len(), self.width);
        match Error::check_signal(&row, 0) {
            Err(Error::NotFinite { index, .. }) => {
                Err(Error::Overflow { column: self.columns().swap_remove(index).name })
            }
            _ => Ok(row),
        }
    }

    fn plans(&self) -> Result<&[Plan]> {
        let plan = |(family, context): (&Family, _)| family.definition().plan(context).map_err(|e| family.blame(e));
        self.plans.get_or_init(|| self.saved.members().map(plan).collect()).as_deref().map_err(Error::clone)
    }

    /// Checks a window, and gives its denoised channels if there is a denoiser.
    fn prepare(&self, window: &Window) -> Result<Option<Vec<Vec<f64>>>> {
        let names = &self.saved.layout.channels;
        if window.len() != names.len() {
            let expected = format!("{} ({})", names.len(), names.join(", "));
            return Err(Error::setting("channels", window.len(), expected));
        }
        for (signal, name) in window.iter().zip(names) {
            let blame = |error: Error| error.within(format!("channel `{name}`"));
            Error::check_signal(signal, 1).map_err(blame)?;
            if signal.len() != window[0].len() {
                let expected = format!("{}, as in channel `{}`", window[0].len(), names[0]);
                return Err(blame(Error::setting("length", signal.len(), expected)));
            }
        }
        let denoise = |denoiser: &Denoiser| window.iter().map(|signal| Ok(denoiser.apply(signal)?.rebuilt)).collect();
        self.denoiser().map(denoise).transpose()
    }
}

/// The denoised channels, or else the original ones.
fn latest<'a>(denoised: Option<&'a [Vec<f64>]>, original: &Window<'a>) -> Vec<&'a [f64]> {
    denoised.map_or_else(|| original.to_vec(), |channels| channels.iter().map(Vec::as_slice).collect())
}

/// The rough cost of one window, in about nanoseconds of one core. It is a formula of the settings, not a timing, so
/// a budget counted in it gives the same search on any machine.
pub fn work(layout: &Layout, denoise: Option<&Denoise>, families: &[Family]) -> f64 {
    let valid = families.iter().filter(|family| family.check().is_ok());
    let features: f64 = valid.map(|family| family.definition().work(layout)).sum();
    features + denoise.map_or(0.0, |denoise| denoise.work(layout))
}

impl Saved {
    fn members(&self) -> impl Iterator<Item = (&Family, Context<'_>)> {
        let contexts = self.fitted.iter().map(|fitted| Context { layout: &self.layout, seed: self.seed, fitted });
        self.families.iter().zip(contexts)
    }

    fn check_subset(&self) -> Result<()> {
        let Some(Subset { places, among }) = &self.subset else { return Ok(()) };
        let count = self.layout.channels.len();
        if places.len() != count || places.iter().any(|place| place >= among) {
            return Err(Error::setting("places", format!("{places:?}"), format!("{count} indices below {among}")));
        }
        Ok(())
    }

    fn check_fitted(&self) -> Result<()> {
        for (family, Context { layout, fitted, .. }) in self.members() {
            let expected = family.definition().fitted_count(layout);
            if fitted.len() != expected || !fitted.iter().all(|value| value.is_finite()) {
                let (received, expected) = (format!("{} values", fitted.len()), format!("{expected} finite numbers"));
                return Err(family.blame(Error::setting("fitted", received, expected)));
            }
        }
        Ok(())
    }

    fn columns(&self) -> impl Iterator<Item = Columns<'_>> {
        self.members().map(|(family, context)| family.definition().columns(context))
    }
}

impl TryFrom<Saved> for Extractor {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self> {
        if saved.fitted.len() != saved.families.len() {
            return Err(Error::setting("fitted", format!("{} lists", saved.fitted.len()), "one list for each family"));
        }
        let extractor = Self::unfitted(saved)?;
        extractor.saved.check_fitted()?;
        Ok(extractor)
    }
}

impl From<Extractor> for Saved {
    fn from(extractor: Extractor) -> Self {
        Arc::unwrap_or_clone(extractor.saved)
    }
}

impl PartialEq for Extractor {
    fn eq(&self, other: &Self) -> bool {
        self.saved == other.saved
    }
}

impl fmt::Debug for Extractor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Extractor").field(&self.saved).finish()
    }
}
