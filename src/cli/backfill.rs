//! `alibi backfill`: reads a repository's past into the database. It never writes to GitHub.

use anyhow::Result;
use jiff::SignedDuration;

use super::options::{self, Database, Identity, Services};
use super::output;
use super::progress::Progress;
use crate::bot::{backfill, incidents};
use crate::clock::{Clock, seconds};
use crate::credentials::Saved;
use crate::queue::{Later, pause_until};
use crate::scope::{Pace, Scope};
use crate::store::{Cursor, Part};
use crate::{buildbot, github};

/// How often in a row a call that fails is tried again.
const RETRIES: u32 = 4;

#[derive(clap::Args)]
pub struct Args {
    /// owner/name
    #[arg(value_parser = options::repository)]
    repository: String,
    /// How far back to read, such as 30d
    #[arg(long, default_value = "30d", value_parser = options::period)]
    since: SignedDuration,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    services: Services,
    #[command(flatten)]
    identity: Identity,
}

pub async fn run(args: Args) -> Result<()> {
    let clock = Clock::system();
    let app = match options::personal_token() {
        Some(_) => None,
        None => {
            let saved = Saved::read(&args.identity.file(&args.database.url()?))?;
            args.identity.app(&args.services.api(), saved.as_ref())?
        }
    };
    let sources = args.services.sources(args.database.open(&clock).await?, clock.clone())?;
    let client = match &app {
        Some(app) => app.client_for(&args.repository).await?,
        None => args.services.personal_client()?.into(),
    };
    let mut scope = Scope::named(&sources, client, &args.repository).await?;
    if let Some(app) = &app {
        scope.login = Some(app.login().await?);
    }
    let since = clock.now() - args.since;

    let (store, repo) = (&sources.store, scope.repo.id);
    let unfinished = "`alibi backfill` is running, or was interrupted.";
    store.note_fault(Part::Backfill(repo), Some(unfinished.into())).await;

    let bar = Progress::new()?;
    let progress = |phase, done| bar.show(phase, done);
    let mut failures = 0;
    loop {
        let mut pace =
            Pace { steps: usize::MAX, in_background: app.is_some(), progress: &progress };
        let Err(error) = backfill::run(&mut scope, since, &mut pace).await else { break };
        // A resumed run repeats its first few steps, so only more than those are progress.
        let has_progressed = usize::MAX - pace.steps > 5;
        failures = if has_progressed { 1 } else { failures + 1 };
        let resume_at = match (error.downcast_ref(), error.downcast_ref()) {
            (Some(Later { at, .. }), _) => *at,
            (_, Some(&github::Error::RateLimited { retry_after, reset })) => {
                pause_until(clock.now(), retry_after, reset)
            }
            (_, Some(github::Error::Unclear { .. })) if failures <= RETRIES => {
                clock.now() + seconds(1 << (failures - 1))
            }
            _ => match error.downcast_ref() {
                Some(&buildbot::Error::NotBefore(at)) if failures <= RETRIES => at,
                _ => return Err(error.context("the back-fill stopped; run it again to resume")),
            },
        };
        if resume_at > clock.now() + seconds(30) {
            let is_anonymous = app.is_none() && options::personal_token().is_none();
            let hint = if is_anonymous { " Set GITHUB_TOKEN for a higher one." } else { "" };
            let until = resume_at.strftime("%H:%M UTC");
            bar.say(&format!("Waiting for the rate limit until {until}.{hint}"));
        }
        clock.wait_until(resume_at).await;
    }
    bar.show_named("incidents", 0.0);
    while incidents::take_news(&sources, &scope.repo).await? {}
    store.move_cursors(repo, &[(Cursor::Backfilled, clock.now())]).await?;
    store.note_fault(Part::Backfill(repo), None).await;
    bar.finish();
    let (name, count) =
        (&scope.repo.name, sources.store.failed_pulls(scope.repo.id, since, false).await?.len());
    sources.store.close().await;
    output::print(&format!(
        "Read {name} since {}. Pull requests with CI failures: {count}.\nNext: alibi score {name}\n",
        since.strftime("%F")
    ))
}
