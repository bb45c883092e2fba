//! Makes a pull request's replies and label say what its cases do.

use anyhow::Result;

use super::Case;
use super::gather::Thread;
use super::writer::{Post, Writer, unless_refused};
use crate::reply::{self, Marker, Stage};
use crate::settings::When;
use crate::store::{Priority, Standing, Told};
use crate::text::fingerprint;
use crate::verdict::{Evidence, Verdict, keys};

fn told(standing: &mut Standing, stage: Stage) -> &mut Told {
    match stage {
        Stage::Premerge => &mut standing.premerge,
        Stage::Merged => &mut standing.merged,
    }
}

/// Something that a reply gives a verdict on: a report, or one failure of the tested commit on one builder.
struct Finding {
    hash: i64,
    verdict: Verdict,
    /// A person's command decided it, so it is no news to the thread.
    by_command: bool,
}

fn findings(thread: &Thread, case: &Case) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (&position, judged) in case.positions.iter().zip(&case.judged) {
        let (report, builder) = (&thread.dossier.reports[position], judged.report.source.builder());
        let first = findings.len();
        findings.extend(judged.judgement.failures.iter().map(|ruling| Finding {
            hash: fingerprint(&[&thread.pull.head.sha, &builder, &keys::subject(&ruling.failure)]),
            verdict: ruling.verdict,
            by_command: ruling.evidence.iter().any(|evidence| matches!(evidence, Evidence::Corrected { .. })),
        }));
        let verdict = judged.judgement.verdict.unwrap_or(Verdict::Unclear);
        let by_command = findings[first..].iter().any(|finding| finding.by_command && finding.verdict == verdict);
        findings.push(Finding { hash: report.id, verdict, by_command });
    }
    findings
}

impl Writer<'_> {
    /// Posts or edits one stage's reply. `asked` means that a person asked for it.
    pub async fn reply(&self, thread: &mut Thread, case: &Case, text: &str, asked: bool) -> Result<()> {
        let (marker, verdict) = (Marker::Verdict(case.stage), case.verdict());
        let stands = thread.own(&marker).is_some();
        let before = if stands { told(&mut thread.dossier.pull.standing, case.stage).clone() } else { Told::default() };
        let findings = findings(thread, case);
        let cleared = findings.iter().filter(|it| it.verdict == Verdict::Unrelated).map(|it| it.hash).collect();
        let now = Told { verdict, cleared, has_blamed: before.has_blamed || verdict == Some(Verdict::Related) };
        let news = || findings.iter().filter(|finding| !finding.by_command);
        let takes_back = news().any(|it| it.verdict != Verdict::Unrelated && before.cleared.contains(&it.hash));
        let turns_related = stands
            && case.stage == Stage::Merged
            && !before.has_blamed
            && news().any(|it| it.verdict == Verdict::Related);
        let stops_excusing = before.verdict == Some(Verdict::Unrelated) && verdict != before.verdict;
        let priority = match () {
            () if takes_back || turns_related || stops_excusing => Priority::Correction,
            () if self.lease.hindsight => Priority::Hindsight,
            () => Priority::Reply,
        };
        let post = match (self.scope.settings.comment, verdict) {
            (When::Never, _) | (When::Decided, Some(Verdict::Unclear)) | (_, None) => Post::Never,
            _ if asked => Post::Always,
            _ => Post::IfNews,
        };
        if !stands {
            // Before the POST, whose answer we may never see.
            self.save(thread, |standing| *told(standing, case.stage) = now.clone()).await?;
        }
        let Some(id) = self.comment(thread, marker, text, post, priority).await? else { return Ok(()) };
        // Also for one that stands: its POST may have had no clear answer.
        self.note_wait(thread, case).await?;
        if !stands {
            return Ok(());
        }
        let corrects = (takes_back || turns_related) && self.scope.settings.comment != When::Never;
        if corrects && thread.pull.locked {
            // It stays due until the thread is unlocked.
            return Ok(());
        }
        if corrects {
            self.correct(thread, case, id, if takes_back { Some(Verdict::Unrelated) } else { before.verdict }).await?;
        }
        self.save(thread, |standing| {
            *told(standing, case.stage) = now;
            standing.corrections_posted += i64::from(corrects);
        })
        .await
    }

    /// An edit mails nobody, so a change for the worse gets one new comment.
    async fn correct(&self, thread: &mut Thread, case: &Case, reply: u64, was: Option<Verdict>) -> Result<()> {
        let (sources, repo) = (self.scope.sources, &self.scope.repo);
        let url = format!("{}/{}/pull/{}#issuecomment-{reply}", sources.web, repo.name, thread.dossier.number);
        let text = reply::correction(&case.judged, was, &url, &sources.wording(repo));
        let marker = Marker::Correction(thread.dossier.pull.standing.corrections_posted + 1);
        self.comment(thread, marker, &text, Post::Once, Priority::Correction).await.map(drop)
    }

    async fn note_wait(&self, thread: &Thread, case: &Case) -> Result<()> {
        let stored_at = case.positions.iter().map(|&position| thread.dossier.reports[position].stored_at).max();
        let waited = self.scope.now().duration_since(stored_at.unwrap_or(self.scope.now()));
        self.scope
            .store()
            .save_wait(self.scope.repo.id, thread.dossier.number, case.stage == Stage::Merged, waited)
            .await
    }

    /// Labels are touched only when the wanted one changes, so one that a person removed stays off until then.
    pub async fn label(&self, thread: &mut Thread, verdict: Option<Verdict>) -> Result<()> {
        let (labels, number) = (&self.scope.settings.labels, thread.dossier.number);
        let wanted = verdict.and_then(|verdict| labels.of(verdict)).map(str::to_owned);
        let Standing { label: given, label_unsettled, .. } = thread.dossier.pull.standing.clone();
        if given == wanted && !label_unsettled {
            return Ok(());
        }
        self.save(thread, |standing| standing.label_unsettled = true).await?;
        let is = |name: &Option<String>, label: &str| {
            name.as_ref().is_some_and(|name| name.to_lowercase() == label.to_lowercase())
        };
        let present = || thread.pull.issue.labels.iter().map(|label| label.name.as_str());
        let mut refused = false;
        for label in present().filter(|label| !is(&wanted, label)) {
            if [&given, &labels.unrelated, &labels.related].iter().any(|ours| is(ours, label)) {
                let priority = if is(&labels.unrelated, label) { Priority::Correction } else { Priority::Label };
                refused |= unless_refused(self.turn(priority).await?.remove_label(number, label).await)?.is_none();
            }
        }
        if let Some(label) = wanted.as_ref().filter(|_| !present().any(|label| is(&wanted, label))) {
            let priority = if self.lease.hindsight { Priority::Hindsight } else { Priority::Label };
            refused |= unless_refused(self.turn(priority).await?.add_label(number, label).await)?.is_none();
        }
        // After a refusal, the next look tries again.
        self.save(thread, |standing| (standing.label, standing.label_unsettled) = (wanted, refused)).await
    }

    /// Changes the record of what we have done on the pull request.
    pub async fn save(&self, thread: &mut Thread, change: impl FnOnce(&mut Standing)) -> Result<()> {
        let standing = &mut thread.dossier.pull.standing;
        let before = standing.clone();
        change(standing);
        if *standing != before {
            self.scope.store().save_standing(self.lease, self.scope.repo.id, thread.dossier.number, standing).await?;
        }
        Ok(())
    }
}
