//! How the samples of a data set are visited without holding them all.

use std::borrow::Cow;
use std::ops::Range;

use loadsift_conventions::clock::Clock;
use loadsift_runtime::window::cut;
use rayon::prelude::*;

use crate::dataset::{Dataset, Recording};
use crate::error::{Cause, Error, Result};
use crate::fingerprint::Fingerprint;
use crate::hold::values_in;
use crate::long::Cursor;
use crate::source::{Locator, batches, grouped};

/// The values of a long file that are held at a time, unless one span has more.
const VALUES_AT_A_TIME: usize = 4 << 20;
/// Samples at the lower rate that are read on either side of a span, so that its resampling has no edge.
const RESAMPLING_MARGIN: f64 = 64.0;

/// A recording, and some of its samples.
pub type Span = (usize, Range<usize>);

/// The result for each place among the spans. None follows an error in reading.
type Results<T, E> = Vec<(usize, Result<T, E>)>;

impl Dataset {
    /// Calls `each` in parallel with the index and the inputs of each recording in `which`: a slice for each
    /// channel, and then one for each [condition](loadsift_runtime::condition).
    ///
    /// The results are in the order of `which`, and so is the first error. Each file is read at most once, and only a
    /// few are held at a time.
    pub fn map<T: Send, E: From<Error> + Send>(
        &self,
        which: &[usize],
        each: impl Fn(usize, &[&[f64]]) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let spans: Vec<Span> = which.iter().map(|&index| (index, 0..self.recordings[index].length)).collect();
        self.map_spans(&spans, |place, inputs| each(which[place], inputs))
    }

