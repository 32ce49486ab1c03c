use super::*;

#[test]
fn a_file_a_dash_and_a_pipe_give_the_same_result() {
    let model = FakeModel::finding(DEFECT);
    let result = |run: Quorum| without_time(run.run().exits(1).json())["kept"].take();

    let piped = result(review(&model));

    assert_eq!(piped[0]["line"], 2);
    assert_eq!(result(review(&model).arg("-")), piped);
    assert_eq!(result(review(&model).stdin("").file("a b", defective()).arg("a b")), piped);
}

#[test]
fn blank_input_is_a_pass_that_says_so_and_calls_no_model() {
    let model = FakeModel::quiet();

    review(&model).stdin(" \r\n\n").run().exits(0).logs("the change is empty");

    assert!(model.requests().is_empty());
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_standard_input_is_no_substitute() {
    let run = quorum().stdin(defective()).file("folder/x", "");

    run.clone().arg("missing.diff").run().exits(2).logs("the diff missing.diff");
    run.clone().arg("folder").run().exits(2).logs("the diff folder");
    run.clone().args(["-c", "missing.yml"]).run().exits(2).logs("the config missing.yml");
    run.args(["--discussion", "missing.md"]).run().exits(2).logs("the discussion missing.md");
}

#[test]
fn bounded_spend_a_stream_without_end_is_refused_at_its_limit() {
    quorum().arg("/dev/zero").run().exits(2).logs("over the limit of 16 MiB");
    quorum().args(["-c", "/dev/zero"]).run().exits(2).logs("over the limit of 1 MiB");
    quorum().args(["--discussion", "/dev/zero"]).run().exits(2).logs("over the limit");
    quorum().args(["report", "/dev/zero"]).run().exits(2).logs("over the limit of 64 MiB");
}

#[test]
fn a_word_that_is_no_diff_is_answered_with_what_to_type() {
    let run = |args: &[&str]| {
        let files = quorum().file("1.patch", defective()).file("2.patch", defective());
        files.file("q.yml", "version: 1").args(args).run().exits(2)
    };

    run(&["1.patch", "2.patch"]).logs("pipe several in with cat");
    run(&["review", "1.patch"]).logs("a review is `quorum DIFF`");
    run(&["origin/main...HEAD"]).logs("put --range before it");
    run(&["-c", "q.yml", "doctor"]).logs("a command's name stands before any option");
}

#[test]
fn a_pass_that_no_model_had_a_part_in_says_so_though_one_is_set_up() {
    let model = FakeModel::finding(DEFECT);

    let ran = review(&model).args(["--profile", "trust-boundary"]).run();

    ran.exits(0).logs("Passed with no findings (rules only, no model)");
    assert!(model.requests().is_empty());
}
