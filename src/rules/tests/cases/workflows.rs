use crate::report::Severity::{High, Low, Medium};
use crate::rules::tests::case::{self, Case, fires, near_miss};

const PATH: &str = ".github/workflows/ci.yml";

/// An unchanged workflow under `trigger`, whose one job ends in these lines.
fn job(trigger: &str, lines: &str) -> String {
    format!(
        " on: {trigger}\n jobs:\n   build:\n     runs-on: ubuntu-latest\n     steps:\n       - run: date\n{lines}"
    )
}

#[rustfmt::skip]
fn injections() -> Vec<Case> {
    let fires = |lines: &str| fires("workflow-injection", PATH, &job("issues", lines));
    let near_miss = |lines: &str| near_miss("workflow-injection", PATH, &job("issues", lines));
    let deep = "       - run: |\n           date\n           date\n           date\n           date";
    vec![
        fires("!      - run: echo \"${{ github.event.issue.title }}\""),
        fires("!      - { run: \"echo ${{ GitHub['head_ref'] }}\" }"),
        fires("!      - run: \"echo \\x24{{ github.event.issue.body }}\""),
        fires("!      - run: echo '${{ toJSON(github.event) }}'"),
        fires("!      - run: echo ${{ fromJSON(github.event.comment.body).name }}"),
        fires("+      - run: |\n+          date\n!          # ${{ format('{0}}}', github.event.issue.title) || 'x' }}"),
        fires("+      - uses: actions/github-script@v7\n+        with:\n+          script: |\n!            core.info(`${{ github.event.comment.body }}`)"),
        fires("+      - env:\n+          T: ${{ github.event.issue.title }}\n!        run: echo ${{ env.T }}"),
        fires("!      - name: &a echo ${{ github.event.issue.title }}\n+        run: *a"),
        fires(&format!("{deep}\n!          echo \"Title: ${{{{ github.event.issue.title }}}}\"\n       - run: date")),
        fires(&format!("{deep}\n+      - name: Greet\n!        run: echo ${{{{ github.head_ref }}}}")),
        fires("!      - run: echo ${{ github.ref_name }}").at(Medium),
        fires("+      - uses: actions/other@v1\n+        with:\n!          command: ${{ github.head_ref }}").at(High),
        case::fires("workflow-injection", PATH, &job("push", "!      - run: echo ${{ github.head_ref }}")).at(Medium).needs_whole_file(),
        case::fires("workflow-injection", PATH, &job("schedule", "!      - run: echo '${{ toJSON(github) }}'")).at(Medium).needs_whole_file(),
        case::near_miss("workflow-injection", "action.yml", " runs:\n   using: composite\n   steps:\n-    - run: make ${{ inputs.name }}\n+    - run: make -j ${{ inputs.name }}\n       shell: bash"),
        case::fires("workflow-injection", "action.yml", "+runs:\n+  using: composite\n+  steps:\n!    - run: echo ${{ inputs.name }}\n+      shell: bash").at(Medium),
        near_miss("+      - run: echo \"$T\"\n+        env:\n+          T: ${{ github.event.issue.title }}"),
        near_miss("+      - run: echo ${{ github.event.issue.number }} ${{ github.sha }}"),
        near_miss("+      - run: echo ${{ contains(github.event.issue.title, 'x') && 'a' || 'b' }}"),
        near_miss("+      - if: ${{ github.event.issue.title }}\n+        name: ${{ github.head_ref }}\n+        run: date"),
        near_miss("+      # - run: echo ${{ github.event.issue.title }}"),
        near_miss("-      - run: echo ${{ github.head_ref }}\n+      - name: Branch\n+        run: echo ${{ github.head_ref }}"),
        case::near_miss("workflow-injection", "docs/ci.yml", "+- run: echo ${{ github.head_ref }}"),
    ]
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let head = "+      - uses: actions/checkout@v5\n+        with:\n!          ref: ${{ github.event.pull_request.head.sha }}";
    let build = format!("{head}\n+      - run: npm ci");
    let quiet = |lines: &str| lines.replace("\n!", "\n+");
    let as_new = |lines: String| format!("\n{lines}").replace("\n ", "\n+");
    let two_jobs = " jobs:\n   a:\n     runs-on: x\n   b:\n     runs-on: x";
    let checkout = |with: &str| as_new(job("workflow_run", &format!("+      - uses: actions/checkout@v5\n+        with:\n{with}\n+      - run: make")));
    let branch = "!          ref: ${{ github.event.workflow_run.head_branch }}";
    let fork = "          repository: ${{ github.event.workflow_run.head_repository.full_name }}";
    let after = |step: &str| fires("untrusted-checkout", PATH, &as_new(job("pull_request_target", &format!("+      - {step}\n{build}"))));
    let script = |git: &str| as_new(job("workflow_run", &format!("!      - run: {git} && git checkout \"$B\" && make\n+        env:\n+          B: ${{{{ github.event.workflow_run.head_branch }}}}")));
    let mut cases = vec![
        fires("untrusted-checkout", PATH, &script("git fetch origin")).at(Low),
        fires("untrusted-checkout", PATH, &script("git fetch origin \"$B\"")),
        fires("untrusted-checkout", PATH, &(script("git fetch fork") + "\n+          URL: ${{ github.event.workflow_run.head_repository.html_url }}")),
        fires("untrusted-checkout", PATH, &checkout(branch)).at(Low),
        fires("untrusted-checkout", PATH, &checkout(&format!("{branch}\n+          repository: ${{{{ github.repository }}}}"))).at(Low),
        fires("untrusted-checkout", PATH, &checkout(&format!("{branch}\n+{fork}"))),
        fires("untrusted-checkout", PATH, &checkout(&format!("!{fork}"))),
        fires("untrusted-checkout", PATH, &checkout(&format!("{branch}\n+{}", fork.replace("head_repository", "repository")))).at(Low),
        fires("untrusted-checkout", PATH, &checkout(&format!("{branch}\n+{}", fork.replace("${{", "${{ github.repository &&")))),
        after("run: gh api repos/a/b/collaborators/$USER/permission || exit 1\n+        if: false"),
        after("run: gh api repos/a/b/collaborators/$USER/permission || exit 1\n+        if: github.run_attempt == 2"),
        after("run: gh api repos/a/b/collaborators/$USER/permission || exit 1\n+        continue-on-error: ${{ true }}"),
        after("run: gh api repos/a/b/collaborators/$USER/permission || exit 1\n+        if: always()").at(High),
        after("id: a\n+        run: gh api repos/a/b/collaborators/$USER/permission\n+      - run: exit 1\n+        if: steps.a.outputs.ok != 'true'").at(High),
        after("id: a\n+        run: gh api repos/a/b/collaborators/$USER/permission\n+        if: false\n+      - run: exit 1\n+        if: steps.a.outputs.ok != 'true'"),
        after("id: a\n+        run: gh api repos/a/b/collaborators/$USER/permission\n+      - run: exit 1\n+        if: false && steps.a.outputs.ok != 'true'"),
        after("id: a\n+        run: gh api repos/a/b/collaborators/$USER/permission\n+      - run: exit 1\n+        if: steps.a.outputs.ok != 'true'\n+        continue-on-error: true"),
        after("run: echo fixing permissions && chmod +x a || exit 1"),
        after("uses: github/actions-permissions/monitor@v1"),
        after("run: gh api repos/a/b/collaborators/$USER/permission"),
        after("run: gh api repos/a/b/collaborators/octocat/permission | grep write || exit 1"),
        after("run: echo 'gh api repos/a/b/collaborators/$USER/permission || exit 1'"),
        after("run: gh api repos/a/b/collaborators/$USER/permission | grep write || exit 1").at(High),
        after("{ uses: actions/check-user-permission@v2, with: { require: write } }").at(High),
        fires("untrusted-checkout", PATH, &job("pull_request_target", &build)).needs_whole_file(),
        fires("untrusted-checkout", PATH, &as_new(job("[push, pull_request_target]", &format!("{head}\n+      - uses: ./setup")))),
        fires("untrusted-checkout", PATH, &as_new(job("{ issue_comment: {} }", "!      - run: gh pr checkout 1 && make"))),
        fires("untrusted-checkout", PATH, &as_new(job("pull_request_target", &format!("{build}\n+    environment: approved")))).at(High),
        fires("untrusted-checkout", PATH, &format!("-on: pull_request\n!on: pull_request_target{}", job("", &quiet(&build)).replace("\n+", "\n ").replacen(" on: ", "", 1))).needs_whole_file(),
        fires("untrusted-checkout", PATH, &as_new(job("pull_request_target", &format!("{build}\n+    if: github.actor != 'renovate[bot]'")))),
        fires("untrusted-checkout", PATH, &as_new(job("pull_request_target", &format!("{build}\n+    if: github.event_name == 'pull_request'")))).at(High),
        fires("untrusted-checkout", PATH, &as_new(job("{ pull_request_target: { types: [labeled] } }", &build))).at(High),
        fires("untrusted-checkout", PATH, &as_new(job("pull_request_target", "!      - run: git checkout \"$SHA\" && make\n+        env:\n+          SHA: ${{ github.event.pull_request.head.sha }}"))),
        fires("untrusted-checkout", PATH, &as_new(job("issue_comment", &format!("+      - {{ id: pr, run: gh pr view --json headRefOid }}\n{}", build.replace("github.event.pull_request.head", "steps.pr.outputs"))))),
        near_miss("untrusted-checkout", PATH, &as_new(job("pull_request_target", &quiet(&format!("{head}\n+      - run: node --version\n+      - run: echo 'now run make; npm test'"))))),
        near_miss("untrusted-checkout", PATH, &as_new(job("pull_request_target", &quiet(&format!("{head}\n+      - uses: actions/checkout@v5\n+      - run: make"))))),
        fires("untrusted-checkout", PATH, &as_new(job("pull_request_target", &format!("{}\n+      - uses: actions/checkout@v5\n{build}", quiet(head))))),
        near_miss("untrusted-checkout", PATH, &as_new(job("pull_request", &quiet(&build)))),
        near_miss("untrusted-checkout", PATH, &as_new(job("pull_request_target", &quiet(&format!("{head}\n+      - run: git diff --stat"))))),
        near_miss("untrusted-checkout", PATH, &as_new(job("pull_request_target", "+      - uses: actions/checkout@v5\n+      - run: make"))),

        fires("unpinned-action", PATH, &job("push", "!      - uses: someone/tool@v1\n+      - uses: someone/tool@v1")),
        fires("unpinned-action", PATH, &job("push", "!      - uses: docker://alpine:3")),
        fires("unpinned-action", PATH, &job("push", &format!("-      - uses: someone/tool@{}\n!      - uses: someone/tool@main", "a1".repeat(20)))),
        near_miss("unpinned-action", PATH, &job("push", &format!("+      - uses: someone/tool@{} # v1", "a1".repeat(20)))),
        near_miss("unpinned-action", PATH, &job("push", "+      - uses: actions/checkout@v5\n+      - uses: ./local")),
        near_miss("unpinned-action", PATH, &job("push", "-      - uses: someone/tool@v1\n+      - uses: someone/tool@v2")),

        fires("broad-permissions", PATH, &format!(" on: push\n!permissions: write-all\n{two_jobs}")),
        fires("broad-permissions", PATH, &format!(" on: push\n permissions:\n-  contents: read\n!  contents: write\n{two_jobs}")).needs_whole_file(),
        fires("broad-permissions", PATH, " on: push\n jobs:\n   a:\n     permissions: {}\n!  b:\n+    runs-on: x").needs_whole_file(),
        near_miss("broad-permissions", PATH, &format!(" on: push\n permissions: {{}}\n{two_jobs}\n+    permissions:\n+      contents: write")),
    ];
    cases.extend(injections());
    cases
}
