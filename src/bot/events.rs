//! What each webhook event means. It is stored as a job first, and handled here without calling
//! GitHub where possible.

use anyhow::Result;
use jiff::Timestamp;

use super::Bot;
use super::record::{self, Edit};
use crate::command;
use crate::github::event::{Action, Event, Happening};
use crate::github::model::{Comment, Issue, Repository};
use crate::parse::{Report, redact};
use crate::reply::Marker;
use crate::scope::Scope;
use crate::store::{Cursor, Job, Priority, Task};

/// The job that an event becomes, if it can matter.
pub fn job(
    event: &Event,
    delivery: Option<String>,
    now: Timestamp,
) -> serde_json::Result<Option<Job>> {
    let repo = match event {
        Event::In { what, .. } if !can_matter(what) => return Ok(None),
        Event::In { repository, .. } => repository.id,
        Event::Installed { .. } | Event::Uninstalled { .. } => 0,
    };
    let task = Task::Event { repo, event: serde_json::to_string(&redacted(event.clone()))? };
    Ok(Some(Job { delivery, ..Job::new(task, Priority::Reply, now) }))
}

/// Comments and issues quote logs, and a job can wait in its table for a long time.
fn redacted(mut event: Event) -> Event {
    let Event::In { what, .. } = &mut event else { return event };
    let texts = match &mut **what {
        Happening::Comment { comment, .. } => vec![&mut comment.body],
        Happening::IssueComment { comment, issue } => {
            vec![&mut comment.body, &mut issue.title, &mut issue.body]
        }
        Happening::Issue { issue, before, .. } => {
            let before = before.iter_mut().flat_map(|text| [&mut text.title, &mut text.body]);
            before.chain([&mut issue.title, &mut issue.body]).collect()
        }
        _ => Vec::new(),
    };
    for text in texts {
        *text = redact(text).into_owned();
    }
    event
}

fn can_matter(what: &Happening) -> bool {
    match what {
        // An edit can turn a report into something else.
        Happening::Comment { action: Action::Edited, comment, .. } => {
            Marker::of(&comment.body).is_none()
        }
        Happening::Comment { action, comment, .. } => {
            Report::opens(&comment.body)
                || *action == Action::Created && !command::read(&comment.body).is_empty()
        }
        _ => true,
    }
}

impl Bot {
    pub(super) async fn on_event(&self, event: &str, delivery: Option<&str>) -> Result<()> {
        let store = &self.sources.store;
        let discover = [Job::new(Task::Discover, Priority::Reply, self.now())];
        match serde_json::from_str(event)? {
            Event::Installed { installation, added, removed } => {
                for repo in removed {
                    self.on_removal(installation, repo).await?;
                }
                for repository in added {
                    self.on_mention(installation, repository).await?;
                }
                // It may have been granted the permission that they lacked.
                store.retry_failed_jobs(installation).await?;
                store.enqueue(&discover).await
            }
            Event::Uninstalled { installation } => {
                for repo in store.repos().await? {
                    self.on_removal(installation, repo.id).await?;
                }
                store.remove_installation_if_empty(installation).await
            }
            Event::In { installation, repository, what } if matches!(*what, Happening::Deleted) => {
                self.on_removal(installation, repository.id).await
            }
            Event::In { installation, repository, what } => {
                let repo = repository.id;
                let is_news = self.on_mention(installation, repository).await?;
                if is_news || matches!(*what, Happening::Changed) {
                    store.enqueue(&discover).await?;
                }
                let Some(mut scope) = self.scope(repo).await? else { return Ok(()) };
                self.on_happening(&mut scope, *what, delivery).await
            }
        }
    }

    /// Deletes a repository's data, if the event is from the installation that it belongs to.
    async fn on_removal(&self, installation: u64, repo: u64) -> Result<()> {
        let store = &self.sources.store;
        let stored = store.repo(repo).await?;
        if let Some(repo) = stored.filter(|repo| repo.installation == Some(installation)) {
            tracing::warn!(repository = repo.name, "deleting a repository that was removed");
            store.remove_repo(repo.id).await?;
        }
        Ok(())
    }

    /// Records a repository that an event names. Returns whether the event differs from what we
    /// knew.
    ///
    /// Events come in any order, so none renames a known repository, makes it public or moves it to
    /// another installation. GitHub's lists do.
    async fn on_mention(&self, installation: u64, mut shown: Repository) -> Result<bool> {
        let known = self.sources.store.repo(shown.id).await?;
        let Some(known) = known.filter(|known| known.installation.is_some()) else {
            return self.adopt(installation, &shown).await;
        };
        let is_in_doubt = known.name != shown.full_name
            || known.installation != Some(installation)
            || !known.is_installed();
        shown.full_name = known.name;
        shown.private.take_if(|private| !*private);
        Ok(self.adopt(known.installation.unwrap_or(installation), &shown).await? || is_in_doubt)
    }

