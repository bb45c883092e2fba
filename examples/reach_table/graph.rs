//! Which sources go into which programs, by CMake's file API.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use regex::bytes::Regex;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Rows, Tree, file_name, folder, join, project};

/// Stands for all the programs that write code during the build, such as TableGen.
const GENERATORS: &str = "(generators)";

#[derive(Deserialize)]
struct Codemodel {
    paths: Paths,
    configurations: Vec<Configuration>,
}

#[derive(Deserialize)]
struct Paths {
    source: PathBuf,
}

#[derive(Deserialize)]
struct Configuration {
    targets: Vec<TargetFile>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TargetFile {
    json_file: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Target {
    id: String,
    name: String,
    name_on_disk: Option<String>,
    #[serde(rename = "type")]
    kind: Kind,
    paths: Paths,
    #[serde(default)]
    sources: Vec<Source>,
    #[serde(default)]
    dependencies: Vec<Dependency>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Kind {
    Executable,
    SharedLibrary,
    ModuleLibrary,
    StaticLibrary,
    ObjectLibrary,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Source {
    path: PathBuf,
    /// Absent for a file that is only listed, such as a header.
    compile_group_index: Option<usize>,
}

#[derive(Deserialize)]
struct Dependency {
    id: String,
}

/// An executable, or a library that a test can load.
struct Program {
    names: BTreeSet<String>,
    project: String,
    /// The folders of the sources that it is built from, those of its generators included.
    folders: BTreeSet<String>,
}

pub struct Graph {
    programs: Vec<Program>,
    /// Positions in `programs`.
    by_name: HashMap<String, usize>,
    compiled: HashSet<String>,
}

impl Graph {
    pub fn read(tree: &Tree, build: &Path) -> Result<Self> {
        let (top, mut targets) = read_targets(&build.join(".cmake/api/v1/reply"))?;
        targets.sort_by_key(|target| target.name.clone());
        let by_id: HashMap<_, _> =
            targets.iter().map(|target| (target.id.as_str(), target)).collect();
        let mut compiled = HashMap::new();
        for target in &targets {
            compiled.insert(target.id.as_str(), compiled_files(tree, &top, target)?);
        }
        let folders = |starts: Vec<&Target>| {
            let needed = with_dependencies(starts, &by_id);
            needed
                .iter()
                .flat_map(|target| &compiled[target.id.as_str()])
                .map(|file| folder(file).to_owned())
                .collect()
        };

        let of_kind = |kinds: &'static [Kind]| {
            targets.iter().filter(move |target| kinds.contains(&target.kind))
        };
        let libraries = of_kind(&[Kind::StaticLibrary, Kind::ObjectLibrary]).collect();
        let mut generators = with_dependencies(libraries, &by_id);
        generators.retain(|target| target.kind == Kind::Executable);
        let mut programs = vec![Program {
            names: [GENERATORS.into()].into(),
            project: String::new(),
            folders: folders(generators),
        }];

        let links = links(build)?;
        for target in of_kind(&[Kind::Executable, Kind::SharedLibrary, Kind::ModuleLibrary]) {
            let file = target.name_on_disk.as_deref().unwrap_or(&target.name);
            let file = [".exe", ".so", ".dylib", ".dll"]
                .iter()
                .find_map(|end| file.strip_suffix(end))
                .unwrap_or(file);
            let aliases =
                links.iter().filter(|(_, program)| program == file).map(|(alias, _)| alias.clone());
            let home = tree.path_of(&top.join(&target.paths.source)).unwrap_or_default();
            programs.push(Program {
                names: aliases.chain([file.to_owned(), target.name.clone()]).collect(),
                project: project(&home).to_owned(),
                folders: folders(vec![target]),
            });
        }
        put_like_programs_together(&mut programs);
        let names = programs
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.names.iter().map(move |name| (name.clone(), at)));
        Ok(Self {
            by_name: names.collect(),
            compiled: compiled.into_values().flatten().collect(),
            programs,
        })
    }

    /// The project that builds a program.
    pub fn project_of(&self, program: &str) -> Option<&str> {
        Some(&self.programs[*self.by_name.get(program)?].project)
    }

    pub fn rows(&self, tree: &Tree) -> Rows {
        let mut rows: Rows = self
            .by_name
            .iter()
            .map(|(name, at)| (format!("program {name}"), at.to_string()))
            .collect();
        let mut goes_into: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
        for (at, program) in self.programs.iter().enumerate() {
            for folder in &program.folders {
                goes_into.entry(format!("sources {folder}")).or_default().insert(at);
                goes_into.entry(format!("project {}", project(folder))).or_default().insert(at);
            }
        }
        // Another configuration may build such a file, into a program that we have not seen.
        for file in
            tree.files.iter().filter(|file| is_source(file) && !self.compiled.contains(*file))
        {
            if goes_into.contains_key(&format!("sources {}", folder(file))) {
                let names = rows.entry(format!("unbuilt {}", folder(file))).or_default();
                *names = format!("{names} {}", file_name(file)).trim_start().to_owned();
            }
        }
        let mut sets = HashMap::new();
        for (key, programs) in goes_into {
            let next = sets.len();
            rows.insert(key, sets.entry(programs).or_insert(next).to_string());
        }
        rows.extend(
            sets.iter().map(|(programs, number)| (format!("set {number}"), ranges(programs))),
        );
        rows
    }
}

/// CMake's top source folder, and all targets.
fn read_targets(reply: &Path) -> Result<(PathBuf, Vec<Target>)> {
    let files = fs::read_dir(reply).into_iter().flatten().flatten();
    let codemodel =
        files.map(|file| file.path()).find(|path| path.to_string_lossy().contains("codemodel-v2"));
    let codemodel: Codemodel = read_json(&codemodel.with_context(|| {
        format!(
            "no code model in {}: create ../query/codemodel-v2 and run cmake again",
            reply.display()
        )
    })?)?;
    let configuration =
        codemodel.configurations.first().context("the code model has no configuration")?;
    let targets =
        configuration.targets.iter().map(|target| read_json(&reply.join(&target.json_file)));
    let top = codemodel
        .paths
        .source
        .canonicalize()
        .context("opening the source folder that CMake names")?;
    Ok((top, targets.collect::<Result<_>>()?))
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || Ok::<_, anyhow::Error>(serde_json::from_slice(&fs::read(path)?)?);
    read().with_context(|| format!("reading {}", path.display()))
}

/// The files that a target compiles, and the source files that those include.
fn compiled_files(tree: &Tree, top: &Path, target: &Target) -> Result<Vec<String>> {
    static INCLUDE: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        Regex::new(r#"include "([!-~]+\.(?:cpp|cc|c))""#).expect("a valid pattern")
    });
    let compiled = target.sources.iter().filter(|source| source.compile_group_index.is_some());
    let mut files: Vec<_> =
        compiled.filter_map(|source| tree.path_of(&top.join(&source.path))).collect();
    files.retain(|file| tree.files.contains(file));
    for file in files.clone() {
        let text = tree.bytes(&file)?;
        let included = INCLUDE
            .captures_iter(&text)
            .map(|found| join(folder(&file), &String::from_utf8_lossy(&found[1])));
        files.extend(included.filter(|file| tree.files.contains(file)));
    }
    Ok(files)
}

/// The targets, and all that must be built before them.
fn with_dependencies<'a>(
    mut targets: Vec<&'a Target>,
    by_id: &HashMap<&str, &'a Target>,
) -> Vec<&'a Target> {
    let mut seen: HashSet<&str> = targets.iter().map(|target| target.id.as_str()).collect();
    let mut at = 0;
    while let Some(&target) = targets.get(at) {
        let dependencies =
            target.dependencies.iter().filter_map(|dependency| by_id.get(dependency.id.as_str()));
        targets.extend(dependencies.filter(|dependency| seen.insert(&dependency.id)));
        at += 1;
    }
    targets
}

