//! Installations, their repositories, and how far each repository has been read.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::sql::{Columns, id, list};
use super::statement::{Database, Fixed};
use crate::clock::hours;

/// How long GitHub's word that a repository is public holds.
const CONFIRMATION_LASTS: SignedDuration = hours(1);

#[derive(Clone, Debug)]
pub struct StoredRepo {
    pub id: u64,
    /// Absent if it was read with a personal token, or by an App that has been replaced.
    pub installation: Option<u64>,
    /// Since when its installation has not listed it. It is hidden meanwhile, and its jobs wait.
    pub missing_since: Option<Timestamp>,
    /// `owner/name`.
    pub name: String,
    /// GitHub's last word, and false when unknown. Pages go by [`StoredRepo::is_known_public`].
    pub public: bool,
    /// When GitHub last listed it, with its visibility.
    pub confirmed_at: Option<Timestamp>,
    /// That was lately, and we would hear of a change.
    pub is_visibility_confirmed: bool,
    /// The last good settings file: empty if there is none, absent before the first good reading.
    pub settings: Option<String>,
    pub settings_error: Option<String>,
    pub suspended: bool,
    pub can_rerun: bool,
    pub paused_until: Timestamp,
    pub default_branch: Option<String>,
    /// A comment of LLVM's Buildbot or premerge has been seen in it.
    pub has_llvm_reports: bool,
}

impl StoredRepo {
    pub fn is_installed(&self) -> bool {
        self.installation.is_some() && self.missing_since.is_none()
    }

    /// A visibility that is not confirmed counts as private.
    pub fn is_known_public(&self) -> bool {
        self.public && self.is_visibility_confirmed
    }
}

/// A repository as GitHub showed it. What is absent stays as it was.
#[derive(Default)]
pub struct RepoUpdate<'a> {
    pub id: u64,
    pub installation: Option<u64>,
    pub name: &'a str,
    pub public: Option<bool>,
    pub default_branch: Option<&'a str>,
}

impl RepoUpdate<'_> {
    pub fn changes(&self, known: &StoredRepo) -> bool {
        self.name != known.name
            || self.installation.is_some_and(|id| Some(id) != known.installation)
            || self.public.is_some_and(|public| public != known.public)
            || self.default_branch.is_some_and(|it| Some(it) != known.default_branch.as_deref())
    }
}

/// A point in time up to which something has been read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cursor {
    /// When the first filling of the issue index began.
    FillBegan,
    FillOpen,
    FillRecent,
    /// When the last poll was completed. The first filling counts as one.
    Polled,
    /// When the next poll is planned.
    NextPoll,
    /// The failures that were stored before then have had their pull requests looked at.
    FailuresSeen,
    /// When the last webhook came about an issue or a pull request, and about a run of Actions.
    ThreadWebhook,
    RunWebhook,
    /// When a poll last read the settings, and the time of the newest commit then.
    SettingsRead,
    SettingsCommit,
    Issues,
    Comments,
    Commits,
    /// From when on the back-fill under way, or the last one, reads.
    BackfillSince,
    /// How far back its present round reaches.
    BackfillRound,
    BackfillIssues,
    BackfillComments,
    /// When `alibi backfill` last brought the repository up to date.
    Backfilled,
    /// The default branch's commits are stored from this time on.
    CommitsSince,
    /// Runs of Actions that were created before then have all been taken in, back to
    /// `WorkflowRunsSince`.
    WorkflowRuns,
    WorkflowRunsSince,
    /// When older runs of Actions were last looked at for re-runs and approvals.
    SweptRuns,
    /// When the workflows were last listed.
    Workflows,
    /// The highest and the lowest id of Buildbot's builds that were listed, as milliseconds.
    NewestBuild,
    OldestBuild,
    /// When the oldest of those began, and when the newest that has ended did.
    BuildsSince,
    LastBuild,
    /// When Buildbot's latest builds were last found to be of another repository.
    LookedForBuilds,
    /// When the newest run of Actions on main ended.
    LastJob,
    /// When a merge may have changed the settings. Reading them removes it.
    SettingsOutdated,
}

