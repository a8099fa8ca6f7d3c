//! Probabilities, the order of the classes, and miss costs.

use loadsift::dataset::{Options, Task};
use loadsift::{Answer, Clip, Dataset, Evaluation, MissCost, Model, Silent, Trainer, Training, train};

use crate::machines::{RATE, hum, recipe};

fn labelled(labels: &[&str], signal: impl Fn(usize) -> Vec<f64>, options: Options) -> loadsift::Result<Dataset> {
    let clips = labels.iter().enumerate().map(|(run, label)| Clip::of_array(vec![signal(run)]).labelled(*label));
    Ok(Dataset::from_clips(clips.collect(), &Options { sample_rate: Some(RATE), ..options })?)
}

fn ordered(order: &str) -> Options {
    Options { order: Some(order.split(',').map(str::to_owned).collect()), ..Options::default() }
}

fn three_tones(run: usize) -> Vec<f64> {
    hum(50.0 + 70.0 * (run % 3) as f64, 256, run)
}

/// Recordings whose classes overlap: `high` is a little louder on the whole.
fn blurred(runs: std::ops::Range<usize>) -> Dataset {
    let signal = |at: usize| {
        let run = runs.start + at;
        let size = 1.0 + 0.3 * (run % 2) as f64 + 0.6 * (run as f64 * 0.618).fract();
        hum(80.0, 256, run).iter().map(|sample| size * sample).collect()
    };
    labelled(&["low", "high"].repeat(runs.len() / 2), signal, Options::default()).unwrap()
}

fn costs(text: &str) -> Vec<MissCost> {
    text.split_whitespace().map(|cost| cost.parse().unwrap()).collect()
}

fn trained(dataset: &Dataset, miss_costs: &str) -> loadsift::Result<Training> {
    let options = train::Options { miss_costs: costs(miss_costs), ..Default::default() };
    let levels =
        "window.length = 128\nfeatures = [{ family = 'time' }]\nscale.method = 'standard'\nmodel.method = 'ridge'";
    Trainer::new(dataset, options, &Silent).train(&loadsift::Recipe::parse(levels, "levels").unwrap())
}

/// The recordings of `high` that were missed, and the others that were taken for it.
fn misses_and_false_alarms(evaluation: &Evaluation) -> (usize, usize) {
    let wrong = evaluation.cases.iter().filter(|case| case.truth != case.prediction);
    let (missed, raised): (Vec<_>, Vec<_>) = wrong.partition(|case| case.truth == Answer::Class("high".into()));
    (missed.len(), raised.len())
}

#[test]
fn probabilities_follow_the_order_of_the_classes_and_sum_to_one() {
    let dataset = labelled(&["low", "mid", "high"].repeat(5), three_tones, ordered("Low, MID,high.")).unwrap();
    let training = crate::machines::train(&dataset, &recipe("128", "ridge"));
    assert_eq!(training.evaluation.unwrap().confusion.unwrap().classes, ["low", "mid", "high"]);
    let prediction = training.model.predict_samples(&[&three_tones(100)], RATE).unwrap();
    for verdict in prediction.windows.iter().map(|window| &window.verdict).chain([&prediction.verdict]) {
        let (classes, chances): (Vec<_>, Vec<_>) = verdict.probabilities.as_ref().unwrap().iter().unzip();
        assert_eq!((classes, verdict.prediction.to_string()), (vec!["low", "mid", "high"], "mid".to_owned()));
        assert!((chances.iter().sum::<f64>() - 1.0).abs() < 1e-12);
        assert_eq!(verdict.confidence, Some(chances[1]));
    }
}

#[test]
fn an_order_must_name_every_class_once() {
    let refusal = |options| labelled(&["1", "2", "3"].repeat(2), three_tones, options).unwrap_err().to_string();
    assert_eq!(refusal(ordered("3,1")), "the order of the classes: it leaves out `2`, but must name every class");
    assert!(refusal(ordered("3,1,2,4")).ends_with("there is no class `4`; the classes are `1`, `2`, `3`"));
    assert!(refusal(ordered("3,1,1.0,2")).ends_with("it names `1` twice"));
    assert!(refusal(Options { task: Some(Task::Regress), ..ordered("3,2,1") }).ends_with("has no classes"));
}

#[test]
fn an_order_makes_classes_of_numbers() {
    let labels = ["0.5", "1.5", "2.5"].repeat(2);
    let values = labelled(&labels, three_tones, ordered("2.5,0.5,1.5")).unwrap().target.unwrap().values;
    assert_eq!(values.answers().classes(), ["2.5", "0.5", "1.5"]);
    assert!((0..6).all(|run| values.truth(run).to_string() == labels[run]));
}

#[test]
fn a_test_follows_the_models_order_unless_it_is_given_another() {
    let dataset = labelled(&["low", "mid", "high"].repeat(5), three_tones, ordered("low,mid,high")).unwrap();
    let model = crate::machines::fit(&dataset, &recipe("128", "ridge")).model;
    let confusion = |options: Options| {
        let test = labelled(&["low", "mid"], three_tones, options.for_model(model.about())).unwrap();
        loadsift::evaluate(&model, &test, &Silent).unwrap().confusion.unwrap()
    };
    assert_eq!(confusion(Options::default()).classes, ["low", "mid", "high"]);
    let reversed = confusion(ordered("high,mid,low"));
    assert_eq!(reversed.classes, ["high", "mid", "low"]);
    assert_eq!(reversed.counts, [[0, 0, 0], [0, 1, 0], [0, 0, 1]]);
}

#[test]
fn a_miss_cost_trades_misses_for_false_alarms_in_the_score_and_in_the_saved_model() {
    let (dataset, test) = (blurred(0..80), blurred(100..180));
    let [plain, wary] = ["", "HIGH=20"].map(|costs| trained(&dataset, costs).unwrap());
    let saved = Model::from_bytes(&wary.model.to_bytes().unwrap()).unwrap();
    let tested = |model| loadsift::evaluate(model, &test, &Silent).unwrap();
    for (plain, wary) in [(plain.evaluation.unwrap(), wary.evaluation.unwrap()), (tested(&plain.model), tested(&saved))]
    {
        let (before, after) = (misses_and_false_alarms(&plain), misses_and_false_alarms(&wary));
        assert!(before.0 >= 5 && after.0 <= 1 && after.1 > before.1, "{before:?} became {after:?}");
        let found = format!("found in {} of its 40 recordings, and wrongly named in {} of", 40 - after.0, after.1);
        assert!(wary.caveats.iter().any(|caveat| caveat.contains(&found)), "{:?}", wary.caveats);
    }

    let mut overruled = plain.model.clone();
    loadsift::overrule_miss_costs(&mut overruled, &costs("high=20")).unwrap();
    assert_eq!(tested(&overruled).cases, tested(&saved).cases);
    assert_eq!(overruled.about().score, None);
}

#[test]
fn a_slip_in_the_miss_costs_is_refused() {
    let refusal = |costs| trained(&blurred(0..8), costs).unwrap_err().to_string();
    assert_eq!(refusal("hihg=3"), "there is no class `hihg` to give a miss cost; the classes are `high`, `low`");
    assert_eq!(refusal("high=3 High=4"), "the miss cost of `high` is given twice");
    assert!(["low=0", "low=-1", "low=nan", "low=inf"].iter().all(|cost| refusal(cost).contains("above 0")));
    assert!(["high", "=3", "high=much"].iter().all(|text| text.parse::<MissCost>().is_err()));
}
