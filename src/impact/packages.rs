//! Whether a change asked for the new version of a package, or got it unasked.

use crate::model::{ChangedPackage, Failure, Pull};
use crate::text::{file_name, re};

/// Whether the change edits a list of dependencies, in a way that may have brought this version.
pub fn asks_for(pull: &Pull, package: &ChangedPackage) -> bool {
    let spelling = |text: &str| text.to_lowercase().replace('_', "-");
    let name = spelling(&package.name);
    let edits_a_line_with_it = |patch: &String| {
        let mut edited = patch.lines().filter(|line| line.starts_with(['+', '-']));
        edited.any(|line| spelling(line).contains(&name) || line.contains(&package.to))
    };
    let is_workflow = |file: &str| file.starts_with(".github/");
    pull.files.iter().any(|file| match pull.patches.get(file).filter(|patch| !patch.is_empty()) {
        Some(patch) => (lists_packages(file) || is_workflow(file)) && edits_a_line_with_it(patch),
        None => lists_packages(file),
    })
}

/// The changed packages of a failure that the change did not ask for.
pub fn unasked<'a>(
    pull: &'a Pull,
    failure: &'a Failure,
) -> impl Iterator<Item = &'a ChangedPackage> {
    failure.packages.iter().filter(|package| !asks_for(pull, package))
}

fn lists_packages(file: &str) -> bool {
    let manifest = re!(concat!(
        r"^(pyproject\.toml|setup\.(py|cfg)|tox\.ini|Pipfile|pixi\.toml|\.pre-commit-config\.yaml",
        r"|package\.json|npm-shrinkwrap\.json|pnpm-workspace\.yaml|Cargo\.toml|go\.(mod|sum|work)",
        r"|Gemfile|.*\.gemspec|.*[.-]lock(\.json|\.ya?ml|\.toml)?)$",
    ));
    let list = re!(r"(requirements|constraints|environment).*\.(txt|in|ya?ml)$");
    manifest.is_match(file_name(file)) || list.is_match(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_edit_that_may_concern_the_package_asks_for_it() {
        let package =
            ChangedPackage { name: "tile-kit".into(), from: "1.4.0".into(), to: "2.0.1".into() };
        let asks = |file: &str, patch: &str| {
            let patches = [(file.to_owned(), patch.to_owned())].into();
            asks_for(&Pull { files: vec![file.into()], patches, ..Pull::default() }, &package)
        };
        for file in ["Cargo.lock", "web/package-lock.json", "ci/requirements/test.txt", "go.mod"] {
            assert!(asks(file, ""), "{file}");
        }
        assert!(asks("pyproject.toml", "-  'Tile_Kit<2',\n+  'Tile_Kit',"));
        assert!(asks("uv.lock", " name = \"tile-kit\"\n+version = \"2.0.1\""));
        assert!(!asks("pyproject.toml", " 'tile-kit',\n+line-length = 100"));
        assert!(!asks("src/floor.py", "+import tile_kit"));
    }
}
