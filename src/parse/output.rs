//! Reads the output of one failure, line by line and in bounded memory, for what it says and names.

use super::excerpt::Excerpt;
use super::{line, symptom};
use crate::model::{Class, Failure, Symptom, mask};
use crate::text::{captured, file_name, head, re, shorten};

const TOP_FRAMES: usize = 5;
const NAMES: usize = 64;
const MESSAGE_BYTES: usize = 2000;

#[derive(Default)]
pub struct Output {
    symptom: Option<Symptom>,
    /// Lines that the symptom still needs.
    wants: usize,
    /// Lines to pass over: FileCheck quotes its input, which may hold any error that the test
    /// expects.
    quoted: usize,
    in_dump: bool,
    /// In the indented message under `CMake Error`.
    in_message: bool,
    command: Command,
    frames: usize,
    files: Vec<String>,
    symbols: Vec<String>,
    referrers: Vec<String>,
    program: Option<String>,
    pub case: Option<String>,
    /// The googletest case that has begun and has no result yet.
    pub running: Option<String>,
    /// The line before this one.
    previous: String,
    kept: Excerpt,
}

/// Where we are in lit's account of a test's commands.
#[derive(Default, PartialEq)]
enum Command {
    #[default]
    Running,
    /// In what a command wrote to standard error, with the first line that is no warning.
    Complaining(Option<String>),
    /// A command has failed and said why. The errors of those that it feeds follow from that.
    Failed,
}

impl Output {
    pub fn feed(&mut self, raw: &str) {
        let line = line::unquoted(raw);
        if line.is_empty() || line::is_progress(line) || self.is_quoted_input(line) {
            return;
        }
        self.kept.push(raw);
        self.follow_commands(raw, line);
        self.in_message &= raw.starts_with(' ') || self.wants > 0;
        if self.wants > 0
            && !line.starts_with(['^', '`'])
            && !matches!(line, "--" | "...")
            && !line::is_command(line)
        {
            self.wants -= 1;
            self.symptom.iter_mut().for_each(|symptom| symptom.extend(line));
        } else if self.in_message {
            if let Some(symptom) = self.symptom.as_mut().filter(|it| it.line.len() < MESSAGE_BYTES)
            {
                symptom.line = format!("{}\n{}", symptom.line, shorten(line, 300));
            }
        } else if let Some((function, file)) = line::frame(line) {
            self.frame(function, file);
        } else if let Some((_, pass)) = line.split_once(".\tRunning pass ") {
            self.show_crash_at(&format!("Crashed while running pass {pass}"));
        } else if raw == "Exit Code: 0" {
            let message = "The test passed, but is marked as failing";
            self.state(Symptom::new(Class::UnexpectedPass, message, "unexpected pass", false));
        } else {
            self.names(line);
            self.read_symptom(line);
        }
        head(line, 300).clone_into(&mut self.previous);
    }

    pub fn timed_out(&mut self, message: &str) {
        self.state(Symptom::new(Class::Timeout, message, "timeout", false));
    }

