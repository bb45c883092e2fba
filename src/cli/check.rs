//! `alibi check`: the verdict on a live pull request, or on one run or build. It writes nothing, to
//! GitHub or to disk.

use anyhow::{Result, anyhow, ensure};
use indexmap::IndexSet;
use serde::Serialize;

use super::address::{Address, Page};
use super::checkout;
use super::options::{self, Database, Services};
use super::output::{self, Format, Summary};
use super::triage::DEFAULT_REPOSITORY;
use crate::bot::check::{self, Checked, Wanted};
use crate::bot::{Sources, StageVerdict, search};
use crate::clock::Clock;
use crate::github::{self, Client, Repo};
use crate::queue::{Later, pause_until};
use crate::reply::{self, Marker, Stage, Withdrawal};
use crate::scope::{Duty, Scope};
use crate::store::{Cursor, Store};
use crate::verdict::Verdict;

#[derive(clap::Args)]
pub struct Args {
    /// The address of a pull request, an Actions run or job, or a Buildbot build; or
    /// owner/name#number; or a number [default: the current branch's pull request]
    #[arg(value_parser = Address::parse)]
    address: Option<Address>,
    /// The repository, where the address names none [default: the checkout's, or the one that a
    /// build cloned]
    #[arg(long, value_name = "OWNER/NAME", value_parser = options::repository)]
    repo: Option<String>,
    /// Do not read LLVM's Buildbot for llvm/llvm-project
    #[arg(long)]
    no_buildbot: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    services: Services,
}

pub async fn run(mut args: Args) -> Result<()> {
    let repository = match (&args.address, &args.repo) {
        (Some(Address::GitHub { repository, .. }), _) | (_, Some(repository)) => repository.clone(),
        (Some(Address::Build(_)), None) => DEFAULT_REPOSITORY.into(),
        (Some(Address::Number(_)) | None, None) => checkout::repository()?,
    };
    if !args.no_buildbot {
        args.services.use_llvms_buildbot_for(&repository)?;
    }
    let clock = Clock::system();
    let local = args.database.read(&clock).await?;
    let result = check(&args, repository, local.as_ref(), &clock).await;
    if let Some(local) = local {
        local.close().await;
    }
    result.map_err(|error| explained(error, &clock))
}

async fn check(
    args: &Args,
    repository: String,
    local: Option<&Store>,
    clock: &Clock,
) -> Result<()> {
    let mut sources = args.services.sources(Store::scratch(clock.clone()).await?, clock.clone())?;
    sources.duty = Duty::Check;
    let client = args.services.personal_client()?;
    let (repository, wanted) = resolve(args, repository, &sources, &client).await?;
    let mut scope = Scope::named(&sources, client.into(), &repository).await?;
    if let Some(error) = &scope.repo.settings_error {
        output::notice(&format!(
            "note: .github/alibi.yml cannot be used, so the defaults apply: {error}"
        ));
    }
    let mut memory = None;
    if let Some(local) = local {
        // A database whose first reading has not ended knows too little.
        memory = local.cursor(scope.repo.id, Cursor::Polled).await?.map(|_| local);
    }
    let checked = check::check(&mut scope, &wanted, memory).await?;
    let context = reply::Context { commands: Vec::new(), ..sources.wording(&scope.repo) };
    let standing = Standing::of(&checked, &wanted);
    let is_of_one_run = !matches!(wanted, Wanted::Pull(_));
    output::print(&match args.format {
        Format::Json => serde_json::to_string_pretty(&Checkup::of(&checked, standing))?,
        _ if is_of_one_run && standing != Standing::Failed => {
            "Nothing to judge: nothing failed in it.".into()
        }
        Format::Markdown => {
            stages(&checked, standing, &context, |stage| Marker::Verdict(stage).to_string())
        }
        Format::Text => reply::terminal(&stages(&checked, standing, &context, |stage| {
            format!("## {}", reply::heading(stage))
        })),
    })?;
    if standing == Standing::Failed {
        if is_of_one_run {
            let known = &checked.known;
            output::notice(&format!("note: judged for {}#{}", known.repo.name, known.number));
        }
        note_memory(&checked, memory).await?;
    }
    Ok(())
}

/// The repository, and what to judge in it.
async fn resolve(
    args: &Args,
    repository: String,
    sources: &Sources,
    client: &Client,
) -> Result<(String, Wanted)> {
    let Some(address) = &args.address else {
        let number = checkout::pull_request(Repo { client, name: &repository }).await?;
        return Ok((repository, Wanted::Pull(number)));
    };
    match address {
        Address::Number(number) => Ok((repository, Wanted::Pull(*number))),
        Address::GitHub { host, page, .. } => {
            let ours = sources.web.split_once("://").map_or("", |(_, host)| host);
            if let Some(host) =
                host.as_ref().filter(|host| *host != ours && !host.ends_with(&format!(".{ours}")))
            {
                output::notice(&format!(
                    "note: asking {ours} and not {host}; ALIBI_GITHUB_API_URL chooses the server"
                ));
            }
            let wanted = match *page {
                Page::Pull(number) => Wanted::Pull(number),
                Page::Run { id, attempt, job } => Wanted::Jobs { run: id, attempt, job },
            };
            Ok((repository, wanted))
        }
        Address::Build(link) => {
            let is_configured =
                sources.buildbot.as_ref().is_some_and(|buildbot| buildbot.site == link.site);
            ensure!(
                is_configured,
                "{} is not the configured Buildbot; ALIBI_BUILDBOT_URL chooses it",
                link.site
            );
            let build = check::build(sources, link.builder_id, link.number).await?;
            let cloned = build.repository().and_then(checkout::repository_in);
            Ok((args.repo.clone().or(cloned).unwrap_or(repository), Wanted::Build(build)))
        }
    }
}

