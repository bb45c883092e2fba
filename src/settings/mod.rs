//! A repository's `.github/alibi.yml`. Every key is optional, and none can name a host.

#[cfg(test)]
mod tests;

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::{Error, Result, anyhow, ensure};
use serde::de::IgnoredAny;
use serde::de::value::MapAccessDeserializer;
use serde::{Deserialize, Deserializer, de};
use serde_saphyr::{MessageFormatter, Spanned, UserMessageFormatter};

use crate::command::Name;
use crate::limits;
use crate::model::Source;
use crate::profile::{Additions, Base, Profile, wildcard};
use crate::text::{re, same_login, shorten};
use crate::verdict::Verdict;

#[derive(Clone)]
pub struct Settings {
    pub mode: Mode,
    pub comment: When,
    pub labels: Labels,
    /// The accounts whose comments are reports.
    pub ci_logins: Vec<String>,
    /// Labels for the issues that `/alibi file` opens.
    pub issue_labels: Vec<String>,
    /// The commands that are on.
    pub commands: Vec<Name>,
    /// When a red run that no CI comment covers gets a new comment.
    pub runs_without_report: Unreported,
    /// The names of the workflows to judge. Absent for all.
    pub workflows: Option<Vec<String>>,
    /// The names of the jobs that are not judged, in which `*` stands for any text.
    pub ignore_jobs: Vec<String>,
    /// Whether `workflows` are those that the profile names.
    pub has_profiles_workflows: bool,
    /// Whether a proved culprit that CI did not tell gets a reply.
    pub tell_culprits: bool,
    /// How many pull requests an incident hits before it is filed unasked. Absent for never.
    pub file_after: Option<NonZeroUsize>,
    /// How many issues are filed unasked in a day.
    pub file_per_day: usize,
    /// Whether a commit's red jobs are run again where that can decide something.
    pub auto_rerun: bool,
    /// The workflows whose jobs may be run again on main.
    pub recheck_main: Vec<String>,
    /// How many runs of both kinds are started unasked in a day.
    pub reruns_per_day: usize,
    pub profile: Arc<Profile>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unreported {
    Unrelated,
    Always,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Reply and label
    Live,
    /// Judge and record, and write nothing
    Shadow,
}

/// When to reply to a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum When {
    Always,
    /// Not while the verdict is `unclear`.
    Decided,
    Never,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labels {
    pub unrelated: Option<String>,
    pub related: Option<String>,
}

/// What is wrong with a settings file, and where.
fn mistake(key: Option<&str>, line: Option<u64>, problem: &str) -> Error {
    let problem = shorten(problem, 1000);
    match (key, line) {
        (Some(key), Some(line)) => anyhow!("`{}` on line {line}: {problem}", shorten(key, 200)),
        (None, Some(line)) => anyhow!("line {line}: {problem}"),
        (_, None) => anyhow!("{problem}"),
    }
}

fn mistake_in<T>(key: &str, value: &Spanned<T>, problem: &str) -> Error {
    mistake(Some(key), Some(value.referenced.line()), problem)
}

impl Default for Labels {
    fn default() -> Self {
        Self {
            unrelated: Some("ci-probably-unrelated".into()),
            related: Some("ci-probably-related".into()),
        }
    }
}

impl Labels {
    pub fn of(&self, verdict: Verdict) -> Option<&str> {
        match verdict {
            Verdict::Unrelated => self.unrelated.as_deref(),
            Verdict::Related => self.related.as_deref(),
            Verdict::Unclear => None,
        }
    }
}

impl Settings {
    /// The settings of a repository that has no file.
    pub fn of(base: Base) -> Self {
        Self::of_file(File::default(), base).expect("valid defaults")
    }

    /// `default_base` applies when the file names no base for its profile.
    pub fn parse(text: &str, default_base: Base) -> Result<Self> {
        Self::of_file(File::parse(text)?, default_base)
    }

