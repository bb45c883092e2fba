//! All that is stored of one pull request, and its alarms judged from the store alone.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::alarms::PullAlarm;
use crate::incident::keys;
use crate::model::windows::MEMORY;
use crate::model::{Failure, Issue, JobLink, Pull, Run, RunId, RunResult, TestedPull, Tree};
use crate::profile::Profile;
use crate::prose::titles;
use crate::queue::FOLLOW;
use crate::reply::Stage;
use crate::scope::Scope;
use crate::store::{
    ChangedFiles, HistoryQuery, PullRecord, Store, StoredHead, StoredPull, StoredRepo,
    StoredReport, StoredRun,
};
use crate::verdict::{self, AlarmFacts, AlarmVerdict, Facts, Gap, Verdict};

/// How many of the pull requests that a reland names are looked up.
const EARLIER_LANDINGS: usize = 8;

pub struct KnownPull {
    pub repo: StoredRepo,
    pub number: u64,
    pub pull: StoredPull,
    /// Every version, oldest first.
    pub reports: Vec<StoredReport>,
    /// Those that its comments and Actions told of.
    pub runs: Vec<StoredRun>,
    /// The builds of main that its comments are tied to, by id.
    pub builds: HashMap<RunId, StoredRun>,
    pub heads: BTreeMap<String, StoredHead>,
    /// The runs of main that it is proved to have turned red, and that CI did not tell it of.
    pub broke: Vec<StoredRun>,
}

/// The alarms that stand on one stage of a pull request, judged.
pub struct StageVerdict {
    pub stage: Stage,
    pub alarms: Vec<PullAlarm>,
    /// One for each of `alarms`.
    pub judged: Vec<AlarmVerdict>,
}

impl StageVerdict {
    /// Both stages without alarms, the one before the merge first.
    pub fn both() -> [Self; 2] {
        [Stage::Premerge, Stage::Merged].map(|stage| Self {
            stage,
            alarms: Vec::new(),
            judged: Vec::new(),
        })
    }

    pub fn add(cases: &mut [Self; 2], raised: PullAlarm, judged: AlarmVerdict) {
        let case = &mut cases[usize::from(raised.stage() == Stage::Merged)];
        case.alarms.push(raised);
        case.judged.push(judged);
    }

    pub fn verdict(&self) -> Option<Verdict> {
        verdict::overall(&self.judged)
    }
}

/// What a judgement goes by, beside the pull request.
#[derive(Clone, Copy)]
pub struct JudgeContext<'a> {
    /// It holds the issues and the other runs.
    pub memory: &'a Store,
    pub profile: &'a Profile,
    /// Whatever happened later is left out. [`Timestamp::MAX`] for all that is known.
    pub until: Timestamp,
    /// The present, if builders are being followed.
    pub following_at: Option<Timestamp>,
}

impl Scope<'_> {
    /// What a verdict goes by today.
    pub fn context(&self) -> JudgeContext<'_> {
        let following_at = self.sources.buildbot.is_some().then(|| self.now());
        JudgeContext {
            memory: self.store(),
            profile: &self.settings.profile,
            until: Timestamp::MAX,
            following_at,
        }
    }
}

impl KnownPull {
    pub async fn load(store: &Store, repo: &StoredRepo, number: u64) -> Result<Self> {
        let PullRecord { pull, reports, runs, builds, heads, broke } =
            store.pull_record(repo.id, number).await?;
        let mut pull = pull.unwrap_or_default();
        pull.about.number = Some(number);
        Ok(Self { repo: repo.clone(), number, pull, reports, runs, builds, heads, broke })
    }

    /// Both stages, the one before the merge first.
    pub async fn cases(&self, context: JudgeContext<'_>) -> Result<[StageVerdict; 2]> {
        let standing = self.alarms().into_iter().filter(|raised| raised.is_current);
        let alarms = Vec::from_iter(standing.chain(self.untold()));
        // Many jobs fail alike, and their history is read once.
        let tested_as =
            |place: usize| (self.head_of(&alarms[place]), alarms[place].passed_on_rerun);
        let mut groups: Vec<(HistoryQuery, Vec<usize>)> = Vec::new();
        for (place, raised) in alarms.iter().enumerate() {
            let query = self.around(raised, context);
            let absorbed = groups.iter_mut().find_map(|(known, places)| {
                (tested_as(places[0]) == tested_as(place) && known.absorb(&query)).then_some(places)
            });
            match absorbed {
                Some(places) => places.push(place),
                None => groups.push((query, vec![place])),
            }
        }
        let mut verdicts = BTreeMap::new();
        for (query, places) in groups {
            let alike = Vec::from_iter(places.iter().map(|&place| &alarms[place]));
            let judged = self.judge_alike(&alike, &query, context).await?;
            verdicts.extend(places.into_iter().zip(judged));
        }
        let mut cases = StageVerdict::both();
        for (raised, judged) in alarms.into_iter().zip(verdicts.into_values()) {
            StageVerdict::add(&mut cases, raised, judged);
        }
        Ok(cases)
    }

