//! `alibi triage`: the verdict on a saved comment, from facts in a file.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;

use super::input;
use super::output::{self, Format, Summary};
use crate::command::Name;
use crate::reply::{self, Context, Marker, Stage};
use crate::report::Outcome;
use crate::verdict::{self, Judged};

/// Where links lead unless the context says otherwise: the built-in profile is this repository's.
const DEFAULT_REPOSITORY: &str = "llvm/llvm-project";

#[derive(clap::Args)]
pub struct Args {
    /// A Buildbot or premerge comment, or a mail that holds one; `-` reads standard input
    file: PathBuf,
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
    let settings = input::settings(args.config.as_deref())?;
    let mut facts = args.context.as_deref().map(input::facts).transpose()?.unwrap_or_default();
    facts.at = facts.at.or(facts.now).or_else(|| Some(Timestamp::now()));
    let judged = verdict::judge(input::report(&args.file, &settings)?, facts, &settings.profile);

    output::print(&match args.format {
        Format::Json => serde_json::to_string_pretty(&Summary::of(&judged))?,
        Format::Markdown => markdown(&judged, settings.commands),
        // Slash commands are of no use in a terminal.
        Format::Text => reply::terminal(&markdown(&judged, Vec::new())),
    })?;
    if args.format == Format::Text && args.context.is_none() && judged.report.outcome == Outcome::Failed {
        output::notice("note: judged from the comment alone; --context adds the changed files, issues and history");
    }
    Ok(())
}

fn markdown(judged: &Judged, commands: Vec<Name>) -> String {
    let repository = judged.facts.repository.as_deref().unwrap_or(DEFAULT_REPOSITORY);
    let context = Context { repository: Some(repository.into()), commands, ..Context::default() };
    let marker = Marker::Verdict(Stage::of(&judged.report.source));
    match judged.report.outcome {
        Outcome::Failed => format!("{marker}\n{}", reply::verdict(std::slice::from_ref(judged), &context)),
        Outcome::Passed => "Nothing to judge: the report says that the build passed.".into(),
        Outcome::None => "Nothing to judge: the text does not open with a Buildbot or premerge report.".into(),
    }
}
