//! `alibi triage`: the verdict on a saved comment or log, from facts in a file.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use jiff::Timestamp;

use super::input;
use super::output::{self, Format, Summary};
use crate::model::{Failure, Kind, Source};
use crate::parse::{Report, ReportedResult};
use crate::profile::Base;
use crate::reply::{self, Context, Marker, Stage};
use crate::verdict;

/// Where links lead unless the context says otherwise: the built-in profile is this repository's.
pub const DEFAULT_REPOSITORY: &str = "llvm/llvm-project";

#[derive(clap::Args)]
pub struct Args {
    /// A Buildbot or premerge comment, or a mail that holds one; `-` reads standard input
    #[arg(required_unless_present = "log")]
    file: Option<PathBuf>,
    /// Read a raw build or job log, or a JUnit XML report, in place of a comment; `-` reads
    /// standard input
    #[arg(long, value_name = "FILE", conflicts_with = "file")]
    log: Option<PathBuf>,
    /// JSON with the pull request, known issues and earlier reports (see docs/triage.md)
    #[arg(long, value_name = "FILE")]
    context: Option<PathBuf>,
    /// A repository's .github/alibi.yml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: &Args) -> Result<()> {
    let mut context = args.context.as_deref().map(input::context).transpose()?.unwrap_or_default();
    let log = args.log.as_deref().map(input::log).transpose()?;
    let base = match (&log, &context.repository) {
        (Some(_), Some(repository)) => Base::by_name(repository),
        (Some(log), None) if !log.failures.iter().any(is_llvms) => Base::None,
        _ => Base::Llvm,
    };
    let settings = input::settings(args.config.as_deref(), base)?;
    let report = match log {
        Some(log) => log,
        None => input::report(args.file.as_deref().context("no file to read")?, &settings)?,
    };
    let repository =
        context.repository.take().or((base == Base::Llvm).then(|| DEFAULT_REPOSITORY.into()));
    let has_failed = report.outcome == ReportedResult::Failed;
    let judged = has_failed
        .then(|| verdict::judge(context.facts(&report, Timestamp::now()), &settings.profile));

    let only_checks_settings =
        args.format == Format::Text && report.outcome == ReportedResult::None;
    if let Some(config) = args.config.as_ref().filter(|_| only_checks_settings) {
        return output::print(&format!(
            "{} is valid. There is no CI report to judge with it.",
            config.display()
        ));
    }
    let markdown = |commands| match &judged {
        Some(judged) => {
            let context = Context { repository, commands, ..Context::default() };
            let marker = Marker::Verdict(Stage::of(&judged.run));
            format!("{marker}\n{}", reply::verdict(std::slice::from_ref(judged), &context))
        }
        None => nothing_to_judge(&report).into(),
    };
    let summary = || match &judged {
        Some(judged) => Summary::of(judged),
        None => Summary::without_failure(&report.source, report.outcome),
    };
    output::print(&match args.format {
        Format::Json => serde_json::to_string_pretty(&summary())?,
        Format::Markdown => markdown(settings.commands),
        // Slash commands are of no use in a terminal.
        Format::Text => reply::terminal(&markdown(Vec::new())),
    })?;
    if args.format == Format::Text && args.context.is_none() && has_failed {
        let input = if args.log.is_some() { "log" } else { "comment" };
        output::notice(&format!(
            "note: judged from the {input} alone; --context adds the changed files, issues and history"
        ));
    }
    Ok(())
}

/// A test of lit, or a target of ninja that was built in LLVM's tree.
fn is_llvms(failure: &Failure) -> bool {
    let is_of_lit_or_ninja = failure.command.is_none() && failure.kind != Kind::Step;
    is_of_lit_or_ninja && (failure.kind == Kind::Test || failure.output.contains("llvm"))
}

fn nothing_to_judge(report: &Report) -> &'static str {
    match report.outcome {
        ReportedResult::Passed if report.source == Source::Other => {
            "Nothing to judge: the log shows no failure."
        }
        ReportedResult::Passed => "Nothing to judge: the report says that the build passed.",
        _ => "Nothing to judge: the text does not open with a Buildbot or premerge report.",
    }
}
