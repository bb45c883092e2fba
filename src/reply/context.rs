//! Where a reply will stand: what it may link to, and which commands it may suggest.

use super::inert::code_up_to;
use crate::command::Name;
use crate::incident::summary::{CommitRef, Range, RunRef};
use crate::model::{BuildLink, JobLink, Source};
use crate::text::{head, re};
use crate::verdict::Witness;

const GITHUB: &str = "https://github.com";
/// A link through this host leaves no backlink on its target.
const QUIET_GITHUB: &str = "https://redirect.github.com";
pub const LLVM_BUILDBOT: &str = "https://lab.llvm.org/buildbot";

#[derive(Clone, Debug)]
pub struct Context {
    /// `https://github.com`, or the root of a GitHub Enterprise Server.
    pub web: String,
    /// `owner/name`. Without it, issues and pull requests are named and not linked.
    pub repository: Option<String>,
    /// Absent if it is not known.
    pub default_branch: Option<String>,
    /// The project speaks of builders, as Buildbot does, and not only of jobs.
    pub has_builders: bool,
    /// The configured Buildbot site.
    pub buildbot: Option<String>,
    /// The commands that are on.
    pub commands: Vec<Name>,
    /// The App may re-run jobs.
    pub can_rerun: bool,
    /// The App is there, so every command works and what could not be read is tried again.
    pub is_app: bool,
}

impl Default for Context {
    fn default() -> Self {
        Self {
            web: GITHUB.into(),
            repository: None,
            default_branch: None,
            has_builders: true,
            buildbot: None,
            commands: Name::ALL.into(),
            can_rerun: false,
            is_app: true,
        }
    }
}

impl Context {
    /// "builder" or "job".
    pub fn job(&self) -> &'static str {
        if self.has_builders { "builder" } else { "job" }
    }

    /// The command as code, if it would work here.
    pub(super) fn offer(&self, name: Name) -> Option<String> {
        let works = self.commands.contains(&name) && (name != Name::Rerun || self.can_rerun);
        works.then(|| format!("`{name}`"))
    }

    pub(super) fn issue(&self, number: u64) -> String {
        link(format!("issue {number}"), self.address(&format!("issues/{number}")))
    }

    pub(super) fn pull(&self, number: Option<u64>, comment: Option<u64>) -> String {
        let Some(number) = number else { return "another pull request".into() };
        let anchor = comment.map(|id| format!("#issuecomment-{id}")).unwrap_or_default();
        link(format!("pull request {number}"), self.address(&format!("pull/{number}{anchor}")))
    }

    pub(super) fn witness(&self, witness: &Witness) -> String {
        self.pull(witness.pull_request, witness.comment_id)
    }

    /// The builder or job, linked to the build or job that failed.
    pub(super) fn place(&self, source: &Source, job: Option<JobLink>) -> String {
        let name = match source {
            Source::Buildbot { builder, .. } => code_up_to(builder, 100),
            Source::Premerge { platform }
                if matches!(platform.as_str(), "Linux" | "Windows" | "Darwin" | "macOS") =>
            {
                format!("{platform} premerge")
            }
            Source::Premerge { platform } => format!("{} premerge", code_up_to(platform, 100)),
            Source::Job { .. } | Source::External { .. } => code_up_to(&source.builder(), 160),
            Source::Other => "an unknown builder".into(),
        };
        link(name, self.run_address(source, job))
    }

    /// A run of main, with its builder unless that is the one which is being judged.
    pub(super) fn run(&self, run: &RunRef, judged: &Source) -> String {
        let name = match (run.source.build(), run.job) {
            (Some(build), _) => format!("build {}", build.number),
            (None, Some(job)) if job.workflow_run != 0 => format!("run {}", job.workflow_run),
            (None, _) => format!("the run of {}", run.at.strftime("%-d %B")),
        };
        let name = link(name, self.run_address(&run.source, run.job));
        let builder = run.source.builder();
        if builder == judged.builder() {
            name
        } else {
            format!("{name} of {}", code_up_to(&builder, 100))
        }
    }

    /// By its pull request, or else by its hash.
    pub(super) fn commit(&self, commit: &CommitRef) -> String {
        match &commit.sha {
            Some(sha) if commit.pull_request.is_none() => link(
                format!("commit {}", code_up_to(head(sha, 10), 20)),
                self.address(&format!("commit/{sha}")),
            ),
            _ => self.pull(commit.pull_request, None),
        }
    }

    pub(super) fn range(&self, range: &Range) -> String {
        let text = if range.commits == 1 {
            format!("commit {}", code_up_to(head(&range.bad, 10), 20))
        } else {
            format!("these {} commits", range.commits)
        };
        link(text, self.address(&format!("compare/{}...{}", range.good, range.bad)))
    }

    /// The page of a build or a job.
    pub fn run_address(&self, source: &Source, job: Option<JobLink>) -> Option<String> {
        match source {
            Source::External { url, .. } => url.clone(),
            Source::Buildbot { build: Some(BuildLink { site, builder_id, number }), .. } => {
                let mut trusted = self.buildbot.as_deref().into_iter().chain([LLVM_BUILDBOT]);
                let is_trusted = trusted.any(|trusted| trusted.trim_end_matches('/') == site);
                is_trusted.then(|| format!("{site}/#/builders/{builder_id}/builds/{number}"))
            }
            _ => {
                let JobLink { workflow_run, id, .. } = job.filter(|job| job.workflow_run != 0)?;
                let (web, repository) = (self.web.trim_end_matches('/'), self.plain_repository()?);
                Some(format!("{web}/{repository}/actions/runs/{workflow_run}/job/{id}"))
            }
        }
    }

    fn plain_repository(&self) -> Option<&str> {
        let name = re!(r"^[A-Za-z0-9_-]{1,100}/[A-Za-z0-9_.-]{1,100}$");
        self.repository.as_deref().filter(|repository| name.is_match(repository))
    }

    fn address(&self, path: &str) -> Option<String> {
        let repository = self.plain_repository()?;
        let web = self.web.trim_end_matches('/');
        Some(format!("{}/{repository}/{path}", if web == GITHUB { QUIET_GITHUB } else { web }))
    }
}

/// The text, linked if there is an address and it cannot end the link early.
pub fn link(text: String, address: Option<String>) -> String {
    match address
        .filter(|address| re!(r"^https?://[A-Za-z0-9_.:/#%~+=?\[\]-]{1,500}$").is_match(address))
    {
        Some(address) => format!("[{text}]({address})"),
        None => text,
    }
}
