//! The command line. Subcommands read input and print results; they decide nothing.

mod address;
mod answer;
mod backfill;
mod check;
mod checkout;
mod doctor;
mod forget;
mod incidents;
mod input;
mod options;
mod output;
mod progress;
mod score;
pub mod serve;
mod stored;
mod triage;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Says whether a pull request probably caused its CI failure.
#[derive(Parser)]
#[command(name = "alibi", version, mut_subcommands = |it| it.mut_args(name_the_variable))]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the App
    Serve(Box<serve::Args>),
    /// Check the server's credentials, permissions, webhooks, database and Buildbot
    Doctor(Box<serve::Args>),
    /// Judge a saved CI comment or log, with no network or database
    Triage(triage::Args),
    /// Judge a live pull request, and post nothing
    Check(check::Args),
    /// Answer the event that started a workflow, with no server or database
    Answer(answer::Args),
    /// Read a repository's past runs, CI comments and issues into the database, and post nothing
    Backfill(backfill::Args),
    /// List what is broken or flaky now, from the database
    Incidents(incidents::Args),
    /// Replay the stored alarms, and set each first verdict against how it turned out
    Score(score::Args),
    /// Delete the stored output of an Actions run or job, or of a Buildbot build
    Forget(forget::Args),
}

/// Calls a flag's value by its environment variable, so that errors name both.
fn name_the_variable(flag: clap::Arg) -> clap::Arg {
    let Some(variable) = flag.get_env() else { return flag };
    let variable: &str = variable.to_string_lossy().into_owned().leak();
    flag.value_name(variable)
}

/// Runs the program with the process's arguments.
pub fn run() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Serve(args) => online(serve::run(*args)),
        Command::Doctor(args) => online(doctor::run(*args)),
        Command::Triage(args) => triage::run(&args),
        Command::Check(args) => online(check::run(args)),
        Command::Answer(args) => online(answer::run(args)),
        Command::Backfill(args) => online(backfill::run(args)),
        Command::Incidents(args) => online(incidents::run(args)),
        Command::Score(args) => online(score::run(args)),
        Command::Forget(args) => online(forget::run(args)),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::notice(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// Runs a subcommand that uses the network or a database.
fn online(work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    tokio::runtime::Runtime::new()?.block_on(work)
}
