//! The kinds of job, as the job table holds them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::text::fingerprint;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// A webhook's event, as JSON that the store does not read.
    Event { repo: u64, event: String },
    /// Make a pull request's replies and label match the facts.
    Pull { repo: u64, number: u64 },
    /// Make what we have written on an issue match the facts.
    Issue { repo: u64, number: u64 },
    /// File the incidents that `file_after` asks for.
    File { repo: u64 },
    /// See, without asking GitHub, whether news changes what we said on a pull request.
    Review { repo: u64, number: u64 },
    /// Take in the jobs of a run of Actions that has ended. It is JSON that the store does not
    /// read.
    WorkflowRun { repo: u64, run: String },
    /// Read the log of a run that a reply waits for.
    Log { repo: u64, run: i64 },
    /// Take in what main and the pull requests' workflows have done since the last look.
    Watch { repo: u64 },
    /// Read the logs and the commits' files that no reply waits for.
    Backlog { repo: u64 },
    /// Bring incidents up to date with the news, and have the verdicts that rest on them reviewed.
    Incidents { repo: u64 },
    /// Learn whether the writers of new issues have triage rights.
    Vet { repo: u64 },
    /// Poll the issues, the comments and the commits.
    Sync { repo: u64 },
    /// Read a new repository's past.
    Backfill { repo: u64 },
    /// Learn where the App is installed.
    Discover,
    /// Prune old data, and retry parked jobs.
    Upkeep,
}

/// Each lane has its own room for running jobs, so that slow work of one kind delays no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    Events = 0,
    Pulls = 1,
    Background = 2,
    /// Downloads that a reply waits for.
    Logs = 3,
    Watch = 4,
    /// Work on the store alone.
    Hindsight = 5,
}

/// The order in which jobs run and the write budget is spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Correction = 0,
    Reply = 1,
    Command = 2,
    Label = 3,
    Hindsight = 4,
}

impl Task {
    pub fn repo(&self) -> Option<u64> {
        use Task::*;
        match *self {
            Event { repo, .. } | Pull { repo, .. } | Review { repo, .. } => Some(repo),
            WorkflowRun { repo, .. } | Log { repo, .. } => Some(repo),
            Watch { repo } | Backlog { repo } | Incidents { repo } => Some(repo),
            Vet { repo } | Sync { repo } | Backfill { repo } => Some(repo),
            Issue { repo, .. } | File { repo } => Some(repo),
            Discover | Upkeep => None,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Event { event, .. } => format!("event {:x}", fingerprint(&[event])),
            Self::Pull { repo, number } => format!("pull {repo} {number}"),
            Self::Issue { repo, number } => format!("issue {repo} {number}"),
            Self::File { repo } => format!("file {repo}"),
            Self::Review { repo, number } => format!("review {repo} {number}"),
            Self::WorkflowRun { repo, run } => {
                format!("workflow run {repo} {:x}", fingerprint(&[run]))
            }
            Self::Log { repo, run } => format!("log {repo} {run}"),
            Self::Watch { repo } => format!("watch {repo}"),
            Self::Backlog { repo } => format!("backlog {repo}"),
            Self::Incidents { repo } => format!("incidents {repo}"),
            Self::Vet { repo } => format!("vet {repo}"),
            Self::Sync { repo } => format!("sync {repo}"),
            Self::Backfill { repo } => format!("backfill {repo}"),
            Self::Discover => "discover".into(),
            Self::Upkeep => "upkeep".into(),
        }
    }

    pub(super) fn lane(&self) -> Lane {
        match self {
            Self::Event { .. } => Lane::Events,
            Self::Pull { .. } | Self::Issue { .. } | Self::File { .. } => Lane::Pulls,
            Self::Log { .. } => Lane::Logs,
            Self::Watch { .. } | Self::Backlog { .. } | Self::Backfill { .. } => Lane::Watch,
            Self::Review { .. } | Self::Incidents { .. } => Lane::Hindsight,
            Self::WorkflowRun { .. } | Self::Vet { .. } | Self::Sync { .. } => Lane::Background,
            Self::Discover | Self::Upkeep => Lane::Background,
        }
    }

    /// Whether it brings facts that the repository's verdicts should wait for.
    pub(super) fn brings_facts(&self) -> bool {
        matches!(self, Self::Event { .. } | Self::Sync { .. } | Self::Vet { .. })
    }
}

/// A task that is asked for.
#[derive(Clone, Debug)]
pub struct Job {
    pub task: Task,
    pub priority: Priority,
    pub run_at: Timestamp,
    /// GitHub's id of the webhook that led to it.
    pub delivery: Option<String>,
}

impl Job {
    pub fn new(task: Task, priority: Priority, run_at: Timestamp) -> Self {
        Self { task, priority, run_at, delivery: None }
    }
}
