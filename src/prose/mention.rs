//! The ways in which people write a test's name.

use crate::impact::Site;
use crate::model::{Failure, Identity, Source};
use crate::text::{file_name, re};

/// Something in an issue that may be the name of a test or a ninja target.
#[derive(Debug, PartialEq)]
pub struct Mention {
    /// A file name without its extension, or a googletest case as `Fixture/Case`.
    pub key: String,
    extension: Option<String>,
    /// What stands before the name, the nearest folder last.
    folders: Vec<String>,
    /// The word before `::`.
    suite: Option<String>,
    pub spot: Spot,
}

/// Where in an issue a mention stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spot {
    /// A command names its inputs whether or not they failed.
    Command,
    Body,
    Title,
}

/// How surely a mention means a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// The same file in another suite, such as another sanitizer's, or some shard of the same
    /// program.
    Variant,
    Same,
}

/// The key of every mention that can mean this failure.
pub fn key_of(failure: &Failure) -> Option<String> {
    match (&failure.identity, &failure.case) {
        (Identity::Test { .. }, Some(case)) => case_key(case),
        (Identity::Test { path, .. } | Identity::Target(path), _) => {
            Some(split_extension(file_name(path)).0.to_owned())
        }
        (Identity::Shard { path, .. }, _) => Some(file_name(path).to_owned()),
        (Identity::Step, _) => None,
    }
}

/// How an issue can name the builder: by its name, or by its number in a link.
pub fn builder_names(source: &Source) -> Vec<String> {
    match source {
        Source::Buildbot { builder, build } => [builder.clone()]
            .into_iter()
            .chain(build.iter().map(|it| format!("builders/{}", it.builder_id)))
            .collect(),
        Source::Premerge { .. } => vec![source.builder().to_lowercase()],
        _ => Vec::new(),
    }
}

/// How a link to the very build ends.
pub fn build_link(source: &Source) -> Option<String> {
    let Source::Buildbot { build: Some(build), .. } = source else { return None };
    Some(format!("builders/{}/builds/{}", build.builder_id, build.number))
}

fn split_extension(name: &str) -> (&str, Option<&str>) {
    let is_extension = |end: &str| {
        (1..=5).contains(&end.len()) && end.starts_with(|c: char| c.is_ascii_alphabetic())
    };
    match name.rsplit_once('.') {
        Some((start, end)) if is_extension(end) && !start.is_empty() => (start, Some(end)),
        _ => (name, None),
    }
}

fn case_key(name: &str) -> Option<String> {
    let mut parts =
        name.rsplit(['.', '/']).filter(|part| !part.bytes().all(|byte| byte.is_ascii_digit()));
    let (case, fixture) = (parts.next()?, parts.next()?);
    Some(format!("{fixture}/{case}"))
}

/// Whether a name alone, with no folder, is likely to belong to one test only.
fn is_unique(name: &str) -> bool {
    let compound = name.contains(['-', '_', '.']) || name.contains(|c: char| c.is_ascii_digit());
    name.len() >= 12 || name.len() >= 8 && compound || is_python_test(name)
}

fn is_python_test(name: &str) -> bool {
    name.len() >= 7
        && name
            .strip_prefix("Test")
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase()))
}

/// The mentions in one line.
pub fn read(text: &str, spot: Spot) -> Vec<Mention> {
    let text = text.replace('\\', "/");
    let is_part = |c: char| c.is_ascii_alphanumeric() || "_.+-/".contains(c);
    let mut mentions = Vec::new();
    let mut previous = "";
    for piece in text.split("::") {
        let words = piece.strip_prefix(' ').unwrap_or(piece).split(|c| !is_part(c));
        let is_path = |word: &str| {
            !word.starts_with("//") || word.contains("/blob/") && word.contains("/test/")
        };
        for (position, word) in
            words.enumerate().filter(|(_, word)| word.len() > 3 && is_path(word))
        {
            let word = word.trim_end_matches(['.', '-']);
            // Most words are these, and only in a title can one be a name.
            let is_plain = !word.contains(['.', '/']) && !word.contains("Test");
            if is_plain && spot != Spot::Title {
                continue;
            }
            let before = (position == 0 && !previous.is_empty()).then_some(previous);
            mentions.extend(spellings(word, before, spot));
        }
        previous =
            piece.strip_suffix(' ').unwrap_or(piece).rsplit(|c| !is_part(c)).next().unwrap_or("");
    }
    mentions
}

