//! Buildbot's REST API, as far as the App reads it.

use axum::extract::{Query, State as With};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::build::{Build, Log, Step};
use super::{Buildbot, BuilderData, State};
use crate::wire::{self, Fault};

/// A step's id is its build's, times this, plus its position. So is a log's id to its step's.
const ID_FACTOR: u64 = 100;
const FOREIGN_COMMIT: &str = "f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0f0";

type Params = [(String, String)];

pub async fn handle(
    With(buildbot): With<Buildbot>,
    Query(params): Query<Vec<(String, String)>>,
    parts: Parts,
) -> Response {
    let answer = |fault| {
        if let Some(Fault::PrimaryLimit(_) | Fault::SecondaryLimit(_)) = fault {
            return error(429, "too many requests");
        }
        let path = parts.uri.path().strip_prefix("/buildbot/api/v2/").unwrap_or("");
        route(&buildbot.state.lock(), &path.split('/').collect::<Vec<_>>(), &params).unwrap_or_else(
            || error(404, &format!("not found while getting from endpoint for {path}")),
        )
    };
    wire::exchange(
        (&buildbot.calls, &buildbot.faults),
        buildbot.repo.github.time.now(),
        &parts,
        answer,
    )
    .await
}

fn error(status: u16, message: &str) -> Response {
    wire::json_response(status, json!({ "error": message }))
}

fn route(state: &State, path: &[&str], params: &Params) -> Option<Response> {
    let builder = |id: &str| state.builders.get(&id.parse().ok()?);
    let build = |id, number: &str| {
        builder(id)?.builds.iter().find(|build| number.parse() == Ok(build.number))
    };
    let step = |id: u64| {
        let build = state
            .builders
            .values()
            .flat_map(|it| &it.builds)
            .find(|build| build.id == id / ID_FACTOR)?;
        build.steps.get((id % ID_FACTOR) as usize)
    };
    let (key, items): (_, Vec<Value>) = match *path {
        ["builders"] => {
            let shown =
                |(id, it): (&u64, &BuilderData)| json!({ "builderid": id, "name": it.name });
            ("builders", state.builders.iter().map(shown).collect())
        }
        ["builders", id] => {
            let (name, id) = (&builder(id)?.name, id.parse::<u64>().ok()?);
            (
                "builders",
                vec![json!({ "builderid": id, "name": name, "tags": [], "masterids": [1] })],
            )
        }
        // An unknown builder's list is empty, and no error.
        ["builders", id, "builds"] => (
            "builds",
            builder(id)
                .iter()
                .flat_map(|it| &it.builds)
                .map(|it| build_json(id, it, params))
                .collect(),
        ),
        ["builders", id, "builds", number] => {
            ("builds", vec![build_json(id, build(id, number)?, params)])
        }
        ["builders", id, "builds", number, "steps"] => {
            let build = build(id, number)?;
            (
                "steps",
                (build.id * ID_FACTOR..)
                    .zip(&build.steps)
                    .map(|(id, step)| step_json(id, step))
                    .collect(),
            )
        }
        ["builds"] => {
            let of_builder = |(id, builder): (&u64, &BuilderData)| {
                Vec::from_iter(
                    builder.builds.iter().map(|build| build_json(&id.to_string(), build, params)),
                )
            };
            ("builds", state.builders.iter().flat_map(of_builder).collect())
        }
        ["workers", id] => {
            let id: usize = id.parse().ok()?;
            (
                "workers",
                vec![json!({ "workerid": id, "name": state.workers.get(id.checked_sub(1)?)? })],
            )
        }
        ["steps", id, "logs"] => {
            let id = id.parse().ok()?;
            let logs = &step(id)?.logs;
            ("logs", (id * ID_FACTOR..).zip(logs).map(|(id, log)| log_json(id, log)).collect())
        }
        ["logs", id, "raw"] => {
            let id: u64 = id.parse().ok()?;
            return Some(
                step(id / ID_FACTOR)?
                    .logs
                    .get((id % ID_FACTOR) as usize)?
                    .text
                    .clone()
                    .into_response(),
            );
        }
        _ => return Some(error(404, &format!("Invalid path: {}", path.join("/")))),
    };
    Some(match select(items, params) {
        Ok(items) => {
            wire::json_response(200, json!({ "meta": { "total": items.len() }, key: items }))
        }
        Err(name) => error(400, &format!("unrecognized query parameter '{name}'")),
    })
}

/// Filters, orders and cuts a list. Fails with the name of a parameter that it does not know.
fn select(mut items: Vec<Value>, params: &Params) -> Result<Vec<Value>, &str> {
    let (mut offset, mut limit) = (0, usize::MAX);
    for (name, value) in params {
        let number = || value.parse::<u64>().map_err(|_| name.as_str());
        match name.as_str() {
            "property" | "field" => {}
            "offset" => offset = number()? as usize,
            "limit" => limit = number()? as usize,
            "order" => {
                items.sort_by_key(|item| item[value.trim_start_matches('-')].as_u64());
                if value.starts_with('-') {
                    items.reverse();
                }
            }
            "complete" => items.retain(|item| item["complete"] == (value == "true")),
            // Given more than once, it admits any of the values.
            "buildid" => {
                items.retain(|item| params.contains(&(name.clone(), item["buildid"].to_string())))
            }
            "results" | "number" | "number__gt" | "number__lt" | "buildid__gt" | "buildid__lt" => {
                let ((field, test), wanted) =
                    (name.split_once("__").unwrap_or((name, "eq")), Some(number()?));
                items.retain(|item| match (item[field].as_u64(), test) {
                    (found, "gt") => found > wanted,
                    (found, "lt") => found < wanted,
                    (found, _) => found == wanted,
                });
            }
            unknown => return Err(unknown),
        }
    }
    Ok(items.into_iter().skip(offset).take(limit).collect())
}

fn build_json(builder: &str, build: &Build, params: &Params) -> Value {
    let asked = |property| {
        params.iter().any(|(name, value)| name == "property" && [property, "*"].contains(&&**value))
    };
    // Builders that check out more than one repository report the last one's commit as
    // `got_revision`.
    let all = [
        ("revision", &*build.revision),
        ("got_revision", FOREIGN_COMMIT),
        ("branch", &build.branch),
    ];
    let properties = all.into_iter().filter(|(name, _)| asked(*name));
    json!({
        "buildid": build.id,
        "builderid": builder.parse::<u64>().ok(),
        "workerid": build.worker,
        "number": build.number,
        "complete": build.outcome.is_some(),
        "results": build.outcome.map(|outcome| outcome as u8),
        "state_string": if build.outcome.is_some() { "finished" } else { "building" },
        "started_at": build.started_at.as_second(),
        "complete_at": build.outcome.map(|_| build.ended_at.as_second()),
        "properties": properties.map(|(name, value)| (name, json!([value, "Build"]))).collect::<Value>(),
    })
}

fn step_json(id: u64, step: &Step) -> Value {
    json!({
        "stepid": id,
        "buildid": id / ID_FACTOR,
        "number": step.number,
        "name": step.name,
        "results": step.outcome as u8,
        "state_string": step.state(),
        "complete": true,
        "hidden": false,
        "urls": [],
    })
}

fn log_json(id: u64, log: &Log) -> Value {
    json!({
        "logid": id,
        "stepid": id / ID_FACTOR,
        "name": log.name,
        "slug": log.name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "_"),
        "type": match &*log.name {
            _ if log.is_deleted => "d",
            "stdio" => "s",
            _ => "t",
        },
        "num_lines": log.text.lines().count(),
        "complete": true,
    })
}
