//! A finding's evidence as numbered lines. A saved result may hold anything, so nothing is assumed.

use crate::diff::Side;
use crate::report::Entry;

pub(super) struct EvidenceLine<'e> {
    pub sign: char,
    /// In the file of the finding's side. `None` for a line that only the other side has.
    pub number: Option<u32>,
    pub text: &'e str,
    pub cited: bool,
}

pub(super) fn rows(entry: &Entry) -> Vec<EvidenceLine<'_>> {
    let Some(line) = entry.line.filter(|_| !entry.evidence.is_empty()) else { return Vec::new() };
    let other_side = if entry.side == Side::New { '-' } else { '+' };
    let lines = entry.evidence.expose().split('\n').map(|line| match line.chars().next() {
        Some(sign @ ('+' | '-' | ' ')) => (sign, line[1..].trim_end_matches('\r')),
        _ => (' ', line),
    });
    let before = lines.clone().take(entry.evidence_line).filter(|(sign, _)| *sign != other_side);
    let mut numbers = line.saturating_sub(before.count() as u32)..=u32::MAX;
    let row = |(at, (sign, text))| {
        let number = if sign == other_side { None } else { numbers.next() };
        EvidenceLine { sign, number, text, cited: at == entry.evidence_line }
    };
    lines.enumerate().map(row).collect()
}