    async fn on_happening(
        &self,
        scope: &mut Scope<'_>,
        what: Happening,
        delivery: Option<&str>,
    ) -> Result<()> {
        let (store, repo) = (scope.store(), scope.repo.id);
        let job = |task, priority, at| Job {
            delivery: delivery.map(str::to_owned),
            ..Job::new(task, priority, at)
        };
        let look = |number, at| job(Task::Pull { repo, number }, Priority::Reply, at);
        let is_about_a_run = matches!(what, Happening::RunEnded { .. });
        let webhook = if is_about_a_run { Cursor::RunWebhook } else { Cursor::ThreadWebhook };
        scope.note_webhook(webhook).await?;
        match what {
            Happening::Comment { action, comment, pull } => {
                let job = look(pull.number, self.after_burst());
                self.on_comment(scope, action, &comment, &pull, job).await
            }
            Happening::IssueComment { comment, issue } => {
                scope.record_issue(&issue, Edit::default()).await?;
                let Some(request) = scope.request(issue.number, &comment) else { return Ok(()) };
                let task = Task::Issue { repo, number: issue.number };
                store.save_request(repo, &request, &job(task, Priority::Command, self.now())).await
            }
            Happening::Issue { issue, .. } if issue.pull_request.is_some() => Ok(()),
            Happening::Issue { issue, before, editor } => {
                scope.record_issue(&issue, Edit { before, editor }).await
            }
            Happening::IssueGone { number } => store.remove_issue(repo, number).await,
            Happening::Pull { pull, pushed } => {
                scope.record_pull(&pull, pushed).await?;
                if pull.merged_at.is_some() {
                    store.move_cursors(repo, &[(Cursor::SettingsOutdated, self.now())]).await?;
                }
                if store.has_alarms(repo, pull.issue.number).await? {
                    store.enqueue(&[look(pull.issue.number, self.now())]).await?;
                }
                Ok(())
            }
            Happening::RunEnded { run }
                if scope.may_judge(&run).await?
                    || scope.repo.settings.is_none()
                    || run.may_have_failed() =>
            {
                let task = Task::WorkflowRun { repo, run: serde_json::to_string(&run)? };
                store.enqueue(&[job(task, Priority::Reply, self.now())]).await
            }
            Happening::RunEnded { .. } | Happening::Changed | Happening::Deleted => Ok(()),
        }
    }

    async fn on_comment(
        &self,
        scope: &mut Scope<'_>,
        action: Action,
        comment: &Comment,
        pull: &Issue,
        job: Job,
    ) -> Result<()> {
        let (store, repo) = (scope.store(), scope.repo.id);
        if scope.is_us(&comment.user.login) {
            return Ok(());
        }
        if Report::opens(&comment.body) {
            if needs_fresh_settings(scope, comment).await? {
                scope.wait_if_paused()?;
                scope.read_settings().await?;
            } else {
                // Another job may have read them just now.
                scope.reload().await?;
            }
        }
        if action != Action::Deleted && scope.is_report(comment) {
            scope.record_pulls(&[record::pull_update(pull, None, None)], None).await?;
            let report = scope.new_report(pull.number, comment, true, Some(job));
            store.save_reports(repo, &[report]).await
        } else if let Some(request) =
            scope.request(pull.number, comment).filter(|_| action == Action::Created)
        {
            let job = Job { priority: Priority::Command, run_at: self.now(), ..job };
            store.save_request(repo, &request, &job).await
        } else if scope.settings.is_ci(&comment.user.login)
            && store.has_alarms(repo, pull.number).await?
        {
            store.enqueue(&[job]).await
        } else {
            Ok(())
        }
    }
}

/// Who counts as CI is a setting, which may be unread or just changed. Anyone can paste a report,
/// so a person's has the settings read again only if something was merged since. Polls and replies
/// read them in any case.
async fn needs_fresh_settings(scope: &Scope<'_>, comment: &Comment) -> Result<bool> {
    if scope.repo.settings.is_none() {
        return Ok(true);
    }
    if scope.is_report(comment) {
        return Ok(false);
    }
    let is_outdated =
        scope.store().cursor(scope.repo.id, Cursor::SettingsOutdated).await?.is_some();
    Ok(is_outdated || record::is_bot(&comment.user.login))
}
