//! How one job of Actions ends, and its log.

use axum::body::Bytes;
use jiff::Timestamp;

use super::{Failure, lit_log, ninja_log};

/// The worst comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Success,
    Cancelled,
    Failure,
    /// It waits for a maintainer's approval, and has run nothing.
    ActionRequired,
}

#[derive(Clone, Debug)]
pub struct Job {
    pub(crate) name: String,
    pub(crate) conclusion: Conclusion,
    output: String,
    exact_log: Option<Bytes>,
    pub(crate) extras: Extras,
}

/// What a job leaves beside its log.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// The runner's annotation.
    pub note: Option<String>,
    /// A zip file.
    pub artifact: Option<Bytes>,
    pub lost_its_log: bool,
    pub never_started: bool,
    pub skips_its_tests: bool,
    /// It starts when the others have ended.
    pub starts_last: bool,
}

impl Job {
    pub fn new(name: &str, conclusion: Conclusion) -> Self {
        Self {
            name: name.to_owned(),
            conclusion,
            output: String::new(),
            exact_log: None,
            extras: Extras::default(),
        }
    }

    pub fn passed(name: &str) -> Self {
        Self::new(name, Conclusion::Success)
    }

    /// Its log shows the failures as ninja and lit print them.
    pub fn failed(name: &str, failures: impl IntoIterator<Item = Failure>) -> Self {
        Self::new(name, Conclusion::Failure).showing(&Vec::from_iter(failures))
    }

    /// As on GitHub, it counts as cancelled, and only an annotation says why.
    pub fn timed_out(name: &str) -> Self {
        let note = Some("The job has exceeded the maximum execution time of 30m0s".to_owned());
        Self {
            extras: Extras { note, ..Extras::default() },
            ..Self::new(name, Conclusion::Cancelled)
        }
    }

    /// It fails with an annotation and no log.
    pub fn lost_its_runner(name: &str) -> Self {
        let note = Some("The hosted runner lost communication with the server.".to_owned());
        Self {
            extras: Extras { note, lost_its_log: true, ..Extras::default() },
            ..Self::new(name, Conclusion::Failure)
        }
    }

    /// It is cancelled with an annotation, no steps and no log.
    pub fn never_got_a_runner(name: &str) -> Self {
        let note = Some(
            "The job was not acquired by Runner of type hosted even after multiple attempts"
                .to_owned(),
        );
        Self {
            extras: Extras { note, lost_its_log: true, never_started: true, ..Extras::default() },
            ..Self::new(name, Conclusion::Cancelled)
        }
    }

    /// It is green, and its one step of substance did not run.
    pub fn skipping_its_tests(name: &str) -> Self {
        Self { extras: Extras { skips_its_tests: true, ..Extras::default() }, ..Self::passed(name) }
    }

    /// It fails after the others have ended, since one of them is not green.
    pub fn red_gate(name: &str) -> Self {
        Self::new(name, Conclusion::Failure)
            .printing("A required job did not succeed")
            .starting_last()
    }

    /// It starts when the others have ended, and takes no time.
    pub fn starting_last(mut self) -> Self {
        self.extras.starts_last = true;
        self
    }

    /// It uploads an artifact that holds this JUnit report.
    pub fn uploading(mut self, junit: &str) -> Self {
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        zip.start_file("reports/junit.xml", zip::write::SimpleFileOptions::default())
            .expect("room in memory");
        std::io::Write::write_all(&mut zip, junit.as_bytes()).expect("room in memory");
        self.extras.artifact = Some(zip.finish().expect("room in memory").into_inner().into());
        self
    }

    /// Replaces what its step printed.
    pub fn printing(self, output: &str) -> Self {
        Self { output: output.to_owned(), ..self }
    }

    /// Its log is exactly this.
    pub fn with_log(self, log: impl Into<Bytes>) -> Self {
        Self { exact_log: Some(log.into()), ..self }
    }

    pub(crate) fn showing(self, failures: &[Failure]) -> Self {
        let tests =
            if failures.iter().any(Failure::is_test) { lit_log(failures) } else { String::new() };
        self.printing(&(ninja_log(failures) + &tests))
    }

    /// The log as Actions keeps it: after a byte order mark, each line opens with a time.
    pub(crate) fn log(&self, id: u64, checkout: &str, at: Timestamp) -> Bytes {
        let ending = match self.conclusion {
            Conclusion::Failure => Some("##[error]Process completed with exit code 1."),
            Conclusion::Cancelled => Some("##[error]The operation was canceled."),
            Conclusion::Success | Conclusion::ActionRequired => None,
        };
        let upload = self.extras.artifact.as_ref().map(|_| {
            format!("##[group]Run actions/upload-artifact@v4\nArtifact download URL: https://github.com/artifacts/{id}")
        });
        let ending = ending.into_iter().chain(upload.iter().flat_map(|upload| upload.lines()));
        self.exact_log.clone().unwrap_or_else(|| {
            let time = format!("{at:.7} ");
            let lines = checkout
                .lines()
                .chain(self.output.lines())
                .chain(ending)
                .flat_map(|line| [&time, line, "\n"]);
            std::iter::once("\u{feff}").chain(lines).collect::<String>().into()
        })
    }
}
