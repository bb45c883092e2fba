//! Where a reply will stand: what it may link to, and which commands it may suggest.

use super::inert::code_up_to;
use crate::command::Name;
use crate::report::Source;
use crate::text::re;
use crate::verdict::Witness;

const GITHUB: &str = "https://github.com";
/// A link through this host leaves no backlink on its target.
const QUIET_GITHUB: &str = "https://redirect.github.com";
const LLVM_LAB: &str = "https://lab.llvm.org/buildbot";

#[derive(Clone, Debug)]
pub struct Context {
    /// `https://github.com`, or the root of a GitHub Enterprise Server.
    pub web: String,
    /// `owner/name`. Without it, issues and pull requests are named and not linked.
    pub repository: Option<String>,
    /// The configured Buildbot site.
    pub buildbot: Option<String>,
    /// The commands that are on.
    pub commands: Vec<Name>,
    /// The App may re-run jobs.
    pub can_rerun: bool,
}

impl Default for Context {
    fn default() -> Self {
        Self { web: GITHUB.into(), repository: None, buildbot: None, commands: Name::ALL.into(), can_rerun: false }
    }
}

impl Context {
    /// The command as code, if it would work here.
    pub(super) fn offer(&self, name: Name) -> Option<String> {
        let works = self.commands.contains(&name) && (name != Name::Rerun || self.can_rerun);
        works.then(|| format!("`{name}`"))
    }

    pub(super) fn issue(&self, number: u64) -> String {
        link(format!("issue {number}"), self.address(&format!("issues/{number}")))
    }

    pub(super) fn pull(&self, number: Option<u64>, comment: Option<u64>) -> String {
        let Some(number) = number else { return "another pull request".into() };
        let anchor = comment.map(|id| format!("#issuecomment-{id}")).unwrap_or_default();
        link(format!("pull request {number}"), self.address(&format!("pull/{number}{anchor}")))
    }

    pub(super) fn witness(&self, witness: &Witness) -> String {
        self.pull(witness.pull_request, witness.comment_id)
    }

    /// The builder, linked to the reported build, or the premerge platform.
    pub(super) fn place(&self, source: &Source) -> String {
        match source {
            Source::Buildbot { builder, build } => link(
                code_up_to(builder, 100),
                build.as_ref().and_then(|build| self.build_address(source, build.number)),
            ),
            Source::Premerge { platform } if matches!(platform.as_str(), "Linux" | "Windows" | "Darwin" | "macOS") => {
                format!("{platform} premerge")
            }
            Source::Premerge { platform } => format!("{} premerge", code_up_to(platform, 100)),
            Source::Other => "an unknown builder".into(),
        }
    }

    /// Another build of the report's builder.
    pub(super) fn build(&self, source: &Source, number: u64) -> String {
        link(format!("build {number}"), self.build_address(source, number))
    }

    fn build_address(&self, source: &Source, number: u64) -> Option<String> {
        let Source::Buildbot { build: Some(build), .. } = source else { return None };
        let trusted = self.buildbot.as_deref().into_iter().chain([LLVM_LAB]);
        let site = trusted.map(|site| site.trim_end_matches('/')).find(|site| *site == build.site)?;
        Some(format!("{site}/#/builders/{}/builds/{number}", build.builder_id))
    }

    fn address(&self, path: &str) -> Option<String> {
        let name = re!(r"^[A-Za-z0-9_-]{1,100}/[A-Za-z0-9_.-]{1,100}$");
        let repository = self.repository.as_deref().filter(|repository| name.is_match(repository))?;
        let web = self.web.trim_end_matches('/');
        Some(format!("{}/{repository}/{path}", if web == GITHUB { QUIET_GITHUB } else { web }))
    }
}

/// The text, linked if there is an address and it cannot end the link early.
pub fn link(text: String, address: Option<String>) -> String {
    match address.filter(|address| re!(r"^https?://[A-Za-z0-9_.:/#%~+=?\[\]-]{1,500}$").is_match(address)) {
        Some(address) => format!("[{text}]({address})"),
        None => text,
    }
}
