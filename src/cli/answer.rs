//! `alibi answer`: handles the one event that started a workflow. It keeps nothing, and checks out
//! and runs nothing of the pull request.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use url::Url;

use super::options::{self, Services};
use super::output;
use crate::bot::answer::{self, Answered};
use crate::clock::Clock;
use crate::github;
use crate::github::event::Happening;
use crate::queue::Later;
use crate::reply;
use crate::scope::{Duty, Scope};
use crate::settings::Mode;
use crate::store::Store;

const EVENTS: [&str; 2] = ["workflow_run", "issue_comment"];

#[derive(clap::Args)]
pub struct Args {
    /// workflow_run or issue_comment
    #[arg(long, env = "GITHUB_EVENT_NAME")]
    event_name: String,
    /// The file with the event's payload
    #[arg(long, env = "GITHUB_EVENT_PATH")]
    event_path: PathBuf,
    /// The job's summary, to which the reply is added
    #[arg(long, env = "GITHUB_STEP_SUMMARY")]
    summary: Option<PathBuf>,
    /// The API that the runner names. ALIBI_GITHUB_API_URL overrides it
    #[arg(long, env = "GITHUB_API_URL", value_parser = options::web_address)]
    runner_api_url: Option<Url>,
    /// The site that the runner names. ALIBI_GITHUB_WEB_URL overrides it
    #[arg(long, env = "GITHUB_SERVER_URL", value_parser = options::web_address)]
    runner_web_url: Option<Url>,
    /// In shadow mode the reply goes only to the job's summary
    #[arg(long, env = "ALIBI_MODE", default_value = "live")]
    mode: Mode,
    #[command(flatten)]
    services: Services,
}

pub async fn run(mut args: Args) -> Result<()> {
    ensure!(
        EVENTS.contains(&&*args.event_name),
        "GITHUB_EVENT_NAME is {}, and Alibi answers only {}",
        args.event_name,
        EVENTS.join(" and ")
    );
    ensure!(options::personal_token().is_some(), "GITHUB_TOKEN is not set");
    let unreadable = || format!("cannot read GITHUB_EVENT_PATH {}", args.event_path.display());
    let bytes = std::fs::read(&args.event_path).with_context(unreadable)?;
    let payload = encoding_rs::UTF_8.decode(&bytes).0;
    let event = Happening::parse(&args.event_name, payload.as_bytes()).with_context(unreadable)?;
    let Some((repository, event)) = event else { return nothing_to_answer() };

    args.services.default_to(args.runner_api_url.take(), args.runner_web_url.take());
    args.services.use_llvms_buildbot_for(&repository.full_name)?;
    let clock = Clock::system();
    let mut sources = args.services.sources(Store::scratch(clock.clone()).await?, clock.clone())?;
    sources.duty = Duty::Action;
    let mut scope =
        Scope::of(&sources, args.services.personal_client()?.into(), &repository).await?;
    let answered = answer::answer(&mut scope, &event, args.mode).await;
    let Some(answered) = answered.map_err(|error| explained(error, &clock))? else {
        return nothing_to_answer();
    };

    if let Some(error) = &scope.repo.settings_error {
        output::notice(&format!(
            "warning: .github/alibi.yml cannot be used, so no verdict is posted: {error}"
        ));
    }
    if let Some(path) = &args.summary {
        append(path, &summary(&answered, &sources.wording(&scope.repo)))
            .with_context(|| format!("cannot write GITHUB_STEP_SUMMARY {}", path.display()))?;
    }
    // The runner obeys commands in our output, so no text of a log goes there.
    let verdict = answered.cases.iter().rev().find_map(|case| case.verdict());
    let verdict = verdict.map_or("no failure stands", reply::word);
    output::print(&format!("Pull request {}: {verdict}.", answered.number))
}

fn nothing_to_answer() -> Result<()> {
    output::print("This event needs no answer.")
}

/// Each stage's reply, also where the pull request is not told.
fn summary(answered: &Answered, context: &reply::Context) -> String {
    let mut text = format!("## Pull request {}\n\n", answered.number);
    let failed = Vec::from_iter(answered.cases.iter().rev().filter(|it| it.verdict().is_some()));
    for case in &failed {
        let reply = reply::verdict(&case.judged, context);
        text += &format!("### {}\n\n{reply}\n\n", reply::heading(case.stage));
    }
    if failed.is_empty() {
        text += "No CI failure stands on it.\n";
    }
    text
}

fn append(path: &Path, text: &str) -> std::io::Result<()> {
    std::fs::File::options().create(true).append(true).open(path)?.write_all(text.as_bytes())
}

fn explained(error: anyhow::Error, clock: &Clock) -> anyhow::Error {
    if error.downcast_ref().is_some_and(github::Error::is_forbidden) {
        return error.context(
            "the workflow needs `pull-requests: write`, and `read` for `actions`, `checks`, \
             `contents`, `issues` and `statuses`",
        );
    }
    if error.is::<Later>() {
        return anyhow::anyhow!("the pull request changed meanwhile; its next run gets the answer");
    }
    super::check::explained(error, clock)
}
