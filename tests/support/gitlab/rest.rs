//! GitLab's REST API: its tokens, its routes and its pages.

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::diffs::{FileDiff, diffs};
use super::state::{On, PROJECT, PROJECT_PATH, State, Topic};
use super::{notes, repository};
use crate::support::forge::{Exchange, Forge, Reply};

pub type Answer = Result<Reply, Reply>;

/// Below a path, as a self-managed server may be.
pub const PREFIX: &str = "/gitlab/api/v4";

#[derive(Clone)]
pub struct Api;

impl Forge for Api {
    type State = State;

    fn route(&self, path: &str) -> Option<String> {
        path.strip_prefix(PREFIX).map(String::from)
    }

    fn serve(&self, state: &mut State, request: &Exchange) -> Reply {
        if request.token() != state.token {
            return error(401, "401 Unauthorized");
        }
        if request.is_write() && state.scope != "api" {
            return Reply::Json(403, json!({ "error": "insufficient_scope", "scope": "api" }));
        }
        let decoded = |step| percent_decode_str(step).decode_utf8_lossy().into_owned();
        let steps: Vec<_> = request.path.split('/').skip(1).map(decoded).collect();
        let steps: Vec<_> = steps.iter().map(String::as_str).collect();
        serve(state, &steps, request).unwrap_or_else(|refusal| refusal)
    }

    fn refusal(&self, status: u16) -> Reply {
        error(status, &axum::http::StatusCode::from_u16(status).unwrap().to_string())
    }

    fn slow_down(&self, status: u16, seconds: u64) -> Reply {
        let message = json!({ "error": "This endpoint has been requested too many times." });
        Reply::Json(status, json!({ "message": message })).header("retry-after", seconds)
    }

    fn quota_spent(&self, _: &Exchange, seconds: u64) -> Reply {
        self.slow_down(429, seconds).header("ratelimit-remaining", 0)
    }
}

fn serve(state: &mut State, route: &[&str], request: &Exchange) -> Answer {
    let account = |id: &str| {
        let id = id.parse::<u64>().ok().filter(|id| (*id as usize) < state.users.len());
        id.map(|id| (user(state, id), &state.users[id as usize])).ok_or_else(not_found)
    };
    let project = match route {
        ["user"] => return Ok(Reply::Json(200, user(state, state.viewer))),
        ["users", id] => {
            let (mut profile, account) = account(id)?;
            profile["bot"] = account.bot.into();
            return Ok(Reply::Json(200, profile));
        }
        ["projects", PROJECT_PATH, ..] => Some(PROJECT),
        ["projects", id, ..] => id.parse().ok().filter(|id| state.projects.contains_key(id)),
        _ => None,
    };
    let project = project.ok_or_else(not_found)?;
    match (request.method.as_str(), &route[2..]) {
        ("GET", []) => {
            let path = if project == PROJECT { PROJECT_PATH } else { "acme/other" };
            let visibility = state.projects[&project];
            let found = json!({ "id": project, "path_with_namespace": path,
                "visibility": visibility, "issues_access_level": state.issues_access_level,
                "default_branch": "main", "ci_config_path": null });
            Ok(Reply::Json(200, found))
        }
        ("GET", ["issues", iid, "discussions"]) => {
            let at = iid.parse::<usize>().ok().and_then(|iid| iid.checked_sub(1));
            let at = at.filter(|at| state.issues.get(*at).is_some_and(|it| it.project == project));
            Ok(page(state, request, notes::threads(state, On::Issue(at.ok_or_else(not_found)?))))
        }
        _ if project != PROJECT => Err(not_found()),
        ("GET", ["members", "all", id]) => {
            let (mut member, account) = account(id)?;
            member["access_level"] = account.access_level.ok_or_else(not_found)?.into();
            Ok(Reply::Json(200, member))
        }
        ("GET", ["repository", route @ ..]) => repository::serve(state, route, request),
        (_, ["merge_requests", iid, route @ ..]) => {
            let iid = iid.parse().ok().filter(|iid| state.merge_requests.contains_key(iid));
            merge_request(state, iid.ok_or_else(not_found)?, route, request)
        }
        _ => Err(not_found()),
    }
}

fn merge_request(state: &mut State, iid: u64, route: &[&str], request: &Exchange) -> Answer {
    let it = &state.merge_requests[&iid];
    let list: Vec<Value> = match (request.method.as_str(), route) {
        ("GET", []) => {
            let mut found = topic(state, iid, PROJECT, &it.topic);
            found["target_branch"] = json!(it.target);
            found["sha"] = json!(it.versions.last().map(|version| &version.head));
            return Ok(Reply::Json(200, found));
        }
        ("GET", ["versions"]) => (it.versions.iter().enumerate().rev())
            .map(|(id, it)| {
                json!({ "id": id, "base_commit_sha": it.base, "start_commit_sha": it.start,
                    "head_commit_sha": it.head, "state": "collected" })
            })
            .collect(),
        ("GET", ["diffs"]) => {
            let files = it.versions.last().map(|version| diffs(&state.repo, version));
            files.iter().flatten().map(FileDiff::json).collect()
        }
        ("GET", ["closes_issues"]) => (it.closes.iter())
            .map(|&at| {
                let issue = &state.issues[at];
                let mut found = topic(state, at as u64 + 1, issue.project, &issue.topic);
                found["confidential"] = issue.confidential.into();
                found
            })
            .chain(
                state
                    .outside_issues
                    .iter()
                    .map(|id| json!({ "id": id, "title": "External Issue" })),
            )
            .collect(),
        ("GET", ["discussions"]) => notes::threads(state, On::MergeRequest(iid)),
        ("POST", ["notes"]) => return notes::create(state, iid, &request.body),
        ("PUT", ["notes", id]) => return notes::edit(state, iid, id, &request.body),
        ("POST", ["discussions"]) => return notes::start_thread(state, iid, &request.body),
        ("PUT", ["discussions", id]) => return notes::resolve(state, iid, id, &request.body),
        _ => return Err(not_found()),
    };
    Ok(page(state, request, list))
}

fn topic(state: &State, iid: u64, project: u64, topic: &Topic) -> Value {
    json!({
        "iid": iid,
        "project_id": project,
        "title": topic.title,
        "description": topic.description,
        "author": user(state, topic.author),
        "created_at": timestamp(topic.created),
    })
}

pub fn page(state: &State, request: &Exchange, all: Vec<Value>) -> Reply {
    let number = |name: &str| request.query.get(name)?.parse::<usize>().ok();
    let size = number("per_page").unwrap_or(20).min(state.page_limit);
    let (page, total) = (number("page").unwrap_or(1), all.len());
    let items = all.into_iter().skip((page - 1) * size).take(size).collect();
    let next = if page * size < total { (page + 1).to_string() } else { String::new() };
    Reply::Json(200, Value::Array(items)).header("x-total", total).header("x-next-page", next)
}

pub fn user(state: &State, id: u64) -> Value {
    let user = &state.users[id as usize];
    json!({ "id": id, "username": user.name, "state": if user.blocked { "blocked" } else { "active" } })
}

pub fn timestamp(at: u64) -> String {
    format!("2026-01-01T{:02}:{:02}:{:02}.000Z", at / 3600, at / 60 % 60, at % 60)
}

pub fn error(status: u16, message: &str) -> Reply {
    Reply::Json(status, json!({ "message": message }))
}

pub fn not_found() -> Reply {
    Api.refusal(404)
}

pub fn forbidden() -> Reply {
    Api.refusal(403)
}
