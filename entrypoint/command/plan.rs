//! What `--dry-run` prints on a terminal. Numbers stand first, so no path starts a line.

use quorum::panel::Plan;
use quorum::text::terminal_text;

pub fn text(plan: &Plan) -> String {
    let mut text = String::new();
    for file in &plan.files {
        let (added, removed) = (format!("+{}", file.added), format!("-{}", file.removed));
        let path = terminal_text(&file.file, 500);
        text += &format!("{added:>7} {removed:>7}  {:10}  {path}\n", file.status.as_str());
    }
    text += &format!("\nFiles:   {}\nParts:   {}\n", plan.files.len(), plan.parts);
    text += &format!(
        "Calls:   {} if nothing is found, {} at most\nTokens:  {} at most (maxReviewTokens is {})\n",
        plan.least_calls, plan.most_calls, plan.most_tokens, plan.max_review_tokens
    );
    text + &match plan.most_cost_usd {
        Some(cost) => format!("Cost:    {cost:.2} USD at most\n"),
        None if plan.most_calls == 0 => "Cost:    none\n".into(),
        None => "Cost:    unknown; give the provider a price to see it\n".into(),
    }
}
