//! What tools and their wrappers print after any failure. Such a line identifies nothing.

use super::symptom::is_exit_status;
use crate::text::re;

/// The line without the tag that Maven, npm and others put before each line of an error.
pub fn untagged(line: &str) -> &str {
    let tag = re!(
        r"^ *(?:[0-9:.,]+ )?(?:\[(?:ERROR|INFO|WARNING|error)\]|npm (?:ERR!|error)|(?:[Ee]rror|ERROR|FAILURE):|error |info )"
    );
    tag.find(line).map_or(line, |tag| &line[tag.end()..]).trim()
}

/// Whether the line says that a command or the whole job failed, and not why.
pub fn tells_of_failure(line: &str) -> bool {
    let failure = re!(concat!(
        r"(?i-u:exit(?:ed)?(?: with)?(?: (?:code|status|value))?:? [('\x22]?-?[1-9])|non-zero (?:exit|code)",
        r"|\] Error [0-9]|FAIL code [0-9]|ELIFECYCLE|^Finished: FAILURE$",
        r"|^Command failed with status|returned with error code [1-9]",
        r"|^(?:[A-Za-z]+ ){1,3}(?i-u:failed|failures?)(?: with an exception| in [0-9hms. ]+|: [0-9]+| :\( .*)?[.!: ]*$",
    ));
    failure.is_match(untagged(line))
}

pub fn is_footer(line: &str) -> bool {
    let footer = re!(concat!(
        // Rules, counts and advice of any tool.
        r"^[-=*_ ]*$|^(?:Found |✖ )?[0-9]+ (?:errors?|problems?|issues?|Error\(s\))|^Tests run: ",
        r"|^[0-9]+ (?:(?:test|spec|example|run|scenario|step)s?(?:,| \(| failed)|Warning\(s\))|^Tests: +[0-9]",
        r"|^(?:For more information|Please refer to|See .* for |Visit http|Try `|Run .* for more info)",
        r"|^(?:The operation|A task) was canceled|could not compile|\*\*\* Waiting|^aborting due to",
        // Maven.
        r"|^(?:To see the full stack trace|Re-run Maven|After correcting the problems|mvn <|(?:-> )?\[Help [0-9])",
        r"|^See dump files|There are test failures|Compilation failure|(?:surefire|failsafe)-plugin.* on project [^ ]+$",
        // Gradle.
        r"|^(?:\* (?:Try|Get more help)|> (?:Task |Get more help|There were failing tests|Compilation failed))",
        r"|^(?:> )?Run with --|^Build completed with [0-9]+ fail|[0-9] actionable task",
        // MSBuild.
        r"|MSB4181: |Done Building Project |^Time Elapsed |^(?:Failed|Passed)! +- |^Test Run Aborted",
        // npm, Yarn, pnpm and Turborepo.
        r"|^(?:A complete log of this run|Failed at the |This is probably not a problem|Lifecycle script )",
        r"|^(?:code [0-9]+|errno [0-9]+|(?:path|workspace|location) [^ ]+|command (?:sh|C:).*)$",
        r"|^[^ ]+@[^ ]+ [^ ]+: `|[/\\]_logs[/\\]|^Test failed\. +See above|ERR_PNPM_RECURSIVE",
        r"|^(?:in workspace|at location): |^Error: command failed$",
        // Docker, pre-commit and Rake.
        r"|^Dockerfile[^ ]*:[0-9]+$|context canceled$|^- hook id: |\.\.\.(?:Passed|Failed|Skipped)$",
        r"|^Tasks: TOP|^\(See full trace",
    ));
    footer.is_match(untagged(line)) || is_exit_status(line) || tells_of_failure(line)
}
