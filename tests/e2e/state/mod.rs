//! What a pull request remembers from one push to the next, on both forges.

mod commands;
mod pull;
mod pushes;

use pull::{OPENER, on_each_forge};

use crate::github::{ACCOUNTS, FLAW, SOUND, flawed};
use crate::support::model::{Answer, FakeModel, Stage, finding};

/// What a finder that finds nothing looks for.
const NOTHING: &str = "no line holds this";

/// Its finder reports `needle`. A voter keeps a claim unless the request holds `defence`.
fn convinced_by(needle: &'static str, defence: &'static str) -> FakeModel {
    FakeModel::start(move |call| match call.stage {
        Stage::Voter(_) => {
            Answer::vote(!call.user.contains(defence) && !call.system.contains(defence))
        }
        _ => call.reporting(needle),
    })
}
