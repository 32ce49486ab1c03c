//! The REST endpoints that quorum uses, with the permissions and limits that GitHub documents.

use base64::Engine;
use serde_json::{Value, json};

use super::server::{Exchange, Reply};
use super::shapes::{self, LINK, with_links};
use super::state::{Access, Place, State, Status, timestamp};
use crate::support::repo::Repo;

pub const NOT_ACCESSIBLE: &str = "Resource not accessible by integration";
const BODY_CHARS: usize = 65_536;
const COMPARE_FILES: usize = 300;
const COMPARE_COMMITS: usize = 250;
const CONTENTS_BYTES: usize = 1 << 20;
const STATUS_CHARS: usize = 140;

/// A refusal is the error.
type Served = Result<Reply, Reply>;

fn not_found() -> Reply {
    Reply::error(404, "Not Found")
}

fn invalid(why: &str) -> Reply {
    Reply::Json(422, json!({ "message": "Unprocessable Entity", "errors": [why] }))
}

pub fn serve(state: &mut State, request: &Exchange) -> Served {
    let decode = |part| percent_encoding::percent_decode_str(part).decode_utf8_lossy();
    let parts: Vec<_> = request.path.split('/').skip(1).map(decode).collect();
    let parts: Vec<&str> = parts.iter().map(|part| &**part).collect();
    let ["repos", owner, name, route @ ..] = parts.as_slice() else { return Err(not_found()) };
    let repo = state.visible(&format!("{owner}/{name}"), request.token()).ok_or_else(not_found)?;
    let method = request.method.as_str();
    let needed = match route.first() {
        Some(&"collaborators") => None,
        Some(&("issues" | "pulls")) => Some("pull-requests"),
        Some(&"statuses") => Some("statuses"),
        Some(&"commits") if route.last() == Some(&"statuses") => Some("statuses"),
        Some(&"code-scanning") => Some("security-events"),
        Some(&"actions") => Some("actions"),
        _ => Some("contents"),
    };
    let access = if method == "GET" { Access::Read } else { Access::Write };
    if needed.is_some_and(|permission| !state.may(permission, access)) {
        return Err(Reply::error(403, NOT_ACCESSIBLE));
    }
    let number = |text: &str| text.parse::<u64>().map_err(|_| not_found());
    let body = &request.body;
    match (method, route) {
        ("GET", ["compare", range]) => compare(state, range, request),
        ("GET", ["commits"]) => history(state, request),
        ("GET", ["git", "trees", id]) => tree(state, id, request.query.contains_key("recursive")),
        ("GET", ["tarball", commit]) => Ok(super::archive::redirect(state, commit, request)),
        ("GET", ["git", "blobs", id]) => blob(&repo, id, request),
        ("GET", ["contents", path @ ..]) => contents(&repo, &path.join("/"), request),
        ("GET", ["collaborators", login, "permission"]) => permission(state, login),
        ("POST", ["issues", on, "comments"]) => {
            create(state, number(on)?, body, Place::Conversation)
        }
        ("POST", ["pulls", on, "comments", to, "replies"]) => {
            let to = number(to)?;
            let first = state.comment(to).filter(|c| matches!(c.place, Place::Line { .. }));
            first.ok_or_else(not_found)?;
            create(state, number(on)?, body, Place::Reply { to })
        }
        ("POST", ["pulls", on, "reviews"]) => review(state, number(on)?, body),
        ("PATCH", [kind @ ("issues" | "pulls"), "comments", id]) => {
            let id = comment_of_kind(state, kind, number(id)?)?;
            state.edit_comment(id, &state.viewer.clone(), text(body)?);
            Ok(comment(state, 200, id))
        }
        ("POST", [kind @ ("issues" | "pulls"), "comments", id, "reactions"]) => {
            let id = comment_of_kind(state, kind, number(id)?)?;
            react(state, id, body)
        }
        ("POST", ["statuses", commit]) => status(state, commit, body),
        ("GET", ["commits", commit, "statuses"]) => Ok(statuses(state, commit, request)),
        ("POST", ["code-scanning", "sarifs"]) => {
            git(&repo, &["cat-file", "commit", body["commit_sha"].as_str().unwrap_or_default()])?;
            Ok(Reply::Json(202, json!({ "id": "1", "url": LINK })))
        }
        ("GET", ["actions", "runs"]) => Ok(runs(state, request)),
        ("POST", ["actions", "runs", id, "rerun"]) => rerun(state, number(id)?),
        _ => Err(not_found()),
    }
}

