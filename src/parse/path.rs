//! Finds the repository's files among the paths in a log.

use crate::text::re;

/// A path from the top of the repository. A relative one is taken to start there; an absolute one
/// must lie in the workspace of an Actions job.
pub fn in_repository(path: &str) -> Option<String> {
    let path = path.trim_start_matches("file://").replace('\\', "/");
    let is_absolute = path.starts_with('/') || path.get(1..3) == Some(":/");
    let path = if is_absolute { in_workspace(&path)? } else { path.trim_start_matches("./") };
    let is_foreign = path
        .split('/')
        .any(|folder| matches!(folder, ".." | "node_modules" | "site-packages" | "gems"));
    let is_file_name = !path.is_empty() && path.len() <= 400 && !path.contains(['<', ':']);
    (is_file_name && !is_foreign).then(|| path.to_owned())
}

/// A runner checks a repository out to `work/NAME/NAME`, with another word for `work` on each kind
/// of machine.
fn in_workspace(path: &str) -> Option<&str> {
    let under_work = ["/work/", "/_work/", "/__w/", ":/a/"].iter().find_map(|work| {
        let (name, rest) = path.split_once(work)?.1.split_once('/')?;
        rest.strip_prefix(name)?.strip_prefix('/')
    });
    // A reproducible build of .NET calls the workspace `/_`.
    under_work.or(path.strip_prefix("/github/workspace/")).or(path.strip_prefix("/_/"))
}

/// The repository's files that a text names with a line number, as errors and stack frames do.
pub fn located_in(text: &str) -> impl Iterator<Item = String> {
    let place = re!(
        r#"(?m)(?:^|[ \t("])((?:file://|[A-Za-z]:)?[^\s:()"'`]+\.[a-z]+)(?::(?:line )?[0-9]+|\([0-9]+[,)]|", line [0-9])"#
    );
    let is_source = |path: &String| {
        re!(r"\.(py|rs|go|[cm]?[jt]sx?|vue|svelte|c|cc|cpp|cxx|h|hpp|java|kt|rb|php|cs|swift)$")
            .is_match(path)
    };
    place.captures_iter(text).filter_map(|found| in_repository(&found[1])).filter(is_source)
}