impl Cursor {
    fn name(self) -> &'static str {
        match self {
            Self::FillBegan => "fill began",
            Self::FillOpen => "fill open",
            Self::FillRecent => "fill recent",
            Self::Polled => "polled",
            Self::NextPoll => "next poll",
            Self::FailuresSeen => "failures seen",
            Self::ThreadWebhook => "thread webhook",
            Self::RunWebhook => "run webhook",
            Self::SettingsRead => "settings read",
            Self::SettingsCommit => "settings commit",
            Self::Issues => "issues",
            Self::Comments => "comments",
            Self::Commits => "commits",
            Self::BackfillSince => "backfill since",
            Self::BackfillRound => "backfill round",
            Self::BackfillIssues => "backfill issues",
            Self::BackfillComments => "backfill comments",
            Self::Backfilled => "backfilled",
            Self::CommitsSince => "commits since",
            Self::WorkflowRuns => "workflow runs",
            Self::WorkflowRunsSince => "workflow runs since",
            Self::SweptRuns => "swept runs",
            Self::Workflows => "workflows",
            Self::NewestBuild => "newest build",
            Self::OldestBuild => "oldest build",
            Self::BuildsSince => "builds since",
            Self::LastBuild => "last build",
            Self::LookedForBuilds => "looked for builds",
            Self::LastJob => "last job",
            Self::SettingsOutdated => "settings outdated",
        }
    }
}

const REPOS: &str = "
    SELECT repos.*, suspended, can_rerun, paused_until,
           (SELECT at FROM cursors WHERE repo = repos.id AND cursors.name = 'confirmed')
               AS confirmed_at,
           (SELECT since FROM absences WHERE repo = repos.id AND number = 0) AS missing_since
    FROM repos LEFT JOIN installations ON installations.id = repos.installation";

fn read_repo(row: &AnyRow, now: Timestamp) -> Result<StoredRepo> {
    let (confirmed_at, missing_since) =
        (row.maybe_time("confirmed_at")?, row.maybe_time("missing_since")?);
    let is_out_of_reach = missing_since.is_some() || row.flag("suspended")?;
    Ok(StoredRepo {
        missing_since,
        confirmed_at,
        is_visibility_confirmed: !is_out_of_reach && confirmed_at > Some(now - CONFIRMATION_LASTS),
        id: row.id("id")?,
        installation: row.maybe_id("installation")?,
        name: row.try_get("name")?,
        public: row.flag("public")?,
        settings: row.try_get("settings")?,
        settings_error: row.try_get("settings_error")?,
        suspended: row.flag("suspended")?,
        can_rerun: row.flag("can_rerun")?,
        paused_until: row.maybe_time("paused_until")?.unwrap_or_default(),
        default_branch: row.try_get("default_branch")?,
        has_llvm_reports: row.flag("has_llvm_reports")?,
    })
}

impl Store {
    pub async fn repo(&self, repo: u64) -> Result<Option<StoredRepo>> {
        let sql = Fixed(format!("{REPOS} WHERE repos.id = $1"));
        self.reader.first(sql, &[&repo], |row| read_repo(row, self.clock.now())).await
    }

    /// Of several that have had the name, the one that GitHub listed last.
    pub async fn repo_named(&self, name: &str) -> Result<Option<StoredRepo>> {
        let sql = Fixed(format!(
            "{REPOS} WHERE LOWER(repos.name) = $1
             ORDER BY confirmed_at DESC NULLS LAST, repos.id DESC LIMIT 1"
        ));
        self.reader
            .first(sql, &[&name.to_lowercase()], |row| read_repo(row, self.clock.now()))
            .await
    }

    /// In the order of their names.
    pub async fn repos(&self) -> Result<Vec<StoredRepo>> {
        let mut repos: Vec<_> =
            self.reader.all(REPOS, &[], |row| read_repo(row, self.clock.now())).await?;
        // The two databases sort text differently.
        repos.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(repos)
    }

    /// Adds a repository, or brings it up to date.
    pub async fn save_repo(&self, repo: &RepoUpdate<'_>) -> Result<()> {
        let sql = "INSERT INTO repos (id, installation, name, public, default_branch)
                   VALUES ($1, $2, $3, COALESCE($4, 0), $5)
                   ON CONFLICT (id) DO UPDATE
                   SET installation = COALESCE($2, repos.installation), name = $3,
                       public = COALESCE($4, repos.public),
                       default_branch = COALESCE($5, repos.default_branch)";
        let RepoUpdate { id, installation, name, public, default_branch } = repo;
        self.writer.run(sql, &[id, installation, name, public, default_branch]).await
    }

    /// Notes that GitHub has just shown these stored repositories, with their visibility. The jobs
    /// of those that were missing go on.
    pub async fn confirm_repos(&self, repos: &[u64]) -> Result<()> {
        let (mut tx, ids) = (self.begin().await?, list(repos.iter().copied().map(id)));
        let confirm = format!(
            "INSERT INTO cursors (repo, name, at) SELECT id, 'confirmed', $1 FROM repos
             WHERE id IN ({ids})
             ON CONFLICT (repo, name) DO UPDATE SET at = $1"
        );
        tx.run(confirm, &[&self.now()]).await?;
        let missing = format!("FROM absences WHERE number = 0 AND repo IN ({ids})");
        let wake = format!(
            "UPDATE jobs SET run_at = $1, wakes = wakes + 1 WHERE repo IN (SELECT repo {missing})"
        );
        tx.run(wake, &[&self.now()]).await?;
        tx.run(format!("DELETE {missing}"), &[]).await?;
        Ok(tx.commit().await?)
    }

