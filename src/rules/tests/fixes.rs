use super::case::run;
use crate::report::Fix;
use crate::rules::RuleSet;
use crate::test_support::diffs::change;

const PATH: &str = ".github/workflows/ci.yml";
const START: &str = "on: issues\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n";

fn fix(old: Option<&str>, new: &str) -> Option<Fix> {
    let findings = run(&RuleSet::default(), &change(PATH, old, Some(new))).outcome.findings;
    findings[0].rule().unwrap().fix.clone()
}

fn applied(text: &str, fix: &Fix) -> String {
    let mut lines: Vec<_> = text.lines().collect();
    lines.splice(fix.start_line as usize - 1..fix.end_line as usize, [fix.replacement.expose()]);
    lines.join("\n") + "\n"
}

fn fixed(step: &str) -> Option<String> {
    let new = format!("{START}{step}");
    Some(applied(&new, &fix(Some(START), &new)?).replace(START, ""))
}

#[test]
fn an_injected_expression_moves_into_env_under_each_kind_of_quote() {
    let step = "      - run: |\n          echo ${{ github.head_ref }} \"a ${{ github.head_ref }}\"\n          echo 'b ${{ github.event.issue.title }}' ${{ github.sha }}\n      - run: date\n";

    assert_eq!(
        fixed(step).unwrap(),
        "      - run: |\n          echo \"${HEAD_REF}\" \"a ${HEAD_REF}\"\n          echo 'b '\"${ISSUE_TITLE}\"'' ${{ github.sha }}\n        env:\n          HEAD_REF: ${{ github.head_ref }}\n          ISSUE_TITLE: ${{ github.event.issue.title }}\n      - run: date\n"
    );
}

#[test]
fn a_fix_joins_the_env_that_the_step_has_and_takes_no_name_in_use() {
    let step =
        "      - env:\n          HEAD_REF: x\n        run: echo \"${{ github.head_ref }}\"\n";

    assert_eq!(
        fixed(step).unwrap(),
        "      - env:\n          HEAD_REF_2: ${{ github.head_ref }}\n          HEAD_REF: x\n        run: echo \"${HEAD_REF_2}\"\n"
    );
}

#[test]
fn no_fix_is_offered_where_a_variable_would_not_be_plain_data() {
    for step in [
        "      - run: echo \"${{ github.head_ref }}\"\n        shell: pwsh\n",
        "      - run: bash -c \"echo ${{ github.head_ref }}\"\n",
        "      - run: ${{ github.event.comment.body }}\n",
        "      - run: |\n          cat <<'END'\n          a ${{ github.head_ref }}\n          END\n",
        "      - { run: 'echo ${{ github.head_ref }}' }\n",
    ] {
        assert_eq!(fixed(step), None, "{step}");
    }
}

#[test]
fn no_fix_touches_a_line_that_the_change_left_alone() {
    let old = format!("{START}      - run: |\n          date\n");
    let new = format!(
        "{START}      - run: |\n          echo ${{{{ github.head_ref }}}}\n          date\n"
    );

    assert_eq!(fix(Some(&old), &new), None);
}

#[test]
fn every_fix_of_every_case_says_what_it_can_break_and_silences_its_finding() {
    let (rules, mut fixes) = (RuleSet::default(), 0);
    for case in super::cases::all() {
        for finding in run(&rules, &case.diff()).outcome.findings {
            let hit = finding.rule().unwrap();
            let Some(fix) = hit.fix.clone() else { continue };
            let text = applied(&case.after(), &fix);

            let after = run(&rules, &change(&case.path, None, Some(&text)));

            let on_its_line =
                after.outcome.findings.iter().filter(|f| f.anchor.line() == finding.anchor.line());
            assert!(on_its_line.into_iter().all(|f| f.rule().unwrap().rule != hit.rule), "{text}");
            assert!(after.gaps.is_empty() && !fix.caution.is_empty(), "{text}");
            fixes += 1;
        }
    }
    assert!(fixes >= 3);
}
