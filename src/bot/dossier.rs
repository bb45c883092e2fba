//! Builds the facts of a pull request from the store alone, and judges its reports.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;

use crate::profile::Profile;
use crate::reply::{Stage, Withdrawal};
use crate::report::{Kind, Outcome};
use crate::store::{Store, StoredPull, StoredRepo, StoredReport};
use crate::verdict::keys::{self, Key};
use crate::verdict::{self, Correction, Facts, Findings, Judged, Pull, Sighting, Verdict};

/// All that is stored of one pull request.
pub struct Dossier {
    pub repo: StoredRepo,
    pub number: u64,
    pub pull: StoredPull,
    /// Every version, oldest first.
    pub reports: Vec<StoredReport>,
}

/// The failures that stand on one stage of a pull request, judged.
pub struct Case {
    pub stage: Stage,
    /// Where each of `judged` is in [`Dossier::reports`].
    pub positions: Vec<usize>,
    pub judged: Vec<Judged>,
}

impl Case {
    pub fn verdict(&self) -> Option<Verdict> {
        verdict::overall(&self.judged)
    }
}

impl Dossier {
    pub async fn load(store: &Store, repo: &StoredRepo, number: u64) -> Result<Self> {
        let mut pull = store.pull(repo.id, number).await?.unwrap_or_default();
        pull.about.number = Some(number);
        Ok(Self { repo: repo.clone(), number, pull, reports: store.reports(repo.id, number).await? })
    }

    /// Whether it is a failure of the pull request as it is now.
    pub fn is_current(&self, report: &StoredReport) -> bool {
        report.standing && report.failed() && !self.is_outdated(report)
    }

    fn is_outdated(&self, report: &StoredReport) -> bool {
        report.is_outdated_by(self.pull.head.as_deref())
    }

    /// Why no failure stands on a stage.
    pub fn withdrawal(&self, stage: Stage) -> Withdrawal {
        let mut standing =
            self.reports.iter().filter(|report| report.standing && Stage::of(&report.report.source) == stage);
        if standing.clone().any(StoredReport::failed) {
            Withdrawal::NewPush
        } else if standing.any(|report| report.report.outcome == Outcome::Passed) {
            Withdrawal::Passed
        } else {
            Withdrawal::Deleted
        }
    }

    /// Judges a stage's current reports. `memory` holds the issues and the other pull requests.
    pub async fn case(&self, memory: &Store, stage: Stage, profile: &Profile, now: Timestamp) -> Result<Case> {
        let mut case = Case { stage, positions: Vec::new(), judged: Vec::new() };
        for (position, report) in self.reports.iter().enumerate() {
            if Stage::of(&report.report.source) == stage && self.is_current(report) {
                let facts = self.facts(memory, report, now, Timestamp::MAX).await?;
                case.positions.push(position);
                case.judged.push(verdict::judge(report.report.clone(), facts, profile));
            }
        }
        Ok(case)
    }

    /// Both stages, the one before the merge first.
    pub async fn cases(&self, memory: &Store, profile: &Profile, now: Timestamp) -> Result<[Case; 2]> {
        Ok([
            self.case(memory, Stage::Premerge, profile, now).await?,
            self.case(memory, Stage::Merged, profile, now).await?,
        ])
    }

    /// The facts around one report. Reports and issues that came after `until` are left out.
    pub async fn facts(
        &self,
        memory: &Store,
        report: &StoredReport,
        now: Timestamp,
        until: Timestamp,
    ) -> Result<Facts> {
        let (sighting_keys, issue_keys) = self.keys(report);
        let mut history = memory.sightings(self.repo.id, self.number, &sighting_keys, report.at, until).await?;
        let own = self.reports.iter().filter(|other| other.id != report.id && other.failed() && other.at <= until);
        history.extend(own.map(|other| self.sighting(other)));
        let corrections = self.pull.corrections.iter().filter(|it| self.had_failed_by(report, it.at));
        let corrections: Vec<_> = corrections.map(|it| as_it_covers(it, report)).collect();
        let mut issues = memory.issues(self.repo.id, &issue_keys, until).await?;
        for number in corrections.iter().filter_map(|correction| correction.issue) {
            if issues.iter().all(|issue| issue.number != number) {
                issues.extend(memory.issue(self.repo.id, number).await?);
            }
        }
        let followed = report.followed.clone();
        Ok(Facts {
            at: Some(report.at),
            now: Some(now.max(report.at)),
            repository: Some(self.repo.name.clone()),
            pull_request: Pull { patches: report.patches.clone(), ..self.tested(report) },
            issues,
            history,
            findings: Findings {
                corrections,
                log: followed.log,
                later_builds: followed.later_builds,
                watching: followed.watching,
                passed_on_rerun: report.passed_on_rerun,
            },
        })
    }

    /// The keys under which a report's sightings, and its issues, are looked up.
    pub fn keys(&self, report: &StoredReport) -> (BTreeSet<Key>, BTreeSet<Key>) {
        let (source, pull) = (&report.report.source, self.tested(report));
        (
            report.failures().flat_map(|failure| keys::sighting_wanted(source, failure, &pull)).collect(),
            report.failures().flat_map(|failure| keys::issue_wanted(source, failure)).collect(),
        )
    }

    /// Whether the report's commit had a report by then. A correction says nothing of a commit that came after it.
    fn had_failed_by(&self, report: &StoredReport, time: Option<Timestamp>) -> bool {
        self.reports.iter().any(|other| other.failed() && Some(other.at) <= time && other.head() == report.head())
    }

    fn tested(&self, report: &StoredReport) -> Pull {
        let about = Pull { pushed_since: self.is_outdated(report), ..self.pull.about.clone() };
        report.tested.clone().unwrap_or_default().of(about)
    }

    fn sighting(&self, report: &StoredReport) -> Sighting {
        Sighting {
            at: Some(report.at),
            pull_request: Arc::new(self.tested(report)),
            report: report.report.clone(),
            comment_id: Some(report.comment),
            passed_on_rerun: report.passed_on_rerun,
            corrections: self.pull.corrections.clone(),
        }
    }
}

/// A correction follows a named failure into later reports of its commit, but not a bare step, which could be anything.
fn as_it_covers(correction: &Correction, report: &StoredReport) -> Correction {
    let mut correction = correction.clone();
    if let Some(covers) = correction.covers.as_mut().filter(|_| correction.at < Some(report.at)) {
        for subject in report.failures().filter(|failure| failure.kind == Kind::Step).map(keys::subject) {
            covers.retain(|covered| *covered != subject);
        }
    }
    correction
}
