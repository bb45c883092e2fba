//! `alibi forget`: deletes the stored output of a run, job or build. It calls neither GitHub nor
//! Buildbot.

use anyhow::{Context, Result, bail, ensure};

use super::address::{Address, Page};
use super::options::{Database, Services};
use super::output;
use crate::bot::incidents;
use crate::clock::Clock;
use crate::model::{JobLink, RunId};
use crate::store::{Store, StoredRepo};

#[derive(clap::Args)]
pub struct Args {
    /// The address of an Actions run or job, or of a Buildbot build
    #[arg(value_name = "URL", value_parser = Address::parse)]
    address: Address,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    services: Services,
}

pub async fn run(args: Args) -> Result<()> {
    let clock = Clock::system();
    ensure!(
        args.database.url()?.exists(),
        "there is no database at ALIBI_DATABASE_URL (--database-url)"
    );
    let sources = args.services.sources(args.database.open(&clock).await?, clock)?;
    let (repo, runs) = find(&sources.store, &args.address).await?;
    let issues = sources.store.forget_output(repo.id, &runs).await?;
    while incidents::take_news(&sources, &repo).await? {}
    sources.store.close().await;
    let mut text = format!(
        "Deleted its output from the database. A running server edits the replies in {} that \
         quote it.\nGitHub keeps the log and each comment's earlier versions, so replace any \
         secret that it showed.\n",
        repo.name
    );
    for number in issues {
        text +=
            &format!("This issue may quote it: {}/{}/issues/{number}\n", sources.web, repo.name);
    }
    output::print(&text)
}

/// The stored runs that an address names, with the CI comments that tell of them.
async fn find(store: &Store, address: &Address) -> Result<(StoredRepo, Vec<RunId>)> {
    let (name, id, attempt, job) = match address {
        Address::Build(build) => {
            for repo in store.repos().await? {
                let id = RunId::of_build(repo.id, build.builder_id, build.number);
                let runs = store.accounts_of(id).await?;
                if !runs.is_empty() {
                    return Ok((repo, runs));
                }
            }
            bail!("the database holds no build {} of builder {}", build.number, build.builder_id)
        }
        Address::GitHub { page: Page::Pull(_), .. } | Address::Number(_) => {
            bail!("that is a pull request; give the address of one of its runs, jobs or builds")
        }
        Address::GitHub { repository, page: Page::Run { id, attempt, job }, .. } => {
            (repository, *id, *attempt, *job)
        }
    };
    let repo = store.repo_named(name).await?;
    let repo = repo.with_context(|| format!("the database holds nothing of {name}"))?;
    let is_named = |link: JobLink| {
        attempt.is_none_or(|attempt| attempt == link.attempt)
            && job.is_none_or(|job| job == link.id)
    };
    let mut runs = Vec::new();
    for run in store.runs_of_workflow_run(repo.id, id).await? {
        if store.run(run).await?.and_then(|stored| stored.run.job).is_some_and(is_named) {
            runs.push(run);
        }
    }
    ensure!(!runs.is_empty(), "the database holds no such job of run {id}");
    Ok((repo, runs))
}