    fn of_file(file: File, default_base: Base) -> Result<Self> {
        let profile = match &file.profile {
            Some(written) => profile(written, default_base)?,
            None => Profile::of(default_base),
        };
        Ok(Self {
            mode: file.mode.unwrap_or(Mode::Live),
            comment: file.comment.unwrap_or(When::Always),
            labels: file.labels.map(labels).transpose()?.unwrap_or_default(),
            ci_logins: match file.ci_logins {
                Some(names) => names.iter().map(login).collect::<Result<_>>()?,
                None => vec!["llvm-ci".into(), "github-actions[bot]".into()],
            },
            issue_labels: match file.issue_labels {
                Some(names) => {
                    let labels = names.iter().map(|name| label("issue_labels", name, &name.value));
                    labels.collect::<Result<_>>()?
                }
                None => vec!["infrastructure".into()],
            },
            commands: file.commands.unwrap_or(Name::ALL.into()),
            runs_without_report: file.runs_without_report.unwrap_or(Unreported::Unrelated),
            tell_culprits: file.tell_culprits.unwrap_or(false),
            file_after: file.file_after,
            file_per_day: file.file_per_day.unwrap_or(3),
            auto_rerun: file.auto_rerun.unwrap_or(false),
            recheck_main: file.recheck_main.unwrap_or_default(),
            reruns_per_day: file.reruns_per_day.unwrap_or(20),
            ignore_jobs: file.ignore_jobs.unwrap_or_default(),
            has_profiles_workflows: file.workflows.is_none(),
            workflows: file.workflows.or_else(|| testing_workflows(&profile)),
            profile,
        })
    }

    pub fn judges(&self, workflow: &str) -> bool {
        self.workflows.as_ref().is_none_or(|names| names.iter().any(|name| name == workflow))
    }

    /// The workflows that are to be judged and are not among `existing`, the names that GitHub
    /// lists.
    pub fn missing_workflows(&self, existing: &[String]) -> Vec<String> {
        let wanted = self.workflows.iter().flatten().filter(|_| !existing.is_empty());
        let mut missing: Vec<_> = wanted.filter(|name| !existing.contains(name)).cloned().collect();
        // The profile lists a workflow under each name that it has had, so one of them will do.
        if let Some(premerge) = self.profile.premerge().filter(|_| self.has_profiles_workflows)
            && premerge.other_workflows.iter().any(|name| existing.contains(name))
        {
            missing.retain(|name| !premerge.other_workflows.contains(name));
        }
        missing
    }

    /// A job can be named alone, or with its workflow.
    pub fn ignores(&self, job: &Source) -> bool {
        let own_name = if let Source::Job { name, .. } = job { Some(name.clone()) } else { None };
        let mut names = own_name.into_iter().chain([job.builder()]);
        names.any(|name| self.ignore_jobs.iter().any(|glob| wildcard(glob, &name)))
    }

    pub fn is_ci(&self, login: &str) -> bool {
        self.ci_logins.iter().any(|known| same_login(known, login))
    }
}

/// A project with a premerge workflow has many others, for labels and formatting, that test
/// nothing.
fn testing_workflows(profile: &Profile) -> Option<Vec<String>> {
    profile.premerge().map(|premerge| {
        [&premerge.workflow].into_iter().chain(&premerge.other_workflows).cloned().collect()
    })
}

/// The file as it is written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    mode: Option<Mode>,
    comment: Option<When>,
    #[serde(deserialize_with = "present")]
    labels: Option<Spanned<TextOr<LabelNames>>>,
    ci_logins: Option<Vec<Spanned<String>>>,
    issue_labels: Option<Vec<Spanned<String>>>,
    commands: Option<Vec<Name>>,
    runs_without_report: Option<Unreported>,
    workflows: Option<Vec<String>>,
    ignore_jobs: Option<Vec<String>>,
    tell_culprits: Option<bool>,
    file_after: Option<NonZeroUsize>,
    file_per_day: Option<usize>,
    auto_rerun: Option<bool>,
    recheck_main: Option<Vec<String>>,
    reruns_per_day: Option<usize>,
    profile: Option<Spanned<TextOr<Additions>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LabelNames {
    #[serde(deserialize_with = "present")]
    unrelated: Option<Spanned<TextOr<IgnoredAny>>>,
    #[serde(deserialize_with = "present")]
    related: Option<Spanned<TextOr<IgnoredAny>>>,
}

impl File {
    fn parse(text: &str) -> Result<Self> {
        let most = limits::SETTINGS_BYTES;
        ensure!(text.len() <= most, "the file is larger than {} KiB", most / 1024);
        // The budget counts what aliases expand to, so a small file cannot become a large value.
        let options = serde_saphyr::options! {
            with_snippet: false,
            budget: serde_saphyr::budget! { max_nodes: 50_000, max_total_scalar_bytes: 4 * limits::SETTINGS_BYTES },
        };
        let file = serde_saphyr::from_str_with_options::<Option<Self>>(text, options);
        file.map(Option::unwrap_or_default).map_err(|error| {
            let line = error.location().map(|location| location.line());
            let key = line.and_then(|line| key_at(text, line));
            let message = UserMessageFormatter.format_message(&error);
            // The commonest mistakes come in the parser's own terms.
            let problem = match &*message {
                "expected sequence start" => "expected a list, such as `[one, two]`",
                "expected mapping start" => "expected lines of the form `key: value`",
                "invalid u64" => "expected a whole number",
                other => other,
            };
            mistake(key.as_deref(), line, problem)
        })
    }
}

/// The keys that lead to a line, going by indentation, as `labels.related`.
fn key_at(text: &str, line: u64) -> Option<String> {
    let mut path: Vec<(usize, &str)> = Vec::new();
    for line in text.trim_start_matches('\u{feff}').lines().take(usize::try_from(line).ok()?) {
        if let Some(key) = re!(r"^[ -]*([A-Za-z_][^\s:#]*) *:(?:\s|$)")
            .captures(line)
            .and_then(|found| found.get(1))
        {
            path.retain(|(indent, _)| *indent < key.start());
            path.push((key.start(), key.as_str()));
        }
    }
    path.into_iter().map(|(_, key)| key.to_owned()).reduce(|path, key| format!("{path}.{key}"))
}

/// Tells a key whose value is null from one that is absent.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// A value that is written as a text or as a map. `false` and null stand for the text `none`.
enum TextOr<M> {
    Text(String),
    Map(M),
}

impl<'de, M: Deserialize<'de>> Deserialize<'de> for TextOr<M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::Text("none".into()))
    }
}

