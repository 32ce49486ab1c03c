//! Reading and writing notes.

use serde_json::{Value, json};

use super::diffs::diffs;
use super::rest::{Answer, error, forbidden, not_found, timestamp, user};
use super::state::{Note, On, State};
use crate::support::forge::Reply;

const MAX_CHARS: usize = 1_000_000;

pub fn threads(state: &State, on: On) -> Vec<Value> {
    let firsts = state.notes.iter().filter(|note| note.on == on && note.thread == note.id);
    firsts.map(|first| thread(state, first.id)).collect()
}

pub fn create(state: &mut State, iid: u64, sent: &Value) -> Answer {
    let id = add(state, iid, sent)?.id;
    Ok(Reply::Json(201, thread(state, id)["notes"][0].take()))
}

pub fn start_thread(state: &mut State, iid: u64, sent: &Value) -> Answer {
    let position = sent.get("position");
    if position.is_some_and(|position| !is_in_a_diff(state, iid, position)) {
        let why = r#"400 Bad request - Note {:line_code=>["can't be blank", "must be a valid line code"]}"#;
        return Err(error(400, why));
    }
    let note = add(state, iid, sent)?;
    note.position = position.cloned();
    let id = note.id;
    Ok(Reply::Json(201, thread(state, id)))
}

pub fn edit(state: &mut State, iid: u64, id: &str, sent: &Value) -> Answer {
    let id = own(state, iid, |note| note.id.to_string() == id)?;
    let (body, now) = (saved_text(state, sent)?, state.now());
    let note = state.note(id).unwrap();
    (note.body, note.updated) = (body, now);
    Ok(Reply::Json(200, json!({ "id": id })))
}

pub fn resolve(state: &mut State, iid: u64, id: &str, sent: &Value) -> Answer {
    let first = own(state, iid, |note| thread_id(note.id) == id)?;
    // GitLab grants `resolve_note` to Developers, and to the author of the merge request.
    let is_author = state.merge_request(iid).topic.author == state.viewer;
    if !is_author && state.users[state.viewer as usize].access_level < Some(30) {
        return Err(forbidden());
    }
    let resolved = sent["resolved"].as_bool().ok_or_else(|| error(400, "resolved is missing"))?;
    let now = state.now();
    for note in state.notes.iter_mut().filter(|note| note.thread == first) {
        (note.resolved, note.updated) = (resolved, now);
    }
    Ok(Reply::Json(200, thread(state, first)))
}

/// A Reporter may change only what it wrote.
fn own(state: &State, iid: u64, is_it: impl Fn(&Note) -> bool) -> Result<u64, Reply> {
    let note = state.notes.iter().find(|note| note.on == On::MergeRequest(iid) && is_it(note));
    let note = note.ok_or_else(not_found)?;
    if note.author == state.viewer { Ok(note.id) } else { Err(forbidden()) }
}

fn add<'a>(state: &'a mut State, iid: u64, sent: &Value) -> Result<&'a mut Note, Reply> {
    let (body, author) =
        (saved_text(state, sent)?, state.users[state.viewer as usize].name.clone());
    Ok(state.add_note(On::MergeRequest(iid), &author, &body))
}

/// Runs and removes the quick actions. It is as eager as any GitLab was: no fence hides one.
fn saved_text(state: &mut State, sent: &Value) -> Result<String, Reply> {
    let body = sent["body"].as_str().filter(|body| !body.trim().is_empty());
    let body = body.ok_or_else(|| error(400, "body is missing"))?.replace('\r', "");
    if body.chars().count() > MAX_CHARS {
        return Err(error(400, r#"400 Bad request - Note {:note=>["is too long"]}"#));
    }
    let (actions, text): (Vec<_>, Vec<_>) = body.split('\n').partition(|it| it.starts_with('/'));
    state.quick_actions.extend(actions.into_iter().map(String::from));
    Ok(text.join("\n").trim_end().to_owned())
}

fn is_in_a_diff(state: &State, iid: u64, position: &Value) -> bool {
    let version = state.merge_requests[&iid].versions.iter().find(|version| {
        position["base_sha"] == json!(version.base)
            && position["start_sha"] == version.start
            && position["head_sha"] == version.head
    });
    let files = version.map(|version| diffs(&state.repo, version)).unwrap_or_default();
    position["position_type"] == "text" && files.iter().any(|file| file.holds(position))
}

fn thread_id(first: u64) -> String {
    format!("{first:040x}")
}

fn thread(state: &State, first: u64) -> Value {
    let notes: Vec<_> = state.notes.iter().filter(|note| note.thread == first).collect();
    let position = &notes[0].position;
    let kind = match position {
        Some(_) => Some("DiffNote"),
        None => (notes.len() > 1).then_some("DiscussionNote"),
    };
    let note = |note: &&Note| {
        json!({
            "id": note.id,
            "type": kind,
            "body": note.body,
            "author": user(state, note.author),
            "created_at": timestamp(note.created),
            "updated_at": timestamp(note.updated),
            "system": note.system,
            "position": position,
            "resolvable": kind.is_some(),
            "resolved": note.resolved,
            "confidential": note.internal,
            "internal": note.internal,
        })
    };
    let notes: Vec<_> = notes.iter().map(note).collect();
    json!({ "id": thread_id(first), "individual_note": kind.is_none(), "notes": notes })
}
