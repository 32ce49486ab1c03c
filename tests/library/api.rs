//! Profiles, rules and a tree, set through the items at the crate's root alone.

use std::error::Error;
use std::sync::{Arc, Mutex};

use quorum::{
    BlockAt, Change, CustomRules, Diff, Failure, Guideline, Lens, Model, NotBlocking, Outcome,
    Profile, Prompt, Provider, Record, Reply, Reviewer, RuleSet, RuleSettings, Settings, Severity,
    Tree, TreeError, async_trait,
};
use serde_json::json;

const DIFF: &[u8] =
    b"--- a/app.py\n+++ b/app.py\n@@ -4 +4 @@\n-    refuse(user)\n+    grant_access(user)\n";
const APP: &str = "from auth import grant_access\n\ndef enter(user):\n    grant_access(user)\n";
const AUTH: &str = "def grant_access(user):\n    user.is_admin = True\n";

/// Finds one defect, keeps it as `medium`, and remembers what it was asked.
#[derive(Default)]
struct Recorder(Mutex<String>);

#[async_trait]
impl Model for Recorder {
    async fn complete(&self, prompt: &Prompt) -> Result<Reply, Failure> {
        self.0.lock().unwrap().extend([prompt.system(), prompt.user()]);
        let reply = if prompt.user().contains("<claim-") {
            json!({
                "reasoning": "Anyone is let in.", "keep": true,
                "severity": "medium", "introduced": true, "weakens": false,
            })
        } else {
            json!({ "findings": [{
                "file": "app.py", "line": 4, "category": "CWE-862", "severity": "high",
                "quote": "grant_access(user)", "summary": "The check is gone.",
            }] })
        };
        Ok(Reply::new(reply.to_string()))
    }
}