    pub async fn judge(
        &self,
        raised: &PullAlarm,
        context: JudgeContext<'_>,
    ) -> Result<AlarmVerdict> {
        let mut judged = verdict::judge(self.facts(raised, context).await?, context.profile);
        self.link_filed_issues(std::slice::from_mut(&mut judged), context).await?;
        Ok(judged)
    }

    /// The alarms are about one commit, and `query` covers them all. There is at least one.
    async fn judge_alike(
        &self,
        alike: &[&PullAlarm],
        query: &HistoryQuery,
        context: JudgeContext<'_>,
    ) -> Result<Vec<AlarmVerdict>> {
        let history = context.memory.history(self.repo.id, query).await?;
        let issues = self.issues(alike, context).await?;
        let alarms = alike.iter().map(|raised| self.own_facts(raised, context)).collect();
        let (tested, profile) = (self.tested(alike[0], context.until), context.profile);
        let mut judged = verdict::judge_together(alarms, tested, history, &issues, profile, |_| {});
        self.link_filed_issues(&mut judged, context).await?;
        Ok(judged)
    }

    /// An issue that we filed belongs to its whole incident, whatever its text matches. That
    /// excuses nothing.
    async fn link_filed_issues(
        &self,
        judged: &mut [AlarmVerdict],
        context: JudgeContext<'_>,
    ) -> Result<()> {
        let rulings = judged.iter().flat_map(|judged| &judged.failures);
        let causes = rulings.map(|ruling| keys::cause(&ruling.failure)).collect();
        let mut filed = context.memory.filed_for(self.repo.id, &causes).await?;
        filed.retain(|it| {
            it.issue.clone().rewound_to(context.until).is_some_and(|issue| issue.is_open())
        });
        for judged in judged.iter_mut().filter(|_| !filed.is_empty()) {
            let builder = context.profile.twin(&judged.run.source);
            for ruling in &mut judged.failures {
                let cause = keys::cause(&ruling.failure);
                let ours = filed.iter().find(|it| it.covers(cause, &builder));
                ruling
                    .tracker
                    .take_if(|issue| filed.iter().any(|it| it.rules_out(*issue, cause, &builder)));
                ruling.tracker = ruling.tracker.or(ours.map(|it| it.issue.number));
            }
        }
        Ok(())
    }

    pub async fn facts(&self, raised: &PullAlarm, context: JudgeContext<'_>) -> Result<Facts> {
        Ok(Facts {
            history: context.memory.history(self.repo.id, &self.around(raised, context)).await?,
            issues: self.issues(&[raised], context).await?,
            own: self.own_facts(raised, context),
            tested: self.tested(raised, context.until),
        })
    }

    /// The issues that can match a failure of these alarms.
    async fn issues(&self, alarms: &[&PullAlarm], context: JudgeContext<'_>) -> Result<Vec<Issue>> {
        let mut wanted = BTreeSet::new();
        for PullAlarm { alarm, .. } in alarms {
            let unnamed = alarm.failures.is_empty().then(Failure::default);
            for failure in alarm.failures.iter().map(|shown| &shown.failure).chain(&unnamed) {
                wanted.extend(keys::of_trackers(&alarm.run.source, failure));
            }
        }
        context.memory.issues(self.repo.id, &wanted, context.until).await
    }

    fn own_facts(&self, raised: &PullAlarm, context: JudgeContext<'_>) -> AlarmFacts {
        let (alarm, is_today) = (&raised.alarm, context.until == Timestamp::MAX);
        let checks = Some(&self.pull.checks)
            .filter(|_| raised.is_current && !alarm.run.is_on_main() && is_today);
        let gaps = [
            (Gap::FilesUnavailable, self.files_of(raised).is_none()),
            (Gap::JobsUnavailable, checks.is_some_and(|checks| checks.are_unavailable)),
            (Gap::ChecksForbidden, checks.is_some_and(|checks| checks.are_forbidden)),
            (Gap::OtherWorkflowsFailed, checks.is_some_and(|checks| checks.have_unjudged_failures)),
            (Gap::JobsRunning, checks.is_some_and(|checks| checks.are_running)),
        ];
        let can_be_followed = alarm.run.source.is_buildbot()
            && alarm.run.is_on_main()
            && (alarm.run.log.was_read() || alarm.run.log.is_awaited());
        AlarmFacts {
            alarm: alarm.clone(),
            siblings: self.green_siblings(&alarm.run),
            gaps: gaps.into_iter().filter(|(_, is_open)| *is_open).map(|(gap, _)| gap).collect(),
            watching: can_be_followed
                && context.following_at.is_some_and(|now| now < alarm.at + FOLLOW),
        }
    }

