//! What to do when GitHub stops showing a repository, a pull request or an issue.
//!
//! GitHub's answer may be wrong, so the thing is hidden at once and asked for again. Its data is
//! deleted only when it has been missing for a week.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use crate::clock::{hours, seconds};
use crate::github::Optional;
use crate::scope::Scope;
use crate::store::{Absence, JobEnd, Priority, Store, StoredRepo, Subject, Task};

const DAYS_UNTIL_DELETION: u64 = 7;
/// The pause between two checks grows from the one to the other.
const SHORTEST_PAUSE: SignedDuration = seconds(30);
const LONGEST_PAUSE: SignedDuration = hours(6);

impl Absence {
    fn is_final(self) -> bool {
        self.days >= DAYS_UNTIL_DELETION
    }

    /// Whether the answer that has just come is a second one, and not part of the same hiccup.
    pub(super) fn is_repeated(self, now: Timestamp) -> bool {
        now >= self.since + SHORTEST_PAUSE
    }

    pub(super) fn next_check(self, now: Timestamp) -> Timestamp {
        now + (now.duration_since(self.since) / 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
    }
}

/// Hides or deletes a repository that its installation does not list. Returns when to check again.
pub(super) async fn repo_is_missing(
    store: &Store,
    repo: &StoredRepo,
    now: Timestamp,
) -> Result<Option<Timestamp>> {
    let absence = store.note_absence(repo.id, Subject::Repo).await?;
    if absence.is_final() {
        tracing::warn!(repository = repo.name, "deleting a repository that GitHub does not list");
        store.remove_repo(repo.id).await?;
        return Ok(None);
    }
    if repo.missing_since.is_none() {
        tracing::warn!(repository = repo.name, "hiding a repository that GitHub does not list");
    }
    Ok(Some(absence.next_check(now)))
}

impl Scope<'_> {
    /// Hides or deletes a pull request that GitHub does not show. Returns when to check again.
    pub(super) async fn pull_is_missing(&self, number: u64) -> Result<Option<Timestamp>> {
        let absence = self.note_missing(number).await?;
        if !absence.is_final() {
            return Ok(Some(absence.next_check(self.now())));
        }
        self.store().remove_pull(self.repo.id, number).await?;
        self.store().end_absence(self.repo.id, Subject::Thread(number)).await?;
        Ok(None)
    }

    /// Hides an issue that GitHub does not show, and has its job check again.
    pub(super) async fn issue_is_missing(&self, number: u64) -> Result<Absence> {
        let (store, repo) = (self.store(), self.repo.id);

        let absence = self.note_missing(number).await?;
        store.set_issue_hidden(repo, number, true).await?;
        self.enqueue(Task::Issue { repo, number }, Priority::Hindsight, self.now()).await?;
        Ok(absence)
    }

    /// Asks again for an issue that is hidden. Returns how its job ends if it is still missing.
    pub(super) async fn check_hidden_issue(&self, number: u64) -> Result<Option<JobEnd>> {
        let (store, repo, subject) = (self.store(), self.repo.id, Subject::Thread(number));
        if !store.is_absent(repo, subject).await? {
            return Ok(None);
        }
        if self.github().issue(number).await.optional()?.is_some() {
            store.set_issue_hidden(repo, number, false).await?;
        } else {
            let absence = self.note_missing(number).await?;
            if !absence.is_final() {
                return Ok(Some(JobEnd::again_at(absence.next_check(self.now()))));
            }
            store.remove_issue(repo, number).await?;
        }
        store.end_absence(repo, subject).await?;
        Ok(None)
    }

    async fn note_missing(&self, number: u64) -> Result<Absence> {
        let (store, subject, repository) = (self.store(), Subject::Thread(number), &self.repo.name);
        if !store.is_absent(self.repo.id, subject).await? {
            tracing::warn!(repository, number, "hiding a thread that GitHub does not show");
        }
        let absence = store.note_absence(self.repo.id, subject).await?;
        if absence.is_final() {
            tracing::warn!(repository, number, "deleting a thread that GitHub does not show");
        }
        Ok(absence)
    }
}
