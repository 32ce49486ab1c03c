//! Saved state, commands and the comment plan, over many pushes to a pull request held in memory.

mod blockers;
mod carry;
mod commands;
mod dismissals;
mod plan;
mod properties;
mod pull;
mod script;
mod state;

use pull::{Pull, Run};
use script::Script;

const FILE: &str = "src/accounts.py";
/// What the scripted finder reports. No rule knows it.
const FLAW: &str = "load_any(";
const SOUND: &str = "\
def show(request):
    log(request)
    count(request)
    key = request.args[\"id\"]
    account = load_own(request.user, key)
    touch(account)
    return render(account)


def close(request):
    return end(request.session)
";
/// A syntax rule sees this, and only the panel's votes make it block.
const QUERY: &str = "\
def find(cursor, name):
    cursor.execute(\"SELECT * FROM users WHERE name = '\" + name + \"'\")
    return cursor.fetchone()
";

fn flawed() -> String {
    SOUND.replace("load_own(request.user, ", FLAW)
}

/// A pull request whose first review blocked on [`FLAW`], and that finding's id.
fn blocked(key: Option<&'static str>) -> (Pull, String) {
    let mut pull = Pull::new(&[(FILE, SOUND)]);
    pull.key = key;
    let id = pull.push(FILE, &flawed()).review(Script::finding(FLAW)).exits(1).id();
    (pull, id)
}

const KEY: Option<&str> = Some("a-long-random-state-key");
