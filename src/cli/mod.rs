//! The command line. Subcommands read input and print results; they decide nothing.

mod input;
mod output;
mod triage;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Says whether a pull request probably caused its CI failure.
#[derive(Parser)]
#[command(name = "alibi", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Judge a saved CI comment, with no network or database
    Triage(triage::Args),
}

/// Runs the program with the process's arguments.
pub fn run() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Triage(args) => triage::run(&args),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::notice(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
