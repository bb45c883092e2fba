//! Checks a webhook's signature, and boils its payload down to the event that we store.

use hmac::{Hmac, KeyInit, Mac};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use super::model::{Comment, Issue, IssueText, Pull, Repository, User, WorkflowRun};
use crate::text::or_default;

/// Whether `signature`, the value of `X-Hub-Signature-256`, signs `body`. Takes constant time.
pub fn is_signed(secret: &SecretString, body: &[u8], signature: &[u8]) -> bool {
    let claimed = signature.strip_prefix(b"sha256=").and_then(|digits| hex::decode(digits).ok());
    let mac = Hmac::<Sha256>::new_from_slice(secret.expose_secret().as_bytes()).ok();
    mac.zip(claimed)
        .is_some_and(|(mac, claimed)| mac.chain_update(body).verify_slice(&claimed).is_ok())
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The App was installed, suspended or given other repositories or permissions.
    Installed { added: Vec<Repository>, removed: Vec<u64>, installation: u64 },
    /// The App was removed from an account.
    Uninstalled { installation: u64 },
    /// Something happened in one repository.
    In { installation: u64, repository: Repository, what: Box<Happening> },
}

/// What happened in a repository.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Happening {
    /// On a pull request.
    Comment { action: Action, comment: Comment, pull: Issue },
    /// A new one, on an issue.
    IssueComment { comment: Comment, issue: Issue },
    /// `editor` is whoever changed the body with this event.
    Issue { issue: Issue, before: Option<IssueText>, editor: Option<String> },
    /// It was deleted or transferred.
    IssueGone { number: u64 },
    /// It was edited, closed, reopened, unlocked or pushed to.
    Pull { pull: Pull, pushed: bool },
    /// An attempt at a run of Actions has ended.
    RunEnded { run: WorkflowRun },
    /// Its name, owner or visibility changed.
    Changed,
    /// The repository itself.
    Deleted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Created,
    Opened,
    Edited,
    Deleted,
    Transferred,
    Closed,
    Reopened,
    Synchronize,
    Labeled,
    Unlabeled,
    Unlocked,
    Completed,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Payload {
    #[serde(default)]
    action: Action,
    installation: Option<Id>,
    repository: Option<Repository>,
    #[serde(default, deserialize_with = "or_default")]
    sender: User,
    issue: Option<Issue>,
    comment: Option<Comment>,
    pull_request: Option<Pull>,
    workflow_run: Option<WorkflowRun>,
    #[serde(default, deserialize_with = "or_default")]
    changes: Changes,
    #[serde(default, alias = "repositories_added", deserialize_with = "or_default")]
    repositories: Vec<Repository>,
    #[serde(default, deserialize_with = "or_default")]
    repositories_removed: Vec<Id>,
}

#[derive(Deserialize)]
struct Id {
    id: u64,
}

#[derive(Default, Deserialize)]
struct Changes {
    title: Option<Change>,
    body: Option<Change>,
}

#[derive(Deserialize)]
struct Change {
    #[serde(default, deserialize_with = "or_default")]
    from: String,
}

impl Event {
    /// `name` is the value of `X-GitHub-Event`. Events and actions that mean nothing to us give
    /// `None`.
    pub fn parse(name: &str, body: &[u8]) -> serde_json::Result<Option<Self>> {
        let read: fn(Payload) -> Option<Self> = match name {
            "installation" | "installation_repositories" => installation,
            "issue_comment" => |payload| within(payload, comment),
            "issues" => |payload| within(payload, issue),
            "pull_request" => |payload| within(payload, pull),
            "workflow_run" => |payload| within(payload, workflow_run),
            "repository" => |payload| within(payload, repository),
            _ => return serde_json::from_slice::<serde::de::IgnoredAny>(body).map(|_| None),
        };
        serde_json::from_slice(body).map(read)
    }
}

impl Happening {
    /// The event that started a workflow, which names no installation. `None` if it means nothing
    /// to us.
    pub fn parse(name: &str, body: &[u8]) -> serde_json::Result<Option<(Repository, Self)>> {
        let mut payload: Payload = serde_json::from_slice(body)?;
        let repository = payload.repository.take();
        let repository = repository.ok_or_else(|| serde::de::Error::missing_field("repository"))?;
        let what = match name {
            "issue_comment" => comment(payload),
            "workflow_run" => workflow_run(payload),
            _ => None,
        };
        Ok(what.map(|what| (repository, what)))
    }
}

fn installation(payload: Payload) -> Option<Event> {
    let installation = payload.installation?.id;
    let removed = payload.repositories_removed.iter().map(|repository| repository.id).collect();
    Some(match payload.action {
        Action::Deleted => Event::Uninstalled { installation },
        _ => Event::Installed { installation, added: payload.repositories, removed },
    })
}

fn within(mut payload: Payload, read: fn(Payload) -> Option<Happening>) -> Option<Event> {
    let (installation, repository) = (payload.installation.take()?.id, payload.repository.take()?);
    Some(Event::In { installation, repository, what: read(payload)?.into() })
}

fn comment(payload: Payload) -> Option<Happening> {
    let pull = payload.issue?;
    if pull.pull_request.is_none() {
        return Some(match payload.comment.filter(|_| payload.action == Action::Created) {
            Some(comment) => Happening::IssueComment { comment, issue: pull },
            None => Happening::Issue { issue: pull, before: None, editor: None },
        });
    }
    let known = matches!(payload.action, Action::Created | Action::Edited | Action::Deleted);
    known.then_some(Happening::Comment { action: payload.action, comment: payload.comment?, pull })
}

fn issue(payload: Payload) -> Option<Happening> {
    let (issue, Changes { title, body }) = (payload.issue?, payload.changes);
    match payload.action {
        Action::Deleted | Action::Transferred => {
            Some(Happening::IssueGone { number: issue.number })
        }
        Action::Other => None,
        _ => {
            let editor = body.is_some().then_some(payload.sender.login);
            let before = (title.is_some() || body.is_some()).then(|| IssueText {
                title: title.map_or_else(|| issue.title.clone(), |title| title.from),
                body: body.map_or_else(|| issue.body.clone(), |body| body.from),
            });
            Some(Happening::Issue { issue, before, editor })
        }
    }
}

fn pull(payload: Payload) -> Option<Happening> {
    use Action::*;
    let known = matches!(payload.action, Edited | Closed | Reopened | Synchronize | Unlocked);
    known.then_some(Happening::Pull {
        pull: payload.pull_request?,
        pushed: payload.action == Synchronize,
    })
}

fn workflow_run(payload: Payload) -> Option<Happening> {
    (payload.action == Action::Completed)
        .then_some(Happening::RunEnded { run: payload.workflow_run? })
}

fn repository(payload: Payload) -> Option<Happening> {
    Some(if payload.action == Action::Deleted { Happening::Deleted } else { Happening::Changed })
}
