//! Slash commands, in two steps. What changes a verdict is done before the pull request is judged,
//! and the answers and the acts on GitHub after it. Both steps can be repeated without harm.

mod correct;
mod file;
mod recall;
mod reland;
mod rerun;
mod select;

use anyhow::Result;

use super::StageVerdict;
use super::gather::Thread;
use super::writer::{Post, Writer};
use crate::command::{Command, Name};
use crate::github::model::Role;
use crate::limits;
use crate::reply::{self, Answer, Marker, Needs, NoRerun, Stage, Withdrawal};
use crate::settings::Mode;
use crate::store::{Answered, Priority, Request};
use crate::text::{same_login, shorten};

/// The requests that are answered in an hour. Beyond them a correction or a mute still counts,
/// silently.
const PER_PERSON: i64 = 10;
const PER_THREAD: i64 = 20;
const PER_REPOSITORY: i64 = 100;

pub fn room_for_answers(answered: &Answered) -> i64 {
    (PER_PERSON - answered.to_person)
        .min(PER_THREAD - answered.on_thread)
        .min(PER_REPOSITORY - answered.in_repo)
}

/// A request that has been accepted, and what is left to do for it.
pub struct Order {
    request: Request,
    asker: Asker,
    steps: Vec<Step>,
}

#[derive(Clone, Copy)]
struct Asker {
    role: Role,
    is_author: bool,
}

enum Step {
    /// Its effect is visible, so a reaction will do.
    Acknowledge,
    Say(Answer),
    Judge,
    Why,
    /// With the words that follow the command.
    File(String),
    Rerun,
    RerunMain,
}

impl Order {
    pub fn asks_for_reply(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Judge))
    }
}

impl Asker {
    /// What the asker lacks for a command.
    fn lacks(self, name: Name) -> Option<Needs> {
        match name {
            _ if self.is_author => None,
            Name::Judge | Name::Why | Name::Help => None,
            Name::Rerun => (self.role < Role::Writer).then_some(Needs::AuthorOrWrite),
            _ => (self.role < Role::Triager).then_some(Needs::AuthorOrTriage),
        }
    }
}

