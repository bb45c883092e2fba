//! The calls that concern one repository.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::Method;
use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::client::{Client, Listing, NO_BODY, Page};
use super::error::{Error, Optional, Result};
use super::model::{
    Access, Annotation, Artifact, Check, CheckRun, Comment, Commit, Comparison, File, Issue, Job,
    Pull, Repository, Role, Status, Workflow, WorkflowRun,
};
use crate::limits;

const LISTED_RUNS: usize = 1000;

#[derive(Clone, Copy)]
pub struct Repo<'a> {
    pub client: &'a Client,
    /// `owner/name`.
    pub name: &'a str,
}

/// A list of a whole repository, ordered by the time of each item's last change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feed {
    OpenIssues,
    /// Pull requests too.
    Issues,
    Comments,
}

/// Which runs of Actions a list holds.
#[derive(Clone, Copy)]
pub enum RunFilter<'a> {
    All,
    Failed,
    FailedInQueue,
    InQueue,
    OnBranch(&'a str),
    PushesTo(&'a str),
}

impl RunFilter<'_> {
    fn query(self) -> String {
        match self {
            Self::All => String::new(),
            Self::Failed => "&status=failure".into(),
            Self::FailedInQueue => "&status=failure&event=merge_group".into(),
            Self::InQueue => "&event=merge_group".into(),
            Self::OnBranch(branch) => format!("&branch={}", encode(branch)),
            Self::PushesTo(branch) => format!("&event=push&branch={}", encode(branch)),
        }
    }
}

