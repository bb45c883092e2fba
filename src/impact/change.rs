//! A pull request's files and edited words, classified once and compared with many failures.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::model::{Pull, junit_path};
use crate::profile::{Profile, Programs, Reach, Role, Target, Within};
use crate::text::{file_name, folder};

pub struct Change<'a> {
    pub pull: &'a Pull,
    pub files: Vec<ChangedFile<'a>>,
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
    /// The programs that it is compiled into, if the table knows.
    pub goes_into: Option<Programs>,
    /// `goes_into` if known, or else the programs of its back end or its project, any of which may
    /// include it.
    pub may_go_into: Programs,
}

impl<'a> Change<'a> {
    pub fn new(pull: &'a Pull, profile: &'a Profile) -> Self {
        let files: Vec<_> = pull.files.iter().map(|path| ChangedFile::new(path, profile)).collect();
        let substance =
            files.iter().filter(|file| file.role() != Role::Prose && !file.is_build_file);
        Self {
            pull,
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

    /// Whether both change sources in one area, such as `clang/lib/Sema`, and so can break the same
    /// tests.
    pub fn shares_an_area(&self, files: &[String]) -> bool {
        let area = |path| folder(path).split('/').take(3).collect::<Vec<_>>();
        let ours: HashSet<_> =
            self.files.iter().filter(|file| file.is_source()).map(|file| area(file.path)).collect();
        files.iter().any(|file| ours.contains(&area(file)))
    }

    /// A file whose patch adds or removes a line with this identifier.
    pub fn file_editing(&self, word: &str) -> Option<&'a str> {
        let all = self
            .edited_words
            .get_or_init(|| self.patches().flat_map(|(_, patch)| edited_words(patch)).collect());
        all.contains(word)
            .then(|| {
                self.patches().find(|(_, patch)| edited_words(patch).any(|edited| edited == word))
            })?
            .map(|(file, _)| file)
    }

    fn patches(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let code =
            self.pull.patches.iter().filter(|(file, _)| self.substance.contains(file.as_str()));
        code.map(|(file, patch)| (file.as_str(), patch.as_str()))
    }
}

fn edited_words(patch: &str) -> impl Iterator<Item = &str> {
    let edited = patch.lines().filter(|line| line.starts_with(['+', '-']));
    edited
        .flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
        .filter(|word| word.len() > 2)
}

impl<'a> ChangedFile<'a> {
    fn new(path: &'a str, profile: &'a Profile) -> Self {
        let (table, junit) = (profile.table(), junit_path(path));
        // Skip rules that assume no other test reads the file, if the table shows that one does.
        let supposes_no_reader = |rule: &Reach| {
            rule.within == Within::File || rule.kind == Role::Prose && rule.is_inert()
        };
        let rule =
            profile.reach(path).find(|rule| !supposes_no_reader(rule) || !table.is_shared(&junit));
        let target = profile.target_of(path.rsplit_once('.').map_or(path, |(start, _)| start));
        let is_included =
            [".h", ".def", ".inc", ".td"].iter().any(|extension| path.ends_with(extension));
        let goes_into = table.programs_of(path);
        let may_go_into = goes_into.clone().unwrap_or_else(|| {
            match (rule.map_or(Role::Project, |rule| rule.kind), target) {
                (Role::Target, Some(target)) => table.programs_below(folder_of(target, path)),
                (Role::Project, _) => table.programs_below(project(path)),
                (Role::Tool, _) if is_included => table.programs_below(project(path)),
                _ => Programs::default(),
            }
        });
        let is_build_file = profile.is_build_file(path);
        Self {
            path,
            name: file_name(path),
            junit,
            rule,
            is_build_file,
            target,
            goes_into,
            may_go_into,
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

/// The start of a path, up to the folder that is named after the target.
fn folder_of<'a>(target: &Target, path: &'a str) -> &'a str {
    let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
    folders.find(|folder| target.is_called(file_name(folder))).unwrap_or(project(path))
}

/// The top folder of a path.
pub fn project(path: &str) -> &str {
    path.split('/').next().unwrap_or(path)
}
