//! A stand-in for a Buildbot master that builds one repository's default branch.

mod api;
mod build;

use std::collections::BTreeMap;

use axum::Router;

use self::build::{Build, BuildResult, Step};
use crate::ci::Failure;
use crate::github::{BUILDBOT_LOGIN, Comment, Commit, Pull, Repo};
use crate::wire::{self, Calls, Faults};
use crate::{Shared, seconds};

#[derive(Clone)]
pub struct Buildbot {
    pub calls: Calls,
    pub faults: Faults,
    url: String,
    repo: Repo,
    state: Shared<State>,
}

#[derive(Default)]
struct State {
    builders: BTreeMap<u64, BuilderData>,
    /// In the order of their ids, which begin at 1.
    workers: Vec<String>,
    last_id: u64,
}

struct BuilderData {
    name: String,
    worker: String,
    /// What a build that passes runs.
    green_steps: Vec<Step>,
    builds: Vec<Build>,
}

impl State {
    fn worker_id(&mut self, name: String) -> u64 {
        let known = self.workers.iter().position(|worker| *worker == name);
        let position = known.unwrap_or_else(|| {
            self.workers.push(name);
            self.workers.len() - 1
        });
        position as u64 + 1
    }
}

impl Buildbot {
    pub async fn start(repo: Repo) -> Self {
        let (listener, origin) = wire::listen().await;
        let url = format!("{origin}/buildbot");
        let buildbot = Self {
            calls: Calls::default(),
            faults: Faults::default(),
            url,
            repo,
            state: Shared::default(),
        };
        wire::serve(listener, Router::new().fallback(api::handle).with_state(buildbot.clone()));
        buildbot
    }

    /// What `--buildbot-url` takes. Comments link to LLVM's lab all the same, as real ones do.
    pub fn url(&self) -> String {
        self.url.clone()
    }

    /// The builder of that name, created on first use.
    pub fn builder(&self, name: &str) -> Builder {
        let id = {
            let builders = &self.state.lock().builders;
            let known =
                builders.iter().find(|(_, builder)| builder.name == name).map(|(id, _)| *id);
            known.or_else(|| (1..).find(|id| !builders.contains_key(id))).expect("a free id")
        };
        self.builder_with_id(id, name)
    }

    pub(crate) fn builder_with_id(&self, id: u64, name: &str) -> Builder {
        let new = || BuilderData {
            name: name.to_owned(),
            worker: format!("worker-{id}"),
            green_steps: Step::all(&[]),
            builds: Vec::new(),
        };
        self.state.lock().builders.entry(id).or_insert_with(new);
        Builder { buildbot: self.clone(), id }
    }
}

/// Each of its builds after a reported one takes the default branch as it is then. If nothing has
/// landed since its last build, a change to some release notes lands first.
#[derive(Clone)]
pub struct Builder {
    buildbot: Buildbot,
    pub id: u64,
}

impl Builder {
    /// After a green build, fails on the pull request's merge, and comments there. The comment
    /// shows only the first failure; the build's logs have all. Merges the pull request if
    /// nobody has.
    pub fn reports(&self, pull: &Pull, failures: impl IntoIterator<Item = Failure>) -> Comment {
        pull.comment(BUILDBOT_LOGIN, &self.fails_on(pull, failures))
    }

    /// As [`Builder::reports`], but returns the comment's text instead of posting it.
    pub fn fails_on(&self, pull: &Pull, failures: impl IntoIterator<Item = Failure>) -> String {
        self.turn_red(pull, self.next_number() + 1, Step::all(&Vec::from_iter(failures)));
        self.change(|builder| {
            builder.builds.last().expect("the new build").comment(
                self.id,
                &builder.name,
                &builder.worker,
            )
        })
    }

    /// Builds the head of an open pull request, as a fork's Buildbot may, and fails. Returns the
    /// comment's text.
    pub fn fails_before_the_merge(
        &self,
        pull: &Pull,
        failures: impl IntoIterator<Item = Failure>,
    ) -> String {
        let steps = Step::all(&Vec::from_iter(failures));
        self.add(self.next_number(), pull.head(), Vec::new(), Some(BuildResult::Failure), steps);
        self.change(|builder| {
            let build = builder.builds.last_mut().expect("the new build");
            build.branch = format!("refs/pull/{}/merge", pull.number);
            build.comment(self.id, &builder.name, &builder.worker)
        })
    }

    /// The address of its newest build on the stand-in.
    pub fn last_build_url(&self) -> String {
        format!("{}/#/builders/{}/builds/{}", self.buildbot.url, self.id, self.next_number() - 1)
    }

    /// As Buildbot's janitor does: each log is still listed, and is empty.
    pub fn deletes_its_logs(&self) {
        self.change(|builder| {
            for step in builder.builds.iter_mut().flat_map(|build| &mut build.steps) {
                for log in &mut step.logs {
                    (log.text, log.is_deleted) = (String::new(), true);
                }
            }
        });
    }

    /// The next build passes.
    pub fn passes(&self) {
        self.build_tip(
            Some(BuildResult::Success),
            self.change(|builder| builder.green_steps.clone()),
        );
    }

    /// That many builds pass, one after the other.
    pub fn passes_times(&self, count: usize) {
        (0..count).for_each(|_| self.passes());
    }

