//! A repository, and the App's installation on it.

use serde_json::{Value, json};

use super::{MAINTAINER, NewIssue, NewPull, PREMERGE_LOGIN, Thread};
use crate::ci::{Conclusion, Job};
use crate::github::model::{Act, Ids, Installation, Repository, State, Tree, shape};
use crate::github::{BOT, Commit, File, GitHub, Role};

const SETTINGS: &str = ".github/alibi.yml";

#[derive(Clone)]
pub struct Repo {
    pub(crate) github: GitHub,
    pub id: u64,
}

impl Repo {
    /// `owner/name`.
    pub fn name(&self) -> String {
        self.look(|repo| repo.full_name.clone())
    }

    /// Drafts a pull request that changes `files`: paths, or [`File`]s.
    pub fn pull(&self, files: impl IntoIterator<Item = impl Into<File>>) -> NewPull {
        NewPull::new(self.clone(), File::list(files))
    }

    /// Drafts an issue.
    pub fn issue(&self, title: &str, body: &str) -> NewIssue {
        NewIssue::new(self.clone(), title, body)
    }

    pub fn thread(&self, number: u64) -> Thread {
        Thread { repo: self.clone(), number }
    }

    pub fn has_thread(&self, number: u64) -> bool {
        self.look(|repo| repo.threads.contains_key(&number))
    }

    /// The issues that the App opened.
    pub fn filed_issues(&self) -> Vec<Thread> {
        self.look(|repo| {
            repo.threads
                .values()
                .filter(|it| it.author == BOT)
                .map(|it| self.thread(it.number))
                .collect()
        })
    }

    /// Pushes a commit straight to the default branch.
    pub fn commit(
        &self,
        message: &str,
        files: impl IntoIterator<Item = impl Into<File>>,
    ) -> Commit {
        self.act(MAINTAINER, |act| act.land(message, File::list(files)))
    }

    /// A run of a workflow on the default branch's tip ends with these jobs. If the tip has had
    /// one, another commit lands first.
    pub fn run_on_main(&self, workflow: &str, jobs: impl IntoIterator<Item = Job>) {
        if self.look(|repo| repo.run_of(workflow, &repo.tip().sha).is_some()) {
            self.commit_release_notes();
        }
        self.run_at(&self.tip(), workflow, jobs);
    }

    /// The same on any commit of the default branch. If that has had a run, this is a re-run.
    pub fn run_at(&self, commit: &Commit, workflow: &str, jobs: impl IntoIterator<Item = Job>) {
        self.run(workflow, |repo| Tree::of_main(repo, commit), &Vec::from_iter(jobs));
    }

    /// From now on a push starts no premerge run, as in a project with workflows of its own.
    pub fn remove_premerge(&self) {
        self.change(|repo| repo.lacks_premerge = true);
    }

    pub(super) fn run(&self, workflow: &str, tree: impl Fn(&Repository) -> Tree, jobs: &[Job]) {
        let going = self.look(|repo| {
            repo.run_of(workflow, &tree(repo).sha)
                .filter(|run| run.conclusion().is_none())
                .map(|run| run.id)
        });
        let id = going.unwrap_or_else(|| {
            self.act(MAINTAINER, |act| act.start_attempt(workflow, tree(act.repo), jobs))
        });
        self.act(PREMERGE_LOGIN, |act| act.end_run(id, jobs, Conclusion::Success));
    }

    /// Lands a commit that can break nothing. With a title, author and file of its own, it looks
    /// like no other's fix.
    pub fn commit_release_notes(&self) {
        let count = self.look(|repo| repo.commits.len());
        let files = File::list([format!("flang/docs/ReleaseNotes{count}.md")]);
        self.act(&format!("writer-{count}"), |act| {
            act.land(&format!("Add note {count} to the release"), files)
        });
    }

    /// Commits `.github/alibi.yml`.
    pub fn set_settings(&self, yaml: impl AsRef<[u8]>) {
        self.change(|repo| repo.contents.insert(SETTINGS.to_owned(), yaml.as_ref().to_vec()));
        self.commit("Configure Alibi", [SETTINGS]);
    }

    pub fn remove_settings(&self) {
        self.change(|repo| repo.contents.remove(SETTINGS));
        self.commit("Remove Alibi's settings", [SETTINGS]);
    }

    pub fn grant(&self, login: &str, role: Role) {
        self.change(|repo| repo.roles.insert(login.to_owned(), role));
    }