impl Writer<'_> {
    /// Checks a request's commands, and applies those that change what is judged or published.
    /// `earlier` are the orders that this run has yet to fulfil.
    pub async fn accept(
        &self,
        thread: &mut Thread,
        request: Request,
        earlier: &[Order],
    ) -> Result<Order> {
        let is_open_to_all = |command: &Command| {
            matches!(command.name(), None | Some(Name::Judge | Name::Why | Name::Help))
        };
        let role = match request.commands.iter().all(is_open_to_all) && !self.lacks_settings() {
            true => Role::Reader,
            false => self.scope.github().role(&request.author).await?,
        };
        let asker =
            Asker { role, is_author: same_login(&request.author, &thread.pull.issue.user.login) };
        let mut steps = Vec::new();
        for command in &request.commands {
            steps.push(self.apply(thread, &request, asker, command).await?);
        }
        let mut answered = self.scope.store().answered(self.scope.repo.id, &request).await?;
        for order in earlier.iter().filter(|order| !order.steps.is_empty()) {
            answered.to_person += i64::from(order.request.author == request.author);
            answered.on_thread += 1;
            answered.in_repo += 1;
        }
        let room = room_for_answers(&answered);
        if room <= 0 {
            steps = Vec::from_iter((room == 0).then_some(Step::Say(Answer::TooMany)));
        }
        if !self.is_live() {
            // Broken settings put us in shadow mode, and this is how a maintainer learns why.
            let explains =
                self.lacks_settings() && self.options.mode == Mode::Live && role >= Role::Triager;
            steps.retain(|step| explains && matches!(step, Step::Why));
        }
        let order = Order { request, asker, steps };
        if order.asks_for_reply() {
            thread.wake_reports(self.scope).await?;
        }
        Ok(order)
    }

    async fn apply(
        &self,
        thread: &mut Thread,
        request: &Request,
        asker: Asker,
        command: &Command,
    ) -> Result<Step> {
        if let Some(name) = command.name() {
            if !self.scope.settings.commands.contains(&name) {
                return Ok(Step::Say(Answer::Off(name)));
            }
            if self.is_action() && name.needs_the_app() {
                return Ok(Step::Say(Answer::NeedsApp(name)));
            }
            if let Some(needs) = asker.lacks(name) {
                return Ok(Step::Say(Answer::Refused { command: name, needs }));
            }
        }
        Ok(match command {
            Command::Unknown { word, nearest } => {
                Step::Say(Answer::Typo { word: word.clone(), nearest: *nearest })
            }
            Command::Help => Step::Say(self.help()),
            Command::Judge => Step::Judge,
            Command::Why => Step::Why,
            Command::File => Step::File(String::new()),
            Command::FileOne { words } => Step::File(words.clone()),
            Command::Rerun => Step::Rerun,
            Command::RerunMain if asker.role < Role::Writer => {
                Step::Say(Answer::Rerun(NoRerun::MainNeedsWrite))
            }
            Command::RerunMain => Step::RerunMain,
            Command::Related { reason } => {
                self.overrule(thread, request, asker, true, None, reason).await?
            }
            Command::Unrelated { issue, reason } => {
                self.overrule(thread, request, asker, false, *issue, reason).await?
            }
            Command::Mute | Command::Unmute => {
                self.save(thread, |standing| standing.muted = *command == Command::Mute).await?;
                Step::Acknowledge
            }
        })
    }

    /// Does what is left of an order, with at most one comment and one reaction.
    pub async fn fulfil(
        &self,
        thread: &mut Thread,
        cases: &[StageVerdict; 2],
        order: &Order,
    ) -> Result<()> {
        let wording = self.scope.sources.wording(&self.scope.repo);
        let (mut texts, mut acknowledge) = (Vec::new(), false);
        for step in &order.steps {
            let answer = match step {
                Step::Acknowledge => None,
                Step::Say(answer) => Some(answer.clone()),
                Step::Judge => {
                    let broken = self.scope.broken_last_time(&thread.known).await?;
                    let answer = judged(thread, cases)
                        .filter(|it| *it != Answer::NoReports || broken.is_empty());
                    if let Some(answer) = &answer {
                        let jobs = self.scope.red_jobs(&thread.pull.head.sha).await?;
                        let (text, jobs) =
                            (reply::answer(answer, &wording), reply::red_jobs(&jobs, &wording));
                        texts.push(format!("{text}\n\n{jobs}").trim_end().to_owned());
                    }
                    match broken.is_empty() {
                        true if answer.is_some() => continue,
                        true => None,
                        false => Some(Answer::Reland(broken)),
                    }
                }
                Step::File(words) => {
                    // The reply can then link the issue.
                    thread.next_look = Some(self.scope.now());
                    Some(self.file(cases, order, words).await?)
                }
                Step::Rerun => self.rerun(thread, &cases[0], order).await?.map(Answer::Rerun),
                Step::RerunMain => self.rerun_main(&cases[0]).await?.map(Answer::Rerun),
                Step::Why => {
                    let all: Vec<_> =
                        cases.iter().rev().flat_map(|case| case.judged.iter().cloned()).collect();
                    let error = self.scope.repo.settings_error.as_deref();
                    texts.push(reply::why(&all, error, &wording));
                    continue;
                }
            };
            acknowledge |= answer.is_none();
            texts.extend(answer.map(|answer| reply::answer(&answer, &wording)));
        }
        let comment = order.request.comment;
        if !texts.is_empty() {
            let text = shorten(&texts.join("\n\n---\n\n"), limits::REPLY_BYTES + 4000).into_owned();
            self.comment(thread, Marker::Answer(comment), &text, Post::Once, Priority::Command)
                .await?;
        }
        if acknowledge && !thread.pull.issue.locked {
            self.react(comment).await?;
        }
        let is_answered = !order.steps.is_empty();
        self.scope.store().close_request(self.scope.repo.id, &order.request, is_answered).await
    }

    pub fn help(&self) -> Answer {
        let site = self.options.public_url.as_ref();
        Answer::Help(site.map(|site| format!("{}/help", site.as_str().trim_end_matches('/'))))
    }

    fn lacks_settings(&self) -> bool {
        self.scope.repo.settings.is_none()
    }
}

/// The answer to a bare `/alibi`. None is needed when the reply stands on the thread.
fn judged(thread: &Thread, cases: &[StageVerdict; 2]) -> Option<Answer> {
    let Some((stage, verdict)) =
        cases.iter().rev().find_map(|case| Some((case.stage, case.verdict()?)))
    else {
        let is_outdated = matches!(thread.known.withdrawal(Stage::Premerge), Withdrawal::NewPush);
        return Some(if is_outdated { Answer::Outdated } else { Answer::NoReports });
    };
    if thread.known.pull.standing.muted {
        return Some(Answer::Muted);
    }
    thread.own(&Marker::Verdict(stage)).is_none().then_some(Answer::Judged(verdict))
}
