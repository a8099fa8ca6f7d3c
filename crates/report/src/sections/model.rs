//! What the model takes, what it is made of, and how to make it again.

use loadsift::runtime::condition::{Condition, Levels};
use loadsift::{About, Answers, Windowing, rounded};

use crate::chart::Plot;
use crate::page::{Block, Cell, HALF, Section, listed};
use crate::plots::reliance_panels;
use crate::text::{counted, percent};

const MOST_MEMBERS: usize = 16;

/// `notices` are those of training.
pub fn section(about: &About, notices: &[String]) -> Option<Section> {
    let facts = facts(about).map(|(name, value)| [Cell::text(name), Cell::paragraph(&value)]);
    let members = about.account.members.iter().take(MOST_MEMBERS).map(|member| {
        [Cell::paragraph(&member.features), Cell::paragraph(&member.stages), Cell::number(percent(member.weight))]
    });
    let mut blocks =
        vec![Block::table("", [""; 0], facts), Block::table("", ["features", "learner", "weight"], members)];
    let plots: Vec<Plot> = reliance_panels(&about.account).map(|panel| Plot::of_list(HALF, panel)).collect();
    if !plots.is_empty() {
        let caption = "How far its answers follow when one part of a held-out window's signal is swapped for that of a \
                       window with another target. That tells what the model uses, not what causes the load.";
        blocks.push(Block::figure(caption, &[], plots));
    }
    blocks.extend(notes(notices));
    Section::new("model", "The model", blocks)
}

/// The notices of training, if there are any.
pub fn notes(notices: &[String]) -> Vec<Block> {
    if notices.is_empty() {
        Vec::new()
    } else {
        vec![Block::text("Notes from training:"), Block::List(listed(notices))]
    }
}

/// What a model takes and answers, as headings and words.
pub fn facts(about: &About) -> [(&'static str, String); 4] {
    let with_cost = |class: &String| match about.miss_costs.0.get(class) {
        Some(cost) => format!("{class} (a miss costs {})", rounded(*cost)),
        None => class.clone(),
    };
    let answers = match &about.answers {
        Answers::Classes(classes) => {
            format!("{}: {}", about.target, classes.iter().map(with_cost).collect::<Vec<_>>().join(", "))
        }
        Answers::Numbers => format!("{}: a number", about.target),
    };
    let window = match about.window {
        Windowing::Fixed { length } => format!("{length} samples ({} s)", rounded(length as f64 / about.sample_rate)),
        Windowing::Whole { shortest, longest, .. } => {
            format!("each recording whole (trained on {shortest} to {longest} samples)")
        }
    };
    let recordings = counted(about.recordings, if about.simulated { "simulated recording" } else { "recording" });
    [
        ("Predicts", answers),
        ("From", inputs(about)),
        ("Window", window),
        ("Recipe", format!("{}, seed {}, on {recordings}", about.recipe, about.seed)),
    ]
}

pub fn reproduction(about: &About) -> Vec<Block> {
    let words =
        format!("The model was trained by loadsift {} with seed {} and this recipe:", about.version, about.seed);
    vec![Block::text(&words), Block::code(&about.recipe_source)]
}

/// `x, heat (10 Hz) at 1000 Hz, given speed (900 to 1200)`.
fn inputs(about: &About) -> String {
    let channel = |(place, name): (usize, &String)| match about.slower_rates.get(place) {
        Some(Some(rate)) => format!("{name} ({} Hz)", rounded(*rate)),
        _ => name.clone(),
    };
    let given = |Condition { name, levels }: &Condition| match levels {
        Levels::Numbers { low, high } => format!(", given {name} ({} to {})", rounded(*low), rounded(*high)),
        Levels::Categories(names) => format!(", given {name} ({})", names.join(", ")),
    };
    let channels: Vec<String> = about.channels.iter().enumerate().map(channel).collect();
    format!(
        "{} at {} Hz{}",
        channels.join(", "),
        about.sample_rate,
        about.conditions.iter().map(given).collect::<String>()
    )
}
