//! `file_after`: files the incidents that keep hitting pull requests and that no issue is about.

use std::cmp::Reverse;

use anyhow::Result;

use super::Filing;
use crate::bot::Bot;
use crate::bot::record::LIVE;
use crate::bot::writer::Writer;
use crate::clock::days;
use crate::incident::IncidentKind;
use crate::incident::summary::{State, Summary};
use crate::model::windows::MEMORY;
use crate::store::{JobEnd, Lease};

impl Bot {
    /// One job for a repository, so that replicas cannot pass the daily cap together.
    pub(in crate::bot) async fn file_unasked(&self, repo: u64, lease: &Lease) -> Result<JobEnd> {
        let Some(scope) = self.online(repo).await? else { return Ok(JobEnd::Done) };
        let (writer, store, now) = (self.writer(&scope, lease), scope.store(), self.now());
        let Some(enough) = scope.settings.file_after.filter(|_| writer.is_live()) else {
            return Ok(JobEnd::Done);
        };
        // Many authors make the same mistake, so a failure of unknown kind is no matter for an
        // issue.
        let is_due = |incident: &Summary| {
            let is_ongoing =
                incident.kind != IncidentKind::Unknown && incident.state(now) == State::Active;
            is_ongoing && incident.issue.is_none() && incident.pulls.len() >= enough.get()
        };
        let mut due = Vec::new();
        // What waits for tomorrow's allowance is two days old by then.
        for part in store.incidents(repo, now - LIVE * 2).await? {
            due.extend(store.incident(repo, part.id).await?.filter(is_due));
        }
        due.sort_by_key(|incident| Reverse(incident.pulls.len()));
        for incident in due {
            let filed = store.filed_unasked(repo, now - days(1)).await?;
            if filed.len() >= scope.settings.file_per_day {
                return Ok(filed
                    .first()
                    .map_or(JobEnd::Done, |&first| JobEnd::again_at(first + days(1))));
            }
            if !writer.file_if_untracked(incident).await? {
                break;
            }
        }
        Ok(JobEnd::Done)
    }
}

impl Writer<'_> {
    /// A closed issue counts as a tracker too: it is told that its failure is back. Returns false
    /// if the repository takes no issues from us.
    async fn file_if_untracked(&self, incident: Summary) -> Result<bool> {
        let (store, repo) = (self.scope.store(), self.scope.repo.id);
        let _turn = self.filing.lock().await;
        let mut example = None;
        for cause in store.causes_of(repo, incident.id).await? {
            let parts = store.incidents_of(repo, cause, self.scope.now() - MEMORY).await?;
            let Some(part) = parts.iter().find(|part| part.id == incident.id) else { continue };
            let Some((mut run, failure)) = store.example_of(repo, cause).await? else { continue };
            if !self.scope.issues_about(&failure, part).await?.is_empty() {
                return Ok(true);
            }
            // The cause's latest run may belong to another builder's outage.
            (run.source, run.job) = (part.latest.source.clone(), part.latest.job);
            example = example.or(Some((run, failure)));
        }
        let Some((run, failure)) = example else { return Ok(true) };
        let filing = Filing::new(self.scope, &run, &failure, Some(incident), None).await?;
        Ok(self.filed_already(&filing).await?.is_some()
            || self.open_issue(&filing).await?.is_some())
    }
}
