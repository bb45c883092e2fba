//! Hindsight: when a new issue or sighting may change a recent reply, judge again from the store alone, and ask
//! GitHub only if the reply would differ.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Bot, Case, Dossier, Scope};
use crate::github::model::Role;
use crate::reply::{self, Stage};
use crate::store::{Job, Priority, Task};
use crate::text::fingerprint;
use crate::verdict::{Ruling, Verdict};

/// Registers the keys of the verdicts that news could change.
pub async fn note_doubts(scope: &Scope<'_>, dossier: &Dossier, cases: &[&Case]) -> Result<()> {
    let (mut keys, mut latest) = (BTreeSet::new(), None);
    for case in cases {
        for (&position, judged) in case.positions.iter().zip(&case.judged) {
            // Out of reach rests on the diff alone. Any other excuse rests on a witness or an issue, which can fall.
            if !judged.judgement.failures.iter().all(Ruling::is_out_of_reach) {
                let (sightings, issues) = dossier.keys(&dossier.reports[position]);
                keys.extend(sightings.into_iter().chain(issues));
                latest = latest.max(Some(dossier.reports[position].stored_at));
            }
        }
    }
    let decided = cases.iter().all(|case| case.verdict() != Some(Verdict::Unclear));
    scope.store().save_doubts(scope.repo.id, dossier.number, &keys, latest.unwrap_or_default(), decided).await
}

impl Bot {
    /// An `unclear` reply is edited for any news. A decided one only when its verdict changes.
    pub(super) async fn review(&self, repo: u64, number: u64) -> Result<()> {
        let Some(scope) = self.scope(repo).await? else { return Ok(()) };
        let store = scope.store();
        let dossier = Dossier::load(store, &scope.repo, number).await?;
        for said in store.said(repo, number).await?.into_iter().filter(|said| said.verdict.is_some()) {
            let stage = if said.merged { Stage::Merged } else { Stage::Premerge };
            let case = dossier.case(store, stage, &scope.settings.profile, self.now()).await?;
            let text = || reply::verdict(&case.judged, &self.sources.wording(&scope.repo));
            if case.verdict() != said.verdict
                || said.verdict == Some(Verdict::Unclear) && fingerprint(&[&text()]) != said.digest
            {
                let priority =
                    if said.verdict == Some(Verdict::Unrelated) { Priority::Correction } else { Priority::Hindsight };
                store.enqueue(&[Job::new(Task::Pull { repo, number }, priority, self.after_burst())]).await?;
            }
        }
        Ok(())
    }
}

impl Scope<'_> {
    /// Learns for each new pin whether its writer has triage rights.
    pub(super) async fn vet_pins(&self) -> Result<()> {
        for (number, writer) in self.store().unvetted(self.repo.id).await? {
            let role = match self.github().role(&writer).await {
                // A personal token may not ask. The question is left for the App.
                Err(crate::github::Error::Refused { .. }) if self.login.is_none() => return Ok(()),
                other => other?,
            };
            self.store().vet(self.repo.id, number, &writer, role >= Role::Triager).await?;
        }
        Ok(())
    }
}
