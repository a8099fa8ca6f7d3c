//! From healthy recordings to an alarm, with its limit set on groups that it has not seen.

use loadsift_conventions::names::{listed, rounded};
use loadsift_conventions::{Notice, Setting};
use loadsift_data::Dataset;
use loadsift_learn::Target;
use loadsift_runtime::doubt::Doubt;
use loadsift_runtime::{About, Alarm, Answers, Explanation, MemberSummary, Model, Windowing};

use super::evaluation::{AlarmEvaluation, Rate, Suspect, Trend, trends};
use super::labels;
use crate::apply::suitable;
use crate::detector::{self, HeldOut, Readings, Table, fit_without_suspects, limit};
use crate::error::{Error, Result};
use crate::experiment::choose_window;
use crate::extraction::{Window, caveat_on_unused};
use crate::false_alarms::duration;
use crate::recipe::Recipe;
use crate::split::WindowLabels;
use crate::trainer::Trainer;

/// With no false alarm in n windows, their share is below 3 / n, nineteen times in twenty.
const RULE_OF_THREE: f64 = 3.0;
/// Fewer groups than this say little of the next one.
const ENOUGH_GROUPS: usize = 5;
/// Windows times channels, which bounds the features held at once to about 400 MB.
const MOST_CHANNEL_WINDOWS: usize = 400_000;

/// The model, how it did, the windows that it was given, and what the user was told.
pub(crate) fn train(trainer: &Trainer, recipe: &Recipe) -> Result<(Model, AlarmEvaluation, usize, Vec<Notice>)> {
    let (all, options) = (trainer.dataset, &trainer.options);
    if !options.miss_costs.is_empty() {
        return Err(recipe.refuse("an alarm has no miss costs; its limit follows from its rate of false alarms"));
    }
    let (label, is_healthy) = labels::healthy(all, options.healthy.as_deref())?;
    let (healthy, faulty): (Vec<usize>, Vec<usize>) = (0..is_healthy.len()).partition(|&index| is_healthy[index]);
    let mut dataset = all.subset(&healthy);
    let target = dataset.target.take().map_or_else(|| "state".to_owned(), |target| target.name);
    let trainer = &Trainer::new(&dataset, options.clone(), trainer.observer).with_executor(trainer.executor);

    let (windowing, notice) = choose_window(&dataset, recipe, options.window)?;
    let mut notices = Vec::from_iter(notice.map(Notice::new));
    if label.is_none() {
        let notice = Notice::new("every recording was taken as healthy");
        notices.push(notice.with(Setting::Healthy.hint("if they have labels and some are faulty")));
    }
    notices.iter().for_each(|notice| trainer.observer.notice(notice));
    let total = recipe.window.total.min(MOST_CHANNEL_WINDOWS / dataset.channels.len());
    let windows = Window::spread(&dataset, windowing, recipe.window.per_recording.min(total / healthy.len()).max(1));
    let recordings: Vec<usize> = windows.iter().map(|window| window.recording).collect();
    let groups = recordings.iter().map(|&recording| dataset.recordings[recording].group).collect();
    let labels = WindowLabels {
        target: Target::Numbers(vec![0.0; windows.len()]),
        groups,
        recordings,
        overlap: 0,
        is_by_window: false,
    };

    trainer.observer.begin("Learning what is healthy", 0);
    let Readings { specs, extractors, tables, seen, .. } =
        detector::read(trainer, &recipe.distances, &windows, windowing)?;
    if tables.is_empty() {
        return Err(recipe.refuse(format!("its features have no columns on {} channel", dataset.channels.len())));
    }
    let (fitted, suspects) = fit_without_suspects(&tables, &labels, options.seed)?;
    trainer.observer.check()?;
    if fitted.held_out.is_empty() {
        return Err(Error::TooFewHealthy { windows: windows.len() });
    }
    let window_seconds = windowing.length() as f64 / dataset.sample_rate;
    let share = options.false_alarms.unwrap_or_default().share(window_seconds);
    let (held_out, time_blocks) = (fitted.held_out.clone(), fitted.time_blocks);
    let mut caveats = caveats(trainer, &held_out, time_blocks, windowing, share);

    let detector = fitted.detector(extractors, limit(&held_out, share));
    let suspect = |&window: &usize| {
        let rows: Vec<Vec<f64>> = tables.iter().map(|table| table.values.row(window).to_vec()).collect();
        let (recording, start) = (&dataset.recordings[windows[window].recording], windows[window].span.start);
        Suspect { name: recording.name.clone(), time: recording.clock.time(start), score: detector.score(&rows) }
    };
    let suspects: Vec<Suspect> = suspects.iter().map(suspect).collect();
    caveats.extend(caveat_on_suspects(&suspects, windows.len()));

    let mut scored = held_out_trends(&dataset, &windows, &held_out, time_blocks, share);
    let pooled: Vec<_> = scored.iter().flat_map(|one| one.scores.iter().map(|&score| (&*one.group, score))).collect();
    let measured = Rate::of(&pooled).map(|rate| rate.share);
    let weights: f64 = tables.iter().map(|table| table.weight).sum();
    let summary = |(spec, table): (&crate::extraction::FeatureSpec, &Table)| MemberSummary {
        features: spec.describe(),
        stages: format!("distance (states {}, axes {})", table.settings.states, table.settings.axes),
        weight: table.weight / weights,
    };
    let account = Explanation { members: specs.iter().zip(&tables).map(summary).collect(), ..Explanation::default() };
    let about = About {
        alarm: Some(Alarm { healthy: label, false_alarms: share, held_out_false_alarms: measured }),
        account,
        ..trainer.about(recipe, target, Answers::alarm(), windowing, &labels)
    };
    let model = Model::new(about, Vec::new(), Vec::new(), Doubt::of(detector), seen)?;

    if options.evaluate && !faulty.is_empty() {
        let faults = all.subset(&faulty);
        caveats.extend(caveat_on_unused(windowing, &faults));
        let faults = suitable(&model, &faults).0;
        scored.extend(trends(&model, &faults, &vec![false; faults.recordings.len()], trainer.observer)?.0);
    }
    let evaluation = AlarmEvaluation { suspects, caveats, ..AlarmEvaluation::new(scored, all, window_seconds) };
    Ok((model, evaluation, windows.len(), notices))
}

