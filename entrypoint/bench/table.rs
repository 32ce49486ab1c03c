//! The scores as text. Every line starts with fixed words.

use quorum::text::terminal_text;

use super::lenses::Agreement;
use super::rate::Rate;
use super::score::{Recall, Score, Scores};

const NAME_CHARS: usize = 300;

pub fn text(scores: &Scores) -> String {
    let mut lines = vec![format!(
        "Cases: {}. Trials: {}. Ranges are 95% Wilson intervals.",
        scores.cases, scores.trials
    )];
    for skipped in &scores.skipped {
        let (case, reason) = (shown(&skipped.case), shown(skipped.reason.expose()));
        lines.push(format!("Skipped {case}: {reason}"));
    }
    for score in &scores.configs {
        let models: Vec<_> = score.models.iter().map(|model| shown(model.expose())).collect();
        let models = if models.is_empty() { "rules only".into() } else { models.join(", ") };
        lines.push(format!("\nConfig: {} ({models})", shown(&score.name)));
        lines.extend(recall(score));
        lines.extend(grades(score));
        lines.extend(totals(score).iter().map(|(label, value)| format!("  {label:10}{value}")));
        lines.extend(score.lenses.iter().flat_map(|(profile, of)| lenses(profile, of)));
    }
    lines.join("\n") + "\n"
}

fn recall(score: &Score) -> Vec<String> {
    let twins = score.twins.as_ref();
    let categories = score.recall_by_category.iter().filter(|_| score.recall_by_category.len() > 1);
    let mut groups = vec![("all defects".to_owned(), score.recall.as_ref())];
    groups.extend(categories.map(|(name, of)| (format!("category {}", shown(name)), Some(of))));
    groups.extend([
        ("without a tell".to_owned(), score.recall_without_tells.as_ref()),
        ("planted twins".to_owned(), twins.map(|twins| &twins.planted)),
        ("their originals".to_owned(), twins.and_then(|twins| twins.originals.as_ref())),
    ]);
    let cells = |of: &Recall| [of.before_panel, of.after_panel, of.blocking].map(share);
    let mut rows: Vec<_> =
        groups.into_iter().filter_map(|(name, of)| Some((name, cells(of?)))).collect();
    if !rows.is_empty() {
        let heads = ["before the panel", "after the panel", "blocking"].map(String::from);
        rows.insert(0, ("Recall".to_owned(), heads));
    }
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    rows.iter().map(|(name, [a, b, c])| format!("  {name:width$}  {a:22} {b:22} {c}")).collect()
}

fn grades(score: &Score) -> Vec<String> {
    let heads =
        "  Grade       kept  blocking  on defects  on controls  older than the change  weakens";
    let rows = score.by_grade.iter().map(|row| {
        format!(
            "  {:10}{:6}{:10}{:12}{:13}{:23}{:9}",
            row.severity.map_or("none", |severity| severity.as_str()),
            row.kept,
            row.blocking,
            row.on_defects,
            row.on_controls,
            row.older_than_change,
            row.weakens
        )
    });
    (!score.by_grade.is_empty()).then(|| heads.to_owned()).into_iter().chain(rows).collect()
}

fn totals(score: &Score) -> Vec<(&'static str, String)> {
    let Score { gaps, usage, time, reviews, .. } = score;
    let mut rows = Vec::new();
    if let Some(twins) = &score.twins {
        rows.push(("Twins", format!("reviews with a flag: {}", share(twins.flagged))));
    }
    if let Some(of) = &score.controls {
        let (proposed, kept, blocking) =
            (of.proposed_findings, of.kept_findings, of.blocking_findings);
        rows.extend([
            (
                "Controls",
                format!("findings: {proposed} proposed, {kept} kept, {blocking} blocking"),
            ),
            ("", format!("reviews with a kept finding: {}", share(of.reviews_with_kept))),
            ("", format!("controls blocked: {}", share(of.reviews_blocked))),
        ]);
    }
    let unreviewed = Some((&"unreviewed", &gaps.unreviewed_findings)).filter(|(_, n)| **n > 0);
    let reasons = gaps.by_reason.iter().chain(unreviewed);
    let reasons: String = reasons.map(|(reason, count)| format!("; {reason}: {count}")).collect();
    let tokens = format!(
        "{} in ({} cached), {} out; calls: {}",
        usage.input_tokens, usage.cached_tokens, usage.output_tokens, usage.calls
    );
    let cost = match usage.cost_usd {
        Some(cost) => format!("{cost:.4} USD, {:.4} a review", cost / *reviews as f64),
        None if usage.calls == 0 => "none".into(),
        None if usage.input_tokens == 0 => "unknown, since no call reported its tokens".into(),
        None => "unknown; give the provider a price to see it".into(),
    };
    let [total, median, longest] =
        [time.total_ms, time.median_ms, time.longest_ms].map(|ms| ms as f64 / 1000.0);
    rows.extend([
        ("Gaps", format!("in {} of {reviews} reviews{reasons}", gaps.reviews_with_gaps)),
        ("Tokens", tokens),
        ("Cost", cost),
        ("Time", format!("{total:.1} s; median {median:.1} s, longest {longest:.1} s")),
    ]);
    rows
}

fn lenses(profile: &str, of: &Agreement) -> Vec<String> {
    let number = |value: Option<f64>| value.map_or("unknown".into(), |value| format!("{value:.2}"));
    let mut lines = vec![format!(
        "  Lenses    of {}: all erred on {} of {} labelled findings; effective votes: {}",
        shown(profile),
        of.all_erred,
        of.findings,
        number(of.effective_votes)
    )];
    let errors: Vec<_> = of.errors.iter().map(|(id, n)| format!("{} {n}", shown(id))).collect();
    lines.push(format!("{:12}errors: {}", "", errors.join(", ")));
    lines.extend(of.pairs.iter().map(|pair| {
        format!(
            "{:12}both {} and {}: {} ({:.1} by chance), correlation {}",
            "",
            shown(&pair.lenses[0]),
            shown(&pair.lenses[1]),
            pair.both_erred,
            pair.expected_if_independent,
            number(pair.correlation)
        )
    }));
    lines
}

fn share(Rate { count, of, rate, low, high }: Rate) -> String {
    let [rate, low, high] = [rate, low, high].map(|share| share * 100.0);
    format!("{count}/{of} {rate:.0}% ({low:.0}-{high:.0})")
}

fn shown(name: &str) -> String {
    terminal_text(&name.into(), NAME_CHARS)
}
