//! What the masks let through to the finder, for any change.

use std::sync::{Arc, Mutex};

use base64::Engine;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quorum::{
    Change, Diff, Failure, Model, Prompt, Provider, Record, Reply, Reviewer, Settings, async_trait,
};

use crate::tokens::{alphanumeric, drawn_from, private_key};

#[derive(Default)]
struct Listener(Mutex<String>);

#[async_trait]
impl Model for Listener {
    async fn complete(&self, prompt: &Prompt) -> Result<Reply, Failure> {
        self.0.lock().unwrap().push_str(prompt.user());
        Ok(Reply::new(r#"{"findings": []}"#))
    }
}

/// One reviewer, which may be used for several changes.
struct Setup(Arc<Listener>, Reviewer);

impl Setup {
    fn new() -> Self {
        let listener = Arc::new(Listener::default());
        let provider = Provider::new("listener", listener.clone(), 200_000);
        Self(listener, Reviewer::new(Settings::default().with_provider(provider)).unwrap())
    }

    /// The result, and all that the model was sent.
    fn review(&self, files: &[(&str, &str)]) -> (Record, String) {
        let section = |(path, text): &(&str, &str)| {
            let lines: String = text.lines().map(|line| format!("+{line}\n")).collect();
            format!("--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{} @@\n{lines}", text.lines().count())
        };
        self.review_diff(&files.iter().map(section).collect::<String>())
    }

    fn review_diff(&self, diff: &str) -> (Record, String) {
        let diff = Diff::parse(diff.as_bytes()).unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let record = runtime.block_on(self.1.review(&Change::new(diff)));
        (record, std::mem::take(&mut self.0.0.lock().unwrap()))
    }
}

/// Names and calls, joined by operators with no space between them.
fn code() -> impl Strategy<Value = String> {
    let names = [
        "user.role",
        "None",
        "is_admin2",
        "getUserById",
        "os.system(cmd)",
        "sha256",
        "cp",
        "IFS",
        "eval(x)",
        "a[0]",
    ];
    let operators = ["!=", "&&", "+", "-", "/", ".", "=", "$", "|", ";", ",", "*", "%", "^"];
    let piece = (prop::sample::select(operators.to_vec()), prop::sample::select(names.to_vec()));
    prop::collection::vec(piece, 1..6)
        .prop_map(|pieces| pieces.into_iter().flat_map(<[_; 2]>::from).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_silent_gap_code_reaches_the_finder_whatever_the_other_files_hold(
        code in code(),
        seed in 0..1000u64,
        decoy_file in prop::sample::select(vec![".npmrc", ".env", ".netrc", "a.pem", "a.yml"]),
    ) {
        let (random, key) = (alphanumeric(36, seed), private_key(seed));
        let decoys = [
            format!("token=x{code}"),
            format!("password = \"{random}{code}\""),
            format!("machine a password x{code}"),
            format!("https://a:{random}{code}@b"),
            format!("{}\n{}\nx{code}\n{}", key[0], key[1], key[9]),
        ];
        let source = format!("x{code}\ntoken={random}{code}");

        let (_, sent) = Setup::new().review(&[(decoy_file, &decoys.join("\n")), ("z.py", &source)]);

        let shown = sent.split_once("file: z.py").unwrap().1;
        prop_assert!(shown.contains(&format!("1 +x{code}\n")), "{}", shown);
        prop_assert!(shown.contains(&format!("2 +token=[redacted]{code}\n")) || shown.contains(&random), "{}", shown);
    }
}

#[test]
fn one_change_masks_nothing_in_the_next_review_of_the_same_reviewer() {
    let (setup, name) = (Setup::new(), format!("f{}", alphanumeric(30, 1)));

    let (_, first) = setup.review(&[("a.py", &format!("token = '{name}'"))]);
    let (_, second) = setup.review(&[("b.py", &format!("{name}()"))]);

    assert_eq!((first.contains(&name), second.contains(&name)), (false, true));
}

#[test]
fn inert_output_nearly_every_generated_password_with_marks_is_reported_and_masked() {
    let letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    let alphabet = format!("{letters}!@#$%^&*()[]{{}}<>-_=+;,./?");
    let setup = Setup::new();
    for batch in 0..4 {
        let secrets: Vec<_> = (batch * 100..batch * 100 + 100)
            .map(|seed| {
                drawn_from("$%/.@aK7", 1, seed)
                    + &drawn_from(&alphabet, 15 + seed as usize % 17, seed + 999)
            })
            .collect();
        let lines = secrets.iter().map(|secret| format!("dbPass = \"{secret}\"\n"));

        let (record, sent) = setup.review(&[("a.py", &lines.collect::<String>())]);

        assert!(record.kept.len() >= 97, "{}", record.kept.len());
        let json = serde_json::to_string(&record).unwrap();
        for secret in record.kept.iter().map(|entry| &secrets[entry.line.unwrap() as usize - 1]) {
            assert!(!sent.contains(secret) && !json.contains(secret), "{secret}");
        }
    }
}

#[test]
fn inert_output_a_key_in_base64_blocks_and_is_masked_on_one_line_or_wrapped() {
    let encoded = base64::engine::general_purpose::STANDARD.encode(private_key(2).join("\n"));
    let wrapped = encoded
        .as_bytes()
        .chunks(76)
        .map(|line| format!("\n    {}", str::from_utf8(line).unwrap()));
    for text in [
        format!("tls.key: {encoded}"),
        format!("KEY={encoded}"),
        format!("tls.key: |{}", wrapped.collect::<String>()),
    ] {
        let (record, sent) = Setup::new().review(&[("secret.yaml", &text)]);

        let everything = sent + &serde_json::to_string(&record).unwrap();
        assert_eq!(record.exit_code, 1, "{text}");
        assert!((0..7).all(|line| !everything.contains(&encoded[76 * line + 50..][..16])));
    }
}

#[test]
fn no_silent_gap_no_mask_without_a_finding_hides_a_name_or_the_code_in_a_literal() {
    let old = alphanumeric(20, 3);
    let added = [
        "u.isOAuth2IDOk = true;".to_owned(),
        "if (token) eval(\"req.u.isAdmin=!0;a1.b2=c3\");".into(),
        format!("connect(\"{old}\");"),
    ];
    let diff = format!(
        "--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,3 @@\n-password: isOAuth2IDOk\n-token: {old}\n+{}\n",
        added.join("\n+")
    );

    let (_, sent) = Setup::new().review_diff(&diff);

    assert!(sent.contains(&added[0]) && sent.contains("req.u.isAdmin=!0") && !sent.contains(&old));
}

#[test]
fn no_silent_gap_quotes_in_a_comment_a_pattern_or_a_template_hide_no_code() {
    for line in [
        "/* password='*/VALUE=user.wipe=true;/*' */",
        "/password='/;VALUE=wipe(x);/'/",
        "password: \"VALUE<%=wipe%>\"",
        "my $password = \"VALUE@{[wipe]}\";",
        "echo '\ntoken='VALUE;wipe<U2;#'",
    ] {
        let value = alphanumeric(14, 3);

        let (_, sent) = Setup::new().review(&[("a.txt", &line.replace("VALUE", &value))]);

        assert!(sent.contains("wipe") && !sent.contains(&value), "{sent}");
    }
}

#[test]
fn no_silent_gap_the_pattern_that_checks_a_password_is_not_masked() {
    let pattern = r#"PASSWORD_RE = re.compile(r"^\S{1,64}$|^\d{6}$")"#;
    for line in [pattern.to_owned(), pattern.replace('\\', r"\\")] {
        assert!(Setup::new().review(&[("a.py", &line)]).1.contains(&line));
    }
}

#[test]
fn inert_output_the_part_of_a_password_after_a_bracket_is_masked_too() {
    let (head, tail) = (alphanumeric(14, 3), alphanumeric(10, 4));

    let (record, sent) = Setup::new().review(&[("a.ini", &format!("password={head}]{tail})"))]);

    assert_eq!(record.kept.len(), 1);
    assert!(!(sent + &serde_json::to_string(&record).unwrap()).contains(&tail));
}

#[test]
fn inert_output_a_password_is_masked_in_a_connection_string_in_embedded_json_and_in_markdown() {
    let (marked, plain) = (["Kq7!vR2&(", "xT9)mW4z#Lp"].concat(), alphanumeric(20, 4));
    for (line, start) in [
        (format!("\"Server=db;Password={marked};\""), &marked[..8]),
        (format!(r#"body = "{{\"password\": \"{plain}\"}}""#), &plain),
        (format!("**Password:** {plain}"), &plain),
    ] {
        assert!(!Setup::new().review(&[("a.txt", &line)]).1.contains(start), "{line}");
    }
}

#[test]
fn inert_output_a_quoted_password_on_the_line_below_its_name_is_masked() {
    let marked = ["Kq7!vR2&", "xT9#mW4z"].concat();
    for (name, value) in [("const dbPassword =", "';"), ("PASSWORD = (", "'"), ("'token':", "',")] {
        for sign in ['+', ' ', '-'] {
            let (old, new) = (if sign == '+' { 1 } else { 2 }, if sign == '-' { 2 } else { 3 });
            let hunk =
                format!("@@ -1,{old} +1,{new} @@\n {name}\n{sign}  '{marked}{value}\n+eval(x)\n");

            let (record, sent) =
                Setup::new().review_diff(&format!("--- a/a.js\n+++ b/a.js\n{hunk}"));

            assert!(sent.contains(&format!("  '[redacted]{value}\n")), "{sent}");
            assert!(!(sent + &serde_json::to_string(&record).unwrap()).contains(&marked[..8]));
        }
    }
}

#[test]
fn inert_output_each_line_of_a_split_password_is_masked_and_the_code_beside_it_is_not() {
    let halves = [["Kq7!vR2&", "xT9#mW4z"].concat(), ["Zp3%hB8!", "nC5&dF1y"].concat()];
    let [first, second] = &halves;
    let lines = format!("+String token =\n+  \"{first}\" // prod\n+  + \"{second}\"; eval(x);\n");

    let (record, sent) =
        Setup::new().review_diff(&format!("--- a/A.java\n+++ b/A.java\n@@ -0,0 +1,3 @@\n{lines}"));

    assert!(sent.contains("// prod") && sent.contains("\"[redacted]\"; eval(x);"), "{sent}");
    let all = sent + &serde_json::to_string(&record).unwrap();
    assert!(!halves.iter().any(|half| all.contains(&half[..8])), "{all}");
}

#[test]
fn inert_output_the_middle_of_a_key_is_masked_in_quotes_or_comments() {
    let key = private_key(5);
    for (before, after) in [("\"", "\\n\" +"), ("# ", "")] {
        let line = |sign, at: usize| format!("{sign}{before}{}{after}\n", key[at]);
        let hunk = [line(' ', 2), line('-', 3), line('+', 4), line(' ', 5)].concat();

        let (_, sent) =
            Setup::new().review_diff(&format!("--- a/a.py\n+++ b/a.py\n@@ -9,3 +9,3 @@\n{hunk}"));

        assert!((2..6).all(|at| !sent.contains(&key[at][8..40])), "{sent}");
    }
}
