//! Learns where the App is installed, so that it needs no webhook to start and notices a removal that it missed.

use anyhow::Result;

use super::Bot;
use crate::github::model::{Installation, Repository};
use crate::github::{self, Optional};
use crate::queue::pause_until;
use crate::scope::repo_update;
use crate::store::{Cursor, Job, Priority, RepoUpdate, Task};

impl Bot {
    pub(super) async fn discover(&self) -> Result<()> {
        let store = &self.sources.store;
        // Only what was known before GitHub was asked can be missing from its answer.
        let (known, known_repos) = (store.installations(self.app.id).await?, store.repos().await?);
        let Some(installations) = self.app.installations().await.optional()? else { return Ok(()) };
        let (mut listed, mut complete) = (Vec::new(), Vec::new());
        for installation in &installations {
            let paused =
                known.iter().any(|&(id, until)| id == installation.id && until > self.now());
            if let Some(repositories) = self.read_installation(installation, paused).await? {
                complete.push(installation.id);
                listed.extend(repositories.iter().map(|repository| repository.id));
            }
        }
        for repo in known_repos.iter().filter(|repo| !listed.contains(&repo.id)) {
            if repo.installation.is_some_and(|installation| complete.contains(&installation)) {
                store.remove_repo(repo.id).await?;
            }
        }
        for (id, _) in
            known.into_iter().filter(|(id, _)| installations.iter().all(|listed| listed.id != *id))
        {
            store.remove_installation(id).await?;
        }
        Ok(())
    }

    /// An installation's repositories, if they can be listed now.
    async fn read_installation(
        &self,
        installation: &Installation,
        paused: bool,
    ) -> Result<Option<Vec<Repository>>> {
        let (store, suspended) = (&self.sources.store, installation.suspended_at.is_some());
        store.add_installation(installation.id, self.app.id).await?;
        store.describe_installation(installation.id, suspended, installation.can_rerun()).await?;
        if suspended || paused {
            return Ok(None);
        }
        let repositories = match self
            .app
            .installation(installation.id)
            .await?
            .repositories()
            .await
            .best_effort()
        {
            Err(github::Error::RateLimited { retry_after, reset }) => {
                store.pause(installation.id, pause_until(self.now(), retry_after, reset)).await?;
                None
            }
            other => other?,
        };
        for repository in repositories.iter().flatten() {
            self.adopt(installation.id, repository).await?;
        }
        Ok(repositories)
    }

    /// Records a repository, and sees to it that it is read. Returns whether it was new or changed.
    pub(super) async fn adopt(&self, installation: u64, repository: &Repository) -> Result<bool> {
        let (store, public) = (&self.sources.store, repository.private.map(|private| !private));
        let unchanged = store.repo(repository.id).await?.is_some_and(|known| {
            (known.installation, &known.name) == (Some(installation), &repository.full_name)
                && public.is_none_or(|public| public == known.public)
                && (repository.default_branch.is_none()
                    || repository.default_branch == known.default_branch)
        });
        if !unchanged {
            store.add_installation(installation, self.app.id).await?;
            store
                .save_repo(&RepoUpdate {
                    installation: Some(installation),
                    ..repo_update(repository)
                })
                .await?;
        }
        if self.options.poll.is_some()
            || store.cursor(repository.id, Cursor::Polled).await?.is_none()
        {
            store
                .ensure(Job::new(Task::Sync { repo: repository.id }, Priority::Reply, self.now()))
                .await?;
        }
        Ok(!unchanged)
    }
}
