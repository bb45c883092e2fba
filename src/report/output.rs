//! Reads the output of one failure, line by line and in bounded memory, for what it says and names.

use super::symptom::{self, Class, Symptom};
use super::{Failure, line};
use crate::text::{file_name, head, re};

/// The start of the output is kept whole; after that, only complaints are.
const HEAD_BYTES: usize = 8 * 1024;
const KEPT_BYTES: usize = 12 * 1024;
const TOP_FRAMES: usize = 5;
const NAMES: usize = 64;

/// Words of a line that may say why a build failed. Between failures, a streamed log is read only at such lines.
pub const COMPLAINT: &str = "rror|RROR|fatal|FAIL|ssertion|o space left|denied|Killed|annot allocate|nable to|lost |timed out|exceeded|shutdown signal";

#[derive(Default)]
pub struct Output {
    symptom: Option<Symptom>,
    /// Lines that the symptom still needs.
    wants: usize,
    /// Lines to pass over: FileCheck quotes its input, which may hold any error that the test expects.
    quoted: usize,
    in_dump: bool,
    frames: usize,
    files: Vec<String>,
    symbols: Vec<String>,
    referrers: Vec<String>,
    program: Option<String>,
    pub case: Option<String>,
    kept: String,
}

impl Output {
    pub fn feed(&mut self, raw: &str) {
        let line = line::unquoted(raw);
        if line.is_empty() || line::is_progress(line) || self.is_quoted_input(line) {
            return;
        }
        self.keep(raw);
        if self.wants > 0 && !line.starts_with(['^', '`']) && !matches!(line, "--" | "...") && !line::is_command(line) {
            self.wants -= 1;
            self.symptom.iter_mut().for_each(|symptom| symptom.extend(line));
        } else if let Some((function, file)) = line::frame(line) {
            self.frame(function, file);
        } else if raw == "Exit Code: 0" {
            self.state(Symptom::new(
                Class::UnexpectedPass,
                "The test passed, but is marked as failing",
                "unexpected pass",
                false,
            ));
        } else {
            self.names(line);
            self.read_symptom(line);
        }
    }

    /// Takes a symptom if it tells more than the one so far. Of equals, the first stays.
    pub fn state(&mut self, symptom: Symptom) -> bool {
        let better = self.symptom.as_ref().is_none_or(|known| symptom.class > known.class);
        if better {
            self.symptom = Some(symptom);
            self.wants = 0;
        }
        better
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    pub fn class(&self) -> Option<Class> {
        self.symptom.as_ref().map(|symptom| symptom.class)
    }

    /// Fills in what the output says about the failure.
    pub fn describe(self, failure: Failure) -> Failure {
        let crashed = self.program.filter(|_| {
            self.symptom
                .as_ref()
                .is_some_and(|symptom| matches!(symptom.class, Class::Crash | Class::Assertion | Class::Sanitizer))
        });
        Failure {
            case: failure.case.or(self.case),
            symptom: self.symptom,
            files: self.files,
            symbols: self.symbols,
            referrers: self.referrers,
            crashed,
            output: self.kept,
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
        if line.ends_with("note: scanning from here") || line.ends_with("note: possible intended match here") {
            self.quoted = 1;
        }
        false
    }

    fn keep(&mut self, line: &str) {
        if self.kept.len() >= KEPT_BYTES || self.kept.len() >= HEAD_BYTES && !re!(COMPLAINT).is_match(line) {
            return;
        }
        // A long command has its program at the start and its input at the end.
        self.kept.push_str(head(line, 600));
        if line.len() > 600 {
            self.kept.push_str(if line.len() > 1000 { " … " } else { "" });
            self.kept.push_str(&line[line.floor_char_boundary(line.len().saturating_sub(400).max(600))..]);
        }
        self.kept.push('\n');
    }

    fn read_symptom(&mut self, line: &str) {
        let Some(reading) = symptom::read(line) else { return };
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
            name.captures(line).iter().for_each(|found| remember(&mut self.symbols, &found[1]));
        }
        if self.state(reading.symptom) {
            self.wants = reading.wants;
        }
    }

    fn names(&mut self, line: &str) {
        if let Some(found) = re!(r"(?:--gtest_filter=|^\[ RUN +\] )([A-Za-z0-9_/]+\.[A-Za-z0-9_/]+)").captures(line) {
            self.case = Some(head(&found[1], 300).replace('.', "/"));
        }
        if let Some(found) = re!(r#"Program arguments: "?([^ "]+)|^([^ :]+): .*: Assertion `"#).captures(line) {
            let program = found.iter().skip(1).flatten().next().map_or("", |program| program.as_str());
            let program =
                file_name(program).trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
            self.program.get_or_insert_with(|| head(program, 100).to_owned());
        }
        if line.starts_with(">>>") || re!(r"undefined reference|: in function|LNK2").is_match(line) {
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
            // A sanitizer's kind of error is general; the function that it names is not, unless every report starts there.
            symptom.text = format!("{} in {}", symptom.text, symptom::mask(head(function, 200)));
            symptom.distinctive =
                function.contains("::") && !re!(r"^(__|std::)|Small(Vector|Ptr)|DenseMap|StringRef").is_match(function);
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
