//! Makes a pull request's replies and label say what its cases do.

use std::collections::BTreeSet;

use anyhow::Result;

use super::StageVerdict;
use super::gather::Thread;
use super::writer::{Post, Writer, unless_refused};
use crate::github::model::State;
use crate::model::subject;
use crate::reply::{self, Marker, Stage, TakenBack, seal};
use crate::settings::When;
use crate::store::{Notified, Priority, Standing};
use crate::text::fingerprint;
use crate::verdict::{Evidence, Verdict, blocking};

fn told(standing: &mut Standing, stage: Stage) -> &mut Notified {
    match stage {
        Stage::Premerge => &mut standing.premerge,
        Stage::Merged => &mut standing.merged,
    }
}

/// As much as fits into a reply, which is where the Action keeps it.
fn abridged(notified: &Notified) -> Notified {
    let some = |hashes: &BTreeSet<i64>| hashes.iter().copied().take(100).collect();
    Notified {
        cleared: some(&notified.cleared),
        blamed_by_mail: some(&notified.blamed_by_mail),
        ..notified.clone()
    }
}

/// What a reply says of one alarm, or of one failure of the tested commit on one builder.
struct Statement {
    hash: i64,
    verdict: Verdict,
    /// A person's command decided it, so it is no news to the thread.
    by_command: bool,
}

fn statements(thread: &Thread, case: &StageVerdict) -> Vec<Statement> {
    let mut statements = Vec::new();
    for (raised, judged) in case.alarms.iter().zip(&case.judged) {
        let (builder, first) = (judged.run.source.builder(), statements.len());
        statements.extend(judged.failures.iter().map(|ruling| Statement {
            hash: fingerprint(&[&thread.pull.head.sha, &builder, &subject(&ruling.failure)]),
            // What is withheld has not been said.
            verdict: if judged.is_withheld { Verdict::Unclear } else { ruling.verdict },
            by_command:
                ruling.evidence().any(|evidence| matches!(evidence, Evidence::Corrected { .. })),
        }));
        let by_command =
            statements[first..].iter().any(|it| it.by_command && it.verdict == judged.verdict);
        // A report that a later job left standing was about another run.
        let report = raised
            .report
            .as_ref()
            .filter(|it| judged.run.is_on_main() || it.at >= judged.run.started_at);
        let hash = report.map_or(judged.run.id, |report| report.id).0;
        statements.push(Statement { hash, verdict: judged.verdict, by_command });
    }
    statements
}

/// How a reply has changed since people were last mailed about it.
struct News {
    /// A failure that it had cleared is no longer.
    takes_back_an_excuse: bool,
    /// None of the failures that a mail blamed is blamed any more.
    takes_back_blame: bool,
    turns_related: bool,
}

impl News {
    fn taken_back(&self) -> TakenBack {
        match (self.takes_back_an_excuse, self.takes_back_blame) {
            (true, _) => TakenBack::Excuse,
            (false, true) => TakenBack::Blame,
            (false, false) => TakenBack::Nothing,
        }
    }

    fn of(case: &StageVerdict, statements: &[Statement], before: &Notified) -> Self {
        let news = || statements.iter().filter(|it| !it.by_command);
        // A look-up that fails for a while is not worth a mail.
        let is_only_withheld = case
            .judged
            .iter()
            .all(|judged| judged.is_withheld || judged.verdict == Verdict::Unrelated);
        let is_no_longer_blamed = |it: &Statement| {
            it.verdict != Verdict::Related && before.blamed_by_mail.contains(&it.hash)
        };
        Self {
            takes_back_an_excuse: !is_only_withheld
                && news().any(|it| {
                    it.verdict != Verdict::Unrelated && before.cleared.contains(&it.hash)
                }),
            takes_back_blame: case.verdict() != Some(Verdict::Related)
                && news().any(is_no_longer_blamed),
            turns_related: case.stage == Stage::Merged
                && !before.has_blamed
                && news().any(|it| it.verdict == Verdict::Related),
        }
    }
}

/// Whether main has recovered from all that an open pull request's base fails with. `None` if the
/// base is sound, or if the author has a failure of their own to push a fix for.
fn is_main_fixed(thread: &Thread, case: &StageVerdict) -> Option<bool> {
    let is_victim = case.stage == Stage::Premerge && case.verdict() != Some(Verdict::Related);
    let of_main: Vec<_> =
        blocking(&case.judged).filter(|ruling| ruling.is_known_to_fail_on_main()).collect();
    (is_victim && thread.pull.issue.state == State::Open && !of_main.is_empty())
        .then(|| of_main.iter().all(|ruling| ruling.recovery().is_some()))
}

