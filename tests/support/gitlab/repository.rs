//! The repository's endpoints, answered by git.

use serde_json::{Value, json};

use super::rest::{Answer, not_found, page};
use super::state::State;
use crate::support::forge::{Exchange, Reply};

pub fn serve(state: &State, route: &[&str], request: &Exchange) -> Answer {
    let git = |args: &[&str]| state.repo.try_git(args, b"").map_err(|_| not_found());
    let text = |args: &[&str]| git(args).map(|out| String::from_utf8_lossy(&out).into_owned());
    let query = |name: &str| request.query.get(name).map_or("", String::as_str);
    match route {
        ["branches", name] => {
            let id = text(&["rev-parse", "--verify", &format!("refs/heads/{name}")])?;
            Ok(Reply::Json(200, json!({ "name": name, "commit": { "id": id.trim() } })))
        }
        // Git makes it, as on GitLab, so it has a pax header and obeys the commit's own attributes.
        ["archive.tar.gz"] => {
            let commit = request.query.get("sha").map_or("main", String::as_str);
            let top = format!("--prefix=shop-{commit}-{commit}/");
            Ok(Reply::Bytes(git(&["archive", "--format=tgz", &top, commit])?))
        }
        ["blobs", id, "raw"] => Ok(Reply::Bytes(git(&["cat-file", "blob", id])?)),
        ["commits"] => {
            let log = text(&["log", "-z", "--format=%H %B", query("ref_name"), "--"])?;
            let commits = log.split_terminator('\0').filter_map(|commit| commit.split_once(' '));
            let commits = commits.map(|(id, message)| json!({ "id": id, "message": message }));
            Ok(page(state, request, commits.collect()))
        }
        ["tree"] => {
            let (folder, recursive) = (query("path"), query("recursive") == "true");
            let tree = format!("{}:{folder}", query("ref"));
            let listing = text(&["ls-tree", if recursive { "-zrt" } else { "-z" }, &tree])?;
            let entries = listing.split_terminator('\0').map(|line| entry(folder, line)).collect();
            Ok(match query("pagination") == "none" && recursive && !state.pages_every_tree {
                true => Reply::Json(200, Value::Array(entries)),
                false => page(state, request, entries),
            })
        }
        _ => Err(not_found()),
    }
}

fn entry(folder: &str, line: &str) -> Value {
    let (fields, name) = line.split_once('\t').unwrap();
    let [mode, kind, id] = fields.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
    let path = if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") };
    json!({ "id": id, "name": name.rsplit('/').next(), "type": kind, "path": path, "mode": mode })
}
