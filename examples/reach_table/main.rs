//! Writes the reach table, `src/profile/llvm.tsv`, from a source tree and a configured build
//! folder.
//!
//! `docs/reach.md` says how to run it, and what each kind of row means.

mod graph;
mod suites;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};

use crate::graph::Graph;

/// Values by their keys. Alibi searches the file without parsing it, so the rows must be in this
/// order.
type Rows = BTreeMap<String, String>;

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [source, build, output] = &arguments[..] else {
        bail!("usage: reach_table SOURCE_TREE BUILD_FOLDER OUTPUT")
    };
    fs::write(output, table(source, build)?)
        .with_context(|| format!("writing {}", output.display()))
}

fn table(source: &Path, build: &Path) -> Result<String> {
    let tree = Tree::read(source)?;
    let graph = Graph::read(&tree, build)?;
    let mut rows = graph.rows(&tree);
    rows.extend(suites::rows(&tree, &graph)?);
    Ok(rows.iter().map(|(key, value)| format!("{key}\t{value}\n")).collect())
}

/// The source tree. Its paths start at the root and have forward slashes.
struct Tree {
    root: PathBuf,
    files: BTreeSet<String>,
}

impl Tree {
    fn read(root: &Path) -> Result<Self> {
        let root = root.canonicalize().with_context(|| format!("opening {}", root.display()))?;
        let mut tree = Self { root, files: BTreeSet::new() };
        let mut folders = vec![tree.root.clone()];
        while let Some(folder) = folders.pop() {
            for entry in
                fs::read_dir(&folder).with_context(|| format!("listing {}", folder.display()))?
            {
                let entry = entry?;
                let kind = entry.file_type()?;
                if kind.is_dir() && entry.file_name() != ".git" {
                    folders.push(entry.path());
                } else if kind.is_file() {
                    tree.files.extend(tree.path_of(&entry.path()));
                }
            }
        }
        Ok(tree)
    }

    /// The tree's name for an absolute path, if that lies inside it.
    fn path_of(&self, path: &Path) -> Option<String> {
        Some(join("", &path.strip_prefix(&self.root).ok()?.to_str()?.replace('\\', "/")))
    }

    fn bytes(&self, file: &str) -> Result<Vec<u8>> {
        fs::read(self.root.join(file)).with_context(|| format!("reading {file}"))
    }

    fn has_folder(&self, folder: &str) -> bool {
        let start = format!("{folder}/");
        self.files.range(start.clone()..).next().is_some_and(|file| file.starts_with(&start))
    }
}

/// Where a relative path leads from a folder.
fn join(folder: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            ".." => drop(parts.pop()),
            "." | "" => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The top folder of a path.
fn project(path: &str) -> &str {
    path.split('/').next().unwrap_or(path)
}