/// The held-out scores, each against a limit that the other folds set.
fn held_out_trends(
    dataset: &Dataset,
    windows: &[Window],
    held_out: &[HeldOut],
    time_blocks: bool,
    share: f64,
) -> Vec<Trend> {
    let limit_without =
        |fold: usize| limit(&held_out.iter().copied().filter(|one| one.fold != fold).collect::<Vec<_>>(), share);
    let limits: Vec<f64> = (0..=held_out.iter().map(|one| one.fold).max().unwrap_or(0)).map(limit_without).collect();
    let mut in_order = held_out.to_vec();
    in_order.sort_by_key(|one| one.window);
    let trend = |run: &[HeldOut]| {
        let recording = windows[run[0].window].recording;
        let (mut trend, clock) = (Trend::of(dataset, recording, false), &dataset.recordings[recording].clock);
        if time_blocks {
            trend.group = format!("{}, block {}", trend.group, run[0].unit + 1);
        }
        trend.times = run.iter().map(|one| clock.time(windows[one.window].span.start)).collect();
        trend.scores = run.iter().map(|one| one.score / limits[one.fold]).collect();
        trend
    };
    let place = |one: &HeldOut| (windows[one.window].recording, one.unit);
    in_order.chunk_by(|a, b| place(a) == place(b)).map(trend).collect()
}

fn caveats(
    trainer: &Trainer,
    held_out: &[HeldOut],
    time_blocks: bool,
    windowing: Windowing,
    share: f64,
) -> Vec<String> {
    let mut caveats = Vec::from_iter(caveat_on_unused(windowing, trainer.dataset));
    let groups = crate::split::gather(0..held_out.len(), |at| held_out[at].unit).len();
    if time_blocks {
        caveats.push(
            "There is only one healthy group, so blocks of time were held out. Another day or another start may raise \
             many more false alarms."
                .to_owned(),
        );
    } else if groups < ENOUGH_GROUPS {
        caveats.push(format!(
            "There are only {groups} healthy groups, so the next may raise many more false alarms. Record at least \
             {ENOUGH_GROUPS}, on different days or after different starts."
        ));
    }
    let (needed, count) = ((RULE_OF_THREE / share).round(), held_out.len());
    if (count as f64) < needed {
        let time = |windows: f64| duration(windows * windowing.length() as f64 / trainer.dataset.sample_rate);
        caveats.push(format!(
            "To vouch for false alarms at {} takes {needed} healthy windows ({}), and there are {count} ({}). The \
             limit rests on the shape of their tail.",
            trainer.options.false_alarms.unwrap_or_default(),
            time(needed),
            time(count as f64)
        ));
    }
    caveats
}

fn caveat_on_suspects(suspects: &[Suspect], windows: usize) -> Option<String> {
    let names: Vec<String> = suspects.iter().map(|one| format!("{} at {} s", one.name, rounded(one.time))).collect();
    (!names.is_empty()).then(|| {
        format!(
            "Set aside as suspects, since they are far from the rest: {}. If these are healthy, expect false alarms in \
             {:.1}% more of the windows, or record more like them.",
            listed(&names),
            100.0 * names.len() as f64 / windows as f64
        )
    })
}
