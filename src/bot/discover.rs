//! Learns where the App is installed, so that it needs no webhook to start and notices a removal
//! that it missed. The same lists confirm which repositories are public.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::{Bot, absence};
use crate::clock::minutes;
use crate::github::model::{Installation, Repository};
use crate::github::{self, Optional};
use crate::queue::pause_until;
use crate::scope::repo_update;
use crate::store::{Cursor, Job, Priority, RepoUpdate, StoredRepo, Task};

/// Also with polling off, since a repository that is not confirmed for an hour counts as private.
const LONGEST_INTERVAL: SignedDuration = minutes(30);

impl Bot {
    pub(super) fn discovery_interval(&self) -> SignedDuration {
        self.options.poll.map_or(LONGEST_INTERVAL, |poll| poll.min(LONGEST_INTERVAL))
    }

    /// Returns when to look again.
    pub(super) async fn discover(&self) -> Result<Timestamp> {
        let store = &self.sources.store;
        // Only what was known before GitHub was asked can be missing from its answer.
        let (known, known_repos) = (store.installations(self.app.id).await?, store.repos().await?);
        let installations = self.app.installations().await?;
        let is_listed = |id: u64| installations.iter().any(|listed| listed.id == id);
        let gone = Vec::from_iter(known.iter().map(|&(id, _)| id).filter(|&id| !is_listed(id)));
        // The installations of which we know every repository.
        let (mut complete, mut listed) = (gone.clone(), Vec::new());
        for installation in &installations {
            let paused =
                known.iter().any(|&(id, until)| id == installation.id && until > self.now());
            if let Some(repositories) = self.read_installation(installation, paused).await? {
                complete.push(installation.id);
                listed.extend(repositories);
            }
        }
        let is_missing = |repo: &&StoredRepo| {
            !listed.contains(&repo.id) && repo.installation.is_some_and(|id| complete.contains(&id))
        };
        let mut next = self.now() + self.discovery_interval();
        for repo in known_repos.iter().filter(is_missing) {
            next =
                next.min(absence::repo_is_missing(store, repo, self.now()).await?.unwrap_or(next));
        }
        for installation in gone {
            store.remove_installation_if_empty(installation).await?;
        }
        for repository in store.detach_from_other_apps(self.app.id).await? {
            tracing::warn!(repository, "only an earlier App was installed here; the data stays");
        }
        Ok(next)
    }

    /// The ids of an installation's repositories, if they can be listed now.
    async fn read_installation(
        &self,
        installation: &Installation,
        paused: bool,
    ) -> Result<Option<Vec<u64>>> {
        let (store, id) = (&self.sources.store, installation.id);
        let suspended = installation.suspended_at.is_some();
        store.add_installation(id, self.app.id).await?;
        store.describe_installation(id, suspended, installation.can_rerun()).await?;
        if store.save_grants(id, &installation.grants).await? {
            // It may have been granted the permission that they lacked.
            store.retry_failed_jobs(id).await?;
        }
        if suspended || paused {
            return Ok(None);
        }
        let repositories = match self.app.installation(id).await?.repositories().await.best_effort()
        {
            Err(github::Error::RateLimited { retry_after, reset }) => {
                store.pause(id, pause_until(self.now(), retry_after, reset)).await?;
                None
            }
            other => other?,
        };
        let Some(repositories) = repositories else { return Ok(None) };
        for repository in &repositories {
            self.adopt(id, repository).await?;
        }
        let ids = Vec::from_iter(repositories.iter().map(|repository| repository.id));
        store.confirm_repos(&ids).await?;
        Ok(Some(ids))
    }

    /// Records a repository, and sees to it that it is read. Returns whether it was new or changed.
    pub(super) async fn adopt(&self, installation: u64, repository: &Repository) -> Result<bool> {
        let (store, repo) = (&self.sources.store, repository.id);
        let update = RepoUpdate { installation: Some(installation), ..repo_update(repository) };
        let is_news = store.repo(repo).await?.is_none_or(|known| update.changes(&known));
        if is_news {
            store.add_installation(installation, self.app.id).await?;
            store.save_repo(&update).await?;
        }
        if self.options.poll.is_some() || store.cursor(repo, Cursor::Polled).await?.is_none() {
            store.ensure(Job::new(Task::Sync { repo }, Priority::Reply, self.now())).await?;
        }
        Ok(is_news)
    }
}