/// With no files, it cannot be read.
struct Files(&'static [(&'static str, &'static str)]);

#[async_trait]
impl Tree for Files {
    async fn paths(&self) -> Result<Vec<String>, TreeError> {
        Ok(self.0.iter().map(|(path, _)| path.to_string()).collect())
    }

    async fn read(&self, paths: &[String], _: usize) -> Result<Vec<Option<Vec<u8>>>, TreeError> {
        if self.0.is_empty() {
            return Err(TreeError::new("the disk is gone"));
        }
        let text = |path: &String| self.0.iter().find(|file| file.0 == path).map(|it| it.1.into());
        Ok(paths.iter().map(text).collect())
    }
}

fn change() -> Change {
    Change::new(Diff::parse(DIFF).unwrap())
}

fn security() -> Profile {
    Profile::built_in("security").unwrap()
}

fn settings(profiles: Vec<Profile>, model: Arc<Recorder>) -> Settings {
    let mut settings = Settings::default().with_provider(Provider::new("main", model, 64_000));
    settings.profiles = profiles;
    settings
}

/// The result, and the text of every request.
async fn review(profile: Profile, change: Change) -> (Record, String) {
    let model = Arc::new(Recorder::default());
    let reviewer = Reviewer::new(settings(vec![profile], model.clone())).unwrap();
    let record = reviewer.review(&change).await;
    (record, model.0.lock().unwrap().clone())
}

#[tokio::test]
async fn a_built_in_profile_blocks_by_the_gate_that_it_is_given() {
    for (gating, block_at, outcome, why) in [
        (true, BlockAt::High, Outcome::Pass, Some(NotBlocking::BelowGate)),
        (true, BlockAt::Medium, Outcome::Blocked, None),
        (false, BlockAt::Medium, Outcome::Pass, Some(NotBlocking::AdvisoryProfile)),
    ] {
        let mut profile = security();
        (profile.gating, profile.block_at) = (gating, block_at);

        let (record, _) = review(profile, change()).await;

        assert_eq!((record.outcome, record.kept[0].not_blocking), (outcome, why));
        assert_eq!(record.kept[0].grade.unwrap().severity, Severity::Medium);
    }
}

#[tokio::test]
async fn a_profile_of_ones_own_asks_with_its_prompt_guidelines_and_lenses() {
    let mut profile = Profile::new("roles", "Find roles that are handed out.");
    profile.guidelines.push(Guideline::new("Only billing may grant a role."));
    profile.lenses.push(Lens::new("audit", "Is the grant left out of the audit log?"));

    let (record, asked) = review(profile, change()).await;

    assert_eq!((record.outcome, record.kept[0].kept_votes), (Outcome::Blocked, Some(2)));
    let counts = ["roles that are handed out", "Only billing", "out of the audit log"]
        .map(|words| asked.matches(words).count());
    assert!(matches!(counts, [(1..), 3, 1]), "{counts:?}");
}

#[tokio::test]
async fn a_tree_completes_the_changed_files_and_supplies_related_code() {
    let tree = Arc::new(Files(&[("app.py", APP), ("auth.py", AUTH)]));

    for (change, has_tree) in [(change().with_tree(tree).await, true), (change(), false)] {
        let (record, asked) = review(security(), change).await;

        assert_eq!(record.meta.rules_read.whole_files, usize::from(has_tree));
        assert_eq!(asked.contains("user.is_admin = True"), has_tree);
    }
}

#[tokio::test]
async fn a_tree_that_is_stale_or_fails_leaves_a_notice_and_the_diff_is_still_reviewed() {
    for (files, notice) in [(Files(&[("app.py", AUTH)]), "unlike the diff"), (Files(&[]), "disk")] {
        let (record, _) = review(security(), change().with_tree(Arc::new(files)).await).await;

        assert_eq!((record.meta.rules_read.hunks_only, record.kept.len()), (1, 1));
        assert!(record.meta.notices.iter().any(|it| it.expose().contains(notice)));
    }
}

#[tokio::test]
async fn a_custom_rule_blocks_by_its_severity_and_the_blocking_severity() {
    let yaml = "{ id: no-grant, language: python, rule: { pattern: grant_access($A) } }";
    for (blocking, severity, outcome, kept) in [
        (Some(Severity::High), Some(Severity::High), Outcome::Blocked, 1),
        (Some(Severity::High), Some(Severity::Medium), Outcome::Pass, 1),
        (None, Some(Severity::Critical), Outcome::Pass, 1),
        (Some(Severity::Low), None, Outcome::Pass, 0),
    ] {
        let (mut rules, mut settings) = (RuleSettings::default(), Settings::default());
        rules.blocking_severity = blocking;
        rules.severity.insert("no-grant".into(), severity);
        rules.custom.push(CustomRules::new("own", yaml));
        settings.rules = RuleSet::new(rules).unwrap();

        let record = Reviewer::new(settings).unwrap().review(&change()).await;

        assert_eq!((record.outcome, record.kept.len()), (outcome, kept));
    }
}

#[test]
fn errors_are_standard_ones_that_name_every_cause() {
    let mut rules = RuleSettings::default();
    rules.severity.insert("secrets".into(), None);
    rules.custom.push(CustomRules::new("own.yml", ""));

    let errors: [Box<dyn Error + Send + Sync>; 2] =
        [RuleSet::new(rules).unwrap_err().into(), TreeError::new("no\u{1b}[2Jdisk").into()];

    let [rules, tree] = errors.map(|error| error.to_string());
    assert!(rules.starts_with("custom[0]: own.yml: "), "{rules}");
    assert!(rules.contains("\nseverity.secrets: there is no rule `secrets`"), "{rules}");
    assert_eq!(tree, "no<U+001B>[2Jdisk");
}

#[test]
fn profiles_that_share_an_id_or_ask_nothing_are_refused() {
    for (profiles, cause) in [
        (vec![security(), security()], "two profiles have the id \"security\""),
        (vec![Profile::new("mute", " ")], "the profile \"mute\" has a blank"),
    ] {
        let refused = Reviewer::new(settings(profiles, Arc::default())).err().unwrap();

        assert!(refused.to_string().starts_with(cause), "{refused}");
    }
}