/// The visitor is the value for `none`.
impl<'de, M: Deserialize<'de>> de::Visitor<'de> for TextOr<M> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a name, a map or `none`")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E: de::Error>(self, on: bool) -> Result<Self, E> {
        if on { Err(E::invalid_value(de::Unexpected::Bool(on), &self)) } else { Ok(self) }
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(if text.eq_ignore_ascii_case("none") { self } else { Self::Text(text.into()) })
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Self, A::Error> {
        M::deserialize(MapAccessDeserializer::new(map)).map(Self::Map)
    }
}

/// The name of a base is short for `{base: name}`.
fn profile(written: &Spanned<TextOr<Additions>>, default_base: Base) -> Result<Arc<Profile>> {
    let profile = match &written.value {
        TextOr::Text(name) if name == "llvm" => Ok(Profile::of(Base::Llvm)),
        TextOr::Text(name) if name == "none" => Ok(Profile::of(Base::None)),
        TextOr::Text(_) => Err(anyhow!("expected `llvm`, `none` or the entries of a profile")),
        TextOr::Map(additions) => {
            Profile::of(additions.base.unwrap_or(default_base)).with(additions).map(Arc::new)
        }
    };
    profile.map_err(|error| mistake_in("profile", written, &format!("{error:#}")))
}

fn labels(written: Spanned<TextOr<LabelNames>>) -> Result<Labels> {
    let names = match &written.value {
        TextOr::Map(names) => names,
        TextOr::Text(text) if text == "none" => {
            return Ok(Labels { unrelated: None, related: None });
        }
        TextOr::Text(_) => {
            let problem = "expected `unrelated:` and `related:`, or `none`";
            return Err(mistake_in("labels", &written, problem));
        }
    };
    let one = |key, name: &Option<Spanned<TextOr<IgnoredAny>>>, default| {
        let Some(name) = name else { return Ok(default) };
        match &name.value {
            TextOr::Text(text) if text == "none" => Ok(None),
            TextOr::Text(text) => label(key, name, text).map(Some),
            TextOr::Map(_) => Err(mistake_in(key, name, "expected a name or `none`")),
        }
    };
    let default = Labels::default();
    let unrelated = one("labels.unrelated", &names.unrelated, default.unrelated)?;
    let related = one("labels.related", &names.related, default.related)?;
    let lower = |name: &Option<String>| name.as_deref().map(str::to_lowercase);
    if unrelated.is_some() && lower(&unrelated) == lower(&related) {
        return Err(mistake_in("labels", &written, "the two labels must differ"));
    }
    Ok(Labels { unrelated, related })
}

fn label<T>(key: &str, place: &Spanned<T>, name: &str) -> Result<String> {
    let name = name.trim();
    // A label is a segment of an address, where `.` and `..` mean something else.
    if re!(r"^[^,\p{Cc}]{1,50}$").is_match(name) && !matches!(name, "." | "..") {
        return Ok(name.to_owned());
    }
    let problem = "a label is a name of 1 to 50 characters, without commas or line breaks";
    Err(mistake_in(key, place, problem))
}

fn login(name: &Spanned<String>) -> Result<String> {
    if re!(r"^[A-Za-z0-9][A-Za-z0-9_-]{0,99}(\[bot\])?$").is_match(&name.value) {
        return Ok(name.value.clone());
    }
    let problem = format!(
        "{:?} is not a GitHub login, such as `llvm-ci` or `github-actions[bot]`",
        name.value
    );
    Err(mistake_in("ci_logins", name, &problem))
}
