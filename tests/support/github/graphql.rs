//! The part of GitHub's GraphQL schema that quorum uses. A reply holds what was asked for, no more.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::query::{self, Selection};
use super::rest::NOT_ACCESSIBLE;
use super::server::{Exchange, Reply};
use super::state::{Access, Comment, HeadRepository, Place, State, Writing, timestamp};
use crate::support::repo::Repo;

const PAGE_NODES: u64 = 100;
const BLOB_TEXT_BYTES: usize = 512_000;
/// The most objects that a query is known to fetch within GitHub's ten seconds.
const OBJECTS: usize = 250;

type Arguments = BTreeMap<String, Value>;
/// An error's type and message.
type Resolved = Result<Value, (&'static str, String)>;

pub fn serve(state: &mut State, request: &Exchange) -> Reply {
    if let Some(left) = state.failing_queries.checked_sub(1) {
        state.failing_queries = left;
        let message = "Something went wrong while executing your query. Please include `0:1` when \
            reporting this issue.";
        return Reply::Json(200, json!({ "data": null, "errors": [{ "message": message }] }));
    }
    let text = request.body["query"].as_str().unwrap_or_default();
    let Some(selections) = query::parse(text, &request.body["variables"]) else {
        return Reply::Json(200, json!({ "errors": [{ "message": "Parse error" }] }));
    };
    let ids: Vec<_> = text.split('"').filter(|word| word.len() == 40).collect();
    if ids.len() > OBJECTS {
        return Reply::error(502, "We couldn't respond to your request in time.");
    }
    let mut run = Run {
        state,
        token: request.token(),
        blobs: blobs(state, &ids),
        path: Vec::new(),
        errors: Vec::new(),
        resources: 0,
    };
    let mut reply = json!({ "data": run.select(&json!({ "__typename": "Query" }), &selections) });
    if !run.errors.is_empty() {
        reply["errors"] = run.errors.into();
    }
    Reply::Json(200, reply)
}

fn blobs(state: &State, ids: &[&str]) -> BTreeMap<String, Value> {
    let mut blobs = BTreeMap::new();
    if ids.is_empty() {
        return blobs;
    }
    let batch = state.repo.try_git(&["cat-file", "--batch"], (ids.join("\n") + "\n").as_bytes());
    let batch = batch.expect("git reads its objects");
    let mut rest = batch.as_slice();
    while let Some(end) = rest.iter().position(|byte| *byte == b'\n') {
        let header = String::from_utf8_lossy(&rest[..end]).into_owned();
        rest = &rest[end + 1..];
        let [id, _, size] = header.split(' ').collect::<Vec<_>>()[..] else { continue };
        let size: usize = size.parse().expect("a size");
        let binary = rest[..size.min(8000)].contains(&0);
        // Text is decoded and cut, so it is not always the blob's bytes.
        let shown = &rest[..size.min(BLOB_TEXT_BYTES)];
        let text = (!binary).then(|| match str::from_utf8(&rest[..size]) {
            Err(_) if state.transcodes_blobs => shown.iter().copied().map(char::from).collect(),
            _ => String::from_utf8_lossy(shown).into_owned(),
        });
        let blob = json!({ "__typename": "Blob", "oid": id, "byteSize": size, "isBinary": binary,
            "isTruncated": !binary && size > BLOB_TEXT_BYTES, "text": text });
        blobs.insert(id.to_owned(), blob);
        rest = &rest[size + 1..];
    }
    blobs
}

struct Run<'a> {
    state: &'a State,
    token: &'a str,
    blobs: BTreeMap<String, Value>,
    path: Vec<Value>,
    errors: Vec<Value>,
    /// The list nodes and objects so far.
    resources: usize,
}

