use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::case::run;
use crate::diff::Diff;
use crate::rules::RuleSet;
use crate::test_support::diffs::{change, hunks_of};
use crate::test_support::tokens::{alphanumeric, github_token, password, private_key};
use crate::text::shapes::{KINDS, Secrecy, find, mask};
use crate::text::{MASK, Redactor};
use crate::{Change, Reviewer, Settings};

fn is_well_formed(token: &str) -> bool {
    find(token).next().unwrap().well_formed
}

fn redactor_after(diff: &Diff) -> Redactor {
    let reviewer = Reviewer::new(Settings::default()).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    runtime.block_on(reviewer.report(&Change::new(diff.clone()), &Default::default())).redactor
}

#[test]
fn inert_output_a_token_of_every_kind_is_masked_and_at_least_forty_kinds_block() {
    let (rules, mut runner, mut blocking) = (RuleSet::default(), TestRunner::deterministic(), 0);
    for kind in KINDS {
        let tails = proptest::string::bytes_regex(&format!("(?-u){}", kind.tail)).unwrap();
        let mut blocks = false;
        for prefix in kind.prefixes {
            let tail = String::from_utf8(tails.new_tree(&mut runner).unwrap().current()).unwrap();
            let line = format!("x('{prefix}{tail}');");

            assert_eq!(mask(&line), format!("x('{MASK}');"), "{}", kind.name);
            let found = run(&rules, &change("a.txt", None, Some(&line))).outcome.findings;
            blocks |= found.iter().any(|finding| finding.blocks());
        }
        assert!(
            kind.checksum.is_some() || blocks == (kind.secrecy == Secrecy::Always),
            "{}",
            kind.name
        );
        blocking += usize::from(blocks);
    }
    assert!(blocking >= 40, "{blocking}");
}

#[test]
fn a_checksum_holds_for_a_token_and_fails_after_one_changed_character() {
    // The sums come from Python's zlib.
    let tokens = [
        ["npm", "_", "q8Zt3LmW0xRb7YcKd2VnHs5GjP9fUa", "0rHWUo"],
        ["glsa", "_", "q8Zt3LmW0xRb7YcKd2VnHs5GjP9fUa4e", "_090db363"],
        ["glpat", "-", "q8Zt3LmW0xRb7YcKd2VnHs5GjP9fUa4e", ".01.0w03cnt46"],
    ];
    for token in tokens.map(|parts| parts.concat()) {
        assert!(is_well_formed(&token), "{token}");
        assert!(!is_well_formed(&token.replace("q8Z", "q8Y")), "{token}");
    }
}

#[test]
fn a_token_is_masked_after_an_escape_and_with_a_wrong_checksum_or_length() {
    let key = format!("{}Q7ZT3LMW2XRB6YCK", "AKIA");

    assert_eq!(mask(&format!("a\\n{key} b%3D{key}")), format!("a\\n{MASK} b%3D{MASK}"));
    assert_eq!(mask(&format!("x{}_{}.txt", "ghp", alphanumeric(40, 1))), format!("x{MASK}.txt"));
}

#[test]
fn no_code_hides_behind_a_mask() {
    let (token, key) = (github_token(1), private_key(1));
    let code = "os.system(request.args['command'])";
    let text = format!(
        "{}\n{}\n{code}\n{}\npassword = \"{code}\"\n{token};{code}\n",
        key[0], key[1], key[9]
    );

    let masked = redactor_after(&change("a.txt", None, Some(&text))).mask(&text).into_owned();

    assert_eq!(masked.matches(code).count(), 3, "{masked}");
    assert_eq!(masked.lines().count(), text.lines().count());
}

#[test]
fn inert_output_keys_and_passwords_are_masked_on_removed_and_unchanged_lines_too() {
    let (key, password) = (private_key(2), password(3));
    let secrets = format!("{}\npassword = '{password}'\n", key.join("\n"));
    let removed = change("a.txt", Some(&secrets), Some("gone\n"));
    let beside = change("a.txt", Some(&secrets), Some(&format!("{secrets}more\n")));

    for diff in [hunks_of(&removed), removed, hunks_of(&beside), beside] {
        let redactor = redactor_after(&diff);

        assert_eq!(redactor.mask(&key[8]), MASK);
        assert_eq!(redactor.mask(&password), MASK);
    }
}

#[test]
fn inert_output_a_plain_password_in_a_credential_file_is_masked() {
    let files =
        [(".env", "DB_PASSWORD=swordfish99"), (".netrc", "machine a login b password swordfish99")];
    for (path, line) in files {
        assert_eq!(
            redactor_after(&change(path, None, Some(line))).mask("swordfish99"),
            MASK,
            "{path}"
        );
    }
}