impl Writer<'_> {
    /// Posts or edits one stage's reply. `asked` means that a person asked for it.
    pub async fn reply(
        &self,
        thread: &mut Thread,
        case: &StageVerdict,
        text: &str,
        asked: bool,
    ) -> Result<()> {
        let (marker, verdict) = (Marker::Verdict(case.stage), case.verdict());
        let stands = thread.own(&marker).is_some();
        let before = if stands {
            told(&mut thread.known.pull.standing, case.stage).clone()
        } else {
            Notified::default()
        };
        let statements = statements(thread, case);
        let news = News::of(case, &statements, &before);
        let is_worse = stands && (news.takes_back_an_excuse || news.turns_related);
        let corrects =
            (is_worse || news.takes_back_blame) && self.scope.settings.comment != When::Never;
        let with =
            |verdict| statements.iter().filter(move |it| it.verdict == verdict).map(|it| it.hash);
        let was_blamed = |hash: &i64| before.blamed_by_mail.contains(hash);
        let is_withheld = !corrects && case.judged.iter().any(|judged| judged.is_withheld);
        let is_main_fixed = is_main_fixed(thread, case);
        let now = Notified {
            awaits_main: is_main_fixed == Some(false),
            verdict,
            cleared: with(Verdict::Unrelated)
                .chain(before.cleared.iter().copied().filter(|_| is_withheld))
                .collect(),
            blamed_by_mail: with(Verdict::Related)
                .filter(|hash| !stands || corrects || was_blamed(hash))
                .collect(),
            has_blamed: before.has_blamed || verdict == Some(Verdict::Related),
        };
        let stops_excusing =
            before.verdict == Some(Verdict::Unrelated) && verdict != before.verdict;
        let priority = match () {
            () if is_worse || stops_excusing => Priority::Correction,
            () if self.lease.hindsight => Priority::Hindsight,
            () => Priority::Reply,
        };
        let post = match (self.scope.settings.comment, verdict) {
            (When::Never, _) | (When::Decided, Some(Verdict::Unclear)) | (_, None) => Post::Never,
            _ if asked => Post::Always,
            // The merge changes the next step, which is no reason to bring back a deleted reply.
            _ if !stands && case.stage == Stage::Premerge && thread.pull.merged_at.is_some() => {
                Post::Once
            }
            _ => Post::IfNews,
        };
        if !stands {
            // Before the POST, whose answer we may never see.
            self.save(thread, |standing| *told(standing, case.stage) = now.clone()).await?;
        }
        let text = match self.is_action() {
            true => seal::with_state(text, &abridged(&now))?,
            false => text.to_owned(),
        };
        let Some(id) = self.comment(thread, marker, &text, post, priority).await? else {
            return Ok(());
        };
        // Also for one that stands: its POST may have had no clear answer.
        self.note_wait(thread, case).await?;
        if !stands {
            return Ok(());
        }
        let tells_of_fix = before.awaits_main
            && is_main_fixed == Some(true)
            && self.scope.settings.comment != When::Never;
        if (corrects || tells_of_fix) && thread.pull.issue.locked {
            // It stays due until the thread is unlocked.
            return Ok(());
        }
        if corrects {
            self.correct(thread, case, id, news.taken_back()).await?;
        } else if tells_of_fix {
            let text =
                reply::main_is_fixed(&case.judged, &self.scope.sources.wording(&self.scope.repo));
            let marker = Marker::MainFixed(fingerprint(&[&thread.pull.head.sha]));
            self.comment(thread, marker, &text, Post::Once, Priority::Hindsight).await?;
        }
        self.save(thread, |standing| {
            *told(standing, case.stage) = now;
            standing.corrections_posted += i64::from(corrects);
        })
        .await
    }

    /// An edit mails nobody, so a change for the worse, and blame that is taken back, get one new
    /// comment.
    async fn correct(
        &self,
        thread: &mut Thread,
        case: &StageVerdict,
        reply: u64,
        taken_back: TakenBack,
    ) -> Result<()> {
        let (sources, repo) = (self.scope.sources, &self.scope.repo);
        let url = format!(
            "{}/{}/pull/{}#issuecomment-{reply}",
            sources.web, repo.name, thread.known.number
        );
        let text = reply::correction(&case.judged, taken_back, &url, &sources.wording(repo));
        let marker = Marker::Correction(thread.known.pull.standing.corrections_posted + 1);
        self.comment(thread, marker, &text, Post::Once, Priority::Correction).await.map(drop)
    }

    async fn note_wait(&self, thread: &Thread, case: &StageVerdict) -> Result<()> {
        let stored_at = case.alarms.iter().map(|raised| raised.stored_at).max();
        let waited = self.scope.now().duration_since(stored_at.unwrap_or(self.scope.now()));
        let (store, repo) = (self.scope.store(), self.scope.repo.id);
        store.save_wait(repo, thread.known.number, case.stage == Stage::Merged, waited).await
    }

    /// Labels are touched only when the wanted one changes, so one that a person removed stays off
    /// until then.
    pub async fn label(&self, thread: &mut Thread, verdict: Option<Verdict>) -> Result<()> {
        let (labels, number) = (&self.scope.settings.labels, thread.known.number);
        let wanted = verdict.and_then(|verdict| labels.of(verdict)).map(str::to_owned);
        let Standing { label: given, label_unsettled, .. } = thread.known.pull.standing.clone();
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
                let excuses = is(&labels.unrelated, label);
                let priority = if excuses { Priority::Correction } else { Priority::Label };
                let github = self.turn(priority).await?;
                refused |= unless_refused(github.remove_label(number, label).await)?.is_none();
            }
        }
        if let Some(label) = wanted.as_ref().filter(|_| !present().any(|label| is(&wanted, label)))
        {
            let priority = if self.lease.hindsight { Priority::Hindsight } else { Priority::Label };
            refused |= unless_refused(self.turn(priority).await?.add_label(number, label).await)?
                .is_none();
        }
        // After a refusal, the next look tries again.
        self.save(thread, |standing| (standing.label, standing.label_unsettled) = (wanted, refused))
            .await
    }

    /// Changes the record of what we have done on the pull request.
    pub async fn save(
        &self,
        thread: &mut Thread,
        change: impl FnOnce(&mut Standing),
    ) -> Result<()> {
        let standing = &mut thread.known.pull.standing;
        let before = standing.clone();
        change(standing);
        if *standing != before {
            let (store, repo) = (self.scope.store(), self.scope.repo.id);
            store.save_standing(self.lease, repo, thread.known.number, standing).await?;
        }
        Ok(())
    }
}