fn git(repo: &Repo, args: &[&str]) -> Result<Vec<u8>, Reply> {
    repo.try_git(args, b"").map_err(|_| not_found())
}

fn git_text(repo: &Repo, args: &[&str]) -> Result<String, Reply> {
    git(repo, args).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

fn compare(state: &State, range: &str, request: &Exchange) -> Served {
    let (base, head) = range.split_once("...").ok_or_else(not_found)?;
    let (base, head) = (state.unalias(base), state.unalias(head));
    let merge_base = git_text(&state.repo, &["merge-base", base, head])?;
    let merge_base = merge_base.trim();
    let mut commits = shapes::commits(state, &["--reverse", &format!("{base}..{head}")]);
    let ahead = commits.len();
    let page = page_of(request);
    let (skipped, size) = page.unwrap_or((ahead.saturating_sub(COMPARE_COMMITS), COMPARE_COMMITS));
    commits = commits.into_iter().skip(skipped).take(size).collect();
    let behind = state.repo.git(&["rev-list", &format!("{head}..{base}")]).lines().count();
    let names = state.repo.git(&["diff", "--name-only", "--no-renames", "-z", merge_base, head]);
    let file = |name: &str| {
        let counts = json!({ "filename": name, "sha": head, "status": "changed", "additions": 0,
            "deletions": 0, "changes": 0 });
        with_links(counts, "blob_url raw_url contents_url")
    };
    // Only the first page has files, and GitHub gives up on a diff that takes too long.
    let has_files = page.is_none_or(|(skipped, _)| skipped == 0);
    let names: Vec<_> = names.split_terminator('\0').filter(|_| has_files).collect();
    if names.len() > state.compare_limit {
        return Err(Reply::error(
            422,
            "Server Error: Sorry, this diff is taking too long to generate.",
        ));
    }
    let files: Vec<_> = names.into_iter().take(COMPARE_FILES).map(file).collect();
    let status = match (ahead, behind) {
        (0, 0) => "identical",
        (_, 0) => "ahead",
        (0, _) => "behind",
        _ => "diverged",
    };
    let one = |id| shapes::commits(state, &["-1", id]).remove(0);
    let comparison = json!({ "base_commit": one(base), "merge_base_commit": one(merge_base),
        "status": status, "ahead_by": ahead, "behind_by": behind, "total_commits": ahead,
        "commits": commits, "files": files });
    Ok(Reply::Json(200, with_links(comparison, "url html_url permalink_url diff_url patch_url")))
}

/// How many items come before the page that was asked for, and its size. `None` without paging.
fn page_of(request: &Exchange) -> Option<(usize, usize)> {
    let number = |name: &str| request.query.get(name)?.parse::<usize>().ok();
    let (page, size) = (number("page"), number("per_page"));
    page.or(size)?;
    let size = size.unwrap_or(30).min(100);
    Some((page.unwrap_or(1).saturating_sub(1) * size, size))
}

/// A commit and its ancestors, newest first.
fn history(state: &State, request: &Exchange) -> Served {
    let from = state.unalias(request.query.get("sha").map_or("main", String::as_str));
    git(&state.repo, &["cat-file", "commit", from])?;
    let (skipped, size) = page_of(request).unwrap_or((0, 30));
    let window = [format!("--skip={skipped}"), format!("--max-count={size}")];
    Ok(Reply::Json(200, shapes::commits(state, &[&window[0], &window[1], from]).into()))
}

fn tree(state: &State, id: &str, recursive: bool) -> Served {
    let depth: &[&str] = if recursive { &["-r", "-t"] } else { &[] };
    let args = [&["ls-tree", "-z", "--long"], depth, &[state.unalias(id)]].concat();
    let listing = git_text(&state.repo, &args)?;
    let entry = |line: &str| {
        let (about, path) = line.split_once('\t').expect("git's format");
        let about: Vec<_> = about.split_whitespace().collect();
        let mut entry =
            json!({ "path": path, "mode": about[0], "type": about[1], "sha": about[2] });
        if let Ok(size) = about[3].parse::<u64>() {
            entry["size"] = size.into();
        }
        entry
    };
    let mut entries: Vec<_> = listing.split_terminator('\0').map(entry).collect();
    let truncated = entries.len() > state.tree_limit;
    entries.truncate(state.tree_limit);
    Ok(Reply::Json(200, json!({ "sha": id, "tree": entries, "truncated": truncated })))
}

/// GitHub wraps base64 at 60 columns.
fn wrapped_base64(bytes: &[u8]) -> String {
    bytes.chunks(45).map(|line| base64::prelude::BASE64_STANDARD.encode(line) + "\n").collect()
}

fn blob(repo: &Repo, id: &str, request: &Exchange) -> Served {
    let bytes = git(repo, &["cat-file", "blob", id])?;
    if request.headers.get("accept").is_some_and(|accept| accept.contains(".raw")) {
        return Ok(Reply::Bytes(bytes));
    }
    let blob = json!({ "sha": id, "node_id": "B_1", "url": LINK, "size": bytes.len(),
        "encoding": "base64", "content": wrapped_base64(&bytes) });
    Ok(Reply::Json(200, blob))
}

fn contents(repo: &Repo, path: &str, request: &Exchange) -> Served {
    let commit = request.query.get("ref").map_or("main", String::as_str);
    let asked = format!("{commit}:{path}\n");
    let found = repo.try_git(&["cat-file", "--batch", "--follow-symlinks"], asked.as_bytes());
    let found = found.map_err(|_| not_found())?;
    let (header, content) = found.split_at(found.iter().position(|b| *b == b'\n').unwrap_or(0));
    let content = content.get(1..content.len() - 1).unwrap_or_default();
    let header = String::from_utf8_lossy(header);
    let header: Vec<_> = header.split(' ').collect();
    let mut file = with_links(
        json!({ "name": path.rsplit('/').next(), "path": path, "sha": header[0],
            "size": content.len(), "_links": { "git": LINK, "html": LINK, "self": LINK } }),
        "url git_url html_url download_url",
    );
    match header.as_slice() {
        [_, "tree", _] => return Ok(Reply::Json(200, json!([]))),
        ["symlink" | "dangling", _] => {
            file["type"] = "symlink".into();
            file["target"] = String::from_utf8_lossy(content).into();
        }
        [_, "blob", _] => {
            let fits = content.len() <= CONTENTS_BYTES;
            file["type"] = "file".into();
            file["encoding"] = if fits { "base64" } else { "none" }.into();
            file["content"] = if fits { wrapped_base64(content) } else { String::new() }.into();
        }
        _ => return Err(not_found()),
    }
    Ok(Reply::Json(200, file))
}

fn permission(state: &State, login: &str) -> Served {
    if login == "ghost" {
        return Err(Reply::error(404, "ghost is not a user"));
    }
    let role = state.roles.get(login).copied().unwrap_or("read");
    let permission = match role {
        "maintain" => "write",
        "triage" => "read",
        other => other,
    };
    Ok(Reply::Json(200, json!({ "permission": permission, "role_name": role, "user": null })))
}

fn text(holder: &Value) -> Result<&str, Reply> {
    match holder["body"].as_str() {
        None | Some("") => Err(invalid("Body cannot be blank")),
        Some(body) if body.chars().count() > BODY_CHARS => {
            Err(invalid("Body is too long (maximum is 65536 characters)"))
        }
        Some(body) => Ok(body),
    }
}

fn comment(state: &State, status: u16, id: u64) -> Reply {
    let comment = state.comments.iter().find(|comment| comment.id == id).expect("it was stored");
    Reply::Json(status, shapes::comment(state, comment))
}

/// Issue comments and review comments have separate endpoints.
fn comment_of_kind(state: &mut State, kind: &str, id: u64) -> Result<u64, Reply> {
    match (kind, state.comment(id).map(|comment| &comment.place)) {
        ("issues", Some(Place::Conversation)) => Ok(id),
        ("pulls", Some(Place::Line { .. } | Place::Reply { .. })) => Ok(id),
        _ => Err(not_found()),
    }
}

fn create(state: &mut State, on: u64, body: &Value, place: Place) -> Served {
    state.pulls.get(&on).ok_or_else(not_found)?;
    let id = state.add_comment(on, &state.viewer.clone(), text(body)?, place);
    Ok(comment(state, 201, id))
}

fn review(state: &mut State, on: u64, body: &Value) -> Served {
    let pull = state.pulls.get(&on).ok_or_else(not_found)?;
    assert_eq!(body["event"], "COMMENT", "a review must neither approve, block nor stay pending");
    let commit = body["commit_id"].as_str().unwrap_or(&pull.head).to_owned();
    let range = format!("{}...{}", pull.base, state.unalias(&commit));
    let diff = git_text(&state.repo, &["-c", "core.quotePath=false", "diff", "-M", &range])
        .map_err(|_| invalid("The commitOID is not part of the pull request"))?;
    let mut accepted = Vec::new();
    for draft in body["comments"].as_array().into_iter().flatten() {
        let path = draft["path"].as_str().unwrap_or_default();
        let side = draft["side"].as_str().unwrap_or("RIGHT");
        let line = draft["line"].as_u64().unwrap_or(0);
        let start = draft["start_line"].as_u64();
        let inside = |hunk: &std::ops::Range<u64>| {
            hunk.contains(&line) && start.is_none_or(|start| start < line && hunk.contains(&start))
        };
        if !hunks(&diff, path, side).iter().any(inside) {
            return Err(invalid("Line could not be resolved"));
        }
        let place =
            Place::Line { path: path.into(), line, side: side.into(), commit: commit.clone() };
        accepted.push((text(draft)?, place));
    }
    let viewer = state.viewer.clone();
    let id = state.add_comment(on, &viewer, text(body)?, Place::Review);
    for (text, place) in accepted {
        state.add_comment(on, &viewer, text, place);
    }
    Ok(comment(state, 200, id))
}

/// The line numbers that each hunk of a file shows on one side.
fn hunks(diff: &str, path: &str, side: &str) -> Vec<std::ops::Range<u64>> {
    let field = match side {
        "LEFT" => 1,
        "RIGHT" => 2,
        _ => return Vec::new(),
    };
    let (mut hunks, mut inside) = (Vec::new(), false);
    for line in diff.lines() {
        if line.starts_with("diff --git ") {
            inside = line.ends_with(&format!(" b/{path}"));
        } else if inside && line.starts_with("@@ ") {
            let range = &line.split(' ').nth(field).expect("a hunk header")[1..];
            let (start, count) = range.split_once(',').unwrap_or((range, "1"));
            let [start, count] = [start, count].map(|n| n.parse::<u64>().expect("a number"));
            hunks.push(start..start + count);
        }
    }
    hunks
}

fn react(state: &mut State, id: u64, body: &Value) -> Served {
    let known = ["+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"];
    let content = body["content"].as_str().filter(|content| known.contains(content));
    let content = content.ok_or_else(|| invalid("content is not a reaction"))?.to_owned();
    let reaction = json!({ "id": 1, "node_id": "RE_1", "user": shapes::user(&state.viewer),
        "content": content, "created_at": timestamp(state.now()) });
    let reactions = &mut state.comment(id).ok_or_else(not_found)?.reactions;
    if reactions.contains(&content) {
        return Ok(Reply::Json(200, reaction));
    }
    reactions.push(content);
    Ok(Reply::Json(201, reaction))
}

fn status(state: &mut State, commit: &str, body: &Value) -> Served {
    git(&state.repo, &["cat-file", "commit", state.unalias(commit)])
        .map_err(|_| invalid("No commit found for SHA"))?;
    let field = |name: &str| body[name].as_str().unwrap_or_default().to_owned();
    let status = Status {
        commit: commit.to_owned(),
        context: field("context"),
        state: field("state"),
        description: field("description"),
    };
    if !["error", "failure", "pending", "success"].contains(&status.state.as_str()) {
        return Err(invalid("state is not included in the list"));
    }
    if status.description.chars().count() > STATUS_CHARS {
        return Err(invalid("description is too long (maximum is 140 characters)"));
    }
    state.statuses.push(status);
    Ok(Reply::Json(201, shapes::status(state, state.statuses.len() - 1)))
}

/// Those of every context, newest first.
fn statuses(state: &State, commit: &str, request: &Exchange) -> Reply {
    let number = |name, default| request.query.get(name).map_or(default, |n| n.parse().unwrap());
    let (size, page): (usize, usize) = (number("per_page", 30).min(100), number("page", 1));
    let all = (0..state.statuses.len()).rev().filter(|at| state.statuses[*at].commit == commit);
    let page = all.skip((page - 1) * size).take(size);
    Reply::Json(200, page.map(|at| shapes::status(state, at)).collect())
}

/// Newest first.
fn runs(state: &State, request: &Exchange) -> Reply {
    let head = request.query.get("head_sha");
    let runs = state.runs.iter().rev().filter(|run| head.is_none_or(|head| *head == run.head));
    let size = request.query.get("per_page").and_then(|size| size.parse().ok()).unwrap_or(30);
    let page: Vec<_> =
        runs.clone().take(size.min(100)).map(|run| shapes::workflow_run(state, run)).collect();
    Reply::Json(200, json!({ "total_count": runs.count(), "workflow_runs": page }))
}

fn rerun(state: &mut State, id: u64) -> Served {
    let run = state.runs.iter_mut().find(|run| run.id == id).ok_or_else(not_found)?;
    run.succeeded.take().ok_or_else(|| Reply::error(403, "This workflow is already running"))?;
    run.reruns += 1;
    Ok(Reply::Json(201, json!({})))
}
