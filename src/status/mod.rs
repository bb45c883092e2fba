//! The operator's status: what Alibi is doing in each repository, and each fault with its remedy.
//!
//! It comes from the store alone, so every replica and `alibi doctor` see the same.

mod manifest;
mod problem;
mod reading;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

pub use self::manifest::Manifest;
pub use self::problem::{Case, Problem, Severity};
pub use self::reading::{Reading, ago, length};
use crate::bot::{Options, Sources};
use crate::clock::{days, minutes};
use crate::model::Grants;
use crate::settings::Mode;
use crate::store::{FailingJob, Part, StoredFault, StoredRepo, Task};

/// A bad signature that no other has followed for this long was probably a stranger's.
const SIGNATURES_MATTER: SignedDuration = days(3);
/// Any other job than a poll may fail this often before the operator is told.
const TOLERATED_FAILURES: u32 = 2;
/// If the periodic jobs are overdue for longer than this, no server is running them.
const LONGEST_DELAY: SignedDuration = minutes(10);

#[derive(Default)]
pub struct Status {
    /// Faults first. Each kind stands once, with all its cases.
    pub problems: Vec<(Problem, Vec<Case>)>,
    pub repos: Vec<RepoStatus>,
}

pub struct RepoStatus {
    pub repo: StoredRepo,
    pub activity: Activity,
    pub reading: Reading,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    NotInstalled,
    /// Its installation no longer lists it.
    Hidden,
    Suspended,
    /// A fault keeps every reply from being posted.
    Blocked,
    RateLimited(Timestamp),
    Indexing,
    Shadow,
    Replying,
}

impl std::fmt::Display for Activity {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::NotInstalled => write!(out, "Not installed"),
            Self::Hidden => write!(out, "Hidden"),
            Self::Suspended => write!(out, "Suspended"),
            Self::Blocked => write!(out, "Cannot reply"),
            Self::RateLimited(until) => write!(out, "Paused until {}", until.strftime("%R UTC")),
            Self::Indexing => write!(out, "Indexing issues before it replies"),
            Self::Shadow => write!(out, "Judging in shadow mode"),
            Self::Replying => write!(out, "Replying"),
        }
    }
}

/// The faults that are recorded and still matter.
pub async fn present_faults(sources: &Sources) -> Result<Vec<StoredFault>> {
    let mut faults = sources.store.faults().await?;
    faults.retain(|fault| match fault.part {
        Part::Signatures => fault.seen_at > sources.clock.now() - SIGNATURES_MATTER,
        Part::Buildbot => sources.buildbot.is_some(),
        _ => true,
    });
    Ok(faults)
}

/// Whether nothing is written to the repository, by the server's setting or by its own.
pub fn is_shadow(sources: &Sources, options: &Options, repo: &StoredRepo) -> bool {
    options.mode == Mode::Shadow || sources.settings(repo).mode == Mode::Shadow
}

impl Status {
    pub async fn read(sources: &Sources, options: &Options, app: u64) -> Result<Self> {
        let (store, now) = (&sources.store, sources.clock.now());
        let faults = present_faults(sources).await?;
        let has_fault = |part| faults.iter().any(|fault| fault.part == part);
        let mut status = Self::default();
        let repos = store.repos().await?;
        for repo in repos.iter().cloned() {
            let reading = Reading::of(store, repo.id).await?;
            let is_shadow = is_shadow(sources, options, &repo);
            let is_blocked =
                has_fault(Part::Key) || has_fault(Part::Replies(repo.id)) && !is_shadow;
            let activity = match repo.installation {
                None => Activity::NotInstalled,
                _ if repo.missing_since.is_some() => Activity::Hidden,
                _ if repo.suspended => Activity::Suspended,
                _ if is_blocked => Activity::Blocked,
                _ if repo.paused_until > now => Activity::RateLimited(repo.paused_until),
                _ if reading.freshness.polled_at.is_none() => Activity::Indexing,
                _ if is_shadow => Activity::Shadow,
                _ => Activity::Replying,
            };
            status.add_repo(RepoStatus { repo, activity, reading });
        }
        for fault in &faults {
            status.add_fault(fault);
        }
        for grants in &store.grants(app).await? {
            status.add_grants(grants, options);
        }
        // When the key is refused every call fails, so further faults would only repeat that.
        if !has_fault(Part::Key) {
            for repo in &repos {
                if let Some(error) = &repo.settings_error {
                    status.add_in(Some(repo.id), Problem::BadSettings, Case::because(error));
                }
                let listed = store.listed_workflows(repo.id).await?;
                let missing = sources.settings(repo).missing_workflows(&listed);
                if !missing.is_empty() {
                    let case = Case::because(missing.join(", "));
                    status.add_in(Some(repo.id), Problem::MissingWorkflow, case);
                }
            }
            for job in store.failing_jobs().await? {
                status.add_job(job, &faults);
            }
        }
        if let Some(due) = store.upkeep_due().await?.filter(|due| *due < now - LONGEST_DELAY) {
            status.add(Problem::NoWorker, Case { since: Some(due), ..Case::default() });
        }
        Ok(status)
    }

