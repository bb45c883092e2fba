//! One repository, with its settings and a client that may read it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{Bot, Later};
use crate::buildbot::Buildbot;
use crate::clock::{Clock, minutes};
use crate::github::model::Repository;
use crate::github::{self, Client, Optional, Repo};
use crate::reply;
use crate::settings::{Mode, Settings};
use crate::store::{Store, StoredRepo};

const SETTINGS_FILE: &str = ".github/alibi.yml";

/// Where facts come from, GitHub aside. The server and the command line share it.
pub struct Sources {
    pub store: Store,
    pub clock: Clock,
    pub buildbot: Option<Buildbot>,
    /// The root of GitHub's pages.
    pub web: String,
    /// By repository: the text of its settings, and what that compiles to.
    compiled: Mutex<HashMap<u64, (String, Arc<Settings>)>>,
}

impl Sources {
    pub fn new(store: Store, clock: Clock, buildbot: Option<Buildbot>, web: String) -> Self {
        Self { store, clock, buildbot, web, compiled: Mutex::default() }
    }

    /// The last good settings, or shadow mode if there never were any.
    pub fn settings(&self, repo: &StoredRepo) -> Arc<Settings> {
        let compiled = repo.settings.as_ref().and_then(|text| self.compile(repo.id, text).ok());
        compiled.unwrap_or_else(|| Arc::new(Settings { mode: Mode::Shadow, ..Settings::default() }))
    }

    pub fn wording(&self, repo: &StoredRepo) -> reply::Context {
        reply::Context {
            web: self.web.clone(),
            repository: Some(repo.name.clone()),
            buildbot: self.buildbot.as_ref().map(|buildbot| buildbot.site.clone()),
            commands: self.settings(repo).commands.clone(),
            can_rerun: repo.can_rerun,
        }
    }

    fn compile(&self, repo: u64, text: &str) -> Result<Arc<Settings>, String> {
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, settings)) = compiled.get(&repo).filter(|(known, _)| known == text) {
            return Ok(settings.clone());
        }
        let settings = Arc::new(Settings::parse(text).map_err(|error| error.to_string())?);
        compiled.insert(repo, (text.to_owned(), settings.clone()));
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
        let found =
            found.with_context(|| format!("GitHub shows no repository {name}. A private one needs GITHUB_TOKEN"))?;
        sources.store.save_repo(found.id, None, &found.full_name, found.private.map(|private| !private)).await?;
        let repo = sources.store.repo(found.id).await?.context("the repository was removed meanwhile")?;
        let mut scope = Self { sources, client, settings: sources.settings(&repo), repo, login: None };
        scope.read_settings().await?;
        Ok(scope)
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

    /// Reads the settings from the default branch. A file that is invalid or unreadable leaves the last good ones.
    pub(super) async fn read_settings(&mut self) -> Result<()> {
        let text = match self.github().file(SETTINGS_FILE).await.optional() {
            Ok(None) => Ok(String::new()),
            Ok(Some(file)) => file.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned()).map_err(str::to_owned),
            Err(error @ github::Error::Refused { status: http::StatusCode::FORBIDDEN, .. }) => Err(error.to_string()),
            Err(error @ github::Error::Unclear { .. }) if self.repo.settings.is_some() => Err(error.to_string()),
            Err(error) => return Err(error.into()),
        };
        let before = (self.repo.settings.clone(), self.repo.settings_error.take());
        match text.and_then(|text| self.sources.compile(self.repo.id, &text).map(|_| text)) {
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

    /// Takes over the name and visibility that GitHub now shows. A write to an old name would fail.
    pub(super) async fn rename(&mut self, shown: &Repository) -> Result<()> {
        anyhow::ensure!(shown.id == self.repo.id, "{} is now the name of another repository", self.repo.name);
        let public = shown.private.map_or(self.repo.public, |private| !private);
        if (&shown.full_name, public) != (&self.repo.name, self.repo.public) {
            (self.repo.name, self.repo.public) = (shown.full_name.clone(), public);
            self.store().save_repo(shown.id, None, &shown.full_name, Some(public)).await?;
        }
        Ok(())
    }
}

impl Bot {
    /// A repository as its installation sees it. `None` once the App is no longer installed there.
    pub(super) async fn scope(&self, repo: u64) -> Result<Option<Scope<'_>>> {
        let Some(repo) = self.sources.store.repo(repo).await? else { return Ok(None) };
        let Some(installation) = repo.installation else { return Ok(None) };
        let (client, login) = (self.app.installation(installation).await?, Some(self.app.login().await?));
        Ok(Some(Scope { sources: &self.sources, client, settings: self.sources.settings(&repo), repo, login }))
    }

    /// The same, for work that calls GitHub: it waits while the installation is paused or suspended.
    pub(super) async fn online(&self, repo: u64) -> Result<Option<Scope<'_>>> {
        let Some(scope) = self.scope(repo).await? else { return Ok(None) };
        scope.wait_if_paused()?;
        Ok(Some(scope))
    }
}

impl Scope<'_> {
    pub(super) fn wait_if_paused(&self) -> Result<()> {
        match self.now() {
            now if self.repo.suspended => Err(Later::at(now + minutes(5))),
            now if self.repo.paused_until > now => Err(Later::at(self.repo.paused_until)),
            _ => Ok(()),
        }
    }
}
