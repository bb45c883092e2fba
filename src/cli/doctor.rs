//! `alibi doctor`: the server's status from its database, and what GitHub and Buildbot say now.
//!
//! It takes the settings of `serve`. It changes nothing on GitHub, and upgrades no database.

use anyhow::{Result, ensure};
use http::StatusCode;
use jiff::Timestamp;

use super::output;
use super::serve::Args;
use crate::clock::Clock;
use crate::github::{self, App, Optional};
use crate::reply::counted;
use crate::reply::{terminal, visible};
use crate::scope::Urgency;
use crate::status::{Case, Problem, RepoStatus, Severity, Status, ago};
use crate::store::Store;

struct Doctor {
    args: Args,
    clock: Clock,
    status: Status,
    /// What was found in order, or could not be checked.
    notes: Vec<String>,
}

pub async fn run(args: Args) -> Result<()> {
    let mut doctor =
        Doctor { args, clock: Clock::system(), status: Status::default(), notes: Vec::new() };
    match doctor.args.load_credentials() {
        Ok(Some((app, _))) => {
            if let Err(error) = doctor.check_database(&app).await {
                doctor.status.add(Problem::DatabaseUnusable, Case::because(error));
            }
            doctor.check_github(&app).await;
            doctor.check_buildbot().await?;
        }
        Ok(None) => doctor.status.add(Problem::NoCredentials, Case::default()),
        Err(error) => doctor.status.add(Problem::BadConfiguration, Case::because(error)),
    }
    output::print(&visible(&doctor.report()))?;
    let faults = doctor.status.count(Severity::Fault);
    ensure!(faults == 0, "found {}", counted(faults, "fault"));
    Ok(())
}

impl Doctor {
    /// Also reads the status that the server has recorded there.
    async fn check_database(&mut self, app: &App) -> Result<()> {
        let url = self.args.database.url()?;
        let Some(existing) = Store::read_only(&url, self.clock.clone()).await? else {
            self.status.add(Problem::NoWorker, Case::because("The database does not exist."));
            return Ok(());
        };
        let is_outdated = existing.is_outdated().await;
        if !is_outdated {
            let sources = self.args.services.sources(existing.clone(), self.clock.clone())?;
            self.status = Status::read(&sources, &self.args.options(), app.id).await?;
            if existing.upkeep_due().await?.is_none() {
                self.status.add(Problem::NoWorker, Case::because("None has ever run on it."));
            }
        }
        existing.close().await;
        if is_outdated {
            self.status.add(Problem::DatabaseOutdated, Case::default());
            return Ok(());
        }
        let store = self.args.database.open(&self.clock).await?;
        let written = store.check_writing().await;
        store.close().await;
        written?;
        self.notes.push("Database: it can be read and written.".into());
        Ok(())
    }

    async fn check_github(&mut self, app: &App) {
        let installations = match app.installations().await {
            Ok(installations) => installations,
            Err(error) => {
                let problem = match error {
                    github::Error::RateLimited { .. } => Problem::RateLimited,
                    _ if error.denies_the_app() => Problem::KeyRefused,
                    _ => Problem::GitHubUnreachable,
                };
                return self.status.add(problem, Case::because(error));
            }
        };
        self.notes.push(format!("Credentials: GitHub accepts the key of App {}.", app.id));
        if installations.is_empty() {
            let link = app.install_url().await.ok().flatten();
            self.status.add(Problem::NoInstallation, Case { link, ..Case::default() });
        }
        // What GitHub says now replaces what the server last heard.
        let is_of_grants = |problem: &Problem| {
            matches!(problem, Problem::MissingPermission { .. } | Problem::MissingEvents { .. })
        };
        self.status.problems.retain(|(problem, _)| !is_of_grants(problem));
        for installation in &installations {
            self.status.add_grants(&installation.grants, &self.args.options());
        }
        let is_complete = !self.status.problems.iter().any(|(problem, _)| is_of_grants(problem));
        if is_complete && !installations.is_empty() {
            self.notes.push("Permissions and events: none is missing.".into());
        }
        self.check_deliveries(app).await;
    }

    async fn check_deliveries(&mut self, app: &App) {
        let note = match app.latest_delivery().await.optional() {
            Ok(Some(Some(delivery))) if delivery.was_accepted() => {
                "GitHub's latest delivery was accepted.".into()
            }
            Ok(Some(Some(delivery))) => {
                let problem = match delivery.status_code == StatusCode::UNAUTHORIZED {
                    true => Problem::BadSignatures,
                    false => Problem::DeliveriesFail,
                };
                let cause = format!("GitHub's latest delivery ended with: {}", delivery.status);
                return self.status.add(problem, Case::because(cause));
            }
            Ok(Some(None) | None) => "GitHub lists no recent delivery.".into(),
            Err(error) => format!("not checked, because {error}."),
        };
        self.notes.push(format!("Webhooks: {note}"));
    }

    async fn check_buildbot(&mut self) -> Result<()> {
        // A store of its own, so that this machine's trouble is not recorded as the server's.
        let store = Store::scratch(self.clock.clone()).await?;
        let sources = self.args.services.sources(store, self.clock.clone())?;
        let Some(visit) = sources.visit(Urgency::Live) else {
            self.notes.push("Buildbot: none is followed.".into());
            return Ok(());
        };
        match visit.builds_before(None).await {
            Ok(_) => self.notes.push(format!("Buildbot: {} answers.", visit.buildbot.site)),
            Err(error) => self.status.add(Problem::BuildbotDown, Case::because(error)),
        }
        Ok(())
    }

    fn report(&self) -> String {
        let now = self.clock.now();
        let mut blocks = vec![self.notes.join("\n")];
        blocks.extend(self.status.repos.iter().map(|repo| repository(repo, now)));
        blocks.extend(self.status.problems.iter().map(|(it, cases)| problem(it, cases, now)));
        if self.status.count(Severity::Fault) == 0 {
            blocks.push("No fault found.".into());
        }
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n\n")
    }
}

fn repository(RepoStatus { repo, activity, reading }: &RepoStatus, now: Timestamp) -> String {
    let freshness = &reading.freshness;
    format!(
        "{}: {activity}\n  Back-fill: {}\n  Last poll: {}. Last run of main: {}.",
        repo.name,
        reading.backfill,
        ago(freshness.polled_at, now),
        ago(freshness.last_main_run(), now),
    )
}

fn problem(problem: &Problem, cases: &[Case], now: Timestamp) -> String {
    let label = if problem.severity() == Severity::Fault { "FAULT" } else { "Warning" };
    let mut lines = vec![format!("{label}: {}", problem.title())];
    for case in cases {
        let began = case.since.map(|since| format!("began {}", ago(Some(since), now)));
        let parts = [&case.place, &began, &case.cause, &case.link];
        let parts: Vec<_> = parts.into_iter().flatten().map(String::as_str).collect();
        if !parts.is_empty() {
            lines.push(format!("  - {}", parts.join(": ").replace('\n', "\n    ")));
        }
    }
    lines.push(format!("  {}", terminal(&problem.remedy()).trim_end()));
    lines.join("\n")
}