    /// The next build is of this commit, and fails. Nobody is told.
    pub fn fails_at(&self, commit: &Commit, failures: impl IntoIterator<Item = Failure>) {
        let steps = Step::all(&Vec::from_iter(failures));
        self.add(
            self.next_number(),
            commit.sha.clone(),
            vec![commit.clone()],
            Some(BuildResult::Failure),
            steps,
        );
    }

    /// The command line at the top of the log of its last build's configure step.
    pub fn was_configured_with(&self, command: &str) {
        self.change(|builder| {
            let steps = &mut builder.builds.last_mut().expect("a build").steps;
            let step = steps
                .iter_mut()
                .find(|step| step.name == "cmake-configure")
                .expect("a configure step");
            step.logs[0]
                .text
                .insert_str(0, &format!("{command}\n in dir /b/build (timeout 1200 secs)\n"));
        });
    }

    /// Its builds from now on run on that worker. At first each builder has one of its own.
    pub fn on_worker(&self, name: &str) -> &Self {
        self.change(|builder| builder.worker = name.to_owned());
        self
    }

    /// Someone forces a build of an older commit, and it passes.
    pub fn passes_on(&self, commit: &Commit) {
        let steps = self.change(|builder| builder.green_steps.clone());
        self.add(
            self.next_number(),
            commit.sha.clone(),
            vec![commit.clone()],
            Some(BuildResult::Success),
            steps,
        );
    }

    /// The next build fails, and nobody is told.
    pub fn fails(&self, failures: impl IntoIterator<Item = Failure>) {
        self.build_tip(Some(BuildResult::Failure), Step::all(&Vec::from_iter(failures)));
    }

    /// The next build ends in an exception, which tells nothing about the code.
    pub fn loses_its_worker(&self) {
        self.build_tip(Some(BuildResult::Exception), Vec::new());
    }

    /// The next build starts. The next call that passes or fails a build ends it.
    pub fn starts(&self) {
        self.build_tip(None, Vec::new());
    }

    /// Its id now belongs to another name.
    pub fn rename(&self, name: &str) {
        self.change(|builder| builder.name = name.to_owned());
    }

    /// Gives the builder the build that a real comment tells of.
    pub(crate) fn replay(&self, pull: &Pull, number: u64, comment: &str) {
        let steps = Step::quoted_in(comment);
        self.change(|builder| {
            builder.green_steps = steps.iter().map(|it| Step::passed(it.number, &it.name)).collect()
        });
        self.turn_red(pull, number, steps);
    }

    /// Adds the failed build `number`, and the green one before it.
    fn turn_red(&self, pull: &Pull, number: u64, steps: Vec<Step>) {
        if pull.merge_commit().is_none() {
            pull.merge();
        }
        let commit = pull.merge_commit().expect("a merged pull request");
        let parent = commit.parent.clone().expect("an earlier commit");
        let green = self.change(|builder| builder.green_steps.clone());
        self.add(number - 1, parent, Vec::new(), Some(BuildResult::Success), green);
        self.add(number, commit.sha.clone(), vec![commit], Some(BuildResult::Failure), steps);
    }

    fn build_tip(&self, outcome: Option<BuildResult>, steps: Vec<Step>) {
        let repo = &self.buildbot.repo;
        if let Some(running) =
            self.change(|builder| builder.builds.pop_if(|build| build.outcome.is_none()))
        {
            let ended = Build { outcome, steps, ended_at: repo.github.time.tick(), ..running };
            return self.change(|builder| builder.builds.push(ended));
        }
        let (last, last_green) = self.change(|builder| {
            let green =
                builder.builds.iter().rfind(|build| build.outcome == Some(BuildResult::Success));
            (
                builder.builds.last().map(|build| build.revision.clone()),
                green.map(|build| build.revision.clone()),
            )
        });
        if last == Some(repo.tip().sha) {
            repo.commit_release_notes();
        }
        let tip = repo.tip();
        // Buildbot's list of changes reaches back to the last build that passed.
        let changes = last_green
            .map_or_else(|| vec![tip.clone()], |green| repo.commits_between(&green, &tip));
        self.add(self.next_number(), tip.sha, changes, outcome, steps);
    }

    fn next_number(&self) -> u64 {
        self.change(|builder| builder.builds.last().map_or(100, |build| build.number + 1))
    }

    fn add(
        &self,
        number: u64,
        revision: String,
        changes: Vec<Commit>,
        outcome: Option<BuildResult>,
        steps: Vec<Step>,
    ) {
        let ended_at = self.buildbot.repo.github.time.tick();
        let worker = self.change(|builder| builder.worker.clone());
        let (id, worker) = {
            let mut state = self.buildbot.state.lock();
            state.last_id += 1;
            (state.last_id, state.worker_id(worker))
        };
        let started_at = ended_at - seconds(1);
        let branch = "main".to_owned();
        let build = Build {
            id,
            number,
            worker,
            revision,
            branch,
            changes,
            outcome,
            steps,
            started_at,
            ended_at,
        };
        self.change(|builder| builder.builds.push(build));
    }

    fn change<T>(&self, change: impl FnOnce(&mut BuilderData) -> T) -> T {
        change(self.buildbot.state.lock().builders.get_mut(&self.id).expect("a known builder"))
    }
}
