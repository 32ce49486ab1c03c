//! `quorum init`.

use std::fs;

use quorum::provider::PRESETS;
use serde_json::{Value, json};

use crate::support::model::{FakeModel, KEY, MODEL};
use crate::support::repo::Repo;
use crate::support::run::{Quorum, Ran, diff_adding, quorum, repository_file};

const CONFIG: &str = ".github/quorum.yml";
const REVIEW: &str = ".github/workflows/quorum.yml";
const COMMANDS: &str = ".github/workflows/quorum-commands.yml";
const ANTHROPIC: &str = "--provider anthropic --model some-model --context-tokens 200000";

fn init(place: &Quorum, flags: &str) -> Ran {
    place.clone().arg("init").args(flags.split_whitespace()).run()
}

fn config_in_force(place: &Quorum, path: &str) -> Value {
    let print = place.clone().args(["--config", path, "--print-config"]);
    print.env("REVIEW_KEY", KEY).run().exits(0).json()
}

fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

#[test]
fn the_config_for_every_preset_and_forge_passes_print_config() {
    for (preset, forge) in PRESETS.iter().flat_map(|it| [(it, "github"), (it, "gitlab")]) {
        let place = quorum();
        let is_hosted = preset.base_url.is_some() && preset.key.is_some();
        let address = if is_hosted { "" } else { "--base-url https://models.example.com" };
        let model = format!("--provider {} --model m-1 --context-tokens 32000", preset.id);

        init(&place, &format!("--forge {forge} {model} {address}")).exits(0);

        let config = config_in_force(&place, &format!(".{forge}/quorum.yml"));
        let main = &config["providers"]["main"];
        assert_eq!([&main["preset"], &main["model"]], [preset.id, "m-1"]);
        assert_eq!(main["contextTokens"], 32_000);
        assert_eq!(main["apiKeyEnv"], json!(preset.key.as_ref().map(|_| "REVIEW_KEY")));
    }
}

#[test]
fn each_setting_in_a_comment_works_once_it_is_turned_on() {
    let written = init(&quorum(), "").exits(0).read(CONFIG);
    let is_setting = |line: &&str| line.starts_with(char::is_lowercase);
    let turned_on =
        written.lines().map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line));
    let place = quorum().file(CONFIG, turned_on.collect::<Vec<_>>().join("\n"));

    let config = config_in_force(&place, CONFIG);

    assert_eq!(config["providers"]["main"]["preset"], "anthropic");
    assert_eq!(config["exclude"], json!(["vendor/**"]));
    assert_eq!(config["rules"]["blockingSeverity"], "high");
}

#[test]
fn with_no_model_named_the_rules_run_alone_and_no_key_is_asked_for() {
    let place = quorum();

    let ran = init(&place, "").exits(0);

    assert!(!ran.stdout.contains("REVIEW_KEY"));
    let review = place.args(["--config", CONFIG]).stdin(diff_adding("a.py", &["a = 1"]));
    assert_eq!(review.run().exits(0).json()["meta"]["mode"], "rules-only");
}

#[test]
fn the_written_config_reviews_with_the_key_that_the_workflow_passes() {
    let (place, model) = (quorum(), FakeModel::finding("grant("));
    let flags = format!("--base-url {} --model {MODEL} --context-tokens 32000", model.base_url());
    init(&place, &flags).exits(0).prints("If your server asks for a key");

    // The input `api-key` is this variable, one layer up.
    let review = place.args(["--config", CONFIG]).env("QUORUM_RESEARCH_API_KEY", KEY);

    review.stdin(diff_adding("a.py", &["grant(user)"])).run().exits(1);
    assert_eq!(model.votes().len(), 3);
}

#[test]
fn a_model_id_stays_text_whatever_it_holds() {
    for id in ["llama3:8b", "1.10", "no", "@cf/x # y", "\"quoted\""] {
        let place = quorum();
        let flags = ["init", "--provider=OpenAI", "--context-tokens=32000", "--model", id];

        place.clone().args(flags).run().exits(0);

        assert_eq!(config_in_force(&place, CONFIG)["providers"]["main"]["model"], id);
    }
}

#[test]
fn the_workflows_are_those_of_the_docs_with_the_model_moved_to_the_config() {
    let page = fs::read_to_string(repository_file("docs/required-check.md")).unwrap();
    let documented = |path: &str| {
        let (_, rest) = page.split_once(&format!("# {path}\n")).unwrap();
        yaml(rest.split_once("```").unwrap().0)
    };
    let mut review = documented(REVIEW);
    let inputs = review["jobs"]["quorum"]["steps"][0]["with"].as_object_mut().unwrap();
    inputs.retain(|name, _| !["provider", "model", "context-tokens"].contains(&name.as_str()));

    let ran = init(&quorum(), ANTHROPIC).exits(0);

    assert_eq!(yaml(&ran.read(REVIEW)), review);
    assert_eq!(yaml(&ran.read(COMMANDS)), documented(COMMANDS));
}

