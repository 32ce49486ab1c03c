//! What `--dry-run` prints on a terminal. Numbers stand first, so no path starts a line.

use quorum::panel::ReviewPlan;
use quorum::text::terminal_text;

pub fn text(plan: &ReviewPlan) -> String {
    let mut text = String::new();
    for file in &plan.files {
        let (added, removed) = (format!("+{}", file.added), format!("-{}", file.removed));
        let path = terminal_text(&file.file, 500);
        text += &format!("{added:>7} {removed:>7}  {:10}  {path}\n", file.status.as_str());
    }
    text += &format!("\nFiles:   {}\nParts:   {}\n", plan.files.len(), plan.parts);
    text += &match (plan.base_cost_usd, plan.most_cost_usd) {
        (base, Some(most)) => format!(
            "Cost:    about {} if nothing is found, and about {} more for each finding\n         \
             A model that thinks costs more. The limits allow {most:.2} USD at most.\n",
            dollars(base),
            dollars(plan.finding_cost_usd)
        ),
        _ if plan.most_calls == 0 => "Cost:    none\n".into(),
        _ => "Cost:    unknown; give the provider a price to see it\n".into(),
    };
    text + &format!(
        "Calls:   {} if nothing is found, {} at most\nTokens:  {} at most (maxReviewTokens is {})\n",
        plan.least_calls, plan.most_calls, plan.most_tokens, plan.max_review_tokens
    )
}

/// Rounded up to a cent, so that a small review does not read as free.
fn dollars(cost: Option<f64>) -> String {
    format!("{:.2} USD", (cost.unwrap_or_default() * 100.0).ceil() / 100.0)
}
