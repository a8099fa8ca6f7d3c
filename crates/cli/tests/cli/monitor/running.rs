//! A monitor that runs while the test talks to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::sandbox::Sandbox;

/// Far longer than anything takes on a loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// A child that does not outlive its test.
pub struct Process(pub Child);

pub struct Running {
    pub process: Process,
    lines: Receiver<String>,
    remarks: Receiver<String>,
    said: String,
}

/// What a monitor that ended well had still to say.
pub struct Ended {
    pub lines: Vec<Value>,
    pub stderr: String,
    pub summary: Value,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    pub fn status(&mut self) -> Option<i32> {
        eventually("the process ends", || self.0.try_wait().unwrap()).code()
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The monitor on the sandbox's model. Unless `flags` say otherwise, no pause counts as a silence.
pub fn command(sandbox: &Sandbox, flags: &str) -> Command {
    let timeout = if flags.contains("--timeout") { "" } else { "--timeout 1000" };
    let mut command = sandbox.command(&format!("monitor m.loadsift --json {timeout} {flags}"));
    command.env_remove("LOADSIFT_MQTT_PASSWORD");
    command
}

/// The monitor on all of `input`.
pub fn piped(sandbox: &Sandbox, flags: &str, input: impl AsRef<[u8]>) -> Ended {
    let mut monitor = Running::start(&mut command(sandbox, flags));
    monitor.send(input);
    monitor.end()
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let mut process = Process::start(command);
        let (lines, remarks) = (lines_of(process.0.stdout.take()), lines_of(process.0.stderr.take()));
        Self { process, lines, remarks, said: String::new() }
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.process.0.stdin.as_ref().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    #[track_caller]
    pub fn line(&mut self) -> Value {
        let Ok(line) = self.lines.recv_timeout(PATIENCE) else { panic!("no line came: {}", self.stderr()) };
        serde_json::from_str(&line).unwrap()
    }

    /// Waits for a line of standard error that holds `words`.
    #[track_caller]
    pub fn says(&mut self, words: &str) {
        let deadline = Instant::now() + PATIENCE;
        while let Ok(remark) = self.remarks.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            self.said += &format!("{remark}\n");
            if remark.contains(words) {
                return;
            }
        }
        panic!("no `{words}` in: {}", self.said);
    }

    /// Closes the input.
    #[track_caller]
    pub fn end(mut self) -> Ended {
        drop(self.process.0.stdin.take());
        self.ended()
    }

    #[track_caller]
    pub fn terminate(self) -> Ended {
        self.process.signal("TERM");
        self.ended()
    }

    #[track_caller]
    fn ended(mut self) -> Ended {
        let status = self.process.status();
        self.said.extend(self.remarks.iter().map(|remark| remark + "\n"));
        let lines = self.lines.iter().map(|line| serde_json::from_str(&line).unwrap()).collect();
        let summary: Value = serde_json::from_str(self.said.lines().last().unwrap()).expect(&self.said);
        let was_all_refused = summary["samples"] == 0 && (summary["bad_lines"] != 0 || summary["bad_messages"] != 0);
        assert_eq!(status, Some(was_all_refused.into()), "{}", self.said);
        Ended { lines, summary, stderr: self.said }
    }

    fn stderr(&mut self) -> &str {
        self.said.extend(self.remarks.try_iter().map(|remark| remark + "\n"));
        &self.said
    }
}

impl Ended {
    /// Asserts the counts of the summary that are not 0, and that each of `words` was said.
    #[track_caller]
    pub fn reports(&self, counts: Value, words: &[&str]) {
        let mut seen = self.summary.as_object().unwrap().clone();
        seen.retain(|key, count| *count != 0 && key != "samples");
        assert_eq!(Value::Object(seen), counts, "{}", self.stderr);
        words.iter().for_each(|word| assert!(self.stderr.contains(word), "no `{word}` in: {}", self.stderr));
    }
}

pub fn lines_of(pipe: Option<impl Read + Send + 'static>) -> Receiver<String> {
    let (pipe, (sender, receiver)) = (BufReader::new(pipe.unwrap()), channel());
    thread::spawn(move || pipe.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    receiver
}

#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "waited in vain until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}
