//! The three real comments in `tests/examples`, and their contexts as state of the stand-ins.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Deserialize;

use crate::{BUILDBOT_LOGIN, Buildbot, Builder, Failure, File, Premerge, Pull, Repo, hours};

/// A real comment and its context. The issues keep their dates; the pull request is moved to the
/// present.
pub struct Example {
    pub comment: String,
    folder: PathBuf,
    files: Vec<File>,
    context: Context,
}

#[derive(Deserialize)]
struct Context {
    pull_request: PullFacts,
    issues: Vec<IssueFacts>,
}

#[derive(Deserialize)]
struct PullFacts {
    number: u64,
    title: String,
    author: String,
    files: Vec<String>,
    #[serde(default)]
    patches: BTreeMap<String, String>,
    merged_at: Option<Timestamp>,
}

#[derive(Deserialize)]
struct IssueFacts {
    number: u64,
    title: String,
    body: String,
    labels: Vec<String>,
    created_at: Timestamp,
    closed_at: Option<Timestamp>,
}

impl Example {
    /// Buildbot, a timeout that an issue tracks; Buildbot, a crash with no known cause; premerge, a
    /// link error.
    pub const ALL: [u64; 3] = [148009, 142902, 191974];

    pub fn new(number: u64) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../examples/{number}"));
        let read = |name| std::fs::read_to_string(folder.join(name)).expect("one of the examples");
        let context: Context =
            serde_json::from_str(&read("context.json")).expect("a valid context");
        let PullFacts { files, patches, .. } = &context.pull_request;
        let files = files
            .iter()
            .map(|path| File { patch: patches.get(path).cloned(), ..path.clone().into() })
            .collect();
        Self { comment: read("comment.md"), folder, files, context }
    }

    /// The path of `comment.md`, `mail.txt` or `context.json`.
    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    /// The same report on a pull request that changes other files.
    pub fn with_files(self, files: impl IntoIterator<Item = impl Into<File>>) -> Self {
        Self { files: File::list(files), ..self }
    }

    /// Opens the context's issues, unless they are there already, and the pull request. Then CI
    /// fails and comments.
    pub fn play(&self, repo: &Repo, buildbot: &Buildbot) -> Pull {
        self.open_issues(repo);
        let (facts, time) = (&self.context.pull_request, &repo.github.time);
        let draft = repo
            .pull(self.files.clone())
            .number(facts.number)
            .title(&facts.title)
            .by(&facts.author);
        let pull = time.ago(hours(2), || draft.open());
        if facts.merged_at.is_some() {
            time.ago(hours(1), || pull.merge());
            self.builder(buildbot).on_worker(self.between("running on `", "`")).replay(
                &pull,
                self.number_after("/builds/"),
                &self.comment,
            );
            pull.comment(BUILDBOT_LOGIN, &self.comment);
        } else {
            pull.premerge(self.premerge());
        }
        pull
    }

    pub fn open_issues(&self, repo: &Repo) {
        let time = &repo.github.time;
        for facts in self.context.issues.iter().filter(|issue| !repo.has_thread(issue.number)) {
            let draft = repo.issue(&facts.title, &facts.body).number(facts.number);
            let draft = facts.labels.iter().fold(draft, |draft, label| draft.label(label));
            let issue = time.at(facts.created_at, || draft.open());
            if let Some(closed_at) = facts.closed_at {
                time.at(closed_at, || issue.close());
            }
        }
    }

    /// The builder of a Buildbot example.
    pub fn builder(&self, buildbot: &Buildbot) -> Builder {
        buildbot.builder_with_id(self.number_after("/builders/"), self.between("builder `", "`"))
    }

    /// The job of the premerge example, with a log that holds what the comment quotes.
    pub fn premerge(&self) -> Premerge {
        Premerge::windows([Failure::step(self.between("```\n", "\n```"))])
            .with_comment(&self.comment)
    }

    fn between(&self, opening: &str, closing: &str) -> &str {
        let found = self.comment.split_once(opening).and_then(|(_, rest)| rest.split_once(closing));
        found.expect("an example of the other kind").0
    }

    fn number_after(&self, opening: &str) -> u64 {
        let digits = self.between(opening, "\n").split(|c: char| !c.is_ascii_digit()).next();
        digits.and_then(|digits| digits.parse().ok()).expect("a link to a build")
    }
}
