//! One table of inputs, through every way in. Python's tests take the same table through its ways.
//!
//! An input is refused with the given words, or has windows at the given starts. Where it has both, a stream answers
//! until the fault, while a recording is refused whole.

use loadsift::dataset::{Options, bind_block};
use loadsift::formats::Channel;
use loadsift::live::{Block, Stamps, Stream};
use loadsift::runtime::gate::Order;
use loadsift::{Clip, Dataset, Model, Silent};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::broker::Broker;
use super::running::{Running, command};
use crate::sandbox::{Outcome, QUICK_RECIPE, Sandbox, tone};

const SAMPLES: usize = 512;
const OWN: [&str; 2] = ["torque (Nm)", "power (MW)"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Input {
    case: String,
    columns: Option<Vec<String>>,
    chosen: bool,
    rate: Option<f64>,
    faster_from: Option<usize>,
    gap_at: Option<usize>,
    jitter: f64,
    starts: Vec<u64>,
    refusal: Option<String>,
}

/// The starts of the windows that were judged, and all that was said besides.
struct Heard(Vec<u64>, String);

impl Input {
    fn all() -> Vec<Self> {
        serde_json::from_str(include_str!("ways_in.json")).unwrap()
    }

    fn names(&self) -> Vec<String> {
        self.columns.clone().unwrap_or_else(|| OWN.map(String::from).to_vec())
    }

    /// The time, and then the signals.
    fn columns(&self, hz: f64, run: usize) -> Vec<Channel> {
        let time = |at: usize| {
            let faster = at.saturating_sub(self.faster_from.unwrap_or(SAMPLES)) as f64;
            let steps = at as f64 - faster * (1.0 - 1.0 / 1.6) + self.jitter * [0.0, 1.0, -1.0, 0.0][at % 4];
            steps / self.rate.unwrap_or(1000.0) + if self.gap_at.is_some_and(|gap| at >= gap) { 3600.0 } else { 0.0 }
        };
        let signals = (run..).zip(self.names()).map(|(seed, name)| Channel::new(name, tone(hz, SAMPLES, seed)));
        [Channel::new("time (s)", (0..SAMPLES).map(time).collect())].into_iter().chain(signals).collect()
    }

    fn csv(&self, hz: f64, run: usize) -> String {
        let columns = self.columns(hz, run);
        let line = |cell: &dyn Fn(&Channel) -> String| columns.iter().map(cell).collect::<Vec<_>>().join(",") + "\n";
        let rows = (0..SAMPLES).map(|at| line(&|column| column.samples[at].to_string()));
        line(&|column| column.name.clone()) + &rows.collect::<String>()
    }

    /// JSON blocks of 100 samples.
    fn blocks(&self) -> Vec<String> {
        let block = |start: usize| {
            let part = |column: Channel| (column.name, json!(column.samples[start..SAMPLES.min(start + 100)]));
            Value::Object(self.columns(40.0, 50).into_iter().map(part).collect::<Map<_, _>>()).to_string()
        };
        (0..SAMPLES).step_by(100).map(block).collect()
    }

    fn flags(&self) -> Vec<String> {
        if self.chosen { vec!["--channels".to_owned(), self.names().join(",")] } else { Vec::new() }
    }

    #[track_caller]
    fn check(&self, way: &str, is_live: bool, Heard(starts, said): Heard) {
        let expected = if self.refusal.is_some() && !is_live { &[][..] } else { &self.starts };
        assert_eq!(starts, expected, "{}, by {way}: {said}", self.case);
        assert!(self.refusal.as_ref().is_none_or(|words| said.contains(words)), "{}, by {way}: {said}", self.case);
    }
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("quick.toml", QUICK_RECIPE);
    for (run, (class, hz)) in [("low", 40.0), ("high", 300.0)].repeat(3).into_iter().enumerate() {
        sandbox.write(&format!("runs/{class}/{run}.csv"), Input::default().csv(hz, 2 * run));
    }
    sandbox.run("train runs --recipe quick.toml --no-evaluate -o m.loadsift").succeeds();
    sandbox
}

fn starts_in(lines: impl IntoIterator<Item = Value>) -> Vec<u64> {
    lines.into_iter().map(|line| line["start"].as_u64().unwrap()).collect()
}

#[test]
fn through_paths_manifests_replays_and_pipes() {
    let sandbox = sandbox();
    sandbox.write("list.csv", "file\nnew.csv\n");
    for input in Input::all() {
        sandbox.write("new.csv", input.csv(40.0, 50));
        sandbox.write("new.jsonl", input.blocks().join("\n"));
        let ways = [
            ("predict m.loadsift new.csv --windows --json", None),
            ("predict m.loadsift list.csv --windows --json", None),
            ("monitor m.loadsift --replay new.csv --speed 1000", None),
            ("monitor m.loadsift", Some("new.csv")),
            ("monitor m.loadsift", Some("new.jsonl")),
        ];
        for (way, piped) in ways {
            let mut command = sandbox.command(way);
            if let Some(name) = piped {
                command.stdin(std::fs::File::open(sandbox.path(name)).unwrap());
            }
            let Outcome { status, stdout, stderr } = Outcome::of(command.args(input.flags()));
            let starts = starts_in(stdout.lines().map(|line| serde_json::from_str(line).unwrap()));
            let way = format!("{way} {piped:?}");
            assert_eq!(status, Some(starts.is_empty().into()), "{}, by {way}: {stderr}", input.case);
            input.check(&way, piped.is_some(), Heard(starts, stderr));
        }
    }
}

#[test]
fn through_mqtt() {
    let sandbox = sandbox();
    let Some(broker) = Broker::open(&sandbox) else { return };
    for (turn, input) in Input::all().into_iter().enumerate() {
        let flags = format!("--mqtt {} --topic in{turn}/+ --publish out{turn}", broker.url());
        let mut monitor = Running::start(command(&sandbox, &flags).args(input.flags()));
        let peer = broker.peer(&format!("out{turn}/status"));
        peer.awaits("online");
        input.blocks().into_iter().for_each(|block| peer.send(&format!("in{turn}/rig"), block));
        // Messages keep their order, so the verdict on this one says that the others have been dealt with.
        peer.send_json(&format!("in{turn}/last"), json!([tone(40.0, 128, 0), tone(40.0, 128, 1)]));
        let own = |line: &Value| line["stream"].as_str().unwrap().ends_with("rig");
        let mut lines = Vec::new();
        while lines.iter().all(own) || lines.len() <= input.starts.len() {
            lines.push(monitor.line());
        }
        let ended = monitor.terminate();
        input.check("MQTT", true, Heard(starts_in(lines.into_iter().chain(ended.lines).filter(own)), ended.stderr));
    }
}

#[test]
fn through_the_library() {
    let model = Model::load(sandbox().path("m.loadsift")).unwrap();
    for input in Input::all() {
        let options = Options { channels: input.chosen.then(|| input.names()), ..Options::default() };
        let columns = input.columns(40.0, 50);
        let whole = || -> loadsift::Result<Vec<u64>> {
            let clips = vec![Clip::of_columns(columns.clone())];
            let dataset = Dataset::from_clips(clips, &options.clone().for_model(model.about()))?;
            Ok(loadsift::predict(&model, &dataset, &Silent)?[0].windows.iter().map(|one| one.start as u64).collect())
        };
        let heard =
            whole().map_or_else(|error| Heard(Vec::new(), error.to_string()), |starts| Heard(starts, String::new()));
        input.check("a clip", false, heard);

        let (mut stream, mut heard) =
            (Stream::new(model.clone(), &Default::default()).unwrap(), Heard(Vec::new(), String::new()));
        for start in (0..SAMPLES).step_by(64) {
            let mut push = || -> Result<(), Box<dyn std::error::Error>> {
                let bound = bind_block(stream.gate(), &columns, Order::Columns, &options)?;
                let part = |place: usize| &columns[place].samples[start..start + 64];
                let channels: Vec<_> = bound.places.iter().map(|&place| part(place)).collect();
                let stamps = bound.time.map(|(place, seconds)| Stamps::new(part(place), seconds));
                let updates = stream.push_block(Block { stamps, ..Block::next(&channels) })?;
                heard.0.extend(updates.iter().map(|update| update.start));
                Ok(())
            };
            if let Err(error) = push() {
                heard.1 = error.to_string();
            }
        }
        input.check("a stream", true, heard);
    }
}
