//! One repository, with its settings and a client that may read it.

mod buildbot_budget;
mod commits;
mod downloads;
mod faults;
mod pace;

use std::collections::HashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use url::Url;

pub use self::buildbot_budget::Urgency;
use self::downloads::Downloads;
pub use self::pace::{Pace, Phase};
use crate::buildbot::Buildbot;
use crate::clock::{Clock, days, minutes};
use crate::github::model::Repository;
use crate::github::{self, Client, Optional, Page, Repo};
use crate::model::Run;
use crate::profile::Base;
use crate::queue::Later;
use crate::reply;
use crate::settings::{Mode, Settings};
use crate::store::{Cursor, Job, Priority, RepoUpdate, Store, StoredRepo, StoredRun, Task};

const SETTINGS_FILE: &str = ".github/alibi.yml";

/// What the process is there for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Duty {
    /// Keeping a database, or reading one.
    #[default]
    Database,
    /// One verdict, from a scratch store.
    Check,
    /// The same in a workflow, which publishes it.
    Action,
}

/// How CI is watched.
#[derive(Clone, Copy, Debug, Default)]
pub struct Watching {
    /// Whether all of main's runs are taken in, or only those that follow a report.
    pub main: bool,
    /// Between two requests to Buildbot. Zero lifts all pacing.
    pub buildbot_interval: SignedDuration,
    /// How long Buildbot may send nothing before a request is given up.
    pub buildbot_silence: std::time::Duration,
}

/// The text of the settings file, or why it cannot be read.
type SettingsFile = Result<String, String>;

pub fn repo_update(shown: &Repository) -> RepoUpdate<'_> {
    let (public, default_branch) =
        (shown.private.map(|private| !private), shown.default_branch.as_deref());
    RepoUpdate { id: shown.id, installation: None, name: &shown.full_name, public, default_branch }
}

/// The profile that applies unless the settings name one.
fn default_base(repo: &StoredRepo) -> Base {
    if repo.has_llvm_reports { Base::Llvm } else { Base::by_name(&repo.name) }
}

/// Where facts come from, GitHub aside. The server and the command line share it.
pub struct Sources {
    pub store: Store,
    pub clock: Clock,
    pub buildbot: Option<Buildbot>,
    pub watch: Watching,
    pub duty: Duty,
    /// The root of GitHub's pages.
    pub web: String,
    pub downloads: Downloads,
    buildbot_requests: AtomicUsize,
    /// By repository.
    compiled: Mutex<HashMap<u64, Compiled>>,
}

/// The text of some settings, and what it compiles to on that base.
struct Compiled {
    text: String,
    base: Base,
    settings: Arc<Settings>,
}

impl Sources {
    pub fn new(
        store: Store,
        clock: Clock,
        buildbot: Option<Buildbot>,
        watch: Watching,
        web: String,
    ) -> Self {
        Self {
            store,
            clock,
            buildbot,
            watch,
            web,
            duty: Duty::default(),
            downloads: Downloads::default(),
            buildbot_requests: AtomicUsize::new(0),
            compiled: Mutex::default(),
        }
    }

    /// The same sources, with a Buildbot to ask.
    pub fn with_buildbot(&self, url: &Url) -> Result<Self> {
        let buildbot = Buildbot::new(url, self.clock.clone(), self.watch.buildbot_silence)?;
        Ok(Self::new(
            self.store.clone(),
            self.clock.clone(),
            Some(buildbot),
            self.watch,
            self.web.clone(),
        ))
    }

    /// The last good settings, or shadow mode if there never were any.
    pub fn settings(&self, repo: &StoredRepo) -> Arc<Settings> {
        let compiled = repo.settings.as_ref().and_then(|text| self.compile(repo, text).ok());
        compiled.unwrap_or_else(|| {
            Arc::new(Settings { mode: Mode::Shadow, ..Settings::of(default_base(repo)) })
        })
    }