    /// Keeps the repositories of any other App as those of none. Returns their names.
    pub async fn detach_from_other_apps(&self, app: u64) -> Result<Vec<String>> {
        let sql = "UPDATE repos SET installation = NULL
                   WHERE installation IN (SELECT id FROM installations WHERE app <> $1)
                   RETURNING name";
        self.writer.all(sql, &[&app], |row| Ok(row.try_get("name")?)).await
    }

    pub async fn save_settings(&self, repo: &StoredRepo) -> Result<()> {
        let sql = "UPDATE repos SET settings = $2, settings_error = $3 WHERE id = $1";
        self.writer.run(sql, &[&repo.id, &repo.settings, &repo.settings_error]).await
    }

    /// Removes a repository with all its data. Its events that are due stay: one may add it again.
    pub async fn remove_repo(&self, repo: u64) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.run("DELETE FROM repos WHERE id = $1", &[&repo]).await?;
        let jobs =
            "DELETE FROM jobs WHERE repo = $1 AND (lane <> $2 OR run_at IS NULL OR run_at > $3)";
        tx.run(jobs, &[&repo, &(super::Lane::Events as i64), &self.now()]).await?;
        Ok(tx.commit().await?)
    }

    /// An App's installations, each with the time until which it is paused.
    pub async fn installations(&self, app: u64) -> Result<Vec<(u64, Timestamp)>> {
        let sql = "SELECT id, paused_until FROM installations WHERE app = $1";
        self.reader.all(sql, &[&app], |row| Ok((row.id("id")?, row.time("paused_until")?))).await
    }

    pub async fn add_installation(&self, installation: u64, app: u64) -> Result<()> {
        let sql = "INSERT INTO installations (id, app) VALUES ($1, $2)
                   ON CONFLICT (id) DO UPDATE SET app = $2 WHERE installations.app <> $2";
        self.writer.run(sql, &[&installation, &app]).await
    }

    pub async fn describe_installation(
        &self,
        installation: u64,
        suspended: bool,
        can_rerun: bool,
    ) -> Result<()> {
        let sql = "UPDATE installations SET suspended = $2, can_rerun = $3
                   WHERE id = $1 AND (suspended <> $2 OR can_rerun <> $3)";
        self.writer.run(sql, &[&installation, &suspended, &can_rerun]).await
    }

    pub async fn remove_installation_if_empty(&self, installation: u64) -> Result<()> {
        let sql = "DELETE FROM installations
                   WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM repos WHERE installation = $1)";
        self.writer.run(sql, &[&installation]).await
    }

    pub async fn cursor(&self, repo: u64, cursor: Cursor) -> Result<Option<Timestamp>> {
        let sql = "SELECT at FROM cursors WHERE repo = $1 AND name = $2";
        self.reader.first(sql, &[&repo, &cursor.name()], |row| row.time("at")).await
    }

    /// Changes whenever a new tip of the default branch is stored.
    pub async fn newest_commit_time(&self, repo: u64) -> Result<Timestamp> {
        let sql = "SELECT MAX(at) AS newest FROM commits WHERE repo = $1 AND line IS NULL";
        Ok(self.reader.one(sql, &[&repo]).await?.maybe_time("newest")?.unwrap_or_default())
    }

    pub async fn forget_cursor(&self, repo: u64, cursor: Cursor) -> Result<()> {
        let sql = "DELETE FROM cursors WHERE repo = $1 AND name = $2";
        self.writer.run(sql, &[&repo, &cursor.name()]).await
    }

    /// Moves a cursor, but never back.
    pub async fn advance_cursor(&self, repo: u64, cursor: Cursor, at: Timestamp) -> Result<()> {
        let sql = "INSERT INTO cursors (repo, name, at) VALUES ($1, $2, $3)
                   ON CONFLICT (repo, name) DO UPDATE SET at = $3 WHERE cursors.at < $3";
        self.writer.run(sql, &[&repo, &cursor.name(), &at]).await
    }

    pub async fn move_cursors(&self, repo: u64, cursors: &[(Cursor, Timestamp)]) -> Result<()> {
        let sql = "INSERT INTO cursors (repo, name, at) VALUES ($1, $2, $3)
                   ON CONFLICT (repo, name) DO UPDATE SET at = $3";
        let mut tx = self.begin().await?;
        for (cursor, at) in cursors {
            tx.run(sql, &[&repo, &cursor.name(), at]).await?;
        }
        Ok(tx.commit().await?)
    }
}
