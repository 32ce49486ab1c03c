//! The second half of `docs/rules.md` is made from the rules. `UPDATE_DOCS=1` writes it.

use std::fmt::Write;

use crate::rules::RuleSet;
use crate::text::shapes::{KINDS, Secrecy};

const START: &str = "<!-- From here on, this page is made from the rules: UPDATE_DOCS=1 cargo test rules_page -->\n";

fn reference() -> String {
    let rules = RuleSet::default();
    let mut page = String::from(
        "\n## The rules\n\n| Rule | Default | Category | Finds |\n|---|---|---|---|\n",
    );
    for rule in rules.rules() {
        let (id, severity) = (&rule.id, rule.severity.as_str());
        writeln!(page, "| [`{id}`](#{id}) | {severity} | {} | {} |", rule.category, rule.title)
            .unwrap();
    }
    for rule in rules.rules() {
        write!(page, "\n### {}\n\n{}\n", rule.id, rule.help()).unwrap();
    }
    page += "\n## Kinds of token\n\nAll of these are masked. A `*` marks a kind whose checksum `secret` checks.\n\n| Reported as | Kinds |\n|---|---|\n";
    for (secrecy, label) in
        [(Secrecy::Always, "critical"), (Secrecy::Often, "high"), (Secrecy::Seldom, "not reported")]
    {
        let kinds = KINDS.iter().filter(|kind| kind.secrecy == secrecy);
        let names: Vec<_> = kinds
            .map(|kind| {
                format!("{}{}", kind.name, if kind.checksum.is_some() { "\\*" } else { "" })
            })
            .collect();
        writeln!(page, "| {label} | {} |", names.join(", ")).unwrap();
    }
    page
}

#[test]
#[allow(clippy::disallowed_methods)]
fn the_rules_page_says_what_the_rules_say() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");
    let page = std::fs::read_to_string(path).unwrap();
    let (by_hand, made) = page.split_once(START).unwrap();

    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(path, format!("{by_hand}{START}{}", reference())).unwrap();
    }
    assert!(made == reference(), "docs/rules.md is stale; {START}");
}

#[test]
fn every_rule_says_what_it_finds_why_and_how_to_fix_it() {
    for rule in RuleSet::default().rules() {
        let texts = [&rule.title, &rule.finds, &rule.why, &rule.remedy];
        assert!(
            texts.iter().all(|text| !text.is_empty()) && rule.category.starts_with("CWE-"),
            "{}",
            rule.id
        );
    }
}
