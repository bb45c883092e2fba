//! Which of the build's own programs a failure used, by its commands or else by the reach table.

use std::collections::HashSet;

use super::shell::{self, Command, program_name};
use crate::model::{Failure, Kind};
use crate::profile::{Format, Profile, Program, Suite, Target};
use crate::text::{file_name, folder};

/// Commands that start no other program.
const UTILITIES: &[&str] = &[
    ":", "cat", "cd", "chmod", "cmp", "cp", "cut", "diff", "echo", "egrep", "export", "false",
    "grep", "head", "ln", "ls", "mkdir", "mv", "od", "printf", "rm", "sed", "sort", "tail", "tee",
    "test", "touch", "tr", "true", "uniq", "wc",
];
const SYSTEM_FOLDERS: &[&str] = &["/usr/", "/opt/", "/Library/", "/Applications/"];
/// Options whose value says what a program compiles for.
const TARGET_OPTIONS: &[&str] = &["triple", "mtriple", "target", "march"];

#[derive(Default)]
pub struct Usage<'a> {
    /// The programs that the failure runs, by name. If its commands are not shown, the programs
    /// that tests in the same folder often run.
    pub runs: Vec<(String, Program)>,
    /// `runs`, plus the programs that its arguments name or that a few tests in its folder run.
    pub may_run: Vec<Program>,
    /// Every command up to the failure, if all are visible and we know what each one is.
    pub whole: Option<Vec<Invocation<'a>>>,
}

/// One command.
pub struct Invocation<'a> {
    /// Its program, and all that it can start or load.
    pub programs: Vec<Program>,
    /// The targets that its options name. Empty if they name none, or one that we do not know.
    pub targets: Vec<&'a Target>,
    /// A driver may also compile for a device that the command does not name.
    pub is_launcher: bool,
}

impl<'a> Usage<'a> {
    /// `output` is the failure's, with forward slashes.
    pub fn of(
        profile: &'a Profile,
        failure: &Failure,
        suite: Option<&Suite>,
        place: Option<&str>,
        output: &str,
    ) -> Self {
        if let Some(suite) = suite.filter(|suite| suite.format == Format::Unit) {
            return place
                .and_then(|place| Self::of_unit_test(profile, suite, place))
                .unwrap_or_default();
        }
        let table = profile.table();
        let script = shell::script(failure, output);
        let mut usage = Self::default();
        for command in
            script.commands.iter().filter(|command| is_built_here(profile, failure, &command.path))
        {
            usage.add(profile, program_name(&command.path));
        }
        if let Some(crashed) = crashed_here(failure) {
            usage.add(profile, crashed);
        }
        if failure.kind != Kind::Test {
            return usage;
        }
        usage
            .may_run
            .extend(script.commands.iter().flat_map(|command| named_programs(profile, command)));
        if script.is_whole {
            usage.whole =
                script.commands.iter().map(|command| Invocation::of(profile, command)).collect();
        } else if let Some(place) = place {
            table.often_run_in(folder(place)).for_each(|name| usage.add(profile, name));
            usage
                .may_run
                .extend(table.seldom_run_in(folder(place)).filter_map(|name| table.program(name)));
        }
        usage
    }

    fn of_unit_test(profile: &Profile, suite: &Suite, place: &str) -> Option<Self> {
        let table = profile.table();
        let program = table.program(file_name(place))?;
        // A project that the table does not cover may have a program of the same name.
        let is_the_same = table.programs_below(&suite.dir).includes(program);
        let whole =
            vec![Invocation { programs: vec![program], targets: Vec::new(), is_launcher: false }];
        is_the_same.then(|| Self { runs: Vec::new(), may_run: vec![program], whole: Some(whole) })
    }

    fn add(&mut self, profile: &Profile, name: &str) {
        if let Some(program) = profile
            .table()
            .program(name)
            .filter(|_| self.runs.iter().all(|(known, _)| known != name))
        {
            self.runs.push((name.to_owned(), program));
            self.may_run.push(program);
        }
    }
}

impl<'a> Invocation<'a> {
    /// `None` for a script, a program that the test compiled, or anything else that could run any
    /// program.
    fn of(profile: &'a Profile, command: &Command) -> Option<Self> {
        let (table, name) = (profile.table(), program_name(&command.path));
        let mut programs = named_programs(profile, command);
        if UTILITIES.contains(&name) {
            return Some(Self { programs, targets: Vec::new(), is_launcher: false });
        }
        let program = table.program(name)?;
        let mut launchers = profile
            .launchers()
            .filter(|it| it.names.iter().any(|name| table.program(name) == Some(program)));
        let launcher =
            launchers.find(|it| !it.unless.iter().any(|option| command.words.contains(option)));
        if let Some(launcher) = launcher {
            programs
                .extend(launcher.starts.as_ref()?.iter().filter_map(|name| table.program(name)));
        }
        Some(Self {
            programs,
            targets: targets(profile, command).unwrap_or_default(),
            is_launcher: launcher.is_some(),
        })
    }
}

/// The programs and libraries whose names appear anywhere in a command, as `lld` does in
/// `-fuse-ld=lld`.
fn named_programs(profile: &Profile, command: &Command) -> Vec<Program> {
    let is_of_a_path = |c: char| c.is_ascii_alphanumeric() || "/_.+-".contains(c);
    let paths = command.words.iter().flat_map(|word| word.split(|c| !is_of_a_path(c)));
    let names: HashSet<_> = paths.map(program_name).filter(|name| !name.starts_with('-')).collect();
    names.into_iter().filter_map(|name| profile.table().program(name)).collect()
}

fn targets<'a>(profile: &'a Profile, command: &Command) -> Option<Vec<&'a Target>> {
    let mut targets = Vec::new();
    for (at, word) in command.words.iter().enumerate().filter(|(_, word)| word.starts_with('-')) {
        let (option, value) = word
            .split_once('=')
            .map_or((word.as_str(), None), |(option, value)| (option, Some(value)));
        if TARGET_OPTIONS.contains(&option.trim_start_matches('-')) {
            let triple = value.or_else(|| command.words.get(at + 1).map(String::as_str))?;
            let arch = triple.split('-').next()?.to_lowercase();
            targets.push(profile.targets().find(|target| target.is_named_in(&arch))?);
        }
    }
    Some(targets)
}

/// The program that crashed, unless it is installed on the machine rather than built by the run.
pub fn crashed_here(failure: &Failure) -> Option<&str> {
    let path = failure.output.split_once("Program arguments: ").map_or("", |(_, rest)| rest);
    failure.crashed.as_deref().filter(|_| !is_of_the_system(path.trim_start_matches('"')))
}

fn is_of_the_system(path: &str) -> bool {
    SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// Whether a command's program comes from this build. The folder decides, since the machine's
/// installed compiler has the same name as the built one.
fn is_built_here(profile: &Profile, failure: &Failure, path: &str) -> bool {
    if failure.kind == Kind::Test || profile.compiler(program_name(path)).is_none() {
        return !is_of_the_system(path);
    }
    let Some(root) = folder(path).strip_suffix("bin") else { return false };
    let root = file_name(root.trim_end_matches(['/', '.'])).to_lowercase();
    let is_relative = root.is_empty() && !path.starts_with('/');
    is_relative || ["build", "obj", "stage", "install"].iter().any(|word| root.contains(word))
}
