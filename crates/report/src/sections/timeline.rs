//! What a machine did and when.

use loadsift::live::State;
use loadsift::timeline::{Stretch, Total, totals};
use loadsift::{About, rounded};

use crate::chart::Plot;
use crate::page::{Answer, Block, Cell, Page, Section, listed};
use crate::plots::Timeline;
use crate::text::{clock_time, counted, duration, percent};

const MOST_TOTALS: usize = 100;
const MOST_STRETCHES: usize = 300;

/// `notices` tell of the files.
pub fn page(about: &About, timelines: &[Timeline], notices: &[String]) -> Page {
    let stretches = || timelines.iter().flat_map(|timeline| timeline.stretches);
    let (totals, covered) = (totals(about, stretches()), seconds_of(stretches()));
    let source = match timelines {
        [only] => only.name.to_owned(),
        several => counted(several.len(), "file"),
    };
    let subtitle = format!("{} of {source}, judged by a model of recipe {}", duration(covered), about.recipe);
    let mut page = Page::new(&format!("Timeline of {}", about.target), &subtitle, about.simulated);
    let unanswered = seconds_of(stretches().filter(|stretch| !matches!(stretch.state, State::Known(_))));
    page.answers.extend(mean(&about.target, timelines).or_else(|| commonest(&totals)));
    page.answers.extend([changes(timelines), answered(unanswered, covered)]);
    page.attention = listed(notices);
    page.sections
        .extend([plots(about, timelines), time_in_each(&totals), list(about, timelines)].into_iter().flatten());
    page
}

fn seconds_of<'a>(stretches: impl Iterator<Item = &'a Stretch>) -> f64 {
    stretches.fold(0.0, |sum, stretch| sum + stretch.seconds)
}

fn commonest(totals: &[Total]) -> Option<Answer> {
    let most = totals.iter().max_by(|a, b| a.seconds.total_cmp(&b.seconds))?;
    let words = format!("For {}, which is {} of the time.", duration(most.seconds), percent(most.share));
    Some(Answer::new("What state was it mostly in?", &most.state, &words))
}

fn mean(target: &str, timelines: &[Timeline]) -> Option<Answer> {
    let stretches = timelines.iter().flat_map(|timeline| timeline.stretches);
    let known = stretches.filter_map(|stretch| Some((stretch.state.number()?, stretch.seconds)));
    let (low, high) = crate::chart::extent(known.clone().map(|(number, _)| number))?;
    let seconds: f64 = known.clone().map(|(_, seconds)| seconds).sum();
    let mean = known.map(|(number, seconds)| number * seconds).sum::<f64>() / seconds;
    let words = format!("The mean of {target} over time. It lay from {} to {}.", rounded(low), rounded(high));
    Some(Answer::new("What was it on the whole?", &rounded(mean), &words))
}

fn changes(timelines: &[Timeline]) -> Answer {
    let pairs = timelines.iter().flat_map(|timeline| timeline.stretches.windows(2));
    let (joined, parted): (Vec<_>, Vec<_>) = pairs.partition(|pair| pair[0].to == pair[1].from);
    let words = match parted.len() {
        0 => "There are no gaps within a file.".to_owned(),
        gaps => format!("That leaves out {} within a file, where the state is not known.", counted(gaps, "gap")),
    };
    let count = joined.iter().filter(|pair| pair[0].state != pair[1].state).count();
    Answer::new("How often did it change?", &counted(count, "time"), &words)
}

fn answered(unanswered: f64, covered: f64) -> Answer {
    let words = if unanswered > 0.0 {
        format!("For {} the signal was stuck, or unlike the training data.", duration(unanswered))
    } else {
        "The signal was like the training data throughout.".to_owned()
    };
    // Rounded down, so that 100% means all of it.
    let share = (100.0 * (1.0 - unanswered / covered.max(f64::MIN_POSITIVE))).floor() / 100.0;
    Answer::new("How much of the time has an answer?", &percent(share), &words).warning_if(share < 0.9)
}

fn plots(about: &About, timelines: &[Timeline]) -> Option<Section> {
    let caption = "Each change is dated back to the first window that showed it. Blanks are gaps.";
    Section::new("timeline", "Over time", [Block::figure(caption, &[], [Plot::timelines(about, timelines)])])
}

fn time_in_each(totals: &[Total]) -> Option<Section> {
    let is_cut = totals.len() > MOST_TOTALS;
    let shown = totals.iter().filter(|total| !is_cut || total.stretches > 0).take(MOST_TOTALS);
    let rows = shown.map(|Total { state, seconds, share, stretches, longest }| {
        let numbers = [duration(*seconds), format!("{:.1}%", 100.0 * share), stretches.to_string(), duration(*longest)];
        [Cell::text(state)].into_iter().chain(numbers.map(Cell::number))
    });
    let caption = if is_cut { format!("At most {MOST_TOTALS} of the states that occur.") } else { String::new() };
    let table = Block::table(&caption, ["state", "time", "share", "stretches", "longest"], rows);
    Section::new("totals", "Time in each state", [table])
}

fn list(about: &About, timelines: &[Timeline]) -> Option<Section> {
    let all = timelines.iter().flat_map(|timeline| timeline.stretches.iter().map(|stretch| (timeline.name, stretch)));
    let row = |(name, stretch): (&str, &Stretch)| {
        let interval = stretch.interval.map(|[low, high]| format!("{} to {}", rounded(low), rounded(high)));
        let doubt = stretch.confidence.map(percent).or(interval).unwrap_or_default();
        let times = [clock_time(stretch.from), clock_time(stretch.to), duration(stretch.seconds)].map(Cell::number);
        [Cell::text(name)].into_iter().chain(times).chain([Cell::text(&stretch.state), Cell::number(doubt)])
    };
    let caption = match all.clone().count() {
        count if count > MOST_STRETCHES => format!("The first {MOST_STRETCHES} of {count}, on each file's own clock."),
        _ => "On each file's own clock.".to_owned(),
    };
    let doubt = if about.answers.classes().is_empty() { "90% interval" } else { "confidence" };
    let header = ["file", "from (s)", "to (s)", "length", &about.target, doubt];
    Section::new("stretches", "Stretches", [Block::table(&caption, header, all.take(MOST_STRETCHES).map(row))])
}