/// What a search looks for.
#[derive(Clone, Copy)]
pub enum Search<'a> {
    /// Issues that hold a phrase.
    Issues(&'a str),
    /// Pull requests with a comment that holds a phrase.
    PullComments(&'a str),
    /// Merged pull requests that name one of these, six at most.
    MergedNaming(&'a [u64]),
}

pub(super) fn encode(text: &str) -> impl std::fmt::Display {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED)
}

fn time(time: Timestamp) -> impl std::fmt::Display {
    time.strftime("%Y-%m-%dT%H:%M:%SZ")
}

impl Repo<'_> {
    fn route(&self, rest: impl std::fmt::Display) -> String {
        format!("/repos/{}/{rest}", self.name)
    }

    pub async fn describe(&self) -> Result<Repository> {
        self.client.get(&format!("/repos/{}", self.name)).await
    }

    /// A file of the default branch, or why it cannot be read.
    pub async fn file(&self, path: &str) -> Result<std::result::Result<Vec<u8>, &'static str>> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Content {
            File { content: String, size: Option<usize> },
            Other(serde::de::IgnoredAny),
        }
        Ok(match self.client.get(&self.route(format!("contents/{path}"))).await? {
            Content::File { content, size: Some(1..) } if content.is_empty() => {
                Err("the file is too large")
            }
            Content::File { content, .. } => {
                BASE64_STANDARD.decode(content.replace('\n', "")).or(Err("not base64"))
            }
            Content::Other(_) => Err("it is not a file"),
        })
    }

    pub async fn role(&self, login: &str) -> Result<Role> {
        #[derive(Deserialize)]
        struct Permission {
            permission: Access,
            role_name: Option<Access>,
        }
        let route = self.route(format!("collaborators/{}/permission", encode(login)));
        Ok(match self.client.get(&route).await.optional()? {
            Some(Permission {
                permission: Access::Admin | Access::Maintain | Access::Write,
                ..
            }) => Role::Writer,
            Some(Permission { role_name: Some(Access::Triage), .. }) => Role::Triager,
            _ => Role::Reader,
        })
    }

    /// The route of a feed's first page.
    pub fn feed(&self, feed: Feed, since: Timestamp, page_size: u64) -> String {
        let list = match feed {
            Feed::OpenIssues => "issues?state=open&",
            Feed::Issues => "issues?state=all&",
            Feed::Comments => "issues/comments?",
        };
        self.route(format!(
            "{list}sort=updated&direction=asc&per_page={page_size}&since={}",
            time(since)
        ))
    }

    pub async fn page<T: DeserializeOwned>(&self, route: &str) -> Result<Page<Vec<T>>> {
        self.client.page_or_smaller(route).await
    }

    /// The matches that changed last.
    pub async fn search(&self, wanted: Search<'_>, count: usize) -> Result<Vec<Issue>> {
        let quoted = |phrase: &str| format!("\"{}\"", phrase.replace(['"', '\\'], " "));
        let terms = match wanted {
            Search::Issues(phrase) => format!("is:issue {}", quoted(phrase)),
            Search::PullComments(phrase) => format!("is:pr in:comments {}", quoted(phrase)),
            Search::MergedNaming(numbers) => {
                let numbers = Vec::from_iter(numbers.iter().map(u64::to_string));
                format!("is:pr is:merged in:title,body {}", numbers.join(" OR "))
            }
        };
        let query = format!("repo:{} {terms}", self.name);
        let route = format!("/search/issues?q={}&sort=updated&per_page={count}", encode(&query));
        Ok(self.client.get::<Listing<_>>(&route).await?.items)
    }

    /// One that was transferred is missing: GitHub redirects to its new repository and number.
    pub async fn issue(&self, number: u64) -> Result<Issue> {
        let route = self.route(format!("issues/{number}"));
        let issue: Issue = self.client.get(&route).await?;
        if issue.number == number {
            Ok(issue)
        } else {
            Err(Error::Missing(format!("GET {route}"), http::StatusCode::NOT_FOUND))
        }
    }

    pub async fn issues_by(&self, login: &str, since: Timestamp) -> Result<Vec<Issue>> {
        let query =
            format!("state=all&creator={}&since={}&per_page=100", encode(login), time(since));
        self.client.all(self.route(format!("issues?{query}")), |page| page).await
    }

    pub async fn open_issue(&self, title: &str, body: &str, labels: &[String]) -> Result<Issue> {
        let issue = json!({ "title": title, "body": body, "labels": labels });
        self.client.post(&self.route("issues"), &issue).await
    }

    pub async fn edit_issue(&self, number: u64, body: &str) -> Result<()> {
        let route = self.route(format!("issues/{number}"));
        self.client.write(Method::PATCH, &route, Some(&json!({ "body": body }))).await
    }

    pub async fn close_issue(&self, number: u64) -> Result<()> {
        let body = json!({ "state": "closed", "state_reason": "not_planned" });
        self.client.write(Method::PATCH, &self.route(format!("issues/{number}")), Some(&body)).await
    }

    pub async fn pull(&self, number: u64) -> Result<Pull> {
        self.client.get(&self.route(format!("pulls/{number}"))).await
    }

    /// The pull requests that propose a branch of this repository or of a fork, which is given by
    /// its full name.
    pub async fn pulls_from(&self, repository: &str, branch: &str) -> Result<Vec<Pull>> {
        let head = format!("{}:{branch}", repository.split('/').next().unwrap_or_default());
        let mut pulls: Vec<Pull> =
            self.client.get(&self.route(format!("pulls?state=all&head={}", encode(&head)))).await?;
        pulls.retain(|pull| pull.head.name == branch);
        Ok(pulls)
    }

    /// The pull requests that hold a commit, or that it merged.
    pub async fn pulls_of_commit(&self, sha: &str) -> Result<Vec<Pull>> {
        self.client.get(&self.route(format!("commits/{}/pulls", encode(sha)))).await
    }

    /// The changed files, with as many whole patches as our limit allows.
    pub async fn files(&self, number: u64) -> Result<Vec<File>> {
        let mut room = limits::PATCH_BYTES;
        let bounded = |mut files: Vec<File>| {
            for file in &mut files {
                file.patch.take_if(|patch| patch.len() > room);
                room -= file.patch.as_ref().map_or(0, String::len);
            }
            files
        };
        self.client.all(self.route(format!("pulls/{number}/files?per_page=100")), bounded).await
    }

    /// The comments on a thread that `keep` accepts, oldest first.
    pub async fn comments(
        &self,
        number: u64,
        keep: impl Fn(&Comment) -> bool,
    ) -> Result<Vec<Comment>> {
        let route = self.route(format!("issues/{number}/comments?per_page=100"));
        self.client.all(route, |page: Vec<Comment>| page.into_iter().filter(&keep).collect()).await
    }

    pub async fn comment(&self, id: u64) -> Result<Comment> {
        self.client.get(&self.route(format!("issues/comments/{id}"))).await
    }

    pub async fn post_comment(&self, number: u64, body: &str) -> Result<Comment> {
        let route = self.route(format!("issues/{number}/comments"));
        self.client.post(&route, &json!({ "body": body })).await
    }

    pub async fn edit_comment(&self, id: u64, body: &str) -> Result<()> {
        let route = self.route(format!("issues/comments/{id}"));
        self.client.write(Method::PATCH, &route, Some(&json!({ "body": body }))).await
    }

    pub async fn delete_comment(&self, id: u64) -> Result<()> {
        let route = self.route(format!("issues/comments/{id}"));
        self.client.write(Method::DELETE, &route, NO_BODY).await.optional().map(drop)
    }

    pub async fn react(&self, comment: u64) -> Result<()> {
        let route = self.route(format!("issues/comments/{comment}/reactions"));
        self.client.write(Method::POST, &route, Some(&json!({ "content": "+1" }))).await
    }

    pub async fn add_label(&self, number: u64, label: &str) -> Result<()> {
        let route = self.route(format!("issues/{number}/labels"));
        self.client.write(Method::POST, &route, Some(&json!({ "labels": [label] }))).await
    }

    pub async fn remove_label(&self, number: u64, label: &str) -> Result<()> {
        let route = self.route(format!("issues/{number}/labels/{}", encode(label)));
        self.client.write(Method::DELETE, &route, NO_BODY).await.optional().map(drop)
    }

    pub async fn commit(&self, sha: &str) -> Result<Commit> {
        self.client.get(&self.route(format!("commits/{}", encode(sha)))).await
    }

    /// The route of a branch's commits, newest first. `None` is the default branch.
    pub fn commits(&self, branch: Option<&str>, since: Option<Timestamp>) -> String {
        let branch = branch.map(|branch| format!("&sha={}", encode(branch))).unwrap_or_default();
        self.route(match since {
            Some(since) => format!("commits?per_page=100{branch}&since={}", time(since)),
            None => format!("commits?per_page=25{branch}"),
        })
    }

    /// The same, for the commits that are dated within a span.
    pub fn commits_within(&self, branch: Option<&str>, span: RangeInclusive<Timestamp>) -> String {
        format!("{}&until={}", self.commits(branch, Some(*span.start())), time(*span.end()))
    }

    /// The checks of other systems than Actions.
    pub async fn check_runs(&self, sha: &str) -> Result<Vec<Check>> {
        let route = self.route(format!("commits/{}/check-runs?per_page=100", encode(sha)));
        Ok(self.client.listed(route).await?.into_iter().filter_map(CheckRun::into_check).collect())
    }

    /// The latest status of each context.
    pub async fn statuses(&self, sha: &str) -> Result<Vec<Check>> {
        let route = self.route(format!("commits/{}/status?per_page=100", encode(sha)));
        Ok(self.client.listed(route).await?.into_iter().map(Status::into_check).collect())
    }

    pub async fn compare(&self, from: &str, to: &str) -> Result<Comparison> {
        self.client.get(&self.route(format!("compare/{}...{}", encode(from), encode(to)))).await
    }

    /// A commit's runs of Actions. A run lists no pull request from a fork, so the commit is the
    /// way to it.
    pub async fn runs(&self, sha: &str) -> Result<Vec<WorkflowRun>> {
        let route = self.route(format!("actions/runs?per_page=100&head_sha={}", encode(sha)));
        self.client.listed(route).await
    }

    pub async fn run(&self, id: u64) -> Result<WorkflowRun> {
        self.client.get(&self.route(format!("actions/runs/{id}"))).await
    }

    /// One page, newest first.
    pub async fn latest_runs(&self, filter: RunFilter<'_>) -> Result<Vec<WorkflowRun>> {
        let route = self.route(format!("actions/runs?per_page=100{}", filter.query()));
        Ok(self.client.page_or_smaller::<Listing<_>>(&route).await?.items.items)
    }

    /// One page of a workflow's runs, newest first. With `until`, of those that were created by
    /// then.
    pub async fn runs_of_workflow(
        &self,
        workflow: u64,
        filter: RunFilter<'_>,
        until: Option<Timestamp>,
    ) -> Result<Vec<WorkflowRun>> {
        let mut route = format!("actions/workflows/{workflow}/runs?per_page=100{}", filter.query());
        if let Some(until) = until {
            route += &format!("&created={}..{}", time(Timestamp::UNIX_EPOCH), time(until));
        }
        Ok(self.client.get::<Listing<_>>(&self.route(route)).await?.items)
    }

    /// The runs of one workflow, or of all, that were created in a span.
    pub async fn runs_created(
        &self,
        workflow: Option<u64>,
        filter: RunFilter<'_>,
        from: Timestamp,
        mut to: Timestamp,
    ) -> Result<Vec<WorkflowRun>> {
        let list =
            workflow.map_or("actions/runs".into(), |id| format!("actions/workflows/{id}/runs"));
        let mut all = BTreeMap::new();
        loop {
            let query = format!("{}&created={}..{}", filter.query(), time(from), time(to));
            let route = self.route(format!("{list}?per_page=100{query}"));
            let (runs, _) = self.client.listed_or_smaller::<WorkflowRun>(&route).await?;
            // GitHub stops a filtered list early. It comes newest first, so the rest is before its
            // last.
            let is_cut = runs.len() >= LISTED_RUNS;
            let oldest = runs.last().map(|run| run.created_at).filter(|&at| is_cut && at < to);
            all.extend(runs.into_iter().map(|run| (run.id, run)));
            let Some(oldest) = oldest else { return Ok(all.into_values().collect()) };
            to = oldest;
        }
    }

    pub async fn workflows(&self) -> Result<Vec<Workflow>> {
        self.client.listed(self.route("actions/workflows?per_page=100")).await
    }

    /// The jobs of all of a run's attempts.
    pub async fn jobs(&self, run: u64) -> Result<Vec<Job>> {
        let route = self.route(format!("actions/runs/{run}/jobs?filter=all&per_page=100"));
        let list = || self.client.listed_or_smaller(&route);
        // A run's jobs are listed only once, so a list that falls short is asked for again.
        let (jobs, total) = list().await?;
        if jobs.len() < total.max(1) { Ok(list().await?.0) } else { Ok(jobs) }
    }

    pub async fn read_log(&self, job: u64, read: impl FnMut(&[u8]) -> bool) -> Result<()> {
        self.client.stream(&self.route(format!("actions/jobs/{job}/logs")), read).await
    }

    /// A job is a check run with the same id.
    pub async fn annotations(&self, job: u64) -> Result<Vec<Annotation>> {
        self.client.get(&self.route(format!("check-runs/{job}/annotations?per_page=100"))).await
    }

    /// Those of all jobs and attempts.
    pub async fn artifacts(&self, run: u64) -> Result<Vec<Artifact>> {
        self.client.listed(self.route(format!("actions/runs/{run}/artifacts?per_page=100"))).await
    }

    /// The zip file, or `None` if it is larger than `limit`.
    pub async fn download(&self, artifact: u64, limit: usize) -> Result<Option<Vec<u8>>> {
        let mut zip = Vec::new();
        let keep = |chunk: &[u8]| {
            zip.extend_from_slice(chunk);
            zip.len() <= limit
        };
        self.client.stream(&self.route(format!("actions/artifacts/{artifact}/zip")), keep).await?;
        Ok((zip.len() <= limit).then_some(zip))
    }

    /// The jobs that depend on it run again too.
    pub async fn rerun_job(&self, job: u64) -> Result<()> {
        let route = self.route(format!("actions/jobs/{job}/rerun"));
        self.client.write(Method::POST, &route, NO_BODY).await
    }

    pub async fn rerun_failed_jobs(&self, run: u64) -> Result<()> {
        let route = self.route(format!("actions/runs/{run}/rerun-failed-jobs"));
        self.client.write(Method::POST, &route, NO_BODY).await
    }
}
