//! Which pull request an event is about, if it needs an answer. Most need none, and those cost at
//! most five calls.

use anyhow::Result;

use super::own_marker;
use crate::command;
use crate::github::Optional;
use crate::github::event::{Action, Happening};
use crate::github::model::{Comment, Conclusion, Pull, Trigger, WorkflowRun};
use crate::parse::Report;
use crate::reply::Marker;
use crate::scope::Scope;

/// Reads the settings if it returns a pull request.
pub async fn pull_to_answer(scope: &mut Scope<'_>, event: &Happening) -> Result<Option<u64>> {
    match event {
        Happening::Comment { action, comment, pull } => {
            Ok(comment_matters(scope, *action, comment).await?.then_some(pull.number))
        }
        Happening::RunEnded { run } => {
            let Some(pull) = pull_of(scope, run).await? else { return Ok(None) };
            Ok(run_matters(scope, run, &pull).await?.then_some(pull.issue.number))
        }
        _ => Ok(None),
    }
}

async fn comment_matters(scope: &mut Scope<'_>, action: Action, comment: &Comment) -> Result<bool> {
    let has_commands = action == Action::Created && !command::read(&comment.body).is_empty();
    if !has_commands && !Report::opens(&comment.body) {
        return Ok(false);
    }
    scope.read_settings().await?;
    Ok(scope.is_report(comment) || has_commands && scope.request(0, comment).is_some())
}

/// The pull request that the run tested as it is now, in one call.
async fn pull_of(scope: &Scope<'_>, run: &WorkflowRun) -> Result<Option<Pull>> {
    let is_of_head = |pull: &Pull| pull.head.sha == run.head_sha;
    if let Some(target) = scope.target_of(run, false).await? {
        let Some(number) = target.pull() else { return Ok(None) };
        let pull = scope.github().pull(number).await.optional()?;
        return Ok(pull.filter(|pull| run.event == Trigger::MergeGroup || is_of_head(pull)));
    }
    // A run lists no pull request from a fork.
    let Some(branch) = run.head_branch.as_deref().filter(|_| run.event.tests_a_change()) else {
        return Ok(None);
    };
    let from = run.head_repository.as_ref().map_or(&scope.repo.name, |from| &from.full_name);
    let pulls = scope.github().pulls_from(from, branch).await.optional()?;
    Ok(pulls.into_iter().flatten().find(is_of_head))
}

/// A run that did not fail matters too, if a reply has waited for it to end or is now out of date.
async fn run_matters(scope: &mut Scope<'_>, run: &WorkflowRun, pull: &Pull) -> Result<bool> {
    let number = pull.issue.number;
    let is_reply =
        |comment: &Comment| matches!(own_marker(scope, number, comment), Some(Marker::Verdict(_)));
    let (github, is_other_red) = (scope.github(), |it: &WorkflowRun| it.id != run.id && is_red(it));
    // A job that reaches its time limit is called cancelled, and so is its run.
    let matters = run.has_failed()
        || github.runs(&pull.head.sha).await?.iter().any(is_other_red)
        || !github.comments(number, is_reply).await?.is_empty();
    if !matters && pull.issue.labels.is_empty() {
        return Ok(false);
    }
    scope.read_settings().await?;
    // With `comment: never`, a label is all that stands.
    Ok(matters || super::label_on(scope, pull).is_some())
}

fn is_red(run: &WorkflowRun) -> bool {
    run.conclusion == Some(Conclusion::Failure)
}
