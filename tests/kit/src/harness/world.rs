//! One test's world: the stand-ins, a database, and the App between them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use alibi::internals::Server;
use jiff::{SignedDuration, Timestamp};
use tempfile::TempDir;

use super::process::Receivers;
use super::{Cli, Database, Endpoint, PATIENCE, wait_for, watch};
use crate::{
    APP_ID, Buildbot, Builder, Delivery, Example, GitHub, Pull, Repo, Time, WEBHOOK_SECRET, days,
    private_key,
};

/// When dropped, fails the test if the App panicked, or wrote a comment that the test never read.
pub struct World {
    pub time: Time,
    pub github: GitHub,
    pub buildbot: Buildbot,
    /// `llvm/llvm-project`: public, with the App installed.
    pub repo: Repo,
    /// How long any one wait may take in real time.
    pub patience: Duration,
    servers: Vec<Server>,
    receivers: Receivers,
    turn: AtomicUsize,
    settings: BTreeMap<String, String>,
    pub database: Database,
    folder: TempDir,
}

/// Setting up.
impl World {
    /// A world on a manual clock, with the App running.
    pub async fn started() -> Self {
        let mut world = Self::new().await;
        world.start().await;
        world
    }

    /// A world on a manual clock, in which the App is yet to [`start`](Self::start).
    pub async fn new() -> Self {
        Self::with_time(Time::manual()).await
    }

    /// A world for the real binary, which knows no other clock.
    pub async fn on_system_clock() -> Self {
        Self::with_time(Time::system()).await
    }

    async fn with_time(time: Time) -> Self {
        watch::start();
        let github = GitHub::start(time.clone()).await;
        let repo = github.create_repo("llvm/llvm-project");
        repo.install();
        github.webhooks.take();
        let folder = TempDir::new().expect("a temporary folder");
        let key_file = folder.path().join("key.pem");
        std::fs::write(&key_file, private_key()).expect("a writable folder");
        let database = Database::fresh(folder.path()).await;
        let settings = [
            ("--listen", "127.0.0.1:0"),
            ("--database-url", &database.url),
            ("--github-api-url", &github.url()),
            // Only for the text of links, which then read as they do in production.
            ("--github-web-url", "https://github.com"),
            ("--app-id", &APP_ID.to_string()),
            ("--webhook-secret", WEBHOOK_SECRET),
            ("--private-key-file", &key_file.display().to_string()),
            ("--write-interval-ms", "0"),
            ("--buildbot-interval-ms", "0"),
            ("--poll-seconds", "0"),
        ];
        Self {
            settings: settings.map(|(flag, value)| (flag.to_owned(), value.to_owned())).into(),
            buildbot: Buildbot::start(repo.clone()).await,
            patience: PATIENCE,
            servers: Vec::new(),
            receivers: Receivers::default(),
            turn: AtomicUsize::new(0),
            time,
            github,
            repo,
            database,
            folder,
        }
    }

    /// Sets a flag of `alibi serve` for whatever starts from now on. Unlike the App's own defaults,
    /// `--write-interval-ms`, `--buildbot-interval-ms` and `--poll-seconds` begin as 0.
    pub fn set(&mut self, flag: &str, value: impl ToString) -> &mut Self {
        self.settings.insert(flag.to_owned(), value.to_string());
        self
    }

    /// Lets the App read the stand-in Buildbot, which by default it does not.
    pub fn watch_buildbot(&mut self) -> &mut Self {
        self.set("--buildbot-url", self.buildbot.url())
    }

    /// As before `/setup`.
    pub fn forget_credentials(&mut self) -> &mut Self {
        self.settings.retain(|flag, _| {
            !["--app-id", "--webhook-secret", "--private-key-file"].contains(&&**flag)
        });
        self
    }

    /// Uses a SQLite file in [`World::folder`] even when the suite runs on PostgreSQL.
    pub fn use_sqlite(&mut self) -> &mut Self {
        self.database = Database::sqlite(self.folder());
        self.set("--database-url", self.database.url.clone())
    }

