//! The two pages before GitHub: the questions, and the summary with the one button that creates the
//! App.

use axum::http::StatusCode;
use axum::response::Response;
use maud::{Markup, html};

use super::choices::{Choices, Form, Mistakes};
use super::{LLVM_BUILDBOT, Setup};
use crate::web::layout::page;

/// `buildbot` is the one that the server is set to follow already.
pub fn questions(form: &Form, mistakes: Option<&Mistakes>, buildbot: Option<&str>) -> Response {
    let owner_help = html! {
        strong { "The App must belong to the owner of the repository" } ", or it cannot be installed there. For "
        code { "llvm/llvm-project" } ", enter " code { "llvm" } "; you must be allowed to create Apps for it. "
        "Leave this empty only if the repository is in your own account."
    };
    let address_help = html! {
        "Where GitHub can reach Alibi, such as " code { "https://alibi.example.org" } ". Webhooks then go to "
        code { "/webhook" } " there. Leave this empty on a laptop or behind a firewall: Alibi then polls GitHub, "
        "and answers about a minute later."
    };
    let rerun_help = html! {
        "Lets Alibi re-run failed jobs on " code { "/alibi rerun" } ", or where a repository sets "
        code { "auto_rerun" } ". The App then asks to write to Actions, and otherwise only to read them."
    };
    let buildbot_help = html! {
        "For " code { "llvm/llvm-project" } ". Alibi reads builds and logs from " code { (LLVM_BUILDBOT) }
        ", to see whether a failure also happens without the change. Leave this off for other projects."
    };
    let (org_mistake, url_mistake) =
        mistakes.map_or((None, None), |it| (it.org.as_ref(), it.url.as_ref()));
    let content = html! {
        p { small { "Step 1 of 2. Nothing is created until you confirm these choices on the next page." } }
        form.setup method="get" action="/setup" {
            input type="hidden" name="token" value=(form.token);
            (text_field("org", "Organisation that owns the repository", form.org.as_deref(), org_mistake, owner_help))
            (text_field("url", "This server's public address", form.url.as_deref(), url_mistake, address_help))
            (checkbox("rerun", "Allow re-runs", form.rerun, rerun_help))
            @if buildbot.is_none() { (checkbox("buildbot", "Follow LLVM's Buildbot", form.buildbot, buildbot_help)) }
            button { "Continue" }
        }
    };
    let status = if mistakes.is_some() { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    page(status, "Set up Alibi", content)
}

fn text_field(
    name: &str,
    label: &str,
    value: Option<&str>,
    mistake: Option<&anyhow::Error>,
    help: Markup,
) -> Markup {
    html! {
        div.field {
            label for=(name) { (label) }
            input id=(name) type="text" name=(name) value=[value] autocapitalize="none" spellcheck="false"
                aria-describedby={ (name) "-help" } aria-invalid=[mistake.map(|_| "true")];
            @if let Some(mistake) = mistake { p role="alert" { (mistake) } }
            p.help id={ (name) "-help" } { (help) }
        }
    }
}

fn checkbox(name: &str, label: &str, value: Option<bool>, help: Markup) -> Markup {
    html! {
        div.field {
            label {
                input type="checkbox" name=(name) value="true" checked[value == Some(true)]
                    aria-describedby={ (name) "-help" };
                (label)
            }
            p.help id={ (name) "-help" } { (help) }
        }
    }
}

pub fn summary(
    setup: &Setup,
    edit_link: &str,
    choices: &Choices,
    manifest: &str,
    buildbot: Option<&str>,
) -> Response {
    let owner = choices.organisation.as_ref().map(|login| format!("/organizations/{login}"));
    let (owner, state) = (owner.unwrap_or_default(), setup.state(choices.follows_buildbot));
    let action = format!("{}{owner}/settings/apps/new?state={state}", setup.api.web());
    let content = html! {
        p { small { "Step 2 of 2. Check these choices." } }
        form.setup method="post" action=(action) {
            dl {
                dt { "Owner" }
                @if let Some(login) = &choices.organisation {
                    dd { "The organisation " code { (login) } ". The App can be installed only on its repositories." }
                } @else {
                    dd {
                        "Your own account. The App can be installed only on your own repositories, "
                        strong { "not on an organisation's" } "."
                    }
                }
                dt { "Webhooks" }
                @if let Some(address) = &choices.address {
                    dd { "Sent to " code { (address) "/webhook" } }
                } @else {
                    dd { "None. Alibi polls GitHub." }
                }
                dt { "Re-runs" }
                dd { (if choices.allows_rerun { "Allowed" } else { "Not allowed" }) }
                dt { "Buildbot" }
                @if let Some(site) = buildbot.or(choices.follows_buildbot.then_some(LLVM_BUILDBOT)) {
                    dd { code { (site) } }
                } @else {
                    dd { "None" }
                }
            }
            input type="hidden" name="manifest" value=(manifest);
            p.actions { button { "Create the App on GitHub" } a href=(edit_link) { "Change these choices" } }
            p.help {
                "GitHub asks you for a name that no other App has, and then where to install it. "
                "After that, " a href="/" { "Alibi's home page" } " shows this browser its status."
            }
        }
    };
    page(StatusCode::OK, "Create the GitHub App", content)
}
