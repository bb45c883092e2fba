//! Answers to slash commands.

use super::Context;
use super::context::link;
use super::inert::{code, code_up_to};
use super::page::{at_most, bullets};
use super::reland::{Broke, reland};
use super::verdict::word;
use crate::command::Name;
use crate::model::Source;
use crate::verdict::Verdict;

/// How many of the failures that a correction covers are listed.
const COVERED: usize = 10;
const AS_ACTION: &str = "This repository runs Alibi as an Action.";

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// With the address of the page for contributors, if the server has one.
    Help(Option<String>),
    Reland(Vec<Broke>),
    NotOnIssues(Name),
    NoReports,
    Judged(Verdict),
    Typo {
        word: String,
        nearest: Option<Name>,
    },
    Off(Name),
    /// The Action cannot obey it.
    NeedsApp(Name),
    Refused {
        command: Name,
        needs: Needs,
    },
    NothingToCorrect,
    /// The first word nearly names a builder or a test that failed.
    NoSuchFailure {
        word: String,
        meant: String,
    },
    /// A bare `unrelated` has overruled a `related`, and covers these.
    ClearedAll(Vec<Covered>),
    NoSuchIssue(u64),
    /// The author called the failures unrelated, without triage rights.
    Claimed,
    /// `counts`: the issue is evidence for this pull request. It is not if the asker wrote the pull
    /// request or lacks triage rights.
    Filed {
        issue: u64,
        counts: bool,
    },
    AlreadyTracked(u64),
    NothingToFile,
    CannotFile,
    Rerun(NoRerun),
    Muted,
    /// The reports predate the last push.
    Outdated,
    TooMany,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Covered {
    pub failure: String,
    pub source: Source,
    pub was_related: bool,
}

/// Who may give a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    AuthorOrTriage,
    AuthorOrWrite,
}

/// Why jobs were not re-run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoRerun {
    NothingFailed,
    NotOpen,
    StillRunning,
    Related,
    Twice,
    /// The base is broken, and main still is.
    NeedsUpdate,
    /// The base is broken, and main has been fixed since.
    NeedsUpdateNow,
    NoPermission,
    TooOld,
    /// The run waits for a maintainer's approval, or ended in another way than by failing.
    NotFailed,
    MainNeedsWrite,
    /// None of the red jobs has a recent run on main.
    NotRunOnMain,
    /// The settings do not name the workflow.
    NotAllowedOnMain,
    AskedBefore,
}

pub fn answer(answer: &Answer, context: &Context) -> String {
    let then = |name, text: &str| {
        context.offer(name).map(|command| format!(" {command} {text}.")).unwrap_or_default()
    };
    let confirm = |issue: &str| match context.commands.contains(&Name::Unrelated) {
        true => format!(" They can reply `/alibi unrelated{issue}`."),
        false => String::new(),
    };
    match answer {
        Answer::Help(address) => format!("{}{}", help(context), way_to_guide(address, context)),
        Answer::Reland(broken) => reland(broken, context),
        Answer::NotOnIssues(name) => {
            let instead = then(Name::Judge, "shows what this issue matches");
            format!("`{name}` works only on pull requests.{instead}")
        }
        Answer::NoReports => "This pull request has no CI failure to judge.".into(),
        Answer::Judged(verdict) => {
            format!("Judged again: {}.{}", word(*verdict), then(Name::Why, "shows the evidence"))
        }
        Answer::Typo { word, nearest } => {
            let guess = nearest
                .and_then(|name| context.offer(name))
                .map(|command| format!(" Did you mean {command}?"));
            let hint = guess.unwrap_or_else(|| then(Name::Help, "lists the commands"));
            format!("There is no command {}.{hint}", code_up_to(word, 60))
        }
        Answer::NeedsApp(name) => format!("`{name}` needs the Alibi App. {AS_ACTION}"),
        Answer::Off(name) => format!("`{name}` is turned off in this repository."),
        Answer::Refused { command, needs } => {
            let rights =
                if *needs == Needs::AuthorOrTriage { "triage rights" } else { "write access" };
            format!("`{command}` is for the pull request's author and people with {rights}.")
        }
        Answer::NothingToCorrect => {
            "There is no verdict to overrule: no CI failure stands on this pull request.".into()
        }
        Answer::NoSuchFailure { word, meant } => format!(
            "No {} or test called {} failed here, so nothing was changed. Did you mean {}?",
            context.job(),
            code(word),
            code(meant)
        ),
        Answer::ClearedAll(covered) => cleared_all(covered, context),
        Answer::NoSuchIssue(number) => {
            format!("This repository has no issue {number}, so nothing was changed.")
        }
        Answer::Claimed => format!(
            "Noted as the author's view. The verdict changes when someone with triage rights \
             agrees.{}",
            confirm("")
        ),
        Answer::Filed { issue, counts: true } => format!(
            "Opened {}. Later failures like this one will be linked to it.",
            context.issue(*issue)
        ),
        Answer::Filed { issue, counts: false } => format!(
            "Opened {}. It does not clear this pull request by itself: that takes the word of \
             someone with triage rights.{}",
            context.issue(*issue),
            confirm(&format!(" #{issue}")),
        ),
        Answer::AlreadyTracked(issue) => {
            format!("This is already in {}, so no new one was opened.", context.issue(*issue))
        }
        Answer::NothingToFile => {
            "There is nothing to file: no report on this pull request names a failure.".into()
        }
        Answer::CannotFile => {
            "GitHub refused to open the issue. Issues may be turned off in this repository.".into()
        }
        Answer::Rerun(why) => format!("Nothing was re-run: {}", no_rerun(*why)),
        Answer::Muted => {
            let way_back = then(Name::Unmute, "resumes them");
            format!("Replies and labels are muted on this pull request.{way_back}")
        }
        Answer::Outdated => {
            "The CI reports here are about an earlier commit. The next one will be judged.".into()
        }
        Answer::TooMany => "That is too many commands for now. Please try again in an hour.".into(),
    }
}

