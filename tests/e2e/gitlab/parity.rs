//! One change is reviewed alike, whichever way it arrives.

use serde_json::json;

use super::*;
use crate::support::github::GitHub;
use crate::support::model::Stage;
use crate::support::run::quorum;

const CONFIG: &str = "version: 1\nexclude: [\"vendor/**\"]\n";

fn numbered(lines: usize) -> String {
    (0..lines).map(|n| format!("value_{n} = {n}\n")).collect()
}

fn every_kind_of_change(repo: &Repo) -> &Repo {
    let importing = format!("from store import load_any\n\n{}", flawed());
    repo.write(ACCOUNTS, importing).write("settings.py", leaked_token());
    repo.write("hashes.py", "import hashlib\r\nhashlib.md5(password)\r\n");
    repo.write("large.py", numbered(2000) + "load_any(1)\n");
    repo.write("vendor/lib.py", leaked_token()).write(".gitattributes", "*.py -diff\n");
    repo.write("logo.png", b"\x89PNG\r\n\x1a\n\0\0").write("nul.sh", "#!/bin/sh\n# \0\nls\n");
    repo.write("naïve 100%#?.txt", b"caf\xe9 \xe2\x80\xae without an end");
    repo.rename("moved.py", "lib/moved.py").remove("gone.py").make_executable("run.sh");
    repo.remove("old.py").write("new.py", numbered(30) + "load_any(2)\n");
    repo.symlink("link", "../../etc/passwd").write("empty", "")
}

/// All that may not differ. The requests show that the model was given the same code too.
fn essence(result: &Value, model: &FakeModel) -> Value {
    let calls = model.calls().into_iter().filter(|call| call.stage == Stage::Finder);
    let mut related: Vec<_> = calls.map(|call| call.user.contains("def load_any")).collect();
    related.sort_unstable();
    let of_meta = ["base", "head", "incomplete", "flags"].map(|key| &result["meta"][key]);
    let of_result =
        ["outcome", "kept", "discarded", "unreviewed", "coverage"].map(|key| &result[key]);
    json!([of_result, of_meta, related])
}

#[test]
fn one_change_has_the_same_findings_ids_and_coverage_through_range_github_and_gitlab() {
    let repo = Repo::holding(&[
        (ACCOUNTS, SOUND),
        ("src/store.py", "def load_any(key):\n    return TABLE[key]\n"),
        ("moved.py", "MOVED = True\n"),
        ("gone.py", "check_access()\n"),
        ("old.py", &numbered(30)),
        ("run.sh", "echo hello\n"),
        (".github/quorum.yml", CONFIG),
        (".gitlab/quorum.yml", CONFIG),
    ]);
    let (github, gitlab) = (GitHub::serving(repo.clone()), GitLab::serving(repo.clone(), None));
    let number = github.open(every_kind_of_change);
    let branch = github.with(|state| state.pull(number).branch.clone());
    // What the target gained since is no part of the change.
    repo.switch("main").write("later.py", leaked_token()).commit("Move on");
    let iid = gitlab.request(&branch, "main");
    let models = [(); 3].map(|()| FakeModel::finding(FLAW));

    let range = format!("main...{branch}");
    let local = quorum().in_folder(repo.path()).with_path().envs(models[0].env());
    let local = local.args(["--config", ".gitlab/quorum.yml", "--range", &range]);
    let local = local.run().exits(1).json();
    let job = github.on_pull_request_target(number).envs(models[1].env());
    let (_, on_github) = crate::github::with_result(job);
    let on_gitlab = gitlab.job(iid).envs(models[2].env()).run().exits(1).json();

    assert_eq!(essence(&on_github, &models[1]), essence(&local, &models[0]));
    assert_eq!(essence(&on_gitlab, &models[2]), essence(&local, &models[0]));
    assert!(models[2].saw("def load_any"), "no related code was sent");
    let found = each(&local["kept"], "file");
    for file in [ACCOUNTS, "settings.py", "large.py", "new.py", "vendor/lib.py", "link"] {
        assert!(found.contains(&file), "{file} is not in {found:?}");
    }
    let statuses = each(&local["coverage"], "status");
    for status in ["reviewed", "excluded", "binary", "no-content"] {
        assert!(statuses.contains(&status), "{status} is not in {statuses:?}");
    }
    assert!(!each(&local["coverage"], "file").contains(&"later.py"));
}
