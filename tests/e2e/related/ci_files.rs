//! A changed CI file or manifest comes with what gives its change a meaning.

use super::*;

const PATH: &str = ".github/workflows/ci.yml";

fn workflow(jobs: usize) -> String {
    let job = |job: usize| {
        let step = |step: usize| {
            let value = if (job, step) == (1, 20) { "NEW" } else { "same" };
            let settings: String = (0..5).map(|n| format!("          KEY_{n}: 1\n")).collect();
            format!(
                "      - name: step-{job}-{step}\n        env:\n{settings}        run: {value}\n"
            )
        };
        let steps: String = (0..40).map(step).collect();
        format!(
            "  job{job}:\n    runs-on: runner-{job}\n    env:\n      OF_JOB: {job}\n    steps:\n{steps}"
        )
    };
    let jobs: String = (0..jobs).map(job).collect();
    format!("on:\n  push:\n    branches: [main]\npermissions:\n  contents: read\njobs:\n{jobs}")
}

#[test]
fn a_ci_file_that_fits_in_a_part_is_shown_whole() {
    let text = workflow(3);

    for review in both_ways(&changed(&[(PATH, &text)], |_| {}), PLAIN) {
        assert!(text.lines().all(|line| review.model.finder_calls()[0].user.contains(line)));
    }
}

#[test]
fn a_larger_ci_file_gives_its_top_level_keys_and_the_changed_step_with_its_job_s_settings() {
    for review in both_ways(&changed(&[(PATH, &workflow(60))], |_| {}), PLAIN) {
        assert_eq!(review.model.finder_calls().len(), 1);
        for call in review.model.calls() {
            let diff = call.block("diff").unwrap();
            let wanted = ["branches: [main]", "contents: read", "job1:", "runner-1", "OF_JOB: 1"];
            assert!(wanted.iter().all(|line| diff.contains(line)), "{diff}");
            assert!(diff.contains("step-1-20") && !diff.contains("step-1-19"), "{diff}");
            assert!(!call.user.contains("runner-2"));
        }
    }
}

#[test]
fn a_large_manifest_gives_its_top_level_keys_and_the_key_above_the_change() {
    let entries = |from: usize| -> String {
        (from..from + 2000).map(|n| format!("    \"package-{n}\": \"1.0.0\",\n")).collect()
    };
    let (before, after) = (entries(0), entries(2000));
    let text = format!(
        "{{\n  \"name\": \"shop\",\n  \"devDependencies\": {{\n{before}    \"a\": \"NEW\",\n{after}    \
         \"z\": \"1\"\n  }},\n  \"private\": true\n}}\n"
    );

    for review in both_ways(&changed(&[("package.json", &text)], |_| {}), PLAIN) {
        let [call] = &review.model.finder_calls()[..] else { panic!("more than one part") };
        assert!(["shop", "devDependencies", "private"].iter().all(|key| call.user.contains(key)));
        assert!(!call.user.contains("package-1990"));
    }
}