impl Run<'_> {
    fn select(&mut self, value: &Value, selections: &[Selection]) -> Value {
        match value {
            Value::Array(items) => items.iter().map(|item| self.select(item, selections)).collect(),
            Value::Object(_) => {
                let mut selected = Map::new();
                self.fill(&mut selected, value, selections);
                selected.into()
            }
            scalar => scalar.clone(),
        }
    }

    fn fill(&mut self, selected: &mut Map<String, Value>, object: &Value, all: &[Selection]) {
        for selection in all {
            match selection {
                Selection::On { kind, inner } if object["__typename"] == **kind => {
                    self.fill(selected, object, inner);
                }
                Selection::On { .. } => {}
                Selection::Field { alias, name, arguments, inner } => {
                    self.path.push(alias.as_str().into());
                    let value = self.field(object, name, arguments);
                    let value = value.and_then(|value| self.charge(name, value)).unwrap_or_else(
                        |(kind, why)| {
                            self.errors
                                .push(json!({ "type": kind, "path": self.path, "message": why }));
                            Value::Null
                        },
                    );
                    let value = self.select(&value, inner);
                    selected.insert(alias.clone(), value);
                    self.path.pop();
                }
            }
        }
    }

    /// Past the limit a field is null, and the reply keeps the data before it.
    fn charge(&mut self, field: &str, value: Value) -> Resolved {
        let cost = value["nodes"].as_array().map_or(usize::from(field == "object"), Vec::len);
        self.resources += cost;
        if cost > 0 && self.resources > self.state.query_resources {
            let message = "Resource limits for this query exceeded.".to_owned();
            return Err(("RESOURCE_LIMITS_EXCEEDED", message));
        }
        Ok(value)
    }

    fn field(&self, object: &Value, name: &str, arguments: &Arguments) -> Resolved {
        let state = self.state;
        let argument = |name: &str| arguments.get(name).cloned().unwrap_or_default();
        let word = |name: &str| argument(name).as_str().unwrap_or_default().to_owned();
        let missing = || ("NOT_FOUND", format!("Could not resolve to a {name}."));
        let need = |permission| match state.may(permission, Access::Read) {
            true => Ok(()),
            false => Err(("FORBIDDEN", NOT_ACCESSIBLE.to_owned())),
        };
        let number = object["number"].as_u64().unwrap_or(0);
        let placed = |wanted: fn(&Place) -> bool| {
            state.comments.iter().filter(move |c| c.on == number && wanted(&c.place))
        };
        match (object["__typename"].as_str().unwrap_or_default(), name) {
            ("Query", "repository") => {
                let full_name = format!("{}/{}", word("owner"), word("name"));
                state.visible(&full_name, self.token).ok_or_else(missing)?;
                Ok(repository(&full_name))
            }
            ("Query", "viewer") if !state.names_viewer => Err(("FORBIDDEN", NOT_ACCESSIBLE.into())),
            ("Query", "viewer") => Ok(json!({ "__typename": "User", "login": state.viewer })),
            ("PullRequest", "headRepository") if state.forbidden_forks.contains(&number) => {
                Err(("FORBIDDEN", "The organization has an IP allow list enabled.".to_owned()))
            }
            ("Query", "node") => self.node(&word("id")).ok_or_else(missing),
            ("Repository", "defaultBranchRef") => {
                need("contents")?;
                let name = object["nameWithOwner"].as_str().unwrap_or_default();
                Ok(branch(&state.visible(name, self.token).ok_or_else(missing)?, "main"))
            }
            ("Repository", "ref") => {
                need("contents")?;
                let name = word("qualifiedName");
                Ok(branch(&state.repo, name.strip_prefix("refs/heads/").unwrap_or(&name)))
            }
            ("Repository", "object") => {
                need("contents")?;
                Ok(self.blobs.get(&word("oid")).cloned().unwrap_or_default())
            }
            ("Repository", "pullRequest") => {
                need("pull-requests")?;
                self.pull(argument("number").as_u64().unwrap_or(0)).ok_or_else(missing)
            }
            ("Repository", "issueOrPullRequest") => {
                need("issues")?;
                let number = argument("number").as_u64().unwrap_or(0);
                self.issue(number).or_else(|| self.pull(number)).ok_or_else(missing)
            }
            ("Repository", "pullRequests") => {
                need("pull-requests")?;
                let (states, named) = (word("states"), word("headRefName"));
                let all = state.pulls.keys().filter_map(|number| self.pull(*number));
                let mut pulls: Vec<_> = all
                    .filter(|pull| states.is_empty() || pull["state"] == states)
                    .filter(|pull| named.is_empty() || pull["headRefName"] == named)
                    .collect();
                if argument("orderBy")["direction"] == "DESC" {
                    pulls.reverse();
                }
                page(pulls, arguments)
            }
            ("PullRequest", "baseRef") => Ok(branch(&state.repo, &state.pulls[&number].base)),
            ("PullRequest", "closingIssuesReferences") => {
                let pull = &state.pulls[&number];
                // Keywords link an issue only in a pull request to the default branch.
                let linked = pull.closes.iter().filter(|_| pull.base == "main");
                let issues: Vec<_> = linked.filter_map(|number| self.issue(*number)).collect();
                if !issues.is_empty() {
                    need("issues")?;
                }
                page(issues, arguments)
            }
            ("PullRequest" | "Issue", "comments") => {
                let comments = placed(|place| *place == Place::Conversation);
                page(comments.map(|comment| self.comment(comment)).collect(), arguments)
            }
            ("PullRequest", "reviews") => {
                let reviews = placed(|place| *place == Place::Review);
                page(reviews.map(|review| self.comment(review)).collect(), arguments)
            }
            ("PullRequest", "reviewThreads") => {
                let firsts = placed(|place| matches!(place, Place::Line { .. }));
                page(firsts.map(thread).collect(), arguments)
            }
            ("PullRequestReviewThread", "comments") => {
                let first = object["first"].as_u64().unwrap_or(0);
                let inside = |c: &&Comment| c.id == first || c.place == Place::Reply { to: first };
                let comments = state.comments.iter().filter(inside);
                page(comments.map(|comment| self.comment(comment)).collect(), arguments)
            }
            (kind, _) => {
                let undefined = || ("UNDEFINED", format!("Field '{name}' doesn't exist on {kind}"));
                object.get(name).cloned().ok_or_else(undefined)
            }
        }
    }

    fn node(&self, id: &str) -> Option<Value> {
        let (kind, number) = id.split_once('_')?;
        let number = number.parse().ok()?;
        match kind {
            "PR" => self.pull(number),
            "I" => self.issue(number),
            "PRRT" => self.state.comments.iter().find(|first| first.id == number).map(thread),
            "R" => Some(repository(&self.state.name)),
            _ => None,
        }
    }

    fn pull(&self, number: u64) -> Option<Value> {
        let pull = self.state.pulls.get(&number)?;
        let head_repository = match pull.head_repository {
            HeadRepository::Same => repository(&self.state.name),
            HeadRepository::Fork => repository(&self.state.fork),
            HeadRepository::DeletedFork => Value::Null,
        };
        let fields = json!({ "__typename": "PullRequest", "id": format!("PR_{number}"),
            "number": number, "title": pull.title, "isDraft": pull.draft,
            "repository": repository(&self.state.name),
            "state": if pull.open { "OPEN" } else { "CLOSED" },
            "baseRefName": pull.base, "baseRefOid": pull.base_snapshot,
            "headRefName": pull.branch, "headRefOid": pull.head, "headRepository": head_repository,
            "isCrossRepository": pull.head_repository != HeadRepository::Same });
        Some(self.written(fields, &pull.text))
    }

    fn issue(&self, number: u64) -> Option<Value> {
        let issue = self.state.issues.get(&number)?;
        let fields = json!({ "__typename": "Issue", "id": format!("I_{number}"), "number": number,
            "title": issue.title, "repository": repository(&self.state.name) });
        Some(self.written(fields, &issue.text))
    }

    fn comment(&self, comment: &Comment) -> Value {
        let kind = match comment.place {
            Place::Conversation => "IssueComment",
            Place::Review => "PullRequestReview",
            Place::Line { .. } | Place::Reply { .. } => "PullRequestReviewComment",
        };
        let fields = json!({ "__typename": kind, "fullDatabaseId": comment.id.to_string() });
        self.written(fields, &comment.text)
    }

    /// Adds the fields of GitHub's `Comment` interface.
    fn written(&self, mut object: Value, text: &Writing) -> Value {
        object["body"] = text.body.as_str().into();
        object["author"] = actor(&text.author);
        object["authorAssociation"] = self.state.association(&text.author).into();
        let is_own = text.author == self.state.viewer;
        object["viewerDidAuthor"] = (is_own && self.state.flags_own_comments).into();
        object["createdAt"] = timestamp(text.created).into();
        object["editor"] = text.edit.as_ref().map(|(editor, _)| actor(editor)).into();
        object["lastEditedAt"] = text.edit.as_ref().map(|(_, at)| timestamp(*at)).into();
        object
    }
}

