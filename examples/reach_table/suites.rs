//! What the tests' own text says: the files that they share, the back ends that they need, the
//! programs that they run.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use regex::{Regex, bytes};

use crate::graph::Graph;
use crate::{Rows, Tree, file_name, folder, join, project};

/// In place of the names of files: all in the folder.
const ALL: &str = "*";
/// All in the folder and below it.
const ALL_BELOW: &str = "**";
/// A longer list of the tests that need a back end becomes `ALL`, to keep the table small.
const MOST_NAMES: usize = 25;
/// A program is usual in a folder if one test in this many runs it.
const USUAL: usize = 4;

pub fn rows(tree: &Tree, graph: &Graph) -> Result<Rows> {
    let files: Vec<&str> =
        tree.files.iter().map(String::as_str).filter(|file| is_in_a_suite(file)).collect();
    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    files.iter().for_each(|file| by_name.entry(file_name(file)).or_default().push(*file));
    let reader = Reader::new(tree, graph, by_name)?;

    let mut lists: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    let (mut shared, mut test_extensions) = (BTreeSet::new(), BTreeSet::new());
    let mut programs: BTreeMap<String, Vec<BTreeSet<String>>> = BTreeMap::new();
    for file in files {
        let text = reader.directives(&tree.bytes(file)?);
        shared.extend(reader.used_files(file, &text));
        if text.contains("RUN:") {
            test_extensions.insert(extension(file));
        }
        if is_input(file) {
            continue;
        }
        for back_end in reader.back_ends(file, &text) {
            let test =
                if file_name(file).starts_with("lit.") { ALL_BELOW } else { file_name(file) };
            lists
                .entry(format!("needs {} {back_end}", in_junit(folder(file))))
                .or_default()
                .insert(test.to_owned());
        }
        if text.contains("RUN:") {
            programs.entry(in_junit(folder(file))).or_default().push(reader.programs(file, &text));
        }
    }
    // Only a file that could be taken for a test or for mere prose needs to be marked as shared.
    shared.retain(|file| {
        file.ends_with(ALL) || is_documentation(file) || test_extensions.contains(extension(file))
    });
    for names in
        lists.values_mut().filter(|names| names.len() > MOST_NAMES && !names.contains(ALL_BELOW))
    {
        *names = [ALL.to_owned()].into();
    }
    for (folder, tests) in &programs {
        for program in tests.iter().flatten().collect::<BTreeSet<_>>() {
            let users = tests.iter().filter(|programs| programs.contains(program)).count();
            let kind = if users * USUAL >= tests.len() { "often" } else { "seldom" };
            lists.entry(format!("{kind} {folder}")).or_default().insert(program.clone());
        }
    }
    for file in &shared {
        lists
            .entry(format!("shared {}", in_junit(folder(file))))
            .or_default()
            .insert(file_name(file).to_owned());
    }
    Ok(lists.into_iter().map(|(key, names)| (key, Vec::from_iter(names).join(" "))).collect())
}

struct Reader<'a> {
    tree: &'a Tree,
    graph: &'a Graph,
    /// The files of all suites, by their names.
    by_name: HashMap<&'a str, Vec<&'a str>>,
    directive: bytes::Regex,
    beside: Regex,
    include: Regex,
    back_end: Regex,
    command: Regex,
}

impl<'a> Reader<'a> {
    fn new(
        tree: &'a Tree,
        graph: &'a Graph,
        by_name: HashMap<&'a str, Vec<&'a str>>,
    ) -> Result<Self> {
        Ok(Self {
            tree,
            graph,
            by_name,
            directive: bytes::Regex::new(
                r#"(?-u)(RUN:|DEFINE:|REQUIRES:|include|INCLUDE|import|embed|TargetMissing|if not |if ["'])[ -~\t]*"#,
            )?,
            beside: Regex::new(
                r"(%[Sp]|%/[Sp]|%\{/?[Sp][:a-z_]*\})/([A-Za-z0-9_.+/*-]+)|%s([.-][A-Za-z0-9_.-]+)",
            )?,
            include: Regex::new(
                r#"(?m)^(?:include|INCLUDE|import|embed)[a-z_]*\s*["'<]([^"'>\n]+)["'>]"#,
            )?,
            back_end: Regex::new(concat!(
                r#"([a-z0-9]+)-registered-target|TargetMissing\(["']([A-Za-z0-9]+)|lib/Target/([A-Za-z0-9]+)"#,
                r#"|["']([A-Za-z0-9]+)["'] (?:not )?in (?:config\.(?:root\.)?)?targets"#,
            ))?,
            command: Regex::new(
                r"(?:RUN:|[|;&]) *(?:not +(?:--crash +)?)?%?([A-Za-z][A-Za-z0-9.+-]*)",
            )?,
        })
    }

