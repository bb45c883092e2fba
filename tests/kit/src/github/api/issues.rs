//! Issues, comments, reactions and labels.

use std::ops::Bound;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::request::{Answer, INVALID, NOT_FOUND, Refusal, Request};
use super::{created, ok};
use crate::github::model::{Act, Repository, ThreadData, shape};

const LONGEST_BODY: usize = 65_536;
const LONGEST_TITLE: usize = 256;
const LONGEST_LABEL: usize = 50;
const MOST_COMMENTS: usize = 2500;
const DEEPEST_ISSUE: usize = 10_000;
const DEEPEST_COMMENT: usize = 40_000;
const TOO_DEEP: Refusal =
    Refusal(422, "Pagination with the page parameter is not supported for large datasets");
const REACTIONS: [&str; 8] = ["+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"];

pub fn find(repo: &Repository, number: u64) -> Result<&ThreadData, Refusal> {
    let missing = if repo.deleted_threads.contains(&number) {
        Refusal(410, "This issue was deleted")
    } else {
        NOT_FOUND
    };
    repo.threads.get(&number).ok_or(missing)
}

fn ordered<'a, T>(
    items: impl DoubleEndedIterator<Item = T> + 'a,
    ascending: bool,
) -> Box<dyn Iterator<Item = T> + 'a> {
    if ascending { Box::new(items) } else { Box::new(items.rev()) }
}

/// Issues and pull requests. Links carry a cursor; `page` alone reaches only so far.
pub fn list(repo: &Repository, request: &Request) -> Answer {
    let (since, ascending) = (request.since()?, request.param("direction") == Some("asc"));
    let by_update = request.param("sort") == Some("updated");
    let index = if by_update { &repo.threads_by_update } else { &repo.threads_by_creation };
    let cursor =
        request.param("after").map(|cursor| parse_cursor(cursor).ok_or(INVALID)).transpose()?;
    let (range, skipped) = match cursor {
        Some(cursor) if ascending => ((Bound::Excluded(cursor), Bound::Unbounded), 0),
        Some(cursor) => ((Bound::Unbounded, Bound::Excluded(cursor)), 0),
        None if request.offset()? >= DEEPEST_ISSUE => return Err(TOO_DEEP),
        None if by_update => ((Bound::Included((since, 0)), Bound::Unbounded), request.offset()?),
        None => ((Bound::Unbounded, Bound::Unbounded), request.offset()?),
    };
    let threads =
        ordered(index.range(range), ascending).map(|(time, number)| (time, repo.thread(*number)));
    let threads = threads.filter(|(_, thread)| {
        thread.updated_at >= since
            && request.admits_state(thread.state())
            && request.param("creator").is_none_or(|creator| creator == thread.author)
    });
    let cursor = |(time, thread): &(&Timestamp, &ThreadData)| {
        Some(format!("{}_{}", time.as_second(), thread.number))
    };
    request
        .first_page(repo.id, threads.skip(skipped), cursor)?
        .list(|(_, thread)| shape::issue(repo, thread))
}

fn parse_cursor(cursor: &str) -> Option<(Timestamp, u64)> {
    let (second, number) = cursor.split_once('_')?;
    Some((Timestamp::from_second(second.parse().ok()?).ok()?, number.parse().ok()?))
}

/// The whole repository's comments. Pages go by position, so an edit shifts the later ones.
pub fn all_comments(repo: &Repository, request: &Request) -> Answer {
    if request.offset()? >= DEEPEST_COMMENT {
        return Err(TOO_DEEP);
    }
    let (since, sort) = (request.since()?, request.param("sort"));
    let ascending = sort.is_none() || request.param("direction") == Some("asc");
    let ids = match sort {
        Some("updated") => {
            ordered(repo.comments_by_update.range((since, 0)..).map(|(_, id)| *id), ascending)
        }
        _ => ordered(
            repo.comments.values().filter(|it| it.updated_at >= since).map(|it| it.id),
            ascending,
        ),
    };
    request.page(repo.id, ids)?.list(|id| shape::comment(repo, &repo.comments[&id]))
}

