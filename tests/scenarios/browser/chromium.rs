//! Drives headless Chromium through its DevTools protocol, over a pipe. It can resolve no host
//! name, and its requests for GitHub's pages are handed to the test.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::mpsc;

const PATIENCE: Duration = Duration::from_secs(120);
const FLAGS: [&str; 11] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
];

pub struct Chromium {
    process: Child,
    messages: mpsc::UnboundedReceiver<Value>,
    /// Those that came while we waited for an answer.
    events: VecDeque<Value>,
    last_id: u64,
    /// The tab.
    session: Option<Value>,
    _profile: TempDir,
}

/// A request for one of GitHub's pages. It waits for an answer from the test.
pub struct Visit {
    id: Value,
    pub url: url::Url,
    pub body: String,
}

impl Chromium {
    pub async fn start() -> Self {
        let profile = tempfile::tempdir().expect("a temporary folder");
        // Chromium's sandbox refuses to run as root.
        let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
        let mut process = Command::new("sh")
            // The protocol comes in on descriptor 3 and goes out on 4.
            .args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null"#, "sh"])
            .args(FLAGS.into_iter().chain(is_root.then_some("--no-sandbox")))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .env("HOME", profile.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("a shell");
        let (output, (sender, messages)) =
            (process.stdout.take().unwrap(), mpsc::unbounded_channel());
        std::thread::spawn(move || {
            let mut texts = BufReader::new(output).split(0).map_while(Result::ok);
            texts.try_for_each(|text| sender.send(serde_json::from_slice(&text).ok()?).ok())
        });
        let mut browser = Self {
            process,
            messages,
            events: VecDeque::new(),
            last_id: 0,
            session: None,
            _profile: profile,
        };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" })).await;
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        browser.session =
            Some(browser.call("Target.attachToTarget", attach).await["sessionId"].take());
        browser.call("Page.enable", json!({})).await;
        browser
            .call("Fetch.enable", json!({ "patterns": [{ "urlPattern": "https://github.com/*" }] }))
            .await;
        browser
    }

    pub async fn open(&mut self, url: &str) {
        self.call("Page.navigate", json!({ "url": url })).await;
        self.loaded().await;
    }

    /// Replaces what the field with this label holds.
    pub async fn fill(&mut self, label: &str, text: &str) {
        self.evaluate(&format!(
            "{{ const field = {}.control; field.focus(); field.select() }}",
            find("label", label)
        ))
        .await;
        self.call("Input.insertText", json!({ "text": text })).await;
    }

    pub async fn tick(&mut self, label: &str) {
        self.evaluate(&format!("{}.click()", find("label", label))).await;
    }

    /// Presses a button or a link that leads to another of our pages.
    pub async fn press(&mut self, text: &str) {
        self.evaluate(&format!("{}.click()", find("button, a", text))).await;
        self.loaded().await;
    }

    /// Presses a button or a link that leads to GitHub.
    pub async fn leave_by(&mut self, text: &str) -> Visit {
        self.evaluate(&format!("{}.click()", find("button, a", text))).await;
        self.visit().await
    }

    /// The next request for one of GitHub's pages.
    pub async fn visit(&mut self) -> Visit {
        let mut paused = self.event("Fetch.requestPaused").await;
        let url = paused["request"]["url"].as_str().unwrap().parse().unwrap();
        let body = paused["request"]["postData"].as_str().unwrap_or_default().to_owned();
        Visit { id: paused["requestId"].take(), url, body }
    }

    pub async fn redirect(&mut self, visit: Visit, to: &str) {
        let headers = json!([{ "name": "location", "value": to }]);
        let answer = json!({ "requestId": visit.id, "responseCode": 303, "responseHeaders": headers, "body": "" });
        self.call("Fetch.fulfillRequest", answer).await;
    }

    pub async fn loaded(&mut self) {
        loop {
            self.event("Page.loadEventFired").await;
            if self.evaluate("location.href").await != "about:blank" {
                return;
            }
        }
    }

    /// The document as the browser built it.
    pub async fn document(&mut self) -> String {
        self.evaluate("document.documentElement.outerHTML").await.as_str().unwrap().to_owned()
    }

    /// Checks that a reader sees this text.
    pub async fn expect(&mut self, text: &str) {
        let shown = self.evaluate("document.body.innerText").await;
        assert!(shown.as_str().unwrap().contains(text), "expected {text:?} in {shown}");
    }

    /// Saves the page's picture at the width of a desktop and of a phone. Returns whether it fits
    /// both.
    pub async fn photograph(&mut self, name: &str) -> bool {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("screenshots");
        std::fs::create_dir_all(&folder).expect("a writable target folder");
        let mut fits = true;
        for (suffix, width) in [("", 1100), ("-phone", 320)] {
            let screen =
                json!({ "width": width, "height": 700, "deviceScaleFactor": 1, "mobile": false });
            self.call("Emulation.setDeviceMetricsOverride", screen).await;
            fits &=
                self.evaluate("document.documentElement.scrollWidth <= innerWidth").await == true;
            let picture =
                self.call("Page.captureScreenshot", json!({ "captureBeyondViewport": true })).await;
            let picture = BASE64_STANDARD.decode(picture["data"].as_str().unwrap()).unwrap();
            std::fs::write(folder.join(format!("{name}{suffix}.png")), picture)
                .expect("a writable target folder");
        }
        fits
    }

    async fn evaluate(&mut self, script: &str) -> Value {
        let mut outcome = self.call("Runtime.evaluate", json!({ "expression": script })).await;
        assert!(outcome["exceptionDetails"].is_null(), "{script} gave {outcome}");
        outcome["result"]["value"].take()
    }

    async fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut request = json!({ "id": self.last_id, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        let input = self.process.stdin.as_mut().unwrap();
        input.write_all(format!("{request}\0").as_bytes()).expect("a running Chromium");
        loop {
            let mut message = self.next_message(method).await;
            if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{method} gave {message}");
                return message["result"].take();
            }
            self.events.push_back(message);
        }
    }

    /// Skips all other events up to the next of this name.
    async fn event(&mut self, name: &str) -> Value {
        loop {
            let mut event = match self.events.pop_front() {
                Some(event) => event,
                None => self.next_message(name).await,
            };
            if event["method"] == name {
                return event["params"].take();
            }
        }
    }

    async fn next_message(&mut self, awaited: &str) -> Value {
        let message = tokio::time::timeout(PATIENCE, self.messages.recv()).await;
        message
            .unwrap_or_else(|_| panic!("waited in vain for {awaited}"))
            .expect("an installed and running Chromium")
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// A script that finds an element by its text.
fn find(selector: &str, text: &str) -> String {
    format!(
        "[...document.querySelectorAll('{selector}')].find(it => it.innerText?.includes({}))",
        json!(text)
    )
}
