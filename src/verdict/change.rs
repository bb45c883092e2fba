//! A pull request's files and words, sorted once for all the failures that they are held against.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::Pull;
use super::reverts::{change_title, is_reland, references};
use crate::profile::{Profile, Reach, Role, Target};
use crate::report::junit_path;
use crate::text::{file_name, folder, same_login};

pub struct Change<'a> {
    pub pull: &'a Pull,
    pub files: Vec<ChangedFile<'a>>,
    pub is_reland: bool,
    /// The issues and pull requests that its title and description name.
    pub references: Vec<u64>,
    title: Option<String>,
    /// Its files other than prose and build files, which unrelated changes share all the time.
    substance: HashSet<&'a str>,
    edited_words: OnceCell<HashSet<&'a str>>,
}

pub struct ChangedFile<'a> {
    pub path: &'a str,
    pub name: &'a str,
    /// Its path as junit would spell it.
    pub junit: String,
    pub rule: Option<&'a Reach>,
    pub is_build_file: bool,
    /// The target that it is named after, or one of its folders is.
    pub target: Option<&'a Target>,
}

impl<'a> Change<'a> {
    pub fn new(pull: &'a Pull, profile: &'a Profile) -> Self {
        let files: Vec<_> = pull.files.iter().map(|path| ChangedFile::new(path, profile)).collect();
        let substance = files.iter().filter(|file| file.role() != Role::Prose && !file.is_build_file);
        Self {
            pull,
            is_reland: is_reland(&pull.title),
            references: [references(&pull.title), references(&pull.body)].concat(),
            title: change_title(&pull.title),
            substance: substance.map(|file| file.path).collect(),
            edited_words: OnceCell::new(),
            files,
        }
    }

    /// Whether these are known to be all the files that differ from main.
    pub fn is_complete(&self) -> bool {
        let counted = self.pull.changed_files.is_none_or(|count| count <= self.files.len());
        !self.files.is_empty() && counted && !self.pull.stacked
    }

    pub fn overlaps(&self, files: &[String]) -> bool {
        files.iter().any(|file| self.substance.contains(file.as_str()))
    }

    /// Whether both change sources in one area, such as `clang/lib/Sema`, and so can break the same tests.
    pub fn shares_an_area(&self, files: &[String]) -> bool {
        let area = |path| folder(path).split('/').take(3).collect::<Vec<_>>();
        let ours: HashSet<_> = self.files.iter().filter(|file| file.is_source()).map(|file| area(file.path)).collect();
        files.iter().any(|file| ours.contains(&area(file)))
    }

    pub fn is_by(&self, author: &str) -> bool {
        !author.is_empty() && same_login(&self.pull.author, author)
    }

    pub fn has_title_of(&self, title: &str) -> bool {
        self.title.is_some() && self.title == change_title(title)
    }

    /// Whether `other` is this change under another number.
    pub fn is_landing_of(&self, other: &Pull) -> bool {
        let named = other.number.is_some_and(|number| self.references.contains(&number));
        if self.has_title_of(&other.title) {
            self.is_reland || self.is_by(&other.author) || self.overlaps(&other.files)
        } else {
            self.is_reland && !super::reverts::is_revert(&other.title) && (named || self.overlaps(&other.files))
        }
    }

    /// A file whose patch adds or removes a line with this identifier.
    pub fn file_editing(&self, word: &str) -> Option<&'a str> {
        let all = self.edited_words.get_or_init(|| self.patches().flat_map(|(_, patch)| edited_words(patch)).collect());
        all.contains(word)
            .then(|| self.patches().find(|(_, patch)| edited_words(patch).any(|edited| edited == word)))?
            .map(|(file, _)| file)
    }

    fn patches(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let code = self.pull.patches.iter().filter(|(file, _)| self.substance.contains(file.as_str()));
        code.map(|(file, patch)| (file.as_str(), patch.as_str()))
    }
}

fn edited_words(patch: &str) -> impl Iterator<Item = &str> {
    let edited = patch.lines().filter(|line| line.starts_with(['+', '-']));
    edited.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')).filter(|word| word.len() > 2)
}

impl<'a> ChangedFile<'a> {
    fn new(path: &'a str, profile: &'a Profile) -> Self {
        let name = file_name(path);
        Self {
            path,
            name,
            junit: junit_path(path),
            rule: profile.reach(path).next(),
            is_build_file: profile.is_build_file(path),
            target: profile.target_of(path.rsplit_once('.').map_or(path, |(start, _)| start)),
        }
    }

    pub fn role(&self) -> Role {
        self.rule.map_or(Role::Project, |rule| rule.kind)
    }

    /// Whether it is neither prose nor a test.
    pub fn is_source(&self) -> bool {
        !matches!(self.role(), Role::Prose | Role::Tests) && !self.path.contains("/test/")
    }
}

/// The top folder of a path.
pub fn project(path: &str) -> &str {
    path.split('/').next().unwrap_or(path)
}
