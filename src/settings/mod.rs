//! A repository's `.github/alibi.yml`. Every key is optional, and none can name a host.

#[cfg(test)]
mod tests;

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self};
use serde::{Deserialize, Deserializer};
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
    /// When a red run that no CI comment covers gets a new comment. Absent unless the file says.
    pub runs_without_report: Option<Unreported>,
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Reply and label
    #[default]
    Live,
    /// Judge and record, and write nothing
    Shadow,
}

/// When to reply to a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum When {
    #[default]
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
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct SettingsError {
    key: Option<String>,
    line: Option<u64>,
    problem: String,
}

impl fmt::Display for SettingsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.key, self.line) {
            (Some(key), Some(line)) => write!(f, "`{}` on line {line}: ", shorten(key, 200))?,
            (Some(key), None) => write!(f, "`{}`: ", shorten(key, 200))?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&shorten(&self.problem, 1000))
    }
}

impl SettingsError {
    fn at<T>(key: &str, value: &Spanned<T>, problem: impl Into<String>) -> Self {
        Self {
            key: Some(key.to_owned()),
            line: Some(value.referenced.line()),
            problem: problem.into(),
        }
    }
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

impl Default for Settings {
    fn default() -> Self {
        Self::of(Base::Llvm)
    }
}

impl Settings {
    /// The settings of a repository that has no file.
    pub fn of(base: Base) -> Self {
        let profile = Profile::of(base);
        Self {
            mode: Mode::default(),
            comment: When::default(),
            labels: Labels::default(),
            ci_logins: vec!["llvm-ci".into(), "github-actions[bot]".into()],
            issue_labels: vec!["infrastructure".into()],
            commands: Name::ALL.into(),
            runs_without_report: None,
            tell_culprits: false,
            file_after: None,
            file_per_day: 3,
            auto_rerun: false,
            recheck_main: Vec::new(),
            reruns_per_day: 20,
            workflows: testing_workflows(&profile),
            has_profiles_workflows: true,
            ignore_jobs: Vec::new(),
            profile,
        }
    }