    /// Gives whatever starts from now on a new database that holds the rows of a script. See
    /// [`Database::load`].
    pub async fn restore(&mut self, migrations: usize, script: &str) -> &mut Self {
        let folder = self.folder().join("restored");
        std::fs::create_dir(&folder).expect("a writable folder");
        self.database = Database::fresh(&folder).await;
        self.database.load(migrations, script).await;
        self.set("--database-url", self.database.url.clone())
    }

    /// A temporary folder, which is also where the binary runs.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Plays one of the real examples in [`World::repo`].
    pub fn example(&self, number: u64) -> Pull {
        Example::new(number).play(&self.repo, &self.buildbot)
    }

    /// The Buildbot builder of that name.
    pub fn builder(&self, name: &str) -> Builder {
        self.buildbot.builder(name)
    }
}

/// The App in this process.
impl World {
    /// Starts the App and lets it settle. The webhooks from before are lost, as they are on GitHub.
    pub async fn start(&mut self) {
        self.github.webhooks.take();
        self.add_replica().await;
        self.settle().await;
    }

    /// Starts one more server on the same database, and does not wait for its work. Webhooks go to
    /// each in turn.
    pub async fn add_replica(&mut self) {
        let ambient =
            |name: &String| name.starts_with("ALIBI_") && !name.starts_with("ALIBI_TEST_");
        assert_eq!(
            std::env::vars().map(|(name, _)| name).find(ambient),
            None,
            "unset this: the App would read it"
        );
        let args = self.settings.iter().map(|(flag, value)| format!("{flag}={value}")).collect();
        let server =
            self.within("the App to start", Server::start(args, self.time.clock().clone())).await;
        let server = server.unwrap_or_else(|error| panic!("the App did not start: {error:#}"));
        self.receivers.lock().push(Endpoint::new(server.address()));
        self.servers.push(server);
    }

    /// Stops every server after it has finished its running jobs.
    pub async fn stop(&mut self) {
        while let Some(server) = self.take_oldest() {
            self.within("the App to stop", server.stop()).await;
        }
    }

    /// Ends the oldest server in the middle of whatever it does. Its jobs stay leased until enough
    /// time has passed.
    pub fn crash(&mut self) {
        self.take_oldest().expect("a running server").abort();
    }

    pub async fn restart(&mut self) {
        self.stop().await;
        self.start().await;
    }

    /// The oldest server that is running, for pages and for webhooks by hand.
    pub fn app(&self) -> Endpoint {
        self.receivers.lock().first().expect("a running server").clone()
    }

    /// Ends the oldest server's workers, and leaves its routes up.
    pub fn kill_workers(&self) {
        self.servers.first().expect("a running server").kill_workers();
    }

    /// The link that a server without credentials prints.
    pub fn setup_link(&self) -> Option<String> {
        self.servers.first()?.setup_link()
    }

    /// Delivers all webhooks, those for the App's own acts too, and waits until no job is running
    /// or due.
    pub async fn settle(&self) {
        assert!(
            !self.servers.is_empty(),
            "only an App in this process can settle: use `until` for the binary"
        );
        self.servers.iter().for_each(Server::wake);
        let settled = wait_for(self.patience, async || {
            for delivery in self.github.webhooks.take() {
                let status = self.deliver(&delivery).await;
                assert!(is_success(status), "the App answered {status:?} to {delivery:?}");
            }
            for server in &self.servers {
                server.is_idle().await.then_some(())?;
            }
            self.github.webhooks.is_empty().then_some(())
        });
        settled.await.unwrap_or_else(|| self.give_up("the App to settle"));
    }

