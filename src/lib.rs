//! Reviews a change that a stranger wrote, and gives a verdict that is fit to be a required check.
//!
//! Make a [`Reviewer`] from [`Settings`], give it a [`Change`], and read the [`Record`]. Code rules
//! always run. With a [`Model`], each [`Profile`] also has a finder propose defects and a panel vote
//! on them. The library reads no file and no variable: other files come through a [`Tree`].
//!
//! ```
//! use std::sync::Arc;
//!
//! use quorum::{
//!     BlockAt, Change, CustomRules, Diff, Failure, Guideline, Model, Outcome, Profile, Prompt,
//!     Provider, Reply, Reviewer, RuleSet, RuleSettings, Settings, Severity, Tree, TreeError,
//!     async_trait,
//! };
//!
//! const DIFF: &str = "--- a/app.py\n+++ b/app.py\n@@ -2 +2 @@\n-    log(user)\n+    print(user)\n";
//! const NO_PRINT: &str = "{ id: no-print, language: python, rule: { pattern: print($A) } }";
//!
//! /// The repository after the change. Yours would read a folder or a commit.
//! struct OneFile;
//!
//! #[async_trait]
//! impl Tree for OneFile {
//!     async fn paths(&self) -> Result<Vec<String>, TreeError> {
//!         Ok(vec!["app.py".into()])
//!     }
//!
//!     async fn read(
//!         &self,
//!         paths: &[String],
//!         _max_bytes: usize,
//!     ) -> Result<Vec<Option<Vec<u8>>>, TreeError> {
//!         let text = "def greet(user):\n    print(user)\n";
//!         Ok(paths.iter().map(|path| (path == "app.py").then(|| text.into())).collect())
//!     }
//! }
//!
//! /// Finds nothing. Yours would send the prompt to a server.
//! struct Quiet;
//!
//! #[async_trait]
//! impl Model for Quiet {
//!     async fn complete(&self, _: &Prompt) -> Result<Reply, Failure> {
//!         Ok(Reply::new(r#"{"findings": []}"#))
//!     }
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut code_review = Profile::built_in("code-review").ok_or("no such profile")?;
//! code_review.gating = true;
//! code_review.block_at = BlockAt::Critical;
//! code_review.guidelines.push(Guideline::new("Money is counted in whole cents."));
//! let privacy = Profile::new("privacy", "Find personal data that is sent to a third party.");
//!
//! let mut rules = RuleSettings::default();
//! rules.blocking_severity = Some(Severity::High);
//! rules.custom.push(CustomRules::new("house rules", NO_PRINT));
//! rules.severity.insert("no-print".into(), Some(Severity::High));
//!
//! let provider = Provider::new("quiet", Arc::new(Quiet), 32_000);
//! let mut settings = Settings::default().with_provider(provider);
//! settings.profiles = vec![code_review, privacy];
//! settings.rules = RuleSet::new(rules)?;
//!
//! let change = Change::new(Diff::parse(DIFF.as_bytes())?).with_tree(Arc::new(OneFile)).await;
//! let record = Reviewer::new(settings)?.review(&change).await;
//!
//! assert_eq!(record.outcome, Outcome::Blocked);
//! assert_eq!((record.kept[0].rule.clone(), record.kept[0].line), (Some("no-print".into()), Some(2)));
//! assert_eq!(record.meta.rules_read.whole_files, 1);
//! assert!(record.meta.profiles[&"code-review".into()].gating);
//! assert_eq!(record.meta.profiles[&"privacy".into()].usage.calls, 1);
//! # Ok(())
//! # }
//! ```
//!
//! A review needs a Tokio runtime with its timer on. Depend on the package `quorum-review` with
//! `default-features = false` to leave out what only the binary needs.
//!
//! What these pages show keeps working in later releases. The hidden modules and members serve the
//! `quorum` binary, and may change in any release.

// Layer 0

#[doc(hidden)]
pub mod text;

// Layer 1

#[doc(hidden)]
pub mod diff;
#[doc(hidden)]
pub mod model;

// Layer 2

#[doc(hidden)]
pub mod discussion;
#[doc(hidden)]
pub mod report;
mod syntax;

// Layer 3

mod context;
mod flags;
#[doc(hidden)]
pub mod provider;
#[doc(hidden)]
pub mod render;
#[doc(hidden)]
pub mod rules;

// Layer 4

#[doc(hidden)]
pub mod panel;

// Layer 5

#[doc(hidden)]
pub mod review;

// Layer 6

#[doc(hidden)]
pub mod thread;

#[cfg(test)]
mod test_support;

/// The attribute that an implementation of [`Model`] or [`Tree`] needs.
pub use async_trait::async_trait;

pub use diff::{Diff, DiffError, Side, Tree, TreeError};
pub use model::{Failure, FailureKind, Model, Prompt, Provider, Reply, Tokens};
pub use panel::{Guideline, Lens, OnProgress, Profile, Progress};
pub use report::{
    Acceptance, BlockAt, Confidence, Coverage, Digests, Dismissal, Dispute, Entry, Fix, Flag,
    FlagCode, Gap, GapReason, Grade, Instruction, Meta, NotBlocking, Origin, Outcome,
    ProfileSummary, Record, ReviewMode, RulesRead, Severity, Status, Usage, Vote,
};
pub use review::{Change, Reviewer, Settings, SettingsError};
pub use rules::{CustomRules, RuleSet, RuleSettings, RulesError};
pub use text::Untrusted;
