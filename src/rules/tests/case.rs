//! A case is one changed file, written as a diff of all its lines: ` ` is unchanged, `-` removed,
//! `+` added, and `!` added and reported. A case without ` ` or `-` lines is a new file.

use crate::diff::{Diff, Mode};
use crate::report::{Gap, Ledger, LedgerOwner, Severity};
use crate::rules::RuleSet;
use crate::rules::run::RulesOutcome;
use crate::syntax::Parsed;
use crate::test_support::diffs::{hunks_of, snapshot};
use crate::text::Globs;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    Fires,
    NearMiss,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiffForm {
    Whole,
    Hunks,
    WithCrlfAndBom,
}

pub struct Case {
    pub rule: &'static str,
    pub expect: Expect,
    pub path: String,
    lines: Vec<(char, String)>,
    mode: Mode,
    severity: Option<Severity>,
    others: Vec<&'static str>,
    needs_whole_file: bool,
}

/// With no `!` line, the finding is about the whole file.
pub fn fires(rule: &'static str, path: &str, lines: &str) -> Case {
    let lines = lines.strip_prefix('\n').unwrap_or(lines).lines();
    let lines = lines
        .map(|line| (line.chars().next().unwrap_or(' '), line.get(1..).unwrap_or("").to_owned()));
    Case {
        rule,
        expect: Expect::Fires,
        path: path.to_owned(),
        lines: lines.collect(),
        mode: Mode::Regular,
        severity: None,
        others: Vec::new(),
        needs_whole_file: false,
    }
}

pub fn near_miss(rule: &'static str, path: &str, lines: &str) -> Case {
    Case { expect: Expect::NearMiss, ..fires(rule, path, lines) }
}

impl Case {
    /// Where it is not the rule's default.
    pub fn at(self, severity: Severity) -> Self {
        Self { severity: Some(severity), ..self }
    }

    /// Another rule that rightly fires too.
    pub fn also(mut self, rule: &'static str) -> Self {
        self.others.push(rule);
        self
    }

    pub fn mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// The hunks do not show enough.
    pub fn needs_whole_file(self) -> Self {
        Self { needs_whole_file: true, ..self }
    }

    pub fn is_text(&self) -> bool {
        self.mode != Mode::Symlink && !self.after().contains('\0')
    }

    pub fn after(&self) -> String {
        self.side(" +!")
    }

    pub fn diff(&self) -> Diff {
        self.saved_as(str::to_owned)
    }

    pub fn check(&self, rules: &RuleSet, form: DiffForm) -> Result<(), String> {
        let diff = match form {
            DiffForm::Hunks if !self.needs_whole_file => hunks_of(&self.diff()),
            DiffForm::WithCrlfAndBom if self.is_text() => {
                self.saved_as(|text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")))
            }
            _ => self.diff(),
        };
        let Ran { outcome, gaps } = run(rules, &diff);
        let mut found: Vec<_> = outcome
            .findings
            .iter()
            .map(|finding| {
                let hit = finding.rule().unwrap();
                (hit.rule.expose(), finding.anchor.line(), hit.severity)
            })
            .collect();
        found.sort();
        let all_found =
            self.others.iter().all(|other| found.iter().any(|(rule, ..)| rule == other));
        found.retain(|(rule, ..)| !self.others.contains(rule));
        let expected = self.expected(rules);
        let compiled = diff.files().iter().filter(|file| file.adds_binary_code()).count();
        if found == expected && all_found && gaps.len() == compiled {
            return Ok(());
        }
        let gaps: Vec<_> = gaps.iter().map(|gap| gap.detail.expose()).collect();
        let (path, others, text) = (&self.path, &self.others, self.after());
        Err(format!(
            "{path}, {form:?}: expected {expected:?} and {others:?}, found {found:?}, gaps {gaps:?}\n{text}"
        ))
    }

    fn expected(&self, rules: &RuleSet) -> Vec<(&str, Option<u32>, Severity)> {
        let new_lines = (1..).zip(self.lines.iter().filter(|(sign, _)| *sign != '-'));
        let mut lines: Vec<_> =
            new_lines.filter(|(_, (sign, _))| *sign == '!').map(|(n, _)| Some(n)).collect();
        if lines.is_empty() && self.expect == Expect::Fires {
            lines.push(None);
        }
        let severity = self.severity.or(rules.severity(self.rule)).unwrap();
        lines.into_iter().map(|line| (self.rule, line, severity)).collect()
    }

    fn side(&self, signs: &str) -> String {
        let lines = self.lines.iter().filter(|(sign, _)| signs.contains(*sign));
        let text: String = lines.map(|(_, line)| format!("{line}\n")).collect();
        if self.mode == Mode::Symlink { text.trim_end().to_owned() } else { text }
    }

    fn saved_as(&self, save: impl Fn(&str) -> String) -> Diff {
        let side = |text: String| {
            (!text.is_empty()).then(|| snapshot(&self.path, self.mode, &save(&text)))
        };
        Diff::compare(vec![(side(self.side(" -")), side(self.after()))], &Globs::default())
    }
}

pub struct Ran {
    pub outcome: RulesOutcome,
    pub gaps: Vec<Gap>,
}

pub fn run(rules: &RuleSet, diff: &Diff) -> Ran {
    let mut ledger = Ledger::new(diff, LedgerOwner::Rules);
    let outcome = rules.run(diff, &Parsed::default(), &mut ledger);
    Ran { outcome, gaps: Ledger::close(diff, vec![ledger]).1 }
}
