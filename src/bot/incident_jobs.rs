//! Who else must hear of an incident's news: its issues, a culprit that CI did not tell, and
//! `file_after`.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::issues::BETWEEN_EDITS;
use super::record::LIVE;
use crate::clock::minutes;
use crate::incident::IncidentKind;
use crate::incident::keys::Key;
use crate::incident::summary::Summary;
use crate::model::{Issue, RunId};
use crate::settings::Settings;
use crate::store::{Job, Priority, Store, Task};

/// Filing waits this long, so that the other tests of a break have come in.
const BEFORE_FILING: SignedDuration = minutes(5);

/// A proved culprit that CI did not tell, with each builder's first red run.
pub struct Untold {
    pub pull: u64,
    pub runs: Vec<RunId>,
}

/// Those whom one cause concerns.
pub struct Audience {
    culprits: Vec<Untold>,
    /// By number: whether the issue is closed, and its failure may be back.
    issues: BTreeMap<u64, bool>,
}

impl Audience {
    pub fn of_culprits(culprits: Vec<Untold>) -> Self {
        Self { culprits, issues: BTreeMap::new() }
    }

    pub fn add_issue(&mut self, issue: &Issue, part: &Summary, now: Timestamp) {
        let may_be_back =
            issue.closed_at.is_some_and(|closed| part.last_seen > closed.max(now - LIVE));
        *self.issues.entry(issue.number).or_default() |= may_be_back;
    }

    /// The jobs to queue once `parts` are stored. They do not depend on what has changed, so a
    /// crash loses none.
    pub async fn jobs(
        mut self,
        store: &Store,
        repo: u64,
        settings: &Settings,
        (cause, parts): (Key, &[Summary]),
        now: Timestamp,
    ) -> Result<Vec<Job>> {
        let mut jobs = Vec::new();
        for Untold { pull, runs } in self.culprits.iter().filter(|_| settings.tell_culprits) {
            let is_new = store.add_culprit(repo, *pull, cause, runs).await?;
            if is_new || store.said(repo, *pull).await?.iter().all(|said| !said.merged) {
                jobs.push(Job::new(Task::Pull { repo, number: *pull }, Priority::Reply, now));
            }
        }
        let untracked =
            || parts.iter().filter(|part| part.issue.is_none() && part.last_seen > now - LIVE);
        // A test that joins a break belongs to the issue of the others.
        for part in untracked().filter(|part| part.kind == IncidentKind::Break) {
            for number in store.issues_of(repo, part.id).await? {
                self.issues.entry(number).or_default();
            }
        }
        for (number, may_be_back) in self.issues {
            let at = match store.followed(repo, number).await? {
                _ if may_be_back => now,
                Some(followed) => {
                    followed.shown_at.map_or(now, |shown| now.max(shown + BETWEEN_EDITS))
                }
                None => continue,
            };
            jobs.push(Job::new(Task::Issue { repo, number }, Priority::Hindsight, at));
        }
        if settings.file_after.is_some() && untracked().any(|part| !part.pulls.is_empty()) {
            jobs.push(Job::new(Task::File { repo }, Priority::Hindsight, now + BEFORE_FILING));
        }
        Ok(jobs)
    }
}
