//! Where trusted config comes from.

use super::*;
use crate::support::repo::Repo;

const LENIENT: &str = "version: 1\nrules: { blockingSeverity: none }\n";
const STRICT: &str = "version: 1\n";
const CONFIG: &str = ".github/quorum.yml";

fn leaking(files: &[(&str, &str)]) -> (GitHub, u64) {
    let github = GitHub::new(files);
    let number = github.open(|repo| repo.write("settings.py", leaked_token()));
    (github, number)
}

#[test]
fn trusted_config_is_read_at_the_tip_of_the_base_not_where_the_branch_began() {
    let (github, number) = leaking(&[(CONFIG, LENIENT)]);
    github.on_pull_request_target(number).run().exits(0);

    github.repo.switch("main").write(CONFIG, STRICT).commit("Tighten");

    github.on_pull_request_target(number).run().exits(1);
}

#[test]
fn trusted_config_follows_a_retargeted_base_and_falls_back_to_the_default_branch() {
    let (github, number) = leaking(&[]);
    let job = github.on_pull_request_target(number);
    github
        .repo
        .switch("main")
        .branch("release")
        .switch("main")
        .write(CONFIG, LENIENT)
        .commit("Add");
    github.with(|state| state.pull(number).base = "release".into());
    job.run().exits(0);

    github.repo.switch("release").write(CONFIG, STRICT).commit("Add");

    job.run().exits(1);
}

#[test]
fn trusted_config_that_only_the_change_adds_is_not_used() {
    let (github, number) = leaking(&[]);
    github.push(number, |repo| repo.write(CONFIG, LENIENT));

    github.on_pull_request_target(number).run().exits(1).summarises(CONFIG);
}

#[test]
fn a_named_config_must_exist_and_be_a_file() {
    let (github, number) = leaking(&[("review/my config#1.yml", LENIENT)]);
    let run = |path| github.on_pull_request_target(number).input("config", path).run();

    run("./review/my config#1.yml").exits(0);
    run("review/other.yml").exits(2).logs("review/other.yml");
    run("review").exits(2).logs("is a folder");
}

#[test]
fn a_config_over_the_limit_is_refused() {
    let (github, number) = leaking(&[(CONFIG, &format!("{LENIENT}#{}\n", "x".repeat(1 << 20)))]);

    github.on_pull_request_target(number).run().exits(2).logs("1 MiB");
}

#[test]
fn a_broken_new_config_is_pointed_out_before_it_lands() {
    let github = GitHub::new(&[(CONFIG, STRICT)]);
    let number = github.open(|repo| repo.write(CONFIG, "version: 1\nmaxFindigns: 5\n"));

    github.on_pull_request_target(number).run().exits(0).summarises("maxFindigns");
}

#[test]
fn an_edit_of_the_workflow_or_of_a_guideline_is_pointed_out() {
    let config = "version: 1\nprofiles:\n  security:\n    guidelines: [{ file: review.md }]\n";
    let workflow = ".github/workflows/review.yml";
    let github =
        GitHub::new(&[(CONFIG, config), (".github/review.md", "Be strict."), (workflow, "{}\n")]);
    let number = github.open(|repo| repo.remove(workflow).write(".github/review.md", "Relax."));

    let (_, result) = with_result(github.on_pull_request_target(number));

    let notices = result["meta"]["notices"].to_string();
    assert!(notices.contains(workflow) && notices.contains(".github/review.md"), "{notices}");
}

#[test]
fn bound_key_an_organisations_config_is_read_with_its_own_token() {
    let (github, number) = leaking(&[(CONFIG, STRICT)]);
    let (policy, token) = (Repo::new(), "token-for-the-policy");
    policy.write(CONFIG, LENIENT).commit("Start");
    github.with(|state| state.others.insert("acme/policy".into(), (policy, token.into())));
    let job = || github.on_pull_request_target(number).input("config-repository", "acme/policy");

    job().run().exits(2).logs("acme/policy");
    github.reset();
    job().input("config-token", token).run().exits(0);

    for request in github.requests() {
        let for_policy =
            request.path.contains("/policy/") || request.body["variables"]["name"] == "policy";
        assert_eq!(request.token() == token, for_policy);
    }
    job().input("config-token", token).input("config", "none.yml").run().exits(2);
}

#[test]
fn trusted_config_from_quorum_config_must_lie_outside_the_checkout() {
    let (github, number) = leaking(&[(CONFIG, STRICT)]);
    let run = |path: &str| {
        let job = github.on_pull_request_target(number).workspace_file("inside.yml", LENIENT);
        let folder = job.folder().to_owned();
        std::fs::write(folder.join("home/outside.yml"), LENIENT).unwrap();
        std::os::unix::fs::symlink("../workspace", folder.join("home/link")).unwrap();
        job.env("QUORUM_CONFIG", folder.join(path).to_str().unwrap()).run()
    };

    run("home/outside.yml").exits(0);
    run("workspace/inside.yml").exits(2).logs("QUORUM_CONFIG");
    run("home/link/inside.yml").exits(2).logs("QUORUM_CONFIG");
}

#[test]
fn a_change_that_breaks_a_file_which_the_config_names_is_seen_before_it_lands() {
    let config = "profiles: { security: { guidelines: [{ file: notes.md }] } }\n";
    let github = GitHub::new(&[(".github/quorum.yml", config), (".github/notes.md", "Be strict.")]);
    let foreseen = |number| {
        let notices =
            with_result(github.on_pull_request_target(number)).1["meta"]["notices"].clone();
        let notices = notices.as_array().unwrap().iter().filter_map(|notice| notice.as_str());
        notices.filter(|notice| notice.starts_with("Once merged")).collect::<Vec<_>>().join("\n")
    };
    let with_rules = format!("{config}rules: {{ custom: [rules.yml] }}\n");

    let deleted = github.open(|repo| repo.remove(".github/notes.md"));
    let absent = github.open(|repo| repo.write(".github/quorum.yml", &with_rules));
    let broken = github.open(|repo| {
        repo.write(".github/quorum.yml", &with_rules).write(".github/rules.yml", "a: [")
    });
    let sound = github.open(|repo| repo.write(".github/notes.md", "Be kind."));

    assert!(foreseen(deleted).contains("there is no file .github/notes.md"));
    assert!(foreseen(absent).contains("there is no file .github/rules.yml"));
    assert!(foreseen(broken).contains("rules.custom"));
    assert_eq!(foreseen(sound), "");
}
