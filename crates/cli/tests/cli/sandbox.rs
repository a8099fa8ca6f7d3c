//! A scratch folder in which to run the command.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A recipe that trains in milliseconds. [`Sandbox::with_runs`] saves it as `quick.toml`.
pub const QUICK_RECIPE: &str = r#"
[window]
length = 128

[[features]]
family = "band-energies"
bands = 8

[scale]
method = "standard"

[model]
method = "ridge"
"#;

pub struct Sandbox(TempDir);

/// What a run of the command gave.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With `quick.toml`, and `runs/low/0.csv` to `runs/high/3.csv`: 1,024 samples of `torque` at 1 kHz in each.
    pub fn with_runs() -> Self {
        let sandbox = Self::new();
        sandbox.write("quick.toml", QUICK_RECIPE);
        for (class, hz) in [("low", 40.0), ("high", 300.0)] {
            for run in 0..4 {
                sandbox.write(&format!("runs/{class}/{run}.csv"), signal_csv(&tone(hz, 1024, run)));
            }
        }
        sandbox
    }

    /// The same, and `m.loadsift` trained on them.
    pub fn with_model() -> Self {
        let sandbox = Self::with_runs();
        sandbox.run("train runs --recipe quick.toml --no-evaluate -o m.loadsift").succeeds();
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The command with these arguments, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_loadsift"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    /// Asserts status 1 and a single error that holds each of `words`.
    #[track_caller]
    pub fn fails_saying(self, words: &[&str]) -> Self {
        assert_eq!(self.status, Some(1), "{}{}", self.stdout, self.stderr);
        assert_eq!(self.stderr.matches("error: ").count(), 1, "{}", self.stderr);
        let error = &self.stderr[self.stderr.find("error: ").unwrap()..];
        for word in words {
            assert!(error.contains(word), "no `{word}` in: {error}");
        }
        self
    }

    /// Each line of a successful run's output, as JSON.
    #[track_caller]
    pub fn json(self) -> Vec<Value> {
        self.succeeds().stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// A tone at a sample rate of 1 kHz, with noise that differs by `run`.
pub fn tone(hz: f64, samples: usize, run: usize) -> Vec<f64> {
    let noise = |at: usize| (((at + 7919 * run) as f64 * 12.9898 + hz).sin() * 43758.5453).fract();
    (0..samples).map(|at| (std::f64::consts::TAU * hz * at as f64 / 1000.0).sin() + 0.3 * noise(at)).collect()
}

/// A file with the columns `time` (1 kHz) and `torque`.
pub fn signal_csv(samples: &[f64]) -> String {
    let mut text = "time (s),torque\n".to_owned();
    samples.iter().enumerate().for_each(|(at, sample)| writeln!(text, "{},{sample}", at as f64 / 1000.0).unwrap());
    text
}

/// The folder of real data named by `LOADSIFT_SHARED`, or `None` after saying that the test is skipped.
pub fn shared() -> Option<PathBuf> {
    let folder = std::env::var_os("LOADSIFT_SHARED").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    if folder.is_none() {
        eprintln!("skipped: LOADSIFT_SHARED is not set");
    }
    folder
}