    /// Takes a symptom if it tells more than the one so far. Of equals, the first stays.
    fn state(&mut self, symptom: Symptom) -> bool {
        let is_settled = self.command == Command::Failed && symptom.class != Class::Timeout;
        let better =
            self.symptom.as_ref().is_none_or(|known| symptom.class > known.class && !is_settled);
        if better {
            self.symptom = Some(symptom);
            self.wants = 0;
        }
        better
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// Whether the next line may belong to the symptom, whatever it says.
    pub fn is_inside_message(&self) -> bool {
        self.in_message
    }

    fn class(&self) -> Option<Class> {
        self.symptom.as_ref().map(|symptom| symptom.class)
    }

    /// Fills in what the output says about the failure.
    pub fn describe(self, failure: Failure) -> Failure {
        let has_crashed =
            matches!(self.class(), Some(Class::Crash | Class::Assertion | Class::Sanitizer));
        Failure {
            case: failure.case.or(self.case),
            symptom: self.symptom,
            files: self.files,
            symbols: self.symbols,
            referrers: self.referrers,
            crashed: self.program.filter(|_| has_crashed),
            output: self.kept.into_text(),
            ..failure
        }
    }

    fn is_quoted_input(&mut self, line: &str) -> bool {
        if self.in_dump || line == "<<<<<<" {
            self.in_dump = line != ">>>>>>" && !line.starts_with("# `-");
            return true;
        }
        if self.quoted > 0 {
            self.quoted -= 1;
            return true;
        }
        // Each of FileCheck's notes is followed by a line of its input.
        let is_note = line.contains(": note: ")
            && (line.starts_with("<stdin>:") || self.class() == Some(Class::Expectation));
        let points_to_input = line.ends_with("note: scanning from here")
            || line.ends_with("note: possible intended match here");
        self.quoted = usize::from(is_note || points_to_input);
        false
    }

    /// The symptom of a lit test is the first error of the command that failed.
    fn follow_commands(&mut self, raw: &str, line: &str) {
        if raw.starts_with("# RUN: at line")
            && self.class().is_some_and(|class| class < Class::UnexpectedPass)
        {
            // The commands so far passed, so the test expected whatever they printed.
            (self.symptom, self.program, self.frames, self.command) =
                (None, None, 0, Command::Running);
        } else if self.command != Command::Failed {
            self.follow_running_command(raw, line);
        }
    }

    fn follow_running_command(&mut self, raw: &str, line: &str) {
        if raw.starts_with("# error: command failed") {
            // A tool need not say `error` to give one.
            if let (Command::Complaining(Some(first)), None) = (&self.command, &self.symptom) {
                self.symptom = Some(symptom::of_tool(first));
            }
            self.command = if self.symptom.is_some() { Command::Failed } else { Command::Running };
        } else if raw.starts_with("# .---command stderr") {
            self.command = Command::Complaining(None);
        } else if raw.starts_with("# executed command") {
            self.command = Command::Running;
        } else if self.command == Command::Complaining(None)
            && raw.starts_with("# |")
            && symptom::is_tools_own(line)
        {
            self.command = Command::Complaining(Some(line.to_owned()));
        }
    }

    /// Shows where a program crashed that did not say why. It is still matched as any crash, since
    /// stacks differ between builds.
    fn show_crash_at(&mut self, place: &str) {
        if let Some(symptom) = self.symptom.as_mut().filter(|symptom| symptom.class == Class::Crash)
        {
            symptom.line = shorten(place, 300).into();
        }
    }

    fn read_symptom(&mut self, line: &str) {
        let Some(mut reading) = symptom::read(line) else { return };
        // `llvm_unreachable` prints its message on the line before.
        let follows_message = !self.previous.is_empty()
            && !self.previous.starts_with(['#', '-'])
            && !line::is_command(&self.previous);
        if line.starts_with("UNREACHABLE executed") && follows_message {
            reading.symptom.line = format!("{}\n{}", self.previous, reading.symptom.line);
        }
        let class = reading.symptom.class;
        if let Some(file) = reading.file {
            remember(&mut self.files, &file.replace('\\', "/"));
        }
        if let Some(symbol) = symptom::missing_symbol(line) {
            remember(&mut self.symbols, symbol);
        }
        if class == Class::Diagnostic {
            let name = re!(
                r"(?:named|identifier|call to|type name|function|declaration of|template) ['‘]([A-Za-z_][A-Za-z0-9_:]*)"
            );
            captured(name, line).iter().for_each(|name| remember(&mut self.symbols, name));
        }
        if self.state(reading.symptom) {
            self.wants = reading.wants;
            self.in_message = class == Class::Cmake;
        } else if class == Class::Expectation && line.contains(": error: ") {
            // The pattern under a later error of FileCheck can read like any error.
            self.quoted = reading.wants.min(1);
        }
    }

    fn names(&mut self, line: &str) {
        let has = |pieces: &[&str]| pieces.iter().any(|piece| line.contains(piece));
        if let Some(case) = line.strip_prefix("[ RUN      ] ") {
            self.running = Some(head(case, 300).to_owned());
        } else if has(&["[       OK ]", "[  FAILED  ]", "[  SKIPPED ]"]) {
            self.running = None;
        }
        let case = re!(r"(?:--gtest_filter=|^\[ RUN +\] )([A-Za-z0-9_/]+\.[A-Za-z0-9_/]+)");
        if let Some(case) = captured(case, line) {
            self.case = Some(head(case, 300).replace('.', "/"));
        }
        let program = re!(r#"Program arguments: "?([^ "]+)|^([^ :]+): .*: Assertion `"#);
        if let Some(path) = captured(program, line) {
            let program = file_name(path)
                .trim_end_matches(".exe")
                .trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
            self.program.get_or_insert_with(|| head(program, 100).to_owned());
        }
        if line.starts_with(">>>") || has(&["undefined reference", ": in function", "LNK2"]) {
            for found in re!(r"([A-Za-z0-9_+-]+\.(?:cpp|cc|c))(?-u:\b)").captures_iter(line) {
                remember(&mut self.referrers, &found[1]);
            }
        }
    }

    fn frame(&mut self, function: &str, file: Option<&str>) {
        let handler = re!(concat!(
            r"PrintStackTrace|SignalHandler|CrashRecovery|CleanupOnSignal|interceptor|Interceptor|report_fatal_error",
            r"|unreachable_internal|^(__GI_|__assert|__pthread|__restore|_?_?sig|pthread_kill|raise|gsignal|abort)|^$",
        ));
        if self.frames >= TOP_FRAMES || handler.is_match(function) {
            return;
        }
        if let (0, Some(symptom)) = (self.frames, &mut self.symptom)
            && symptom.class == Class::Sanitizer
            && !symptom.distinctive
        {
            // A sanitizer's kind of error is general; the function that it names is not, unless
            // every report starts there.
            symptom.text = format!("{} in {}", symptom.text, mask(head(function, 200)));
            symptom.distinctive = function.contains("::")
                && !re!(r"^(__|std::)|Small(Vector|Ptr)|DenseMap|StringRef").is_match(function);
        }
        // Where the crashing function has no symbol, the pass tells more than the frame of its
        // manager.
        if self.frames == 0 && !function.contains("PassManager") {
            let place = file.map_or(String::new(), |file| format!(" ({})", file_name(file)));
            self.show_crash_at(&format!("Crashed in {function}{place}"));
        }
        self.frames += 1;
        file.iter().for_each(|file| remember(&mut self.files, &file.replace('\\', "/")));
    }
}

fn remember(names: &mut Vec<String>, name: &str) {
    let name = head(name, 400);
    if names.len() < NAMES && !names.iter().any(|known| known == name) {
        names.push(name.to_owned());
    }
}
