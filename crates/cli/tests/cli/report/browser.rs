//! Reports as a browser shows them. Chromium is driven through its debugging protocol, over pipes.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{AWKWARD, tool, with_numbers, with_thirteen_classes};
use crate::sandbox::Sandbox;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --remote-debugging-pipe";
const PATIENCE: Duration = Duration::from_secs(120);

/// What a page looks like, once laid out.
const SURVEY: &str = "(() => {
    const all = (selector, within = document) => [...within.querySelectorAll(selector)];
    const box = element => element.getBoundingClientRect();
    const isDrawn = svg => box(svg).width > 200 && box(svg).height > 40 && svg.querySelector('polyline');
    const isCut = text => {
        const [own, plot] = [box(text), box(text.ownerSVGElement)];
        return own.width > 0 && (own.left < plot.left - 1 || own.right > plot.right + 1 || own.top < plot.top - 1);
    };
    return {
        figures: Object.fromEntries(all('section').map(section => [section.id, all('svg', section).filter(isDrawn).length])),
        cut: all('svg text').filter(isCut).map(text => text.textContent),
        overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
        active: all('script, img, iframe, b').length,
        text: document.body.innerText,
    };
})()";

struct Browser {
    process: Child,
    messages: Receiver<Value>,
    events: Vec<Value>,
    session: Option<Value>,
    _profile: TempDir,
}

struct Visit {
    survey: Value,
    /// Whatever reached the console.
    complaints: Vec<Value>,
    /// The addresses asked for, beyond the page itself.
    requests: Vec<String>,
}

impl Browser {
    fn start() -> Option<Self> {
        let (program, profile) = (tool(&["chromium", "chromium-browser", "google-chrome"])?, TempDir::new().unwrap());
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        // Chromium reads commands from descriptor 3 and answers on 4.
        let mut process = Command::new("sh")
            .args(["-c", r#"exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"])
            .arg(program)
            .args(FLAGS.split_whitespace().chain(is_root.then_some("--no-sandbox")))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (output, (sender, messages)) = (BufReader::new(process.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            output
                .split(0)
                .map_while(Result::ok)
                .try_for_each(|text| sender.send(serde_json::from_slice(&text).unwrap()))
        });
        let mut browser = Self { process, messages, events: Vec::new(), session: None, _profile: profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = browser.call("Target.attachToTarget", json!({"targetId": tab["targetId"], "flatten": true}));
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Page", "Log", "Runtime", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        Some(browser)
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut command = json!({"id": 1, "method": method, "params": params});
        self.session.iter().for_each(|session| command["sessionId"] = session.clone());
        write!(self.process.stdin.as_ref().unwrap(), "{command}\0").unwrap();
        loop {
            let mut message = self.receive();
            if message["id"] == 1 {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    fn receive(&self) -> Value {
        self.messages.recv_timeout(PATIENCE).expect("Chromium should answer")
    }

    fn visit(&mut self, page: &Path, width: u32) -> Visit {
        let screen = json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self.events.clear();
        self.call("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        while !self.events.iter().any(|event| event["method"] == "Page.loadEventFired") {
            self.events.push(self.receive());
        }
        let survey = self.call("Runtime.evaluate", json!({"expression": SURVEY, "returnByValue": true}));
        let of_kind = |kinds: &'static [&str]| {
            self.events.iter().filter(move |event| kinds.iter().any(|kind| event["method"] == *kind))
        };
        let complaints = of_kind(&["Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown"]);
        let requests = of_kind(&["Network.requestWillBeSent"]).skip(1).map(|event| &event["params"]["request"]["url"]);
        Visit {
            survey: survey["result"]["value"].clone(),
            complaints: complaints.cloned().collect(),
            requests: requests.map(|url| url.as_str().unwrap().to_owned()).collect(),
        }
    }

    /// Checks a report in a wide and in a narrow window, and gives its text. `figures` counts the plots of sections.
    #[track_caller]
    fn check(&mut self, page: &Path, figures: &[(&str, usize)]) -> String {
        let mut text = String::new();
        for width in [1200, 380] {
            let Visit { survey, complaints, requests } = self.visit(page, width);
            assert_eq!((complaints, requests), (Vec::new(), Vec::new()));
            for (section, count) in figures {
                assert_eq!(survey["figures"][section], *count, "{section} in {}", survey["figures"]);
            }
            assert_eq!(survey["cut"], json!([]), "text runs out of its plot at {width} px");
            assert_eq!(survey["overflow"], 0, "the page is wider than {width} px");
            assert_eq!(survey["active"], 0, "a label became an element");
            survey["text"].as_str().unwrap().clone_into(&mut text);
        }
        text
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn reports_show_their_figures_offline_and_without_errors() {
    let Some(mut browser) = Browser::start() else { return };

    let faulty = Sandbox::new();
    faulty.write("page.html", "<img src=absent.png><p style='width: 900px'>x</p><script>console.error(1)</script>");
    let seen = browser.visit(&faulty.path("page.html"), 380);
    assert_eq!((seen.complaints.len(), seen.requests.len()), (2, 1), "the checks must be able to fail");
    assert!(seen.survey["overflow"].as_i64() > Some(0) && seen.survey["active"] == 2);

    let two = Sandbox::with_runs();
    two.write("modes.toml", super::pages::MODES_RECIPE);
    two.run("train runs --recipe modes.toml -o m.loadsift --report train.html").succeeds();
    let figures = [("sizes", 1), ("signals", 5), ("denoising", 2), ("embedding", 3), ("search", 1), ("confusion", 0)];
    let text = browser.check(&two.path("train.html"), &figures);
    assert!(text.contains("for 8 of 8 recordings") && text.contains("share of the energy in each mode"), "{text}");
    two.run("compare runs --recipe quick.toml --recipe modes.toml --report compare.html").succeeds();
    browser.check(&two.path("compare.html"), &[("leaderboard", 1)]);

    two.run("demo demo").succeeds();
    let text = browser.check(&two.path("demo/report.html"), &[("denoising", 2), ("features", 6), ("search", 1)]);
    assert!(text.contains("Simulated data.") && text.contains("loadsift demo demo"), "{text}");
    two.run("compare demo --study drum --report drum.html").succeeds();
    browser.check(&two.path("drum.html"), &[("leaderboard", 1), ("embedding", 3), ("study-snr", 1)]);

    let many = with_thirteen_classes();
    many.run("train manifest.csv --recipe quick.toml -o m.loadsift --report train.html").succeeds();
    let text = browser.check(&many.path("train.html"), &[("signals", 27), ("features", 6), ("groups", 1)]);
    for label in AWKWARD.into_iter().chain(["<b>day 0"]) {
        assert!(text.contains(label), "`{label}` is not shown as text");
    }

    let numbers = with_numbers();
    numbers.run("train manifest.csv --recipe quick.toml -o m.loadsift --report train.html").succeeds();
    browser.check(&numbers.path("train.html"), &[("errors", 2), ("groups", 1), ("signals", 9), ("embedding", 3)]);
    numbers.run("evaluate m.loadsift manifest.csv --report test.html").succeeds();
    let text = browser.check(&numbers.path("test.html"), &[("errors", 2), ("signals", 9)]);
    assert!(text.contains("trained on 30 of these 30 recordings") && !text.contains("has not seen"), "{text}");
}