    /// Gives it another name under the same owner. The old one redirects.
    pub fn rename(&self, name: &str) {
        self.act(MAINTAINER, |act| {
            let new = format!("{}/{name}", act.repo.owner());
            let old = std::mem::replace(&mut act.repo.full_name, new);
            let changes = json!({ "repository": { "name": { "from": old.rsplit('/').next() } } });
            act.repo.former_names.push(old);
            act.announce("repository", || json!({ "action": "renamed", "changes": changes }));
        });
    }

    pub fn set_private(&self, private: bool) {
        self.act(MAINTAINER, |act| {
            act.repo.private = private;
            act.announce(
                "repository",
                || json!({ "action": if private { "privatized" } else { "publicized" } }),
            );
        });
    }

    /// Installs the App for the owner, or adds this repository to the owner's installation.
    pub fn install(&self) {
        let (account, listed) =
            self.look(|repo| (repo.owner().to_owned(), [shape::short_repository(repo)]));
        let mut state = self.github.state.lock();
        let existing =
            state.installations.values().find(|it| it.account == account).map(|it| it.id);
        let id = existing.unwrap_or_else(|| state.ids.next(Ids::INSTALLATION));
        state.installations.entry(id).or_insert(Installation {
            id,
            account,
            may_rerun: false,
            suspended_at: None,
        });
        self.data(&mut state).installation = Some(id);
        if existing.is_some() {
            let details = json!({ "action": "added", "repositories_added": listed, "repositories_removed": [] });
            state.announce(id, "installation_repositories", details);
        } else {
            state.announce(
                id,
                "installation",
                json!({ "action": "created", "repositories": listed }),
            );
        }
    }

    /// Takes this repository out of the owner's installation.
    pub fn remove_from_installation(&self) {
        let (id, listed) = (self.installation(), [self.look(shape::short_repository)]);
        self.change(|repo| repo.installation = None);
        let details = json!({ "action": "removed", "repositories_added": [], "repositories_removed": listed });
        self.github.state.lock().announce(id, "installation_repositories", details);
    }

    /// Uninstalls the App from all of the owner's repositories.
    pub fn uninstall(&self) {
        let id = self.change_installation("deleted", |_| {});
        let mut state = self.github.state.lock();
        state.installations.remove(&id);
        for repo in state.repositories.values_mut() {
            repo.installation.take_if(|installation| *installation == id);
        }
    }

    pub fn set_suspended(&self, suspended: bool) {
        let since = suspended.then(|| self.github.time.tick());
        self.change_installation(if suspended { "suspend" } else { "unsuspend" }, |it| {
            it.suspended_at = since
        });
    }

    /// Grants the owner's installation `actions: write`, which it lacks at first.
    pub fn allow_reruns(&self) {
        self.change_installation("new_permissions_accepted", |installation| {
            installation.may_rerun = true
        });
    }

    fn installation(&self) -> u64 {
        self.look(|repo| repo.installation).expect("the App is installed")
    }

    fn change_installation(&self, action: &str, change: impl FnOnce(&mut Installation)) -> u64 {
        let id = self.installation();
        let mut state = self.github.state.lock();
        change(state.installations.get_mut(&id).expect("a known installation"));
        let listed: Value = state.repositories_of(id).map(shape::short_repository).collect();
        state.announce(id, "installation", json!({ "action": action, "repositories": listed }));
        id
    }

    /// The newest commit of the default branch.
    pub fn tip(&self) -> Commit {
        self.look(|repo| repo.tip().clone())
    }

    /// The commits after `base` up to `head`, oldest first.
    pub(crate) fn commits_between(&self, base: &str, head: &Commit) -> Vec<Commit> {
        self.look(|repo| repo.between(&repo.commits[base], head).into_iter().cloned().collect())
    }

    fn data<'a>(&self, state: &'a mut State) -> &'a mut Repository {
        state.repositories.get_mut(&self.id).expect("a known repository")
    }

    pub(super) fn look<T>(&self, look: impl FnOnce(&Repository) -> T) -> T {
        self.change(|repo| look(repo))
    }

    /// A change that takes no time and sends no webhook.
    pub(super) fn change<T>(&self, change: impl FnOnce(&mut Repository) -> T) -> T {
        change(self.data(&mut self.github.state.lock()))
    }

    pub(super) fn act<T>(&self, by: &str, act: impl FnOnce(&mut Act) -> T) -> T {
        let at = self.github.time.tick();
        act(&mut self.github.state.lock().act(self.id, by, at))
    }
}