pub fn comments(repo: &Repository, request: &Request, number: u64) -> Answer {
    find(repo, number)?;
    let since = request.since()?;
    let comments = repo.comments_on(number).filter(|comment| comment.updated_at >= since);
    request.page(repo.id, comments)?.list(|comment| shape::comment(repo, comment))
}

fn label_names(list: &Value) -> Result<Vec<String>, Refusal> {
    let name = |label: &Value| {
        let name =
            label.as_str().filter(|name| (1..=LONGEST_LABEL).contains(&name.chars().count()));
        name.map(str::to_owned).ok_or(INVALID)
    };
    list.as_array().into_iter().flatten().map(name).collect()
}

fn required<'a>(request: &'a Request, key: &str, longest: usize) -> Result<&'a str, Refusal> {
    request.text(key, longest)?.filter(|text| !text.trim().is_empty()).ok_or(INVALID)
}

pub fn open(act: &mut Act, request: &Request) -> Answer {
    let number = act.repo.next_number();
    act.open(ThreadData {
        number,
        title: required(request, "title", LONGEST_TITLE)?.to_owned(),
        body: request.text("body", LONGEST_BODY)?.unwrap_or("").to_owned(),
        labels: label_names(&request.body["labels"])?,
        ..ThreadData::default()
    });
    created(shape::issue(act.repo, act.repo.thread(number)))
}

pub fn update(act: &mut Act, request: &Request, number: u64) -> Answer {
    let old_labels = find(act.repo, number)?.labels.clone();
    let labels = request.body.get("labels").map(label_names).transpose()?;
    act.edit(number, request.text("title", LONGEST_TITLE)?, request.text("body", LONGEST_BODY)?);
    if let Some(state) = request.body["state"].as_str() {
        act.set_closed(number, state == "closed");
    }
    if let Some(labels) = labels {
        for dropped in old_labels.iter().filter(|label| !labels.contains(label)) {
            act.remove_label(number, dropped);
        }
        labels.iter().for_each(|label| act.add_label(number, label));
    }
    ok(shape::issue(act.repo, act.repo.thread(number)))
}

pub fn comment(act: &mut Act, request: &Request, number: u64) -> Answer {
    let thread = find(act.repo, number)?;
    if thread.locked {
        return Err(Refusal(403, "Unable to create comment because issue is locked."));
    }
    if thread.comments.len() >= MOST_COMMENTS {
        return Err(Refusal(403, "Commenting is disabled on issues with more than 2500 comments"));
    }
    let id = act.comment(number, required(request, "body", LONGEST_BODY)?);
    created(shape::comment(act.repo, &act.repo.comments[&id]))
}

pub fn edit_comment(act: &mut Act, request: &Request, id: u64) -> Answer {
    act.repo.comments.get(&id).ok_or(NOT_FOUND)?;
    act.edit_comment(id, required(request, "body", LONGEST_BODY)?);
    ok(shape::comment(act.repo, &act.repo.comments[&id]))
}

pub fn delete_comment(act: &mut Act, id: u64) -> Answer {
    act.repo.comments.get(&id).ok_or(NOT_FOUND)?;
    act.delete_comment(id);
    Ok(StatusCode::NO_CONTENT.into_response())
}

pub fn react(act: &mut Act, request: &Request, id: u64) -> Answer {
    let comment = act.repo.comments.get_mut(&id).ok_or(NOT_FOUND)?;
    let content = request.body["content"]
        .as_str()
        .filter(|content| REACTIONS.contains(content))
        .ok_or(INVALID)?;
    let body = json!({ "id": id, "content": content, "user": shape::user(&act.by) });
    let reaction = (act.by.clone(), content.to_owned());
    if comment.reactions.contains(&reaction) {
        return ok(body);
    }
    comment.reactions.push(reaction);
    created(body)
}

pub fn add_labels(act: &mut Act, request: &Request, number: u64) -> Answer {
    find(act.repo, number)?;
    for label in label_names(request.body.get("labels").unwrap_or(&request.body))? {
        act.add_label(number, &label);
    }
    ok(shape::labels(act.repo.thread(number)))
}

pub fn remove_label(act: &mut Act, number: u64, name: &str) -> Answer {
    find(act.repo, number)?;
    if !act.remove_label(number, name) {
        return Err(Refusal(404, "Label does not exist"));
    }
    ok(shape::labels(act.repo.thread(number)))
}
