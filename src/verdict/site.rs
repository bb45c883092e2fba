//! Where a failure lives in the repository, and on what machine it happened.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::change::ChangedFile;
use crate::profile::{Format, Profile, Suite};
use crate::report::{Failure, Identity, Kind, Source, junit_path};
use crate::text::{file_name, folder, re};

pub struct Site<'a> {
    pub profile: &'a Profile,
    pub source: &'a Source,
    pub failure: &'a Failure,
    pub suite: Option<&'a Suite>,
    /// The test's file in junit's spelling, a unit test's folder and program, or what a ninja target is built from.
    pub place: Option<String>,
    /// The names of the builder, the steps and a ninja target.
    pub job: String,
    output: OnceCell<String>,
    lowercase: OnceCell<String>,
    words: OnceCell<HashSet<&'a str>>,
}

impl<'a> Site<'a> {
    pub fn new(profile: &'a Profile, source: &'a Source, failure: &'a Failure) -> Self {
        let suite = failure.test_path().and_then(|(suite, _)| profile.suite(suite));
        let target = if failure.kind == Kind::Test { "" } else { &failure.name };
        let job = format!("{}\n{}\n{target}", source.builder(), failure.steps.join("\n"));
        let (output, lowercase, words) = Default::default();
        let mut site = Self { profile, source, failure, suite, place: None, job, output, lowercase, words };
        site.place = match &failure.identity {
            Identity::Test { path, .. } | Identity::Shard { path, .. } => suite.map(|suite| test_place(suite, path)),
            Identity::Target(target) => site.target_place(target),
            Identity::Step => None,
        };
        site
    }

    fn target_place(&self, target: &str) -> Option<String> {
        // Such a target runs tests or another build, which may use anything.
        if re!(r"check-|-stamps/").is_match(target) && self.failure.kind == Kind::Build {
            return None;
        }
        let target = re!(r"^runtimes/[^/]+-bins/").replace(target, "");
        let path = self.profile.build_paths().find(|path| target.starts_with(&path.output))?;
        let rest = re!(r"CMakeFiles/[^/]+\.dir/").replace(&target[path.output.len()..], "");
        let place = format!("{}{rest}", path.source);
        let confirmed = || {
            let top = rest.split_once('/').map(|(top, _)| format!("/{}{top}/", path.source));
            top.is_some_and(|top| self.output().contains(&top) || target.contains("CMakeFiles/LLVM"))
        };
        (!rest.contains("__/") && (!path.confirm || confirmed())).then_some(place)
    }

    pub fn format(&self) -> Option<Format> {
        self.suite.map(|suite| suite.format)
    }

    /// Its output, with forward slashes.
    pub fn output(&self) -> &str {
        self.output.get_or_init(|| self.failure.output.replace('\\', "/"))
    }

    /// The failure's name and its output, in lower case.
    pub fn everything_said(&self) -> &str {
        self.lowercase.get_or_init(|| format!("{}\n{}", self.failure.name, self.output()).to_lowercase())
    }

    /// The names that tell the machine's architecture, in lower case.
    pub fn machine(&self) -> String {
        let suite = self.failure.test_path().map_or("", |(suite, _)| suite);
        let arch = if self.source.after_merge() { "" } else { &self.profile.premerge().arch };
        format!("{} {suite} {arch}", self.source.builder()).to_lowercase()
    }

    /// Whether a file, folder or program of this name stands in the output.
    pub fn says(&self, name: &str) -> bool {
        let words = self.words.get_or_init(|| {
            let named = self.failure.files.iter().chain(&self.failure.referrers).chain([&self.failure.name]);
            let texts = named.chain([&self.failure.output]);
            let words = texts.flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && !"_.+-".contains(c)));
            let suffixes = [".exe", ".obj", ".o", "."];
            words.map(|word| suffixes.iter().find_map(|suffix| word.strip_suffix(suffix)).unwrap_or(word)).collect()
        });
        words.contains(name)
    }

    /// Whether the output names a changed file. Build files all have the same name, so their folder must be there too.
    pub fn names(&self, file: &ChangedFile) -> bool {
        let with_folder = || self.output().contains(&format!("{}/{}", file_name(folder(file.path)), file.name));
        self.says(file.name) && (!file.is_build_file || with_folder())
    }

    /// The test's file as the repository spells it.
    pub fn test_file(&self) -> Option<String> {
        let (suite, place) = (self.suite.filter(|suite| suite.format != Format::Unit)?, self.place.as_ref()?);
        if let Some((_, path)) = self.failure.name.rsplit_once(" :: ") {
            return Some(test_place(suite, &path.replace('\\', "/")));
        }
        // junit writes a dot in a folder's name as an underscore. The commands have the real name.
        let spelled =
            self.output().match_indices(&suite.dir).filter_map(|(at, _)| self.output().get(at..at + place.len()));
        Some(spelled.into_iter().find(|path| junit_path(path) == *place).unwrap_or(place).to_owned())
    }

    /// The words of a command that fails the same way, given a build in `build/`.
    pub fn reproduce(&self) -> Option<Vec<String>> {
        let words = |words: &[&str]| Some(words.iter().map(|&word| word.to_owned()).collect());
        if matches!(self.failure.kind, Kind::Compile | Kind::Link | Kind::Build) {
            let target = self.failure.name.split(' ').next().filter(|target| !target.starts_with('-'))?;
            return words(&["ninja", "-C", "build", &target.replace('\\', "/")]);
        }
        match &self.suite?.check {
            Some(check) => {
                let filter = format!("LIT_FILTER={}", file_name(self.place.as_ref()?).replace('+', "."));
                words(&["env", &filter, "ninja", "-C", "build", check])
            }
            None => words(&["build/bin/llvm-lit", "-v", &self.test_file()?]),
        }
    }
}

fn test_place(suite: &Suite, path: &str) -> String {
    let path = match suite.format {
        Format::Unit => re!(r"(^|/)_/([^/]+).*").replace(path, "$1$2"),
        // A generated test comes from the script that its folder is named after.
        Format::File | Format::Folder => re!(r"[._]gen[._]py/.*").replace(path, ".gen.py"),
    };
    format!("{}/{path}", suite.dir)
}
