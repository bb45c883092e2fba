//! `/alibi related` and `/alibi unrelated`. A correction never covers a failure that came after it was written.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::{Asker, Step};
use crate::bot::gather::Thread;
use crate::bot::record::Edit;
use crate::bot::writer::Writer;
use crate::github::Optional;
use crate::github::model::Role;
use crate::reply::Answer;
use crate::store::{Request, StoredReport};
use crate::verdict::{Correction, keys};

/// A pull request keeps this many of its latest corrections.
const KEPT: usize = 50;

impl Writer<'_> {
    pub(super) async fn overrule(
        &self,
        thread: &mut Thread,
        request: &Request,
        asker: Asker,
        related: bool,
        issue: Option<u64>,
        reason: &str,
    ) -> Result<Step> {
        let covers = present_failures(thread, request);
        if covers.is_empty() {
            return Ok(Step::Say(Answer::NothingToCorrect));
        }
        if let Some(number) = issue {
            match self.scope.github().issue(number).await.optional()?.filter(|it| it.pull_request.is_none()) {
                Some(issue) => self.scope.record_issue(&issue, Edit::default()).await?,
                None => return Ok(Step::Say(Answer::NoSuchIssue(number))),
            }
        }
        let triager = asker.role >= Role::Triager;
        let corrections = &mut thread.dossier.pull.corrections;
        corrections.retain(|known| known.comment_id != Some(request.comment));
        corrections.push(Correction {
            by: request.author.clone(),
            at: Some(request.at),
            related,
            triager,
            issue,
            reason: reason.to_owned(),
            comment_id: Some(request.comment),
            covers: Some(covers.into_iter().collect()),
        });
        corrections.sort_by_key(|correction| correction.comment_id);
        corrections.drain(..corrections.len().saturating_sub(KEPT));
        self.scope.store().save_corrections(self.lease, self.scope.repo.id, request.pull, corrections).await?;
        self.wake_reports(thread).await?;
        Ok(if related || triager { Step::Acknowledge } else { Step::Say(Answer::Claimed) })
    }
}

/// The failures that the thread showed when the request was written.
fn present_failures(thread: &Thread, request: &Request) -> BTreeSet<String> {
    let earlier = thread
        .dossier
        .reports
        .iter()
        .filter(|report| report.at <= request.at && report.comment < request.comment || report.at < request.at);
    let shown: BTreeMap<_, _> = earlier.map(|report| (report.comment, report)).collect();
    shown.into_values().flat_map(StoredReport::failures).map(keys::subject).collect()
}