    /// `default_base` applies when the file names no base for its profile.
    pub fn parse(text: &str, default_base: Base) -> Result<Self, SettingsError> {
        let file = File::parse(text)?;
        let default = Self::of(default_base);
        let profile =
            file.profile.map_or(Ok(default.profile), |written| profile(&written, default_base))?;
        Ok(Self {
            mode: file.mode.unwrap_or_default(),
            comment: file.comment.unwrap_or_default(),
            labels: file.labels.map(labels).transpose()?.unwrap_or_default(),
            ci_logins: file
                .ci_logins
                .map_or(Ok(default.ci_logins), |names| names.iter().map(login).collect())?,
            issue_labels: file.issue_labels.map_or(Ok(default.issue_labels), |names| {
                names.iter().map(|name| label("issue_labels", name, &name.value)).collect()
            })?,
            commands: file.commands.unwrap_or(default.commands),
            runs_without_report: file.runs_without_report,
            tell_culprits: file.tell_culprits.unwrap_or(default.tell_culprits),
            file_after: file.file_after,
            file_per_day: file.file_per_day.unwrap_or(default.file_per_day),
            auto_rerun: file.auto_rerun.unwrap_or(default.auto_rerun),
            recheck_main: file.recheck_main.unwrap_or_default(),
            reruns_per_day: file.reruns_per_day.unwrap_or(default.reruns_per_day),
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
    labels: Option<Spanned<OrNone<LabelNames>>>,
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
    profile: Option<Spanned<WrittenProfile>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LabelNames {
    #[serde(deserialize_with = "present")]
    unrelated: Option<Spanned<OrNone<String>>>,
    #[serde(deserialize_with = "present")]
    related: Option<Spanned<OrNone<String>>>,
}

impl File {
    fn parse(text: &str) -> Result<Self, SettingsError> {
        if text.len() > limits::SETTINGS_BYTES {
            let problem = format!("the file is larger than {} KiB", limits::SETTINGS_BYTES / 1024);
            return Err(SettingsError { key: None, line: None, problem });
        }
        // The budget counts what aliases expand to, so a small file cannot become a large value.
        let options = serde_saphyr::options! {
            with_snippet: false,
            budget: serde_saphyr::budget! { max_nodes: 50_000, max_total_scalar_bytes: 4 * limits::SETTINGS_BYTES },
        };
        let file = serde_saphyr::from_str_with_options::<Option<Self>>(text, options);
        file.map(Option::unwrap_or_default).map_err(|error| {
            let line = error.location().map(|location| location.line());
            let problem = UserMessageFormatter.format_message(&error).into_owned();
            SettingsError { key: line.and_then(|line| key_at(text, line)), line, problem }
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

/// A value that `none`, `false` or null turns off.
struct OrNone<T>(Option<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OrNone<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(None))
    }
}

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for OrNone<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("label names or `none`")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E: de::Error>(self, on: bool) -> Result<Self, E> {
        if on { Err(E::invalid_value(de::Unexpected::Bool(on), &self)) } else { Ok(self) }
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        if text.eq_ignore_ascii_case("none") {
            return Ok(self);
        }
        let value = T::deserialize(de::value::StrDeserializer::<E>::new(text));
        value
            .map(|value| Self(Some(value)))
            .map_err(|_| E::custom("expected `unrelated:` and `related:`, or `none`"))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Self, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(|value| Self(Some(value)))
    }
}

/// The value of `profile:`. The name of a base is short for `{base: name}`.
enum WrittenProfile {
    Base(Base),
    Additions(Box<Additions>),
}

impl<'de> Deserialize<'de> for WrittenProfile {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ProfileVisitor)
    }
}

struct ProfileVisitor;

impl<'de> de::Visitor<'de> for ProfileVisitor {
    type Value = WrittenProfile;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("`llvm`, `none` or the entries of a profile")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<WrittenProfile, E> {
        Base::deserialize(de::value::StrDeserializer::new(text)).map(WrittenProfile::Base)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<WrittenProfile, A::Error> {
        Box::deserialize(MapAccessDeserializer::new(map)).map(WrittenProfile::Additions)
    }
}

fn profile(
    written: &Spanned<WrittenProfile>,
    default_base: Base,
) -> Result<Arc<Profile>, SettingsError> {
    match &written.value {
        WrittenProfile::Base(base) => Ok(Profile::of(*base)),
        WrittenProfile::Additions(additions) => Profile::of(additions.base.unwrap_or(default_base))
            .with(additions)
            .map(Arc::new)
            .map_err(|error| SettingsError::at("profile", written, format!("{error:#}"))),
    }
}

fn labels(written: Spanned<OrNone<LabelNames>>) -> Result<Labels, SettingsError> {
    let Some(names) = &written.value.0 else {
        return Ok(Labels { unrelated: None, related: None });
    };
    let one = |key, name: &Option<Spanned<OrNone<String>>>, default| match name {
        Some(name) => name.value.0.as_ref().map(|text| label(key, name, text)).transpose(),
        None => Ok(default),
    };
    let default = Labels::default();
    let unrelated = one("labels.unrelated", &names.unrelated, default.unrelated)?;
    let related = one("labels.related", &names.related, default.related)?;
    if unrelated
        .as_ref()
        .zip(related.as_ref())
        .is_some_and(|(a, b)| a.to_lowercase() == b.to_lowercase())
    {
        return Err(SettingsError::at("labels", &written, "the two labels must differ"));
    }
    Ok(Labels { unrelated, related })
}

fn label<T>(key: &str, place: &Spanned<T>, name: &str) -> Result<String, SettingsError> {
    let name = name.trim();
    // A label is a segment of an address, where `.` and `..` mean something else.
    if re!(r"^[^,\p{Cc}]{1,50}$").is_match(name) && !matches!(name, "." | "..") {
        return Ok(name.to_owned());
    }
    Err(SettingsError::at(
        key,
        place,
        "a label is a name of 1 to 50 characters, without commas or line breaks",
    ))
}

fn login(name: &Spanned<String>) -> Result<String, SettingsError> {
    if re!(r"^[A-Za-z0-9][A-Za-z0-9_-]{0,99}(\[bot\])?$").is_match(&name.value) {
        return Ok(name.value.clone());
    }
    let problem = format!(
        "{:?} is not a GitHub login, such as `llvm-ci` or `github-actions[bot]`",
        name.value
    );
    Err(SettingsError::at("ci_logins", name, problem))
}