/// Unlike REST, GraphQL names a bot without its suffix. A deleted account is null.
fn actor(login: &str) -> Value {
    let id = crc32fast::hash(login.as_bytes()) >> 1;
    match login.strip_suffix("[bot]") {
        Some(name) => json!({ "__typename": "Bot", "login": name, "databaseId": id }),
        None if login == "ghost" => Value::Null,
        None => json!({ "__typename": "User", "login": login, "databaseId": id }),
    }
}

fn repository(name: &str) -> Value {
    json!({ "__typename": "Repository", "id": "R_1", "nameWithOwner": name, "isPrivate": true })
}

fn branch(repo: &Repo, name: &str) -> Value {
    let tip = repo.try_git(&["rev-parse", "--verify", &format!("refs/heads/{name}")], b"");
    let tip = tip.ok().map(|tip| String::from_utf8_lossy(&tip).trim().to_owned());
    tip.map(|tip| json!({ "name": name, "target": { "oid": tip } })).into()
}

fn thread(first: &Comment) -> Value {
    let Place::Line { path, line, .. } = &first.place else { return Value::Null };
    json!({ "__typename": "PullRequestReviewThread", "id": format!("PRRT_{}", first.id),
        "first": first.id, "path": path, "line": line })
}

fn page(nodes: Vec<Value>, arguments: &Arguments) -> Resolved {
    let size = arguments.get("first").and_then(Value::as_u64).filter(|size| *size <= PAGE_NODES);
    let size = size.ok_or(("EXCESSIVE_PAGINATION", "`first` must be at most 100".to_owned()))?;
    let cursor = arguments.get("after").and_then(Value::as_str);
    let start = cursor.map_or(0, |cursor| cursor.parse().expect("a cursor of this server"));
    let end = nodes.len().min(start + size as usize);
    let info = json!({ "hasNextPage": end < nodes.len(),
        "endCursor": (end > start).then(|| end.to_string()) });
    Ok(json!({ "nodes": nodes[start.min(end)..end], "totalCount": nodes.len(), "pageInfo": info }))
}
