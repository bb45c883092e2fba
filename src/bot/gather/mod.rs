//! Brings the store up to date on one pull request, from GitHub and Buildbot. It writes to neither.

mod actions;
mod builds;
mod files;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use self::actions::Runs;
use self::builds::Depth;
use super::record::{self, FRESH};
use super::{Case, Dossier, Scope};
use crate::clock::{days, minutes};
use crate::github::Optional;
use crate::github::model::{self, Comment};
use crate::reply::Marker;
use crate::store::{StoredReport, Tested};

/// How long a report is followed up.
const FOLLOW: SignedDuration = days(2);

/// A pull request as it is on GitHub now.
pub struct Thread {
    pub pull: model::Pull,
    pub dossier: Dossier,
    /// Our own comments, oldest first. Anyone can paste a marker, so the author counts too.
    pub ours: Vec<(Marker, Comment)>,
    /// Just before its comments were listed.
    pub read_at: Timestamp,
    /// When something that we wait for should be looked at again.
    pub next_look: Option<Timestamp>,
    /// A command waits for its answer.
    pub is_asked: bool,
    /// A job of the head has just failed, and its report is still about an earlier commit.
    pub awaits_report: bool,
    runs: Runs,
    change: Option<files::Change>,
}

impl Thread {
    /// Reads the pull request and its comments, and ties each report to the change that it is about.
    /// `None` if GitHub no longer has the pull request.
    pub async fn read(scope: &mut Scope<'_>, number: u64) -> Result<Option<Self>> {
        let Some(mut thread) = Self::open(scope, number).await? else { return Ok(None) };
        if let Some(repository) = &thread.pull.base.repo {
            scope.rename(repository).await?;
            thread.dossier.repo = scope.repo.clone();
        }
        thread.read_comments(scope).await?;
        thread.tie_reports(scope).await?;
        thread.catch_repeats(scope).await?;
        Ok(Some(thread))
    }

    /// Learns what a replay needs of reports that are stored already, with as few calls as possible.
    pub async fn read_past(scope: &Scope<'_>, number: u64) -> Result<()> {
        let Some(mut thread) = Self::open(scope, number).await? else { return Ok(()) };
        thread.tie_reports(scope).await?;
        thread.follow_builds(scope, Depth::NextBuild).await
    }

    /// Judges both stages, after the look-ups that their verdicts call for. `memory` is as in [`Dossier::case`].
    pub async fn judge(&mut self, scope: &Scope<'_>, memory: &crate::store::Store) -> Result<[Case; 2]> {
        self.follow_builds(scope, Depth::Watch).await?;
        let profile = &scope.settings.profile;
        let cases = self.dossier.cases(memory, profile, scope.now()).await?;
        if self.read_logs(scope, &cases[0]).await? {
            return self.dossier.cases(memory, profile, scope.now()).await;
        }
        Ok(cases)
    }

    /// Changes one report, here and in the store.
    pub async fn update(
        &mut self,
        scope: &Scope<'_>,
        position: usize,
        change: impl FnOnce(&mut StoredReport),
    ) -> Result<()> {
        let report = &mut self.dossier.reports[position];
        let before = report.clone();
        change(report);
        scope.store().update_report(scope.repo.id, &before, report).await
    }

    /// Our comment with this marker, if it stands on the thread.
    pub fn own(&self, marker: &Marker) -> Option<&Comment> {
        self.ours.iter().find(|(known, _)| known == marker).map(|(_, comment)| comment)
    }

    /// The positions of the reports that `wanted` accepts.
    pub fn positions(&self, wanted: impl Fn(&StoredReport) -> bool) -> Vec<usize> {
        self.dossier.reports.iter().enumerate().filter(|(_, report)| wanted(report)).map(|(at, _)| at).collect()
    }

