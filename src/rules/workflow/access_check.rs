//! Steps that stop a job for a user without access to the repository.

use crate::rules::data::DataNode;

/// The ways to ask GitHub about a user's access, in lower case.
const LOOKUPS: [&str; 4] = [
    "getcollaboratorpermissionlevel(",
    "checkcollaborator(",
    "/collaborators/",
    "getmembershipforuser",
];
const FAILURES: [&str; 4] = ["exit 1", "exit(1)", "setfailed(", "throw "];
/// Inputs by which an action is told what access to demand.
const LEVEL_INPUTS: [&str; 4] = ["require", "permission", "required-permission", "required-level"];

/// Whether one of the `earlier` steps always looks up the user's access, and the answer can fail the
/// job or is needed by one of the `conditions` under which the head is run.
pub(super) fn stops_strangers(earlier: &[DataNode<'_>], conditions: &[&str]) -> bool {
    let failing = earlier.iter().filter(|&&step| fails(step) && !ignores_failure(step));
    let conditions_of_failing: Vec<_> = failing.filter_map(|step| step.text_of("if")).collect();
    earlier.iter().filter(|&&step| always_runs(step)).any(|&step| {
        let action = step.text_of("uses").unwrap_or_default().to_ascii_lowercase();
        let is_permission_action = action.contains("permission");
        let demands_a_level = step
            .get("with")
            .is_some_and(|with| LEVEL_INPUTS.iter().any(|input| with.get(input).is_some()));
        let looks_up = code(step).iter().any(|line| asks_for_access(line));
        let stops = (looks_up && fails(step)) || (is_permission_action && demands_a_level);
        let is_consulted = |id: &str| {
            // A lookup that fails unnoticed sets no outputs.
            let field = if ignores_failure(step) { "outcome" } else { "" };
            let answer = format!("steps.{id}.{field}");
            // Any other operand could let the head run, or skip the step that fails.
            let decides = |condition: &str, operator: &str| {
                condition.split(operator).all(|operand| operand.contains(&answer))
            };
            conditions.iter().any(|condition| decides(condition, "||"))
                || conditions_of_failing.iter().any(|condition| decides(condition, "&&"))
        };
        (stops && !ignores_failure(step))
            || ((looks_up || is_permission_action) && step.text_of("id").is_some_and(is_consulted))
    })
}

fn always_runs(step: DataNode<'_>) -> bool {
    step.get("if").is_none_or(|condition| {
        let condition = condition.as_str().unwrap_or_default().replace(['$', '{', '}', ' '], "");
        matches!(&*condition, "true" | "always()" | "success()" | "!cancelled()")
    })
}

fn ignores_failure(step: DataNode<'_>) -> bool {
    step.get("continue-on-error").is_some_and(|value| value.as_str() != Some("false"))
}

fn fails(step: DataNode<'_>) -> bool {
    code(step).iter().any(|line| FAILURES.iter().any(|failure| line.contains(failure)))
}

/// A line that only prints a lookup, or that names a fixed account, says nothing about the author.
fn asks_for_access(line: &str) -> bool {
    let only_prints = line.starts_with("echo ") && !line.contains("$(");
    let names_account = line
        .split_once("/collaborators/")
        .is_some_and(|(_, it)| it.starts_with(char::is_alphanumeric));
    LOOKUPS.iter().any(|lookup| line.contains(lookup)) && !only_prints && !names_account
}

/// The lines of the step's script in lower case, without its comments.
fn code(step: DataNode<'_>) -> Vec<String> {
    let script = step.text_of("run").or_else(|| step.get("with")?.text_of("script"));
    let lines = script.unwrap_or_default().lines().map(str::trim_start);
    let code = lines.filter(|line| !line.starts_with('#') && !line.starts_with("//"));
    code.map(str::to_ascii_lowercase).collect()
}
