//! Reads a watched branch: its commits in order, the reverts among them, and their files.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use anyhow::Result;
use futures_util::future::try_join_all;
use jiff::{SignedDuration, Timestamp};

use super::{Duty, Scope};
use crate::clock::days;
use crate::github::{self, Optional, model};
use crate::model::{Commit, Pull, TICK};
use crate::prose::titles;
use crate::store::Cursor;
use crate::text::head;

/// A commit's date can be this much before it lands, as after a slow merge queue.
const LONGEST_LAG: SignedDuration = days(2);
/// One verdict needs the commits around a run, and not all that have landed since.
const SPAN_FOR_A_CHECK: SignedDuration = days(2);
const PAGES_FOR_A_CHECK: usize = 5;
const MESSAGE_BYTES: usize = 2000;
/// GitHub lists no more of one commit's files at once.
const LISTED_FILES: usize = 300;
/// How many commits' files are read side by side.
const AT_ONCE: u32 = 8;

impl Scope<'_> {
    /// Makes the stored commits of the default branch reach from `since` to its tip.
    pub async fn read_commits(&self, since: Timestamp) -> Result<()> {
        let (store, repo, began) = (self.store(), self.repo.id, self.now());
        let stored_since =
            store.cursor(repo, Cursor::CommitsSince).await?.filter(|it| *it <= since);
        let last_read = store.cursor(repo, Cursor::Commits).await?;
        let from = last_read.map_or(since, |last| last.min(since));
        let listed = match stored_since.and(last_read) {
            Some(last_read) => {
                let mut listed = self.list_new_commits(last_read - LONGEST_LAG).await?;
                // The last page reaches back further than anyone asked.
                let is_older =
                    |commit: &mut model::Commit| commit.commit.committer.date < stored_since;
                while listed.pop_if(is_older).is_some() {}
                listed
            }
            None => self.list_commits(self.github().commits(None, Some(from)), usize::MAX).await?,
        };
        self.store_commits(None, &listed).await?;
        self.record_reverts_among(&listed).await?;
        let cursors =
            [(Cursor::Commits, began), (Cursor::CommitsSince, stored_since.unwrap_or(from))];
        store.move_cursors(repo, &cursors).await
    }

    /// The same for any watched branch.
    pub async fn read_commits_of(&self, line: Option<&str>, since: Timestamp) -> Result<()> {
        match line {
            _ if self.sources.duty != Duty::Database => {
                let span = since..=since + SPAN_FOR_A_CHECK;
                self.read_commits_within(line, span, PAGES_FOR_A_CHECK).await
            }
            None => self.read_commits(since).await,
            Some(_) => {
                let route = self.github().commits(line, Some(since));
                self.store_commits(line, &self.list_commits(route, usize::MAX).await?).await
            }
        }
    }

    /// Stores a few pages of a branch's commits, from the end of a span backwards.
    pub async fn read_commits_within(
        &self,
        line: Option<&str>,
        span: RangeInclusive<Timestamp>,
        pages: usize,
    ) -> Result<()> {
        let listed = self.list_commits(self.github().commits_within(line, span), pages).await?;
        self.store_commits(line, &listed).await?;
        if line.is_none() { self.record_reverts_among(&listed).await } else { Ok(()) }
    }

    /// Stores the last commit that a line has in common with another commit, and returns its hash.
    pub async fn merge_base(&self, line: Option<&str>, sha: &str) -> Result<Option<String>> {
        let branch = line.or(self.repo.default_branch.as_deref()).unwrap_or("HEAD");
        let compared = self.github().compare(branch, sha).await.best_effort()?;
        let Some(base) = compared.and_then(|it| it.merge_base_commit) else { return Ok(None) };
        self.store_commits(line, std::slice::from_ref(&base)).await?;
        Ok(Some(base.sha))
    }

    async fn store_commits(&self, line: Option<&str>, listed: &[model::Commit]) -> Result<()> {
        if listed.is_empty() {
            return Ok(());
        }
        let parent_at = self.parent_of(listed).await?.map(|parent| parent.at);
        self.store().add_commits(self.repo.id, &in_order(listed, line, parent_at, self.now())).await
    }

    /// Reads the files of a few commits near a failure. Returns whether more may be left.
    pub async fn read_commit_files(&self) -> Result<bool> {
        let shas = self.store().commits_without_files(self.repo.id, AT_ONCE).await?;
        self.read_files_of(&shas).await?;
        Ok(shas.len() == AT_ONCE as usize)
    }

    /// Reads the files of these commits side by side.
    pub async fn read_files_of(&self, shas: &[String]) -> Result<()> {
        let read = |sha: String| async move {
            let files = match self.github().commit(&sha).await.optional() {
                Err(github::Error::Refused { .. }) => None,
                // GitHub gives up on a very large commit each time. In an outage it shows no
                // repository either.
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
        let files = try_join_all(shas.iter().cloned().map(read)).await?;
        if !files.is_empty() {
            self.store().save_commit_files(self.repo.id, &files).await?;
        }
        Ok(())
    }

    /// Up to this many pages, newest first.
    async fn list_commits(&self, route: String, pages: usize) -> Result<Vec<model::Commit>> {
        let (mut listed, mut next) = (Vec::new(), Some(route));
        for _ in 0..pages {
            let Some(route) = next.take() else { break };
            next = self.add_page(&route, &mut listed).await?;
        }
        Ok(listed)
    }

    /// The default branch's commits from its tip back to those that an earlier reading had. GitHub
    /// filters by a commit's date and not by when it landed, so no date is asked for.
    async fn list_new_commits(&self, oldest: Timestamp) -> Result<Vec<model::Commit>> {
        let (mut listed, mut next) = (Vec::new(), Some(self.github().commits(None, None)));
        loop {
            let Some(route) = next.take() else { return Ok(listed) };
            next = self.add_page(&route, &mut listed).await?;
            let Some(&last) = first_parents(&listed).last() else { continue };
            let is_too_old = last.commit.committer.date.is_some_and(|date| date < oldest);
            if is_too_old
                || self.parent_of(&listed).await?.is_some_and(|it| it.at <= oldest + LONGEST_LAG)
            {
                return Ok(listed);
            }
        }
    }

    /// Returns the route of the next page.
    async fn add_page(
        &self,
        route: &str,
        listed: &mut Vec<model::Commit>,
    ) -> Result<Option<String>> {
        let is_refusal = |error: &anyhow::Error| {
            matches!(error.downcast_ref(), Some(github::Error::Refused { .. }))
        };
        let page = match self.page(route).await {
            // An empty repository answers 409, and one whose contents we may not read 403.
            Err(error) if is_refusal(&error) => None,
            other => other?,
        };
        let Some(page) = page else { return Ok(None) };
        listed.extend(page.items);
        Ok(page.next)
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
                reverts.extend(reverted.and_then(|it| it.change.number).map(|number| (number, at)));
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

/// Oldest first, each later than its parent. Whoever writes a commit chooses its date, so none may
/// be after `now`.
fn in_order(
    listed: &[model::Commit],
    line: Option<&str>,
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
        commits.push(Commit {
            sha: listed.sha.clone(),
            parent,
            line: line.map(str::to_owned),
            at,
            change,
        });
    }
    commits
}