#[test]
fn the_readmes_workflow_has_what_the_written_one_has_and_the_policy_step_above_it() {
    let readme = fs::read_to_string(repository_file("README.md")).unwrap();
    let (above, rest) = readme.split_once("```yaml\n").unwrap();
    let shown = yaml(rest.split_once("```").unwrap().0);

    let written = yaml(&init(&quorum(), ANTHROPIC).exits(0).read(REVIEW));

    let inputs = ["profiles", "api-key", "state-key"];
    let inputs = inputs.map(|name| format!("/jobs/quorum/steps/0/with/{name}"));
    let rest = ["/on", "/permissions", "/concurrency", "/jobs/quorum/timeout-minutes"];
    for key in inputs.iter().map(String::as_str).chain(rest) {
        assert_eq!(shown.pointer(key), Some(written.pointer(key).unwrap()), "{key}");
    }
    assert!(above.contains("Policies"));
}

#[test]
fn trusted_config_a_plain_doctor_points_to_the_written_config_and_does_not_read_it() {
    let model = FakeModel::quiet();
    let flags = format!("--base-url {} --model {MODEL} --context-tokens 32000", model.base_url());
    for (forge, folder, up) in [("github", "", ""), ("gitlab", "src", "../")] {
        let repo = Repo::new();
        repo.write("src/app.py", "");
        let command = |up| format!("quorum doctor --config {up}.{forge}/quorum.yml");
        let root = quorum().in_folder(repo.path());
        init(&root, &format!("--forge {forge} {flags}")).exits(0).prints(&command(""));
        let doctor = quorum().in_folder(repo.path().join(folder)).arg("doctor");

        let ran = doctor.run().exits(0);

        assert!(!ran.prints(&command(up)).stdout.contains("the rules alone"));
        repo.write(&format!(".{forge}/quorum.yml"), "not: [a config");
        doctor.run().exits(0).prints(&command(up));
    }
    assert!(model.requests().is_empty());
}

#[test]
fn the_gitlab_job_is_the_example() {
    let example = fs::read_to_string(repository_file("examples/gitlab-ci.yml")).unwrap();

    let ran = init(&quorum(), "--forge gitlab").exits(0);

    let advice = "copy the example to entrypoint/command/init/";
    assert_eq!(ran.read(".gitlab/quorum-ci.yml"), example, "{advice}");
}

#[test]
fn the_steps_that_remain_are_printed() {
    for (forge, steps) in [
        ("github", ["REVIEW_KEY", "QUORUM_STATE_KEY", "Policies", "required check"]),
        ("gitlab", ["REVIEW_KEY", "QUORUM_STATE_KEY", "GITLAB_TOKEN", "Pipelines must succeed"]),
    ] {
        let ran = init(&quorum(), &format!("--forge {forge} {ANTHROPIC}")).exits(0);

        steps.into_iter().fold(ran, Ran::prints).prints("1. Replace OWNER");
    }
}

#[test]
fn from_names_the_action_or_the_image() {
    for (forge, from, paths) in [
        ("github", "acme/quorum@v1.2.3", &[REVIEW, COMMANDS][..]),
        ("gitlab", "registry.example.com:5000/quorum:1-gitlab", &[".gitlab/quorum-ci.yml"]),
    ] {
        let ran = init(&quorum(), &format!("--forge {forge} --from {from}")).exits(0);

        assert!(paths.iter().all(|path| ran.read(path).contains(&format!(": {from}\n"))));
        assert!(!ran.stdout.contains("OWNER"));
    }
}

#[test]
fn a_file_or_a_link_that_exists_is_kept_and_the_others_are_written() {
    let repo = Repo::new();
    repo.write(CONFIG, "mine").symlink(REVIEW, "../../elsewhere");

    let ran = init(&quorum().in_folder(repo.path()), ANTHROPIC).exits(0);

    assert_eq!(ran.read(CONFIG), "mine");
    assert!(!repo.path().join("elsewhere").exists());
    ran.prints(&format!("Kept {CONFIG}")).prints(&format!("Wrote {COMMANDS}"));
}

#[test]
fn settings_that_would_not_work_are_refused_and_nothing_is_written() {
    for (flags, words) in [
        ("--provider antropic --model m --context-tokens 32000", "anthropic"),
        ("--provider openai", "--model"),
        ("--provider openai --model m", "--context-tokens"),
        ("--model m --context-tokens 32000", "--provider"),
        ("--provider openai --model m --context-tokens 200", "contextTokens"),
        ("--provider openai --model m-search --context-tokens 32000", "runs tools"),
        ("--provider ollama --model m --context-tokens 32000", "needs --base-url"),
        ("--provider bedrock --model m --context-tokens 32000", "needs --base-url"),
        ("--base-url ftp://example.com --model m --context-tokens 32000", "baseUrl"),
        ("--from acme/quorum", "must look like OWNER/quorum@v1"),
        ("--forge gitlab --from {image}", "must look like"),
    ] {
        let place = quorum();

        init(&place, flags).exits(2).logs(words);

        assert_eq!(fs::read_dir(place.path("")).unwrap().count(), 0, "{flags}");
    }
}

#[test]
fn below_the_root_of_a_repository_nothing_is_written() {
    let repo = Repo::new();
    repo.write("src/app.py", "");

    init(&quorum().in_folder(repo.path().join("src")), "").exits(2).logs("repository's root");

    assert!(!repo.path().join("src/.github").exists());
}
