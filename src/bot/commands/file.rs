//! `/alibi file`: chooses the failure that the asker means, and files its incident.

use anyhow::Result;

use super::Order;
use super::select::{Selection, select};
use crate::bot::StageVerdict;
use crate::bot::issues::Filing;
use crate::bot::writer::Writer;
use crate::github::model::Role;
use crate::incident::keys;
use crate::incident::summary::Summary;
use crate::model::windows::MEMORY;
use crate::model::{Run, subject};
use crate::reply::Answer;
use crate::store::Intent;
use crate::text::{fingerprint, same_login};
use crate::verdict::{FailureVerdict, Verdict};

impl Writer<'_> {
    /// Files the first failure that no open issue tracks. One that the pull request caused counts
    /// only if all are so.
    pub(super) async fn file(
        &self,
        cases: &[StageVerdict; 2],
        order: &Order,
        words: &str,
    ) -> Result<Answer> {
        let all = cases.iter().rev().flat_map(|case| &case.judged);
        let mut rulings: Vec<_> =
            all.flat_map(|judged| judged.failures.iter().map(move |it| (judged, it))).collect();
        let failures = rulings.iter().map(|(judged, ruling)| (&judged.run.source, &ruling.failure));
        match select(words, failures) {
            Selection::Nearly { word, meant } => return Ok(Answer::NoSuchFailure { word, meant }),
            Selection::Named { name, .. } => {
                rulings.retain(|(judged, ruling)| name.means(&judged.run.source, &ruling.failure))
            }
            Selection::All => {}
        }
        rulings.sort_by_key(|(_, ruling)| {
            (ruling.verdict == Verdict::Related, ruling.tracker.is_some())
        });
        let _turn = self.filing.lock().await;
        // An earlier run of this job may have filed its issue and failed before answering.
        let receipt = Intent {
            repo: self.scope.repo.id,
            pull: Some(order.request.pull),
            what: format!("file {}", order.request.comment),
        };
        let begun = self.scope.store().attempt(&receipt).await?;
        let key = |ruling: &FailureVerdict| fingerprint(&[&subject(&ruling.failure)]);
        let chosen = rulings
            .iter()
            .find(|(_, ruling)| begun.is_none_or(|begun| begun.digest == key(ruling)));
        let Some(&(judged, ruling)) = chosen else { return Ok(Answer::NothingToFile) };

        let (asker, incident) =
            (&order.request.author, self.incident_of(&judged.run, ruling).await?);
        let filing =
            Filing::new(self.scope, &judged.run, &ruling.failure, incident, Some(asker)).await?;
        let counts = order.asker.role >= Role::Triager && !order.asker.is_author;
        match (self.filed_already(&filing).await?, ruling.tracker) {
            (Some(issue), _) if begun.is_some() && same_login(&issue.author, asker) => {
                return Ok(Answer::Filed { issue: issue.number, counts });
            }
            (Some(issue), _) => return Ok(Answer::AlreadyTracked(issue.number)),
            (None, Some(issue)) => return Ok(Answer::AlreadyTracked(issue)),
            (None, None) => {}
        }
        self.scope.store().begin_attempt(&receipt, begun, key(ruling)).await?;
        let opened = self.open_issue(&filing).await?;
        Ok(opened.map_or(Answer::CannotFile, |issue| Answer::Filed { issue, counts }))
    }

    /// The stored incident, or else the cause's latest on this pull request: a verdict can be ahead
    /// of the store.
    async fn incident_of(&self, run: &Run, ruling: &FailureVerdict) -> Result<Option<Summary>> {
        let (store, repo) = (self.scope.store(), self.scope.repo.id);
        if let Some(id) = ruling.incident
            && let Some(found) = store.incident(repo, id).await?
        {
            return Ok(Some(found));
        }
        let of_cause = store
            .incidents_of(repo, keys::cause(&ruling.failure), self.scope.now() - MEMORY)
            .await?;
        let has_hit_it = |it: &Summary| {
            run.pull.is_some_and(|pull| it.pulls.contains(&pull))
                && it.builders.contains(&run.source.builder())
        };
        match of_cause.into_iter().filter(has_hit_it).max_by_key(|it| it.last_seen) {
            Some(part) => store.incident(repo, part.id).await,
            None => Ok(None),
        }
    }
}
