//! Every bound on outside input. `docs/operations.md` lists them for operators.

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// A webhook body. GitHub delivers nothing larger.
pub const WEBHOOK_BYTES: usize = 25 * MIB;
/// All webhook bodies that are still arriving.
pub const WEBHOOK_BYTES_IN_FLIGHT: usize = 64 * MIB;
/// The head of a request to us, and with it the buffer of each connection.
pub const REQUEST_HEAD_BYTES: usize = 64 * KIB;
/// A CI comment. GitHub refuses comments far smaller, and premerge stops at 1 MiB.
pub const COMMENT_BYTES: usize = 4 * MIB;
/// A context file for `triage`.
pub const CONTEXT_BYTES: usize = 256 * MIB;
/// A settings file.
pub const SETTINGS_BYTES: usize = 256 * KIB;
/// One JSON answer from GitHub: a page of 100 issues or comments of the largest size.
pub const GITHUB_ANSWER_BYTES: usize = 32 * MIB;
/// All the answers of GitHub that are cached for conditional requests.
pub const CACHED_ANSWER_BYTES: usize = 16 * MIB;
/// One answer from Buildbot.
pub const BUILDBOT_ANSWER_BYTES: usize = 8 * MIB;
/// One log of a Buildbot step.
pub const BUILDBOT_LOG_BYTES: usize = 64 * MIB;
/// An Actions job log.
pub const LOG_BYTES: usize = 128 * MIB;
/// One line of a log. The rest of the line is not read.
pub const LINE_BYTES: usize = 64 * KIB;
/// The name of a test, a target or a step.
pub const NAME_BYTES: usize = 2000;
/// One JUnit report.
pub const JUNIT_BYTES: usize = 32 * MIB;
/// How deep the elements of a JUnit report nest.
pub const JUNIT_DEPTH: usize = 64;
/// The artifacts that are read for one job.
pub const ARTIFACTS: usize = 10;
/// All of them together, as they are downloaded.
pub const ARTIFACT_BYTES: usize = 32 * MIB;
/// Files that are looked at in one artifact.
pub const ARTIFACT_FILES: usize = 10_000;
/// All that is unpacked from one artifact.
pub const ARTIFACT_UNPACKED_BYTES: usize = 128 * MIB;
/// Distinct failures in one report or log.
pub const FAILURES: usize = 2000;
/// The patches that are kept of one pull request.
pub const PATCH_BYTES: usize = MIB;
/// A comment or issue that we write. GitHub refuses 65,536 characters.
pub const REPLY_BYTES: usize = 60_000;
