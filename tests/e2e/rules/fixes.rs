//! Fixes are offered, are right, and are never applied.

use super::*;

const WORKFLOW: &str = "\
on: issues
permissions: {}
jobs:
  greet:
    runs-on: ubuntu-latest
    steps:
      - run: echo \"${{ github.event.issue.title }}\"
";

#[test]
fn hands_off_a_fix_is_only_offered_and_applying_it_clears_its_finding() {
    let files = [
        (".github/workflows/greet.yml", WORKFLOW),
        ("digest.py", "import hashlib\n\ndigest = hashlib.md5(data).hexdigest()\n"),
        ("load.py", "with open(path) as file:\n    config = yaml.load(file, Loader=yaml.Loader)\n"),
        ("tls.go", "package a\n\nvar config = &tls.Config{\n\tInsecureSkipVerify: true,\n}\n"),
    ];
    let repo = Repo::new();
    repo.commit("Start");
    files.iter().fold(&repo, |repo, (path, text)| repo.write(path, text)).commit("Add flaws");

    let result = last_commit(&repo).run().exits(1).json();

    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    assert_eq!(brief(&result["kept"], &["file"]), files.map(|(path, _)| path));
    for (finding, (path, text)) in result["kept"].as_array().unwrap().iter().zip(files) {
        let fix = &finding["fix"];
        assert_ne!(fix["caution"].as_str().unwrap(), "");
        let number = |key: &str| fix[key].as_u64().unwrap() as usize;
        let mut lines: Vec<_> = text.lines().collect();
        let replacement = fix["replacement"].as_str().unwrap();
        lines.splice(number("startLine") - 1..number("endLine"), [replacement]);
        repo.write(path, lines.join("\n") + "\n");
    }
    repo.git(&["commit", "--quiet", "--all", "--amend", "--no-edit"]);
    assert_eq!(last_commit(&repo).run().exits(0).json()["kept"], Value::Array(Vec::new()));
}

#[test]
fn a_report_shows_a_fix_with_what_it_can_break() {
    for format in ["text", "markdown", "sarif"] {
        let run = quorum().args(["--format", format]).stdin(diff_adding("a.py", &[WEAK_HASH]));

        run.run().exits(0).prints("sha256").prints("Digests become longer");
    }
}

#[test]
fn config_turns_fixes_off() {
    let ran = with_rules("{ suggestions: false }").stdin(diff_adding("a.py", &[WEAK_HASH])).run();

    assert_eq!(brief(&ran.json()["kept"], &["rule", "fix"]), ["weak-hash null"]);
}