/// The reply of each stage that has a failure, or why there is none.
fn stages(
    checked: &Checked,
    standing: Standing,
    context: &reply::Context,
    opening: impl Fn(Stage) -> String,
) -> String {
    let nothing = match standing {
        Standing::None => "the pull request has no red job and no CI report",
        Standing::Passed => "its CI reports say that the builds passed",
        Standing::Outdated => "its CI failures were reported before the last push",
        Standing::Failed => {
            let reply = |case: &StageVerdict| {
                format!("{}\n{}", opening(case.stage), reply::verdict(&case.judged, context))
            };
            let failed = checked.cases.iter().rev().filter(|case| case.verdict().is_some());
            return failed.map(reply).collect::<Vec<_>>().join("\n\n");
        }
    };
    format!("Nothing to judge: {nothing}.")
}

/// Says what the verdict could know of issues and other pull requests.
async fn note_memory(checked: &Checked, memory: Option<&Store>) -> Result<()> {
    let repo = &checked.known.repo;
    if let Some(memory) = memory {
        let polled = memory.cursor(repo.id, Cursor::Polled).await?;
        let read = polled.max(memory.cursor(repo.id, Cursor::BackfillComments).await?);
        let read = read.unwrap_or_default().strftime("%F %H:%M UTC");
        output::notice(&format!(
            "note: issues and other pull requests are from the local database, as of {read}"
        ));
    }
    let Some(shortfall) = &checked.searched else { return Ok(()) };
    if let Some(error) = &shortfall.error {
        let hint =
            if matches!(error, github::Error::RateLimited { .. }) { token_hint() } else { "" };
        output::notice(&format!(
            "note: a search failed, so issues or sightings may be missing: {error}{hint}"
        ));
    }
    if shortfall.unsearched > 0 {
        let (searched, all) = (search::FAILURES, search::FAILURES + shortfall.unsearched);
        output::notice(&format!("note: searched for {searched} of {all} failures"));
    }
    output::notice(&format!(
        "note: judged from main's latest runs and a few searches; `alibi backfill {}` gives it \
         the full history",
        repo.name
    ));
    Ok(())
}

pub(super) fn explained(error: anyhow::Error, clock: &Clock) -> anyhow::Error {
    match error.downcast_ref() {
        Some(&github::Error::RateLimited { retry_after, reset }) => {
            let until = pause_until(clock.now(), retry_after, reset).strftime("%H:%M UTC");
            anyhow!("{error} until {until}{}", token_hint())
        }
        Some(github::Error::Refused { status: http::StatusCode::UNAUTHORIZED, .. }) => {
            error.context("GitHub does not accept GITHUB_TOKEN or GH_TOKEN")
        }
        _ if error.is::<Later>() => {
            anyhow!("the pull request was pushed to while it was read; try again")
        }
        _ => error,
    }
}

fn token_hint() -> &'static str {
    match options::personal_token() {
        None => "; set GITHUB_TOKEN for a higher one",
        Some(_) => "; it is that of GITHUB_TOKEN or GH_TOKEN",
    }
}

/// What a pull request's reports say of it as it is now.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Standing {
    Failed,
    Outdated,
    Passed,
    None,
}

impl Standing {
    fn of(Checked { known, cases, .. }: &Checked, wanted: &Wanted) -> Self {
        match known.withdrawal(Stage::Premerge) {
            _ if cases.iter().any(|case| case.verdict().is_some()) => Self::Failed,
            _ if !matches!(wanted, Wanted::Pull(_)) => Self::Passed,
            Withdrawal::NewPush => Self::Outdated,
            Withdrawal::Passed => Self::Passed,
            Withdrawal::Deleted => Self::None,
        }
    }
}

#[derive(Serialize)]
struct Checkup<'a> {
    repository: &'a str,
    number: u64,
    outcome: Standing,
    /// As with the label, the stage after the merge leads.
    verdict: Option<Verdict>,
    issues: Vec<u64>,
    reports: Vec<Summary>,
}

impl<'a> Checkup<'a> {
    fn of(checked: &'a Checked, outcome: Standing) -> Self {
        let judged = || checked.cases.iter().rev().flat_map(|case| &case.judged);
        let issues = IndexSet::<u64>::from_iter(judged().flat_map(|it| &it.issues).copied());
        Self {
            repository: &checked.known.repo.name,
            number: checked.known.number,
            outcome,
            verdict: checked.cases.iter().rev().find_map(StageVerdict::verdict),
            issues: issues.into_iter().collect(),
            reports: judged().map(Summary::of).collect(),
        }
    }
}