    async fn open(scope: &Scope<'_>, number: u64) -> Result<Option<Self>> {
        let read_at = scope.now();
        let Some(pull) = scope.github().pull(number).await.optional()? else {
            scope.store().remove_pull(scope.repo.id, number).await?;
            return Ok(None);
        };
        scope.record_pull(&pull, false).await?;
        let mut dossier = Dossier::load(scope.store(), &scope.repo, number).await?;
        if dossier.pull.head.as_ref() != Some(&pull.head.sha) {
            (dossier.pull.head, dossier.pull.pushed_at) = (Some(pull.head.sha.clone()), None);
        }
        Ok(Some(Self {
            pull,
            dossier,
            ours: Vec::new(),
            read_at,
            next_look: None,
            is_asked: false,
            awaits_report: false,
            runs: Runs::Unread,
            change: None,
        }))
    }

    /// The thread decides which reports stand: events can be missed, and come in any order.
    async fn read_comments(&mut self, scope: &Scope<'_>) -> Result<()> {
        let number = self.dossier.number;
        // Our comments show under another login once the App is renamed.
        let posted = scope.store().posted(scope.repo.id, number).await?;
        let keep = |it: &Comment| scope.is_us(&it.user.login) || posted.contains(&it.id) || scope.is_report(it);
        let mut comments = scope.github().comments(number, keep).await?;
        // The list can lag behind an event, so a report is given up only when GitHub says so of that very comment.
        for report in self.dossier.reports.iter().filter(|report| report.standing) {
            let is_abreast = |it: &Comment| it.updated_at >= report.at || report.says(&it.body);
            if !comments.iter().any(|it| it.id == report.comment && is_abreast(it)) {
                comments.retain(|it| it.id != report.comment);
                comments.extend(scope.github().comment(report.comment).await.optional()?.filter(keep));
            }
        }
        let (reports, ours): (Vec<_>, Vec<_>) = comments.into_iter().partition(|comment| scope.is_report(comment));
        self.ours = ours.into_iter().filter_map(|comment| Some((Marker::of(&comment.body)?, comment))).collect();
        let known: Vec<_> = self.dossier.reports.iter().map(|report| report.id).collect();
        let new =
            |comment: &Comment| record::new_report(number, comment, comment.updated_at >= self.read_at - FRESH, None);
        scope.store().save_reports(scope.repo.id, &Vec::from_iter(reports.iter().map(new))).await?;
        self.dossier.reports = scope.store().reports(scope.repo.id, number).await?;
        let shown = |comment: &Comment| {
            self.dossier.reports.iter().rposition(|report| report.comment == comment.id && report.says(&comment.body))
        };
        let standing: Vec<_> = reports.iter().filter_map(shown).collect();
        // A report that an event brought while we read is left to the run that this event has asked for.
        for position in self.positions(|report| known.contains(&report.id)).into_iter().chain(standing.clone()) {
            self.update(scope, position, |report| report.standing = standing.contains(&position)).await?;
        }
        Ok(())
    }

    /// Gives each failed report the files that it was about, while they can still be read.
    async fn tie_reports(&mut self, scope: &Scope<'_>) -> Result<()> {
        for position in self.positions(|report| report.failed() && report.after_merge() && report.head().is_none()) {
            self.tie_to_head(scope, position, None, self.pull.merged_at).await?;
        }
        self.tie_premerge(scope).await
    }

    async fn tie_to_head(
        &mut self,
        scope: &Scope<'_>,
        position: usize,
        job: Option<u64>,
        base_at: Option<Timestamp>,
    ) -> Result<()> {
        let change = match self.change.take() {
            Some(change) => change,
            None => files::Change::read(scope, &self.pull).await?,
        };
        self.update(scope, position, |report| {
            report.tested = Some(Tested { job, base_at, ..change.tested.clone() });
            report.patches = change.patches.clone();
        })
        .await?;
        self.change = Some(change);
        Ok(())
    }

    /// Asks for another look after a pause that grows with the time since `began`. False once that is too long ago.
    fn look_again(&mut self, scope: &Scope<'_>, began: Timestamp, longest: SignedDuration) -> bool {
        let age = scope.now().duration_since(began);
        if age < FOLLOW {
            self.look_at(scope.now() + (age / 2).clamp(minutes(2), longest).min(FOLLOW - age));
        }
        age < FOLLOW
    }

    fn look_at(&mut self, time: Timestamp) {
        self.next_look = Some(self.next_look.map_or(time, |earlier| earlier.min(time)));
    }
}
