//! The report on a timeline.

use loadsift::live::State;
use loadsift::timeline::Stretch;
use loadsift::{About, Answer, Answers, Model};
use loadsift_report::{Report, Timeline};

use crate::sandbox::Sandbox;

/// The page on ten files of `count` stretches of a second.
fn page(about: &About, count: u32, answer: impl Fn(u32) -> Answer) -> String {
    let stretch = |at: u32| {
        let (from, answer) = (1.7e9 + f64::from(at), answer(at));
        let interval = answer.number().map(|number| [number - 1.0, number + 1.0]);
        Stretch {
            from,
            to: from + 1.0,
            seconds: 1.0,
            state: State::Known(answer),
            confidence: None,
            interval,
            score: None,
        }
    };
    let stretches: Vec<Stretch> = (0..count).map(stretch).collect();
    Report::of_timelines(about, &[Timeline { name: "<b>day</b>.csv", stretches: &stretches }; 10], &[]).html()
}

#[test]
fn a_day_of_restless_states_makes_a_small_page_on_which_text_stays_text() {
    let about = Model::load(Sandbox::with_model().path("m.loadsift")).unwrap().about().clone();
    let classes: Vec<String> = (0..12).map(|class| format!("<i>{class}")).collect();
    let of_classes = About { answers: Answers::Classes(classes.clone()), ..about.clone() };
    let pages = [
        // Each class comes back as often as it can without its bars being joined.
        page(&of_classes, 86_400, |at| Answer::Class(classes[at as usize / 27 % 12].clone())),
        page(&About { answers: Answers::Numbers, ..about }, 86_400, |at| Answer::Number(f64::from(at).sin())),
    ];
    for page in pages {
        assert!(page.len() < 5_000_000, "{} bytes", page.len());
        assert!(page.contains("The first 300 of 864000") && page.contains("time (h) after 1700000000 s"));
        assert!(!page.contains("<b>") && !page.contains("<i>"));
    }
}
