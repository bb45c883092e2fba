//! Reads the default branch: its commits in order, the reverts among them, and their files.

use std::collections::HashMap;

use anyhow::Result;
use futures_util::future::try_join_all;
use jiff::{SignedDuration, Timestamp};

use super::Scope;
use crate::clock::{days, minutes};
use crate::github::{self, Optional, model};
use crate::model::{Commit, Pull, TICK};
use crate::prose::titles;
use crate::store::Cursor;
use crate::text::head;

/// A commit's date can be well before its push.
const USUAL_LAG: SignedDuration = minutes(20);
const LONGEST_LAG: SignedDuration = days(2);
const MESSAGE_BYTES: usize = 2000;
/// GitHub lists no more of one commit's files at once.
const LISTED_FILES: usize = 300;
/// How many commits' files are read side by side.
const AT_ONCE: u32 = 8;

impl Scope<'_> {
    /// Makes the stored commits reach from `since` to the tip.
    pub async fn read_commits(&self, since: Timestamp) -> Result<()> {
        let (store, repo, began) = (self.store(), self.repo.id, self.now());
        let stored_since =
            store.cursor(repo, Cursor::CommitsSince).await?.filter(|stored| *stored <= since);
        let last_read = store.cursor(repo, Cursor::Commits).await?;
        let from = if stored_since.is_some() {
            last_read.unwrap_or(since)
        } else {
            last_read.map_or(since, |it| it.min(since))
        };
        let mut listed = self.list_commits(from - USUAL_LAG).await?;
        let mut parent = self.parent_of(&listed).await?;
        if parent.is_none() && !listed.is_empty() && stored_since.is_some() {
            listed = self.list_commits(from - LONGEST_LAG).await?;
            parent = self.parent_of(&listed).await?;
        }
        let commits = in_order(&listed, parent.map(|parent| parent.at), began);
        store.add_commits(repo, &commits).await?;
        self.record_reverts_among(&listed).await?;
        store
            .move_cursors(
                repo,
                &[(Cursor::Commits, began), (Cursor::CommitsSince, stored_since.unwrap_or(from))],
            )
            .await
    }

    /// Reads the files of a few commits near a failure. Returns whether more may be left.
    pub async fn read_commit_files(&self) -> Result<bool> {
        let shas = self.store().commits_without_files(self.repo.id, AT_ONCE).await?;
        let read = |sha: String| async move {
            let files = match self.github().commit(&sha).await.optional() {
                Err(github::Error::Refused { .. }) => None,
                // GitHub gives up on a very large commit each time. In an outage it shows no repository either.
                Err(github::Error::Unclear { .. }) => {
                    self.github().describe().await?;
                    self.github().commit(&sha).await.best_effort()?.map(|commit| commit.files)
                }
                other => other?.map(|commit| commit.files),
            };
            let whole = files.filter(|files| files.len() < LISTED_FILES).unwrap_or_default();
            let names = whole
                .into_iter()
                .flat_map(|file| [Some(file.filename), file.previous_filename])
                .flatten();
            anyhow::Ok((sha, names.collect()))
        };
        let files = try_join_all(shas.into_iter().map(read)).await?;
        if !files.is_empty() {
            self.store().save_commit_files(self.repo.id, &files).await?;
        }
        Ok(files.len() == AT_ONCE as usize)
    }

    /// Newest first.
    async fn list_commits(&self, since: Timestamp) -> Result<Vec<model::Commit>> {
        Ok(match self.github().commits(since).await.optional() {
            // An empty repository answers 409, and one whose contents we may not read 403.
            Err(github::Error::Refused { .. }) => Vec::new(),
            other => other?.unwrap_or_default(),
        })
    }

    /// The stored commit that the oldest of the listed ones builds on.
    async fn parent_of(&self, listed: &[model::Commit]) -> Result<Option<Commit>> {
        match first_parents(listed).last().and_then(|oldest| oldest.parents.first()) {
            Some(parent) => self.store().commit(self.repo.id, &parent.sha).await,
            None => Ok(None),
        }
    }

    /// Not all reverts come as pull requests, and some name their commit by its hash alone.
    async fn record_reverts_among(&self, listed: &[model::Commit]) -> Result<()> {
        let mut reverts = Vec::new();
        for commit in listed.iter().map(|commit| &commit.commit) {
            let Some(at) = commit.committer.date else { continue };
            let (title, body) = commit.title_and_body();
            reverts.extend(titles::reverted(title, body).into_iter().map(|number| (number, at)));
            for sha in Vec::from_iter(titles::reverted_commits(title, body)) {
                let reverted = self.store().commit(self.repo.id, sha).await?;
                reverts.extend(
                    reverted.and_then(|reverted| reverted.change.number).map(|number| (number, at)),
                );
            }
        }
        self.store().save_reverts(self.repo.id, &reverts).await
    }
}

/// The branch's own commits from its tip back, without those that a merge brought in.
fn first_parents(listed: &[model::Commit]) -> Vec<&model::Commit> {
    let by_sha: HashMap<_, _> = listed.iter().map(|commit| (&commit.sha, commit)).collect();
    let chain = std::iter::successors(listed.first(), |commit| {
        by_sha.get(&commit.parents.first()?.sha).copied()
    });
    chain.take(listed.len()).collect()
}

/// Oldest first, each later than its parent. Whoever writes a commit chooses its date, so none may be after `now`.
fn in_order(
    listed: &[model::Commit],
    mut parent_at: Option<Timestamp>,
    now: Timestamp,
) -> Vec<Commit> {
    let mut commits = Vec::new();
    for listed in first_parents(listed).into_iter().rev() {
        let dated = listed.commit.committer.date.map(|date| date.min(now));
        let at = dated.max(parent_at.map(|at| at + TICK)).unwrap_or(now);
        parent_at = Some(at);
        let (title, body) = listed.commit.title_and_body();
        let change = Pull {
            number: titles::pull_number(title),
            title: head(title, MESSAGE_BYTES).to_owned(),
            body: head(body.trim(), MESSAGE_BYTES).to_owned(),
            author: listed.author(),
            ..Pull::default()
        };
        let parent = listed.parents.first().map(|parent| parent.sha.clone());
        commits.push(Commit { sha: listed.sha.clone(), parent, at, change });
    }
    commits
}
