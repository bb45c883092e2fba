//! The real binary, run against the stand-ins with nothing of this process's environment.

use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::net::SocketAddr;
use std::ops::Deref;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use serde_json::Value;
use tempfile::NamedTempFile;

use super::{Endpoint, wait_for};
use crate::Shared;

/// The servers that webhooks go to.
pub(super) type Receivers = Shared<Vec<Endpoint>>;

/// A command that is yet to run. It has the world's settings as `ALIBI_…` variables.
#[must_use = "call `run`, `spawn` or `serve`"]
pub struct Cli {
    command: Command,
    receivers: Receivers,
    patience: Duration,
}

impl Cli {
    pub(super) fn new(
        binary: &Path,
        folder: &Path,
        receivers: Receivers,
        patience: Duration,
    ) -> Self {
        let mut command = Command::new(binary);
        command.env_clear().current_dir(folder).stdin(Stdio::null());
        Self { command, receivers, patience }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        assert_ne!(name, "ALIBI_GITHUB_API_URL", "its default is the real GitHub");
        self.command.env_remove(name);
        self
    }

    /// As someone who has no App runs it.
    pub fn without_app(self) -> Self {
        self.without("ALIBI_APP_ID")
            .without("ALIBI_PRIVATE_KEY_FILE")
            .without("ALIBI_WEBHOOK_SECRET")
    }

    /// Root ignores the modes of files, so a test that runs as root runs this as `nobody`.
    #[cfg(unix)]
    pub fn unprivileged(mut self) -> Self {
        const NOBODY: u32 = 65534;
        if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n") {
            std::os::unix::process::CommandExt::uid(&mut self.command, NOBODY);
        }
        self
    }

    pub fn stdin(mut self, input: impl AsRef<[u8]>) -> Self {
        let mut file = tempfile::tempfile().expect("a temporary file");
        file.write_all(input.as_ref()).and_then(|()| file.rewind()).expect("a writable file");
        self.command.stdin(file);
        self
    }

    /// Runs it to its end.
    pub async fn run(self) -> Output {
        self.spawn().wait().await
    }

    pub fn spawn(mut self) -> Process {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().expect("a temporary file"));
        let writer = |file: &NamedTempFile| file.reopen().expect("a writable file");
        let child = self.command.stdout(writer(&stdout)).stderr(writer(&stderr)).spawn();
        let child = child
            .unwrap_or_else(|error| panic!("cannot run {:?}: {error}", self.command.get_program()));
        Process {
            child,
            stdout,
            stderr,
            endpoint: None,
            receivers: self.receivers,
            patience: self.patience,
        }
    }

    /// Runs `alibi serve` until it listens. From then on it gets its share of the world's webhooks.
    pub async fn serve(self) -> Process {
        let mut process = self.args(["serve"]).spawn();
        let address = wait_for(process.patience, async || {
            assert!(process.is_running(), "the server ended:\n{}", process.stderr());
            process.address()
        });
        let address = address
            .await
            .unwrap_or_else(|| panic!("the server never listened:\n{}", process.stderr()));
        process.endpoint = Some(Endpoint::new(address));
        process.set_receiving(true);
        process
    }
}

/// A child process, killed when dropped. One that serves is also an [`Endpoint`].
pub struct Process {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
    endpoint: Option<Endpoint>,
    receivers: Receivers,
    patience: Duration,
}

impl Deref for Process {
    type Target = Endpoint;

    fn deref(&self) -> &Endpoint {
        self.endpoint.as_ref().expect("a process started by `Cli::serve`")
    }
}

impl Process {
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn is_running(&mut self) -> bool {
        self.status().is_none()
    }

    /// What it has printed so far.
    pub fn stdout(&self) -> String {
        read(&self.stdout)
    }

    pub fn stderr(&self) -> String {
        read(&self.stderr)
    }

    /// The JSON lines of its log so far.
    pub fn log(&self) -> Vec<Value> {
        self.stderr().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// SIGKILL. Returns once it is gone.
    pub fn kill(&mut self) {
        self.set_receiving(false);
        // These fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    /// SIGTERM. Follow it with [`Process::wait`].
    pub fn terminate(&mut self) {
        self.set_receiving(false);
        self.signal("TERM");
    }

    /// SIGSTOP.
    pub fn pause(&mut self) {
        self.set_receiving(false);
        self.signal("STOP");
    }

    /// SIGCONT.
    pub fn resume(&mut self) {
        self.signal("CONT");
        self.set_receiving(true);
    }

    pub async fn wait(&mut self) -> Output {
        let status = wait_for(self.patience, async || self.status()).await;
        let status =
            status.unwrap_or_else(|| panic!("the process did not end:\n{}", self.stderr()));
        Output { status, stdout: self.stdout(), stderr: self.stderr() }
    }

    fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().expect("a child's status")
    }

    fn signal(&mut self, name: &str) {
        // Until it is waited for, the id cannot pass to another process.
        assert!(self.is_running(), "the process has ended:\n{}", self.stderr());
        let sent =
            Command::new("sh").arg("-c").arg(format!("kill -s {name} {}", self.id())).status();
        assert!(sent.is_ok_and(|status| status.success()), "cannot send SIG{name}");
    }

    fn address(&self) -> Option<SocketAddr> {
        let log = self.log();
        let mut events = log.iter().map(|line| line.get("fields").unwrap_or(line));
        events.find(|event| event["message"] == "listening")?["address"].as_str()?.parse().ok()
    }

    fn set_receiving(&self, receiving: bool) {
        let Some(endpoint) = &self.endpoint else { return };
        let mut receivers = self.receivers.lock();
        receivers.retain(|other| other.address != endpoint.address);
        receivers.extend(receiving.then(|| endpoint.clone()));
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("The standard error of process {}:\n{}", self.id(), self.stderr());
        }
    }
}

fn read(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&std::fs::read(file).expect("a readable file")).into_owned()
}

#[derive(Debug)]
pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Checks that it succeeded, and returns its standard output.
    #[track_caller]
    pub fn success(self) -> String {
        assert!(self.status.success(), "{}:\n{}", self.status, self.stderr);
        self.stdout
    }

    /// Checks that it failed without a panic, and returns its standard error.
    #[track_caller]
    pub fn failure(self) -> String {
        assert!(
            !self.status.success() && !self.stderr.contains("panicked at"),
            "expected an error: {self:#?}"
        );
        self.stderr
    }

    /// Checks that it succeeded, and reads its standard output as JSON.
    #[track_caller]
    pub fn json(self) -> Value {
        let stdout = self.success();
        serde_json::from_str(&stdout).unwrap_or_else(|error| panic!("{error} in {stdout}"))
    }
}