    pub fn wording(&self, repo: &StoredRepo) -> reply::Context {
        let mut commands = self.settings(repo).commands.clone();
        commands.retain(|name| self.duty != Duty::Action || !name.needs_the_app());
        reply::Context {
            web: self.web.clone(),
            repository: Some(repo.name.clone()),
            default_branch: repo.default_branch.clone(),
            has_builders: default_base(repo) == Base::Llvm,
            buildbot: self.buildbot.as_ref().map(|buildbot| buildbot.site.clone()),
            commands,
            is_app: self.duty == Duty::Database,
            can_rerun: repo.can_rerun,
        }
    }

    fn compile(&self, repo: &StoredRepo, text: &str) -> Result<Arc<Settings>, String> {
        let (mut compiled, base) =
            (self.compiled.lock().unwrap_or_else(PoisonError::into_inner), default_base(repo));
        if let Some(known) =
            compiled.get(&repo.id).filter(|known| known.text == text && known.base == base)
        {
            return Ok(known.settings.clone());
        }
        let settings = Arc::new(Settings::parse(text, base).map_err(|error| error.to_string())?);
        compiled
            .insert(repo.id, Compiled { text: text.to_owned(), base, settings: settings.clone() });
        Ok(settings)
    }
}

pub struct Scope<'a> {
    pub sources: &'a Sources,
    pub client: Arc<Client>,
    pub repo: StoredRepo,
    pub settings: Arc<Settings>,
    /// The App's own login. Absent with a personal token.
    pub login: Option<&'a str>,
}

impl<'a> Scope<'a> {
    /// A repository that the command line names.
    pub async fn named(sources: &'a Sources, client: Arc<Client>, name: &str) -> Result<Self> {
        let found = Repo { client: &client, name }.describe().await.optional()?;
        let found = found.with_context(|| {
            format!("GitHub shows no repository {name}. A private one needs GITHUB_TOKEN")
        })?;
        let mut scope = Self::of(sources, client, &found).await?;
        scope.read_settings().await?;
        Ok(scope)
    }

    /// A repository that GitHub has described. Its settings are yet to be read.
    pub async fn of(sources: &'a Sources, client: Arc<Client>, found: &Repository) -> Result<Self> {
        sources.store.save_repo(&repo_update(found)).await?;
        sources.store.confirm_repos(&[found.id]).await?;
        let repo =
            sources.store.repo(found.id).await?.context("the repository was removed meanwhile")?;
        Ok(Self { sources, client, settings: sources.settings(&repo), repo, login: None })
    }