/// Orders programs by the folders that they share, so that a folder's programs are a few ranges of
/// numbers.
fn put_like_programs_together(programs: &mut [Program]) {
    let mut users: BTreeMap<String, usize> = BTreeMap::new();
    for folder in programs.iter().flat_map(|program| &program.folders) {
        *users.entry(folder.clone()).or_default() += 1;
    }
    let mut folders: Vec<_> = users.keys().collect();
    folders.sort_by_key(|folder| std::cmp::Reverse(users[*folder]));
    programs.sort_by_cached_key(|program| {
        Vec::from_iter(folders.iter().map(|it| program.folders.contains(*it)))
    });
}

/// Other names of programs, as `("ld.lld", "lld")`. The file API does not describe them.
fn links(build: &Path) -> Result<Vec<(String, String)>> {
    let ninja = fs::read(build.join("build.ninja"))
        .context("reading build.ninja: configure with `-G Ninja`")?;
    let link = Regex::new(r"create_symlink ([!-~]+?)(?:-[0-9]+)? ([!-~]+)")?;
    let name = |path: &[u8]| file_name(&String::from_utf8_lossy(path)).to_owned();
    Ok(link.captures_iter(&ninja).map(|found| (name(&found[2]), name(&found[1]))).collect())
}

fn is_source(file: &str) -> bool {
    [".cpp", ".cc", ".c"].iter().any(|end| file.ends_with(end))
}

/// Numbers as `1-3 7`.
fn ranges(numbers: &BTreeSet<usize>) -> String {
    let numbers: Vec<_> = numbers.iter().collect();
    let runs = numbers.chunk_by(|a, b| **a + 1 == **b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(" ")
}
