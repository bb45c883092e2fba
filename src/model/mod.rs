//! The types that the rest of the program speaks in. Nothing here does I/O or knows of a project.

mod alarm;
mod correction;
mod failure;
mod grants;
mod history;
mod issue;
mod package;
mod pull;
mod reruns;
mod run;
mod source;
mod symptom;
pub mod windows;

pub use alarm::{Alarm, AlarmFailure, log_shows};
pub use correction::{Correction, subject};
pub use failure::{Advice, Failure, FailureSet, Identity, Kind, junit_path};
pub use grants::{Grants, Level};
pub use history::{Commit, History, Noise, Recurrence, RunCount, TICK, TestedPull};
pub use issue::{Issue, IssueComment, IssueState, IssueText};
pub use package::{ChangedPackage, Installed};
pub use pull::Pull;
pub use reruns::{RerunTally, Reruns};
pub use run::{
    Commented, Event, JobLink, LogState, Occurrence, OccurrenceId, Reported, Role, Run, RunId,
    RunResult, Steps, Tree,
};
pub use source::{BuildLink, Source};
pub use symptom::{Agreement, Class, Symptom, mask};