fn spellings(word: &str, before: Option<&str>, spot: Spot) -> impl Iterator<Item = Mention> {
    let bare =
        |key: String| Mention { key, extension: None, folders: Vec::new(), suite: None, spot };
    let word = [".obj", ".o"].iter().find_map(|suffix| word.strip_suffix(suffix)).unwrap_or(word);
    let (name, extension) = split_extension(file_name(word));
    // `RopeTest.cpp` is a file, and `RopeTest.split` a case.
    let extensions = if name.ends_with("Test") {
        re!(r"^(c|cc|cpp|mm?|py|ll|s|exe|test)$")
    } else {
        re!(r"^([a-z+]+|[a-zF][0-9]+|[SF])$")
    };
    let is_file =
        extension.is_some_and(|extension| extensions.is_match(extension) && extension != "h");
    let is_check_target = word.contains("CMakeFiles/check-");
    let is_stem =
        extension.is_none() && is_unique(name) && (is_python_test(name) || spot == Spot::Title)
            || is_check_target;
    let file = (is_file || is_stem).then(|| {
        // `Suite.folder/below::file.ll` has a folder where lit has the suite.
        let (suite, above) = if before.is_some_and(|before| before.contains('/')) {
            (None, before)
        } else {
            (before, None)
        };
        let folders = above
            .into_iter()
            .chain(word.rsplit_once('/').map(|(folders, _)| folders))
            .flat_map(|path| path.split('/'));
        let folders =
            folders.filter(|folder| !matches!(*folder, "" | ".")).map(str::to_owned).collect();
        let extension = extension.filter(|extension| *extension != "exe").map(str::to_owned);
        Mention { extension, folders, suite: suite.map(str::to_owned), ..bare(name.to_owned()) }
    });
    let is_case =
        !is_file && (word.contains("Test") || word.contains("/./") || word.contains("/_/"));
    let shard = || {
        re!(r"([A-Za-z]+Tests)(?:\.exe)?(?:/[0-9]+){1,2}$")
            .captures(word)
            .map(|found| found[1].to_owned())
    };
    let case = is_case.then(|| shard().or_else(|| case_key(word))).flatten().map(bare);
    // Python names a case `TestFile.Class.method`.
    let module = word
        .split_once('.')
        .map(|(module, _)| module)
        .filter(|module| is_python_test(module) && !module.contains('/'));
    file.into_iter()
        .chain(case)
        .chain(module.filter(|_| !is_file).map(|module| bare(module.to_owned())))
}

/// The cases that a text names apart from their fixture: "`Splits` in RopeTest.cpp".
pub fn loose_cases(known: &[Mention], prose: &str) -> Vec<Mention> {
    let fixture =
        known.iter().find(|mention| mention.extension.is_some() && mention.key.ends_with("Test"));
    let cases = fixture.into_iter().flat_map(|fixture| {
        let quoted = re!(r"`([A-Z][A-Za-z0-9_]+)`").captures_iter(prose).take(8);
        quoted.flat_map(|case| read(&format!("{}/{}", fixture.key, &case[1]), Spot::Body))
    });
    cases.collect()
}

impl Mention {
    /// Whether it can only be the name of a file or a test, and not that of a builder.
    pub fn is_test(&self) -> bool {
        self.extension.is_some() || self.key.contains("Test")
    }

    /// Whether it means the failure, given that it has the failure's key.
    pub fn names(&self, site: &Site) -> Option<Naming> {
        let (suite, path) = match &site.failure.identity {
            Identity::Test { .. } if site.failure.case.is_some() => return Some(Naming::Same),
            Identity::Test { suite, path } => (suite.as_str(), path.as_str()),
            Identity::Target(target) => ("", target.as_str()),
            Identity::Shard { .. } => return Some(Naming::Variant),
            Identity::Step => return None,
        };
        if self.extension.is_some()
            && self.extension.as_deref() != split_extension(file_name(path)).1
        {
            return None;
        }
        let full = site.suite.map_or(path.to_owned(), |suite| format!("{}/{path}", suite.dir));
        let plain = |folder: &str| folder.trim_start_matches("obj.").replace('.', "_");
        let (mut agreed, depth) = (0, path.matches('/').count());
        for (written, real) in self.folders.iter().rev().zip(full.rsplit('/').skip(1)) {
            let after_suite = written
                .split_once('.')
                .filter(|(start, _)| *start == suite)
                .map(|(_, folder)| folder);
            if [Some(written.as_str()), after_suite]
                .iter()
                .flatten()
                .any(|folder| plain(folder) == plain(real))
            {
                agreed += 1;
            } else if agreed < depth || agreed == 0 && !written.contains(suite) {
                return None;
            } else {
                break;
            }
        }
        let same_suite =
            self.suite.as_ref().map(|written| suite.ends_with(&written.replace('.', "-")));
        let sure = agreed > 0 || is_unique(&self.key) || depth == 0 && same_suite == Some(true);
        sure.then_some(if same_suite == Some(false) { Naming::Variant } else { Naming::Same })
    }
}