    /// The same for parts of recordings, with each one's place among `spans`. Of a long file, little else is held.
    pub fn map_spans<T: Send, E: From<Error> + Send>(
        &self,
        spans: &[Span],
        each: impl Fn(usize, &[&[f64]]) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let visit = |(source, places): &(usize, Vec<usize>)| {
            let results = match self.sources[*source].cursor() {
                Some(cursor) => self.visit_in_order(cursor, spans, places, &each),
                None => self.visit_at_once(*source, spans, places, &each),
            };
            results.unwrap_or_else(|error| vec![(places[0], Err(error.into()))])
        };
        let by_source = grouped(spans.iter().map(|(index, _)| self.recordings[*index].locator.source));
        let (mut results, mut first_error) = (Vec::with_capacity(spans.len()), usize::MAX);
        for batch in batches(&by_source, |(source, _)| self.sources[*source].bytes_to_read()) {
            if batch[0].1[0] > first_error {
                break;
            }
            for (place, result) in batch.par_iter().flat_map_iter(visit).collect::<Vec<_>>() {
                first_error = first_error.min(if result.is_err() { place } else { usize::MAX });
                results.push((place, result));
            }
        }
        results.sort_unstable_by_key(|(place, _)| *place);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Whether a recording is so long that it should be visited by [spans](Self::map_spans) alone.
    pub fn is_long(&self, recording: usize) -> bool {
        let Recording { locator, .. } = &self.recordings[recording];
        self.sources[locator.source].cursor().is_some()
            && locator.span.len() * locator.columns.len() > VALUES_AT_A_TIME / 8
    }

    fn visit_at_once<T: Send, E: From<Error> + Send>(
        &self,
        source: usize,
        spans: &[Span],
        places: &[usize],
        each: &(impl Fn(usize, &[&[f64]]) -> Result<T, E> + Sync),
    ) -> Result<Results<T, E>> {
        let (samples, read_again) = (self.sources[source].samples()?, self.sources[source].at_hand().is_none());
        let visit = |places: &[usize]| match self.recordings[spans[places[0]].0].inputs(&samples, read_again) {
            Err(error) => vec![(places[0], Err(error.into()))],
            Ok(inputs) => {
                let inputs: Vec<&[f64]> = inputs.iter().map(|samples| &samples[..]).collect();
                places.par_iter().map(|&place| (place, each(place, &cut(&inputs, &spans[place].1)))).collect()
            }
        };
        Ok(places.par_chunk_by(|&a, &b| spans[a].0 == spans[b].0).flat_map_iter(visit).collect())
    }

    fn visit_in_order<T: Send, E: From<Error> + Send>(
        &self,
        mut cursor: Cursor,
        spans: &[Span],
        places: &[usize],
        each: &(impl Fn(usize, &[&[f64]]) -> Result<T, E> + Sync),
    ) -> Result<Results<T, E>> {
        let in_file = |&place: &usize| (place, self.recordings[spans[place].0].needs(&spans[place].1));
        let mut needed: Vec<(usize, Range<usize>)> = places.iter().map(in_file).collect();
        needed.sort_by_key(|(_, own)| own.start);
        let (mut waiting, mut results) = (&needed[..], Results::new());
        while let Some((_, first)) = waiting.first() {
            let reach = first.start + VALUES_AT_A_TIME / self.channels.len();
            let batch;
            (batch, waiting) = waiting.split_at(waiting.iter().take_while(|(_, own)| own.end <= reach).count().max(1));
            let held = cursor.read(&(first.start..batch.iter().fold(0, |end, (_, own)| own.end.max(end))))?;
            let visit = |(place, own): &(usize, Range<usize>)| {
                let (index, span) = &spans[*place];
                let samples = cut(&held, &(own.start - first.start..own.end - first.start));
                let inputs = self.recordings[*index].inputs_in(span, &samples, own)?;
                each(*place, &inputs.iter().map(|samples| &samples[..]).collect::<Vec<_>>())
            };
            let done = results.len();
            results.par_extend(batch.par_iter().map(|one| (one.0, visit(one))));
            if results[done..].iter().any(|(_, result)| result.is_err()) {
                break;
            }
        }
        Ok(results)
    }
}

impl Recording {
    /// Its channels at the data set's rate, and its conditions, from all the `samples` of its source.
    fn inputs<'a>(&self, samples: &'a [Vec<f64>], read_again: bool) -> Result<Vec<Cow<'a, [f64]>>> {
        let Locator { columns, holds, span, fingerprints, own_clock, .. } = &self.locator;
        let channel = |(&column, &known): (&usize, &Fingerprint)| {
            let hold = holds.iter().find(|hold| hold.0 == column).map(|hold| &hold.1);
            let clock = own_clock.as_ref().unwrap_or(&self.clock);
            let values = samples.get(column).and_then(|all| values_in(all, hold, span, clock));
            let values =
                values.filter(|values| !read_again || Fingerprint::of(values) == known).ok_or(Cause::Changed)?;
            match own_clock {
                Some(own) => Ok(Cow::Owned(resample_stretches(&values, own, self.clock.rate())?)),
                None => Ok(values),
            }
        };
        self.with_conditions(columns.iter().zip(fingerprints).map(channel), &(0..self.length))
    }

    /// The same within `span`, from the samples of a long file that this [`needs`](Self::needs).
    fn inputs_in<'a>(
        &self,
        span: &Range<usize>,
        samples: &[&'a [f64]],
        needed: &Range<usize>,
    ) -> Result<Vec<Cow<'a, [f64]>>> {
        let Locator { columns, own_clock, span: Range { start: offset, .. }, .. } = &self.locator;
        let channel = |&column: &usize| {
            let Some(own) = own_clock else { return Ok(Cow::Borrowed(samples[column])) };
            let part = own.part(&(needed.start - offset..needed.end - offset));
            let mut converted = resample_stretches(samples[column], &part, self.clock.rate())?;
            let lead =
                (self.own_sample(own, span.start).0 + offset - needed.start) as f64 * self.clock.rate() / own.rate();
            converted.resize(lead.round() as usize + span.len(), converted[converted.len() - 1]);
            Ok(converted.split_off(lead.round() as usize).into())
        };
        self.with_conditions(columns.iter().map(channel), span)
    }

    fn with_conditions<'a>(
        &self,
        channels: impl Iterator<Item = Result<Cow<'a, [f64]>, Cause>>,
        span: &Range<usize>,
    ) -> Result<Vec<Cow<'a, [f64]>>> {
        let conditions = self.conditions.iter().map(|course| Ok(course.samples(span, self.length).into()));
        channels.chain(conditions).collect::<Result<_, _>>().map_err(|cause| Error::unfit(&self.name, cause))
    }

    /// The samples of its file from which those in `span` are made.
    fn needs(&self, span: &Range<usize>) -> Range<usize> {
        let offset = self.locator.span.start;
        let Some(own) = &self.locator.own_clock else { return offset + span.start..offset + span.end };
        let margin = (RESAMPLING_MARGIN * (own.rate() / self.clock.rate()).max(1.0)) as usize;
        let ((first, of_first), (last, of_last)) =
            (self.own_sample(own, span.start), self.own_sample(own, span.end - 1));
        offset + first.saturating_sub(margin).max(of_first.start)..offset + (last + margin).min(of_last.end)
    }

    /// Where a sample lay before resampling, and the unbroken stretch around it.
    fn own_sample(&self, own: &Clock, sample: usize) -> (usize, Range<usize>) {
        let (gaps, own_gaps) = (self.clock.gaps(), own.gaps());
        let passed = gaps.partition_point(|&gap| gap <= sample);
        let (start, own_start) = passed.checked_sub(1).map_or((0, 0), |last| (gaps[last], own_gaps[last]));
        let stretch = own_start..own_gaps.get(passed).copied().unwrap_or(self.locator.span.len());
        let within = ((sample - start) as f64 * own.rate() / self.clock.rate()).round() as usize;
        ((own_start + within).min(stretch.end - 1), stretch)
    }
}

/// Each stretch is converted by itself, so that nothing is smeared across a gap.
fn resample_stretches(samples: &[f64], clock: &Clock, to: f64) -> loadsift_signal::Result<Vec<f64>> {
    let mut stretches =
        clock.stretches(samples.len()).map(|own| loadsift_signal::convert_rate(&samples[own], clock.rate(), to));
    let first = stretches.next().unwrap_or(Ok(Vec::new()))?;
    stretches.try_fold(first, |mut all, next| {
        all.extend(next?);
        Ok(all)
    })
}
