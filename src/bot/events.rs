//! What each webhook event means. It is stored as a job first, and handled here without calling GitHub where possible.

use anyhow::Result;
use jiff::Timestamp;

use super::Bot;
use super::record::{self, Edit};
use crate::command;
use crate::github::event::{Action, Event, Happening};
use crate::github::model::{Comment, Issue};
use crate::parse::Report;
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
    let task = Task::Event { repo, event: serde_json::to_string(event)? };
    Ok(Some(Job { delivery, ..Job::new(task, Priority::Reply, now) }))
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
                    store.remove_repo(repo).await?;
                }
                for repository in &added {
                    self.adopt(installation, repository).await?;
                }
                store.enqueue(&discover).await
            }
            Event::Uninstalled { installation } => store.remove_installation(installation).await,
            Event::In { repository, what, .. } if matches!(*what, Happening::Deleted) => {
                store.remove_repo(repository.id).await
            }
            Event::In { installation, mut repository, what } => {
                let known = store
                    .repo(repository.id)
                    .await?
                    .filter(|repo| repo.installation == Some(installation));
                let is_renamed =
                    known.as_ref().is_some_and(|known| known.name != repository.full_name);
                // Events come in any order, so none renames a known repository or makes it public: GitHub's present
                // answer does.
                if let Some(known) = known {
                    repository.full_name = known.name;
                    repository.private.take_if(|private| !*private);
                }
                // A late event can bring back a repository that was removed, which the next discovery puts right.
                if self.adopt(installation, &repository).await?
                    || is_renamed
                    || matches!(*what, Happening::Changed)
                {
                    store.enqueue(&discover).await?;
                }
                let Some(mut scope) = self.scope(repository.id).await? else { return Ok(()) };
                self.on_happening(&mut scope, *what, delivery).await
            }
        }
    }

    async fn on_happening(
        &self,
        scope: &mut Scope<'_>,
        what: Happening,
        delivery: Option<&str>,
    ) -> Result<()> {
        let (store, repo) = (scope.store(), scope.repo.id);
        let look = |number, priority, at| Job {
            delivery: delivery.map(str::to_owned),
            ..Job::new(Task::Pull { repo, number }, priority, at)
        };
        match what {
            Happening::Comment { action, comment, pull } => {
                let job = look(pull.number, Priority::Reply, self.after_burst());
                self.on_comment(scope, action, &comment, &pull, job).await
            }
            Happening::IssueComment { comment, issue } => {
                scope.record_issue(&issue, Edit::default()).await?;
                let Some(request) = scope.request(issue.number, &comment) else { return Ok(()) };
                let job = Job::new(
                    Task::Issue { repo, number: issue.number },
                    Priority::Command,
                    self.now(),
                );
                store.save_request(repo, &request, &job).await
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
                if store.has_alarms(repo, Some(pull.issue.number)).await? {
                    store.enqueue(&[look(pull.issue.number, Priority::Reply, self.now())]).await?;
                }
                Ok(())
            }
            Happening::RunEnded { run }
                if scope.settings.judges(&run.name)
                    || scope.repo.settings.is_none()
                    || run.may_have_failed() =>
            {
                let task = Task::WorkflowRun { repo, run: serde_json::to_string(&run)? };
                store
                    .enqueue(&[Job {
                        delivery: delivery.map(str::to_owned),
                        ..Job::new(task, Priority::Reply, self.now())
                    }])
                    .await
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
        if Report::opens(&comment.body) && needs_fresh_settings(scope, comment).await? {
            scope.wait_if_paused()?;
            scope.read_settings().await?;
        }
        if action != Action::Deleted && scope.is_report(comment) {
            scope.record_pulls(&[record::pull_update(pull, None, None)], None).await?;
            store
                .save_reports(repo, &[scope.new_report(pull.number, comment, true, Some(job))])
                .await
        } else if let Some(request) =
            scope.request(pull.number, comment).filter(|_| action == Action::Created)
        {
            store
                .save_request(
                    repo,
                    &request,
                    &Job { priority: Priority::Command, run_at: self.now(), ..job },
                )
                .await
        } else if scope.settings.is_ci(&comment.user.login)
            && store.has_alarms(repo, Some(pull.number)).await?
        {
            store.enqueue(&[job]).await
        } else {
            Ok(())
        }
    }
}

/// Who counts as CI is a setting, which may be unread or just changed. Anyone can paste a report, so a person's has
/// the settings read again only if something was merged since. Polls and replies read them in any case.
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