    /// The parts of a file that can matter here, one a line. Most of a test is expected output.
    fn directives(&self, text: &[u8]) -> String {
        self.directive
            .find_iter(text)
            .map(|found| String::from_utf8_lossy(found.as_bytes()) + "\n")
            .collect()
    }

    /// The tests and pages that this one includes or names in a command. `folder/**` stands for a
    /// whole folder.
    fn used_files(&self, file: &str, text: &str) -> BTreeSet<String> {
        let mut used = BTreeSet::new();
        for found in self.beside.captures_iter(text) {
            let path = found.get(2).map_or_else(
                || format!("{file}{}", &found[3]),
                |it| join(folder(file), it.as_str()),
            );
            let holds_the_test = file.starts_with(&format!("{path}/"));
            if self.tree.files.contains(&path) {
                used.insert(path);
            } else if self.tree.has_folder(&path) && !holds_the_test {
                used.insert(format!("{path}/{ALL_BELOW}"));
            } else if file_name(&path).contains('*') && !folder(&path).contains('*') {
                used.insert(format!("{}/{ALL}", folder(&path)));
            }
        }
        for found in self.include.captures_iter(text) {
            let path = join(folder(file), &found[1]);
            if self.tree.files.contains(&path) {
                used.insert(path);
            } else {
                // It is on a search path, so take every file of the project that it could be.
                let end = format!("/{}", join("", &found[1]));
                let namesakes = self.by_name.get(file_name(&path)).into_iter().flatten();
                let candidates = namesakes
                    .filter(|other| project(other) == project(file) && other.ends_with(&end));
                used.extend(candidates.map(|other| (*other).to_owned()));
            }
        }
        // Nobody takes an input or a header for a test.
        let is_like_a_test =
            |path: &str| is_in_a_suite(path) && !is_input(path) && !path.ends_with(".h");
        used.retain(|path| path != file && (is_like_a_test(path) || is_documentation(path)));
        used
    }

    /// The back ends that a test declares, in lower case, other than one that its path names.
    fn back_ends(&self, file: &str, text: &str) -> BTreeSet<String> {
        let declared = self
            .back_end
            .captures_iter(text)
            .filter_map(|found| found.iter().skip(1).flatten().next());
        let in_the_path = |name: &String| {
            file.split(['/', '-', '_', '.']).any(|word| word.eq_ignore_ascii_case(name))
        };
        declared
            .map(|name| name.as_str().to_lowercase())
            .filter(|name| !in_the_path(name))
            .collect()
    }

    /// The programs of other projects that a test runs.
    fn programs(&self, file: &str, text: &str) -> BTreeSet<String> {
        let commands = text.lines().filter(|line| line.starts_with("RUN:"));
        let names = commands
            .flat_map(|line| self.command.captures_iter(line))
            .map(|found| found[1].to_owned());
        let is_foreign =
            |name: &String| self.graph.project_of(name).is_some_and(|home| home != project(file));
        // lit's own helpers are in nearly every test.
        names
            .filter(|name| {
                is_foreign(name) && !["FileCheck", "not", "count", "split-file"].contains(&&**name)
            })
            .collect()
    }
}

fn is_in_a_suite(file: &str) -> bool {
    folder(file).split('/').any(|part| matches!(part, "test" | "tests") || part.ends_with("-tests"))
}

fn extension(file: &str) -> &str {
    file_name(file).rsplit_once('.').map_or("", |(_, extension)| extension)
}

fn is_documentation(file: &str) -> bool {
    file.contains("/docs/") || matches!(extension(file), "md" | "rst")
}

fn is_input(file: &str) -> bool {
    file.split('/').any(|part| part == "Inputs")
}

/// A folder as junit spells it, which is how Alibi knows the place of a failed test.
fn in_junit(folder: &str) -> String {
    folder.replace('.', "_")
}