    /// Lets time pass on the manual clock. Settles first, whenever a job falls due, and at the end.
    /// Over several days, the App's routine look at its installations waits for the next other job.
    pub async fn pass(&self, span: SignedDuration) {
        let clock = self.time.clock();
        let end = clock.now() + span;
        let passing = async {
            self.settle().await;
            while clock.now() < end {
                let due = self.servers[0].next_due(span > days(2)).await;
                let next = due.filter(|due| *due > clock.now()).map_or(end, |due| due.min(end));
                clock.advance(next.duration_since(clock.now()));
                self.settle().await;
            }
        };
        self.within("time to pass", passing).await;
    }

    /// When the next job falls due, if any is left.
    pub async fn next_due(&self) -> Option<Timestamp> {
        self.within("the next job's time", self.servers.first()?.next_due(false)).await
    }

    fn take_oldest(&mut self) -> Option<Server> {
        let server = (!self.servers.is_empty()).then(|| self.servers.remove(0))?;
        self.receivers.lock().retain(|receiver| receiver.address != server.address());
        Some(server)
    }
}

/// The binary, and waiting for what cannot settle.
impl World {
    /// Prepares to run the binary at that path with this world's settings.
    pub fn cli(&self, binary: impl AsRef<Path>) -> Cli {
        let cli = Cli::new(binary.as_ref(), self.folder(), self.receivers.clone(), self.patience);
        self.settings.iter().fold(cli, |cli, (flag, value)| {
            cli.env(
                &format!("ALIBI_{}", flag.trim_start_matches('-').replace('-', "_").to_uppercase()),
                value,
            )
        })
    }

    /// Delivers webhooks until `condition` holds. One that no server acknowledges is offered again.
    pub async fn until(&self, what: &str, mut condition: impl FnMut() -> bool) {
        self.deliver_until(what, async || condition()).await;
    }

    /// Delivers webhooks until no event and no pull request is left to work on, now or later.
    pub async fn until_done(&self) {
        let left = "SELECT name FROM jobs WHERE name LIKE 'event %' OR name LIKE 'pull %'";
        let is_done =
            async || self.database.query(left).await.is_empty() && self.github.webhooks.is_empty();
        self.deliver_until("all jobs to end", is_done).await;
    }

    /// As [`World::until`], for a condition that has to ask.
    pub async fn deliver_until(&self, what: &str, mut condition: impl AsyncFnMut() -> bool) {
        self.servers.iter().for_each(Server::wake);
        let met = wait_for(self.patience, async || {
            for delivery in self.github.webhooks.take() {
                if !is_success(self.deliver(&delivery).await) {
                    self.github.webhooks.put([delivery]);
                }
            }
            condition().await.then_some(())
        });
        met.await.unwrap_or_else(|| self.give_up(what));
    }

    /// Posts a webhook to the server whose turn it is. Returns the status, if one answered.
    pub async fn deliver(&self, delivery: &Delivery) -> Option<u16> {
        let receivers = self.receivers.lock().clone();
        let turn = self.turn.fetch_add(1, Ordering::Relaxed).checked_rem(receivers.len())?;
        receivers[turn].deliver(delivery).await
    }

    async fn within<T>(&self, what: &str, work: impl Future<Output = T>) -> T {
        tokio::time::timeout(self.patience, work).await.unwrap_or_else(|_| self.give_up(what))
    }

    fn give_up(&self, what: &str) -> ! {
        let calls = self.github.calls.all();
        let last = calls[calls.len().saturating_sub(12)..].iter();
        let last: Vec<_> =
            last.map(|call| format!("{} {} {:?}", call.method, call.path, call.status)).collect();
        panic!("gave up waiting for {what}. The last calls to GitHub: {last:#?}")
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.servers.drain(..).for_each(Server::abort);
        let mut loose_ends = self.github.loose_ends();
        loose_ends.extend(watch::take_panic().map(|panic| format!("a task that {panic}")));
        let loose_ends = loose_ends.join("\n\n");
        assert!(
            loose_ends.is_empty() || std::thread::panicking(),
            "the test ended with {loose_ends}"
        );
    }
}

fn is_success(status: Option<u16>) -> bool {
    matches!(status, Some(200..300))
}