    /// The other jobs that passed in the same attempt at the same workflow run, or in an earlier
    /// one.
    fn green_siblings(&self, red: &Run) -> Vec<Run> {
        let is_sibling = |other: &&Run| {
            let is_beside = |(ours, theirs): (JobLink, JobLink)| {
                ours.workflow_run == theirs.workflow_run && theirs.attempt <= ours.attempt
            };
            other.source != red.source && red.job.zip(other.job).is_some_and(is_beside)
        };
        let green = self.jobs().map(|job| &job.run).filter(|run| run.result == RunResult::Passed);
        green.filter(is_sibling).cloned().collect()
    }

    /// The commit that an alarm is about.
    pub fn head_of<'a>(&'a self, raised: &'a PullAlarm) -> Option<&'a str> {
        if raised.alarm.run.is_on_main() {
            self.pull.head.as_deref()
        } else {
            raised.alarm.run.head()
        }
    }

    /// The files of the commit that an alarm is about, once they are read.
    fn files_of(&self, raised: &PullAlarm) -> Option<&ChangedFiles> {
        self.heads.get(self.head_of(raised)?)?.files.as_ref()
    }

    /// The pull request as the alarm's run tested it and as it stood at `until`.
    fn tested(&self, raised: &PullAlarm, until: Timestamp) -> TestedPull {
        let (head, about) = (self.head_of(raised), self.pull.about.clone().rewound_to(until));
        let is_known_by_then = until == Timestamp::MAX || about.merged_at.is_some();
        let about =
            Pull { pushed_since: head != self.pull.head.as_deref() && is_known_by_then, ..about };

        // A correction says nothing of a commit that failed only after it was written.
        let is_of_commit = |run: &&Run| {
            run.head() == head || run.is_on_main() && head == self.pull.head.as_deref()
        };
        let failed = self.runs.iter().map(|stored| &stored.run).filter(|run| run.failed());
        let first_failure = failed.filter(is_of_commit).map(|run| run.ended_at).min();
        let mut corrections = self.pull.corrections.clone();
        corrections
            .retain(|correction| correction.at >= first_failure && correction.at <= Some(until));
        let passed_on_rerun = raised.passed_on_rerun && until == Timestamp::MAX;
        let pull = self.files_of(raised).cloned().unwrap_or_default().of(about);
        TestedPull { pull, passed_on_rerun, corrections }
    }

    fn around(&self, raised: &PullAlarm, context: JudgeContext<'_>) -> HistoryQuery {
        let pull = self.pull.about.clone().rewound_to(context.until);
        let (alarm, is_reland) = (&raised.alarm, titles::is_reland(&pull.title));
        let builder = context.profile.twin(&alarm.run.source);
        let (base, base_at) = match &alarm.run.tree {
            Tree::Pull { base, base_at, .. } => (base.clone(), *base_at),
            Tree::Main { .. } => (None, None),
        };
        // Before the merge, main's runs of the tested base may begin as late as the alarm.
        let before_merge = [base_at, Some(alarm.at), pull.merged_at]
            .into_iter()
            .flatten()
            .filter(|_| !alarm.run.is_on_main());
        let moments = before_merge.chain([alarm.run.started_at]);
        let named =
            titles::references(&pull.title).into_iter().chain(titles::references(&pull.body));
        HistoryQuery {
            keys: alarm
                .failures
                .iter()
                .flat_map(|shown| keys::of_matches(&shown.failure))
                .collect(),
            // An earlier landing counts however long ago it was.
            since: if is_reland { Timestamp::UNIX_EPOCH } else { alarm.at - MEMORY },
            line: alarm.run.line.clone(),
            only_nearest_pulls: true,
            until: context.until,
            at: alarm.at,
            moments: moments.map(|moment| (builder.clone(), moment)).collect(),
            base,
            tail: SignedDuration::ZERO,
            shas: alarm
                .run
                .main_commit()
                .into_iter()
                .chain(pull.merge_commit.as_deref())
                .map(str::to_owned)
                .collect(),
            pulls: named
                .filter(|_| is_reland)
                .take(EARLIER_LANDINGS)
                .chain([self.number])
                .collect(),
            titles: BTreeSet::from_iter(
                [&pull.title, &format!("Revert {}", pull.title)]
                    .into_iter()
                    .filter_map(|it| keys::of_title(it)),
            ),
        }
    }
}