    /// A case is listed once, however often it is found.
    pub fn add(&mut self, problem: Problem, case: Case) {
        match self.problems.iter_mut().find(|(known, _)| *known == problem) {
            Some((_, cases)) if cases.iter().any(|known| known.is_same(&case)) => {}
            Some((_, cases)) => cases.push(case),
            None => {
                self.problems.push((problem, vec![case]));
                self.problems.sort_by_key(|(problem, _)| problem.severity());
            }
        }
    }

    pub fn add_grants(&mut self, grants: &Grants, options: &Options) {
        for problem in manifest::missing(grants, options.poll.is_some()) {
            let (place, link) = (grants.owner().map(str::to_owned), grants.html_url.clone());
            self.add(problem, Case { place, link, ..Case::default() });
        }
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.problems.iter().filter(|(problem, _)| problem.severity() == severity).count()
    }

    fn add_repo(&mut self, status: RepoStatus) {
        let repo = &status.repo;
        let here = || Case { place: Some(repo.name.clone()), ..Case::default() };
        match status.activity {
            Activity::NotInstalled => self.add(Problem::NotInstalled, here()),
            Activity::Hidden => {
                self.add(Problem::Hidden, Case { since: repo.missing_since, ..here() })
            }
            Activity::Suspended => self.add(Problem::Suspended, here()),
            Activity::RateLimited(_) => self.add(Problem::RateLimited, here()),
            Activity::Blocked | Activity::Indexing | Activity::Shadow | Activity::Replying => {}
        }
        if repo.public && !repo.is_visibility_confirmed && status.activity != Activity::Hidden {
            self.add(Problem::VisibilityUnconfirmed, here());
        }
        self.repos.push(status);
    }

    fn add_fault(&mut self, fault: &StoredFault) {
        let problem = match fault.part {
            Part::Key => Problem::KeyRefused,
            Part::Signatures => Problem::BadSignatures,
            Part::Buildbot => Problem::BuildbotDown,
            Part::Replies(_) => Problem::RepliesRefused,
            Part::Runs(_) | Part::Logs(_) => Problem::ActionsUnreadable,
            Part::Backfill(_) => Problem::BackfillUnfinished,
        };
        let case = Case { since: Some(fault.since), ..Case::because(&fault.cause) };
        self.add_in(fault.part.repo(), problem, case);
    }

    fn add_job(&mut self, job: FailingJob, faults: &[StoredFault]) {
        let is_told_already = faults.iter().any(|fault| job.error.contains(&fault.cause));
        let (problem, cause) = match job.task {
            _ if job.is_parked => (Problem::JobsParked, format!("{}: {}", job.name, job.error)),
            _ if is_told_already => return,
            Some(Task::Discover | Task::Sync { .. } | Task::Watch { .. }) => {
                (Problem::PollingFails, job.error)
            }
            _ if job.attempts > TOLERATED_FAILURES => {
                (Problem::JobsFailing, format!("{}: {}", job.name, job.error))
            }
            _ => return,
        };
        self.add_in(job.repo, problem, Case::because(cause));
    }

    /// Leaves out a repository without the App, where everything fails for that one reason.
    fn add_in(&mut self, repo: Option<u64>, problem: Problem, case: Case) {
        let status = self.repos.iter().find(|status| Some(status.repo.id) == repo);
        if status.is_none_or(|status| status.repo.is_installed()) {
            let place = status.map(|status| status.repo.name.clone());
            self.add(problem, Case { place, ..case });
        }
    }
}