    pub fn github(&self) -> Repo<'_> {
        Repo { client: &self.client, name: &self.repo.name }
    }

    pub fn store(&self) -> &'a Store {
        &self.sources.store
    }

    pub fn now(&self) -> Timestamp {
        self.sources.clock.now()
    }

    pub fn is_default_branch(&self, branch: &str) -> bool {
        self.repo
            .default_branch
            .as_ref()
            .map_or(matches!(branch, "main" | "master"), |default| default == branch)
    }

    /// A branch as a run's line.
    pub fn line_of(&self, branch: &str) -> Option<String> {
        (!branch.is_empty() && !self.is_default_branch(branch)).then(|| branch.to_owned())
    }

    pub async fn is_watched_branch(&self, branch: &str) -> Result<bool> {
        Ok(self.is_default_branch(branch) || self.store().is_line(self.repo.id, branch).await?)
    }

    /// The last runs of the same job on this run's line that began before then, newest first.
    pub async fn runs_before(
        &self,
        run: &Run,
        time: Timestamp,
        limit: u32,
    ) -> Result<Vec<StoredRun>> {
        let series = (&*run.source.builder(), run.line.as_deref());
        self.store().runs_before(self.repo.id, series, time, limit).await
    }

    /// Queues one job.
    pub async fn enqueue(&self, task: Task, priority: Priority, at: Timestamp) -> Result<()> {
        self.store().enqueue(&[Job::new(task, priority, at)]).await
    }

    /// Takes over what the store now says of the repository.
    pub async fn reload(&mut self) -> Result<()> {
        if let Some(repo) = self.store().repo(self.repo.id).await? {
            (self.settings, self.repo) = (self.sources.settings(&repo), repo);
        }
        Ok(())
    }

    /// Reads the settings from the default branch. A file that is invalid or unreadable leaves the
    /// last good ones.
    pub async fn read_settings(&mut self) -> Result<()> {
        let file = self.fetch_settings().await;
        self.adopt_settings(file).await?;
        self.store().forget_cursor(self.repo.id, Cursor::SettingsOutdated).await
    }

    pub async fn fetch_settings(&self) -> Result<SettingsFile> {
        Ok(match self.github().file(SETTINGS_FILE).await.optional() {
            Ok(None) => Ok(String::new()),
            Ok(Some(file)) => file
                .map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned())
                .map_err(str::to_owned),
            Err(error @ github::Error::Refused { status: http::StatusCode::FORBIDDEN, .. }) => {
                Err(error.to_string())
            }
            Err(error @ github::Error::Unclear { .. }) if self.repo.settings.is_some() => {
                Err(error.to_string())
            }
            Err(error) => return Err(error.into()),
        })
    }

    pub async fn adopt_settings(&mut self, file: Result<SettingsFile>) -> Result<()> {
        let text = file?;
        let before = (self.repo.settings.clone(), self.repo.settings_error.take());
        match text.and_then(|text| self.sources.compile(&self.repo, &text).map(|_| text)) {
            Ok(text) => self.repo.settings = Some(text),
            Err(error) => self.repo.settings_error = Some(error),
        }
        if (&before.0, &before.1) != (&self.repo.settings, &self.repo.settings_error) {
            if let Some(error) = &self.repo.settings_error {
                tracing::warn!(repository = self.repo.name, error, "cannot use {SETTINGS_FILE}");
            }
            self.store().save_settings(&self.repo).await?;
        }
        self.settings = self.sources.settings(&self.repo);
        Ok(())
    }

    /// Calls go by name, and a name can pass to another repository, which may be private. Fails if
    /// ours has. Call it between reading what does not name its repository and storing it. The
    /// command line has just looked the name up, and has few calls.
    pub async fn check_name(&self) -> Result<()> {
        if self.login.is_none() {
            return Ok(());
        }
        self.check_is_ours(&self.github().describe().await?).await
    }

    /// One page of a list that is to be stored as this repository's. `None` if it is not found.
    pub async fn page<T: DeserializeOwned>(&self, route: &str) -> Result<Option<Page<Vec<T>>>> {
        let page = self.github().page(route).await.optional()?;
        if page.as_ref().is_some_and(|page| page.is_new && !page.items.is_empty()) {
            self.check_name().await?;
        }
        Ok(page)
    }

    /// Checks the name, and takes over what GitHub now shows of the repository.
    pub async fn refresh(&mut self) -> Result<()> {
        let shown = self.github().describe().await?;
        self.rename(&shown).await
    }

    async fn check_is_ours(&self, shown: &Repository) -> Result<()> {
        if shown.id == self.repo.id {
            return Ok(());
        }
        // The installation's list has our new name.
        self.enqueue(Task::Discover, Priority::Reply, self.now()).await?;
        anyhow::bail!("{} is now the name of another repository", self.repo.name)
    }

    /// Takes over the name and visibility that GitHub now shows. Fails if it is another repository.
    pub async fn rename(&mut self, shown: &Repository) -> Result<()> {
        self.check_is_ours(shown).await?;
        let update = repo_update(shown);
        if update.changes(&self.repo) {
            self.store().save_repo(&update).await?;
            self.reload().await?;
        }
        Ok(())
    }

    pub fn wait_if_paused(&self) -> Result<()> {
        match self.now() {
            // Its jobs are woken if it is listed again.
            now if self.repo.missing_since.is_some() => Err(Later::at(now + days(1))),
            now if self.repo.suspended => Err(Later::at(now + minutes(5))),
            now if self.repo.paused_until > now => Err(Later::at(self.repo.paused_until)),
            _ => Ok(()),
        }
    }
}