fn cleared_all(covered: &[Covered], context: &Context) -> String {
    let line = |it: &Covered| {
        let remark = if it.was_related { ", which looked related" } else { "" };
        format!("{} on {}{remark}", code(&it.failure), context.place(&it.source, None))
    };
    let way_back = context.offer(Name::Related).map(|command| {
        format!("\n\nTo take one back, follow {command} with its {} or test.", context.job())
    });
    let lines = bullets(at_most(COVERED, covered.iter().map(line)));
    format!("That clears all {} failures:\n{lines}{}", covered.len(), way_back.unwrap_or_default())
}

fn no_rerun(why: NoRerun) -> &'static str {
    match why {
        NoRerun::NothingFailed => "no job has failed on the current commit.",
        NoRerun::NotOpen => "this pull request is no longer open.",
        NoRerun::StillRunning => "the checks are still running. Try again when they have finished.",
        NoRerun::Related => {
            "the failure is probably related to this change, so it would come back. Someone \
             with write access can still re-run it."
        }
        NoRerun::Twice => {
            "this commit has been re-run twice. Someone with write access can re-run it again."
        }
        NoRerun::NeedsUpdate => {
            "the failure comes from the base branch, and a re-run keeps the old base. Update \
             the branch once that is fixed."
        }
        NoRerun::NeedsUpdateNow => {
            "the failure came from the base branch, and a re-run keeps the old base. That is \
             fixed, so update the branch."
        }
        NoRerun::NoPermission => {
            "Alibi has no permission to re-run jobs here. Someone with write access can, from \
             the Checks tab."
        }
        NoRerun::NotFailed => {
            "the run has not failed. If it awaits approval, a maintainer can give that in the \
             Checks tab."
        }
        NoRerun::MainNeedsWrite => "running a job again on main takes write access.",
        NoRerun::NotRunOnMain => {
            "none of the red jobs has run on the base branch in the last 30 days."
        }
        NoRerun::NotAllowedOnMain => {
            "`recheck_main` in the settings does not name that workflow. It must, since the jobs \
             that depend on this one would run too, and may deploy."
        }
        NoRerun::AskedBefore => "Alibi has already asked for that run.",
        NoRerun::TooOld => {
            "GitHub no longer re-runs this run. Update the branch to start a new one."
        }
    }
}

fn help(context: &Context) -> String {
    let mut text = String::from(
        "Alibi reads CI failure reports and says whether this pull request probably caused them.",
    );
    let names: Vec<Name> =
        Name::ALL.into_iter().filter(|name| context.offer(*name).is_some()).collect();
    if !names.is_empty() {
        text += " Start a line of a new comment with a command:\n\n| Command | Does | Who |\n|---|---|---|";
    }
    for name in names {
        let (arguments, does, who) = match name {
            Name::Judge => (
                "",
                "Judges again. On a reland, lists what broke last time; on an issue, what it matches",
                "anyone",
            ),
            Name::Why => ("", "Shows all the evidence, and what could not be checked", "anyone"),
            Name::Help => ("", "Shows this list", "anyone"),
            Name::Related => {
                (" [builder or test] [reason]", "Overrules the verdict", "author, triage")
            }
            Name::Unrelated => (
                " [builder or test] [#issue] [reason]",
                "Overrules the verdict and links the issue",
                "triage; the author's word is noted",
            ),
            Name::File => (
                " [builder or test]",
                "Opens an issue for the failure's cause, unless there is one",
                "author, triage",
            ),
            Name::Rerun => (
                " [main]",
                "Re-runs the failed jobs, or the same job on main",
                "write; the author, twice a commit and not on main",
            ),
            Name::Mute => ("", "Stops replies and labels on this pull request", "author, triage"),
            Name::Unmute => ("", "Resumes replies and labels", "author, triage"),
        };
        let arguments = arguments.replace("builder", context.job());
        text += &format!("\n| `{name}{arguments}` | {does} | {who} |");
    }
    if !context.is_app {
        let lacking = Name::ALL.into_iter().filter(|name| name.needs_the_app());
        let lacking = Vec::from_iter(lacking.map(|name| format!("`{name}`"))).join(" and ");
        text += &format!("\n\n{lacking} need the Alibi App. {AS_ACTION}");
    }
    text
}

/// The title and the text of the page for contributors.
pub fn guide() -> (&'static str, &'static str) {
    let (title, text) =
        include_str!("../../docs/contributors.md").split_once('\n').unwrap_or_default();
    (title.trim_start_matches('#').trim(), text.trim())
}

/// A link to the page for contributors. Without a public address it is the page's text in a fold,
/// unless that would name commands that are off.
fn way_to_guide(address: &Option<String>, context: &Context) -> String {
    let (title, text) = guide();
    match address {
        Some(_) => format!("\n\nNew to Alibi? Read {}.", link(title.into(), address.clone())),
        None if context.commands.len() < Name::ALL.len() => String::new(),
        None => format!("\n\n<details>\n<summary>{title}</summary>\n\n{text}\n\n</details>"),
    }
}
