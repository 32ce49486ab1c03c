//! Whatever is read as a diff has lines that can be found again and anchored.
#![no_main]

use quorum::Diff;
use quorum::diff::LineKind;
use quorum::text::{Audience, Redactor};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(diff) = Diff::parse(bytes) else { return };
    for (index, file) in diff.files().iter().enumerate() {
        diff.anchor_file(index);
        for (at, line) in file.lines() {
            let found = match line.kind {
                LineKind::Removed => file.position_of_old(line.old),
                _ => file.position_of_new(line.new),
            };
            assert_eq!(found, Some(at));
            let anchor = diff.anchor_line(index, at, bytes.len());
            assert!(
                anchor.evidence(&Redactor::default(), Audience::Output).chars().count() <= 2000
            );
        }
    }
});
