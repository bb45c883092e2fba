//! Each thing that can be wrong, in words: what it is, what follows from it and what to do.

use jiff::Timestamp;

use crate::model::Level;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Alibi does not do its job until someone acts.
    Fault,
    /// It works, but knows less or answers later.
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    NoCredentials,
    BadConfiguration,
    DatabaseUnusable,
    DatabaseOutdated,
    NoWorker,
    KeyRefused,
    GitHubUnreachable,
    NoInstallation,
    NotInstalled,
    Hidden,
    VisibilityUnconfirmed,
    Suspended,
    MissingPermission { name: &'static str, level: Level },
    MissingEvents { events: Vec<&'static str>, is_polling: bool },
    BadSignatures,
    DeliveriesFail,
    RepliesRefused,
    ActionsUnreadable,
    BuildbotDown,
    RateLimited,
    BadSettings,
    MissingWorkflow,
    BackfillUnfinished,
    PollingFails,
    JobsFailing,
    JobsParked,
}

/// Where and how a problem shows. All of it is plain text that may come from outside.
#[derive(Clone, Default)]
pub struct Case {
    /// A repository or its owner. Absent for the whole server.
    pub place: Option<String>,
    pub since: Option<Timestamp>,
    pub cause: Option<String>,
    /// The page on GitHub where it is put right.
    pub link: Option<String>,
}

impl Case {
    pub fn because(cause: impl std::fmt::Display) -> Self {
        Self { cause: Some(format!("{cause:#}")), ..Self::default() }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        (&self.place, &self.cause) == (&other.place, &other.cause)
    }
}

const APPROVAL: &str = "under **Permissions & events** in the App's settings on GitHub. The \
                        installation's owner must then approve the change";

impl Problem {
    pub fn severity(&self) -> Severity {
        match self {
            Self::MissingPermission { name: "checks" | "statuses", .. }
            | Self::MissingEvents { is_polling: true, .. }
            | Self::NotInstalled
            | Self::Hidden
            | Self::VisibilityUnconfirmed
            | Self::RateLimited
            | Self::BackfillUnfinished => Severity::Warning,
            _ => Severity::Fault,
        }
    }

    /// Plain text.
    pub fn title(&self) -> String {
        let title = match self {
            Self::NoCredentials => "Alibi has no GitHub App",
            Self::BadConfiguration => "The server's settings cannot be used",
            Self::DatabaseUnusable => "The database cannot be used",
            Self::DatabaseOutdated => "The database is from an earlier version",
            Self::NoWorker => "No server is working on this database",
            Self::KeyRefused => "GitHub refuses the App's private key",
            Self::GitHubUnreachable => "GitHub does not answer",
            Self::NoInstallation => "The App is installed nowhere",
            Self::NotInstalled => "The App is not installed on a stored repository",
            Self::Hidden => "GitHub no longer lists a repository",
            Self::VisibilityUnconfirmed => "A public repository counts as private",
            Self::Suspended => "The installation is suspended",
            Self::MissingPermission { name, level } => {
                let level = if *level == Level::Read { "read" } else { "write" };
                return format!("The App lacks the permission {name}: {level}");
            }
            Self::MissingEvents { events, .. } => {
                return format!("The App is not subscribed to {}", events.join(", "));
            }
            Self::BadSignatures => "Webhooks arrive with a bad signature",
            Self::DeliveriesFail => "GitHub cannot deliver webhooks",
            Self::RepliesRefused => "GitHub refuses Alibi's replies",
            Self::ActionsUnreadable => "Actions cannot be read",
            Self::BuildbotDown => "Buildbot cannot be read",
            Self::RateLimited => "GitHub's rate limit is reached",
            Self::BadSettings => ".github/alibi.yml cannot be used",
            Self::MissingWorkflow => "A workflow that is to be judged does not exist",
            Self::BackfillUnfinished => "A back-fill has not finished",
            Self::PollingFails => "Polling GitHub fails",
            Self::JobsFailing => "Jobs keep failing",
            Self::JobsParked => "Jobs are parked",
        };
        title.to_owned()
    }

    /// What follows from it and what to do, as Markdown without any text from outside.
    pub fn remedy(&self) -> String {
        let remedy = match self {
            Self::NoCredentials => {
                "Run `alibi serve` and open the link that it prints. If the App exists, run this \
                 with the server's variables and in its working folder."
            }
            Self::BadConfiguration => "The server does not start with them. Correct what is named.",
            Self::DatabaseUnusable => {
                "Check `ALIBI_DATABASE_URL`, that the database is up and may be written, and that \
                 its disk has room."
            }
            Self::DatabaseOutdated => "Back it up and start `alibi serve`, which upgrades it.",
            Self::NoWorker => "Start `alibi serve`. If it is running, read its log and restart it.",
            Self::KeyRefused => {
                "Alibi can do nothing without it. If the key was revoked, generate another in the \
                 App's settings on GitHub, name its file in `ALIBI_PRIVATE_KEY_FILE` and restart. \
                 Otherwise check the App's id, `ALIBI_GITHUB_API_URL` and this machine's clock."
            }
            Self::GitHubUnreachable => {
                "Check `ALIBI_GITHUB_API_URL`, the network and any proxy, and GitHub's own status."
            }
            Self::NoInstallation => "Install it from the App's page on GitHub.",
            Self::NotInstalled => {
                "Alibi neither reads nor replies there. To change that, add the repository to the \
                 App's installation on GitHub."
            }
            Self::Hidden => {
                "Its pages are hidden and its jobs wait. Unless it is added to the App's \
                 installation again, its data is deleted after a week."
            }
            Self::VisibilityUnconfirmed => {
                "GitHub has not confirmed within the last hour that it is still public, so only the \
                 operator sees its pages. They return when the App's installation next lists it."
            }
            Self::Suspended => {
                "Alibi neither reads nor replies there. The owner can lift the suspension in the \
                 installation's settings on GitHub."
            }
            Self::MissingPermission { name, .. } => {
                return format!("{} Grant it {APPROVAL}.", missed_without(name));
            }
            Self::MissingEvents { is_polling, .. } => {
                let effect = match is_polling {
                    true => "Alibi learns of these only at its next poll.",
                    false => "Polling is off, so Alibi never learns of these.",
                };
                return format!(
                    "{effect} Tick them under **Permissions & events** in the App's settings on \
                     GitHub."
                );
            }
            Self::BadSignatures => {
                "Alibi refuses them, and learns of failures only by polling. Make the webhook \
                 secret in the App's settings on GitHub the same as `ALIBI_WEBHOOK_SECRET`, or as \
                 `webhook_secret` in the credentials file. If GitHub's **Recent deliveries** show \
                 none refused, a stranger sent these and nothing is wrong."
            }
            Self::DeliveriesFail => {
                "Alibi learns of failures only by polling. Check that the webhook's URL in the \
                 App's settings on GitHub ends in `/webhook` and reaches this server."
            }
            Self::RepliesRefused => {
                return format!(
                    "Nobody sees the verdicts. Unless the repository is archived or limits \
                     interactions, grant `pull_requests: write` and `issues: write` {APPROVAL}. \
                     This clears with the next reply that is accepted."
                );
            }
            Self::ActionsUnreadable => {
                return format!("{} Grant `actions: read` {APPROVAL}.", missed_without("actions"));
            }
            Self::BuildbotDown => {
                "Verdicts lack its builds and logs, so more are unclear. Check \
                 `ALIBI_BUILDBOT_URL` and that this machine can reach it. Alibi keeps trying, and \
                 catches up by itself."
            }
            Self::RateLimited => {
                "Replies wait until it resets. If this happens often, raise `ALIBI_POLL_SECONDS`."
            }
            Self::BadSettings => {
                "The last good settings stay in force, or shadow mode if there were none. If the \
                 cause is in the file, correct it on the default branch."
            }
            Self::MissingWorkflow => {
                "It may have been renamed, so any red workflow now withholds an excuse. List the \
                 present names under `workflows` in `.github/alibi.yml`."
            }
            Self::BackfillUnfinished => {
                "The history has gaps. Unless `alibi backfill` is still running, run it again to \
                 resume."
            }
            Self::PollingFails => {
                "Alibi tries again within five minutes, and catches up by itself. If this lasts, \
                 check the network and GitHub's own status."
            }
            Self::JobsFailing => {
                "Each is tried again for about an hour. The server's log has more, under the job's \
                 name."
            }
            Self::JobsParked => {
                "These failed too often. A restart, or a new event on the pull request, tries them \
                 again."
            }
        };
        remedy.to_owned()
    }
}

fn missed_without(permission: &str) -> &'static str {
    match permission {
        "actions" => "Failed jobs and their logs go unseen.",
        "checks" => {
            "In a private repository, failed checks of other CI systems and the runner's notes on \
             time-outs go unseen, and replies say that they were not checked."
        }
        "statuses" => {
            "In a private repository, failed commit statuses of other CI systems go unseen, and \
             replies say that they were not checked."
        }
        "contents" => "In a private repository, the settings file and main's commits go unseen.",
        "issues" => "Alibi cannot file issues or answer on them.",
        "pull_requests" => "Alibi cannot reply on pull requests or label them.",
        _ => "Some of Alibi's calls are refused.",
    }
}
