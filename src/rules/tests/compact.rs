use super::cases::lockfiles::SAMPLES;
use crate::rules::compact_lockfile;
use crate::test_support::diffs::{change, hunks_of};

fn compact(path: &str, old: &str, new: &str) -> Option<Vec<String>> {
    let records = compact_lockfile(&change(path, Some(old), Some(new)).files()[0])?;
    Some(records.into_iter().map(|(_, record)| record).collect())
}

#[test]
fn an_upgrade_is_one_line_that_names_both_versions_and_no_whole_hash() {
    for sample in &SAMPLES {
        let records = compact(sample.path, &sample.text(), &sample.upgraded()).unwrap();

        let [record] = &records[..] else { panic!("{records:?}") };
        assert!(
            record.contains("pad") && record.contains("1.0.0") && record.contains("1.1.0"),
            "{record}"
        );
        assert!(
            record.split(|c: char| !c.is_alphanumeric()).all(|word| word.len() < 40),
            "{record}"
        );
    }
}

#[test]
fn no_silent_gap_a_word_put_anywhere_in_a_lock_file_is_in_its_compact_form_or_there_is_none() {
    for sample in &SAMPLES {
        let (old, new) = (sample.text(), sample.upgraded());
        for at in (0..=new.len()).step_by(3) {
            let planted = format!("{}planted{}", &new[..at], &new[at..]);
            // The rest of a file's name, after the package's own name and version, picks a platform.
            let is_platform = new[..at].rsplit(['/', '"']).next().unwrap().starts_with("pad-1.1.0");

            let records = compact(sample.path, &old, &planted);

            assert!(
                is_platform || records.is_none_or(|records| records.concat().contains("planted")),
                "{planted}"
            );
        }
    }
}

#[test]
fn hunks_alone_and_a_file_that_does_not_parse_have_no_compact_form() {
    let npm = &SAMPLES[0];
    let diff = change(npm.path, Some(&npm.text()), Some(&npm.upgraded()));

    assert_eq!(compact_lockfile(&hunks_of(&diff).files()[0]), None);
    assert_eq!(compact(npm.path, &npm.text(), npm.upgraded().trim_end_matches('}')), None);
}
