//! Every changed line starts out owed to the rules and to each profile. What is still owed at
//! the end is a gap, so a path that forgets a file fails closed.

use std::collections::HashSet;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Gap, GapReason};
use crate::diff::{Body, Diff, FileDiff, FileIndex, LineKind};
use crate::text::Untrusted;

/// What became of a file.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    Reviewed,
    RulesOnly,
    Excluded,
    Binary,
    NoContent,
    Carried,
    Gap,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Reviewed => "reviewed",
            Self::RulesOnly => "rules-only",
            Self::Excluded => "excluded",
            Self::Binary => "binary",
            Self::NoContent => "no-content",
            Self::Carried => "carried",
            Self::Gap => "gap",
        }
    }
}

/// One file section of the diff.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Coverage {
    pub file: Untrusted,
    pub status: Status,
    pub added: usize,
    pub removed: usize,
}

#[derive(Clone, Debug)]
pub enum Owner {
    Rules,
    Profile { id: Untrusted, gating: bool },
}

/// Ordered so that a file's status follows the greatest one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Settlement {
    #[default]
    NotApplicable,
    Carried,
    Reviewed,
}

/// What one owner has done with each file.
pub struct Ledger<'a> {
    diff: &'a Diff,
    owner: Owner,
    accounts: Vec<Account>,
    gaps: Vec<Gap>,
    known: HashSet<(Option<FileIndex>, GapReason)>,
}

#[derive(Clone, Default)]
struct Account {
    settled: Vec<Range<usize>>,
    best: Settlement,
    unread: bool,
    excluded: bool,
}

impl<'a> Ledger<'a> {
    pub fn new(diff: &'a Diff, owner: Owner) -> Self {
        let accounts = vec![Account::default(); diff.files().len()];
        Self { diff, owner, accounts, gaps: Vec::new(), known: HashSet::new() }
    }

    /// Settles the lines at these positions.
    pub fn settle(&mut self, file: FileIndex, lines: Range<usize>, how: Settlement) {
        let account = &mut self.accounts[file];
        account.settled.push(lines);
        account.best = account.best.max(how);
    }

    pub fn settle_file(&mut self, file: FileIndex, how: Settlement) {
        self.settle(file, 0..self.diff.files()[file].line_count(), how);
    }

    /// Lists the file as excluded. Its lines are still owed, since the rules read it anyway.
    pub fn exclude(&mut self, file: FileIndex) {
        self.accounts[file].excluded = true;
    }

    /// Some of the file was not read.
    pub fn unread(&mut self, file: FileIndex, reason: GapReason, detail: Untrusted) {
        self.accounts[file].unread = true;
        if self.known.insert((Some(file), reason)) {
            self.gap(Some(file), reason, detail);
        }
    }

    /// Something else was left undone, such as a vote.
    pub fn gap(&mut self, file: Option<FileIndex>, reason: GapReason, detail: Untrusted) {
        let profile = match &self.owner {
            Owner::Rules => None,
            Owner::Profile { id, .. } => Some(id.clone()),
        };
        let file = file.map(|file| self.diff.files()[file].path().clone());
        self.gaps.push(Gap { profile, reason, file, detail });
    }

    /// Turns what is still owed into gaps, and gives every file its status.
    pub fn close(diff: &Diff, mut ledgers: Vec<Ledger<'_>>) -> (Vec<Coverage>, Vec<Gap>) {
        ledgers.iter_mut().for_each(Ledger::call_in_debts);
        let coverage = diff.files().iter().enumerate().map(|(index, file)| Coverage {
            file: file.path().clone(),
            status: status(file, index, &ledgers),
            added: file.added().count(),
            removed: file.removed().count(),
        });
        (coverage.collect(), ledgers.into_iter().flat_map(|ledger| ledger.gaps).collect())
    }

    fn call_in_debts(&mut self) {
        for (index, file) in self.diff.files().iter().enumerate() {
            let account = &mut self.accounts[index];
            // Bytes that never arrived are one gap, the rules', not one for every owner.
            let owes_bytes = matches!(self.owner, Owner::Rules) && !account.excluded;
            let (reason, detail) = match file.body() {
                Body::Unreadable(why) if owes_bytes => (GapReason::FileUnreadable, why.clone()),
                Body::TooLarge(why) if owes_bytes => (GapReason::RequestTooLarge, why.clone()),
                _ if !account.unread && account.owes(file) => {
                    (GapReason::FileUnreadable, "changed lines were left unread".into())
                }
                _ => continue,
            };
            self.unread(index, reason, detail);
        }
    }
}

impl Account {
    fn owes(&mut self, file: &FileDiff) -> bool {
        self.settled.sort_by_key(|lines| lines.start);
        let changed =
            |mut lines: Range<usize>| lines.any(|at| file.line(at).kind != LineKind::Context);
        let mut reached = 0;
        for lines in &self.settled {
            if changed(reached..lines.start) {
                return true;
            }
            reached = reached.max(lines.end);
        }
        changed(reached..file.line_count())
    }
}

fn status(file: &FileDiff, index: FileIndex, ledgers: &[Ledger<'_>]) -> Status {
    let mut best = Settlement::NotApplicable;
    let mut missed = false;
    for ledger in ledgers {
        let account = &ledger.accounts[index];
        match ledger.owner {
            Owner::Profile { gating: false, .. } if account.unread => missed = true,
            _ if account.unread => return Status::Gap,
            Owner::Rules => {}
            Owner::Profile { .. } => best = best.max(account.best),
        }
    }
    match (best, file.body()) {
        _ if ledgers.iter().any(|ledger| ledger.accounts[index].excluded) => Status::Excluded,
        (_, Body::Binary) => Status::Binary,
        (_, Body::NoContent) => Status::NoContent,
        (Settlement::Reviewed, _) => Status::Reviewed,
        (Settlement::Carried, _) => Status::Carried,
        _ if missed => Status::Gap,
        _ => Status::RulesOnly,
    }
}
