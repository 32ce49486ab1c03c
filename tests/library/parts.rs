//! However a change is shaped, the finder sees all of it in requests that fit.

use std::sync::{Arc, Mutex};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quorum::{
    Change, Diff, Failure, Model, Prompt, Provider, Reply, Reviewer, Settings, async_trait,
};

#[derive(Default)]
struct Listener(Mutex<Vec<String>>);

#[async_trait]
impl Model for Listener {
    async fn complete(&self, prompt: &Prompt) -> Result<Reply, Failure> {
        self.0.lock().unwrap().push(prompt.user().into());
        Ok(Reply::new(r#"{"findings": []}"#))
    }
}

/// Files of hunks of lines, each line given as its sign and its number of words.
type Shape = Vec<Vec<Vec<(char, usize)>>>;

fn shapes() -> impl Strategy<Value = Shape> {
    let words = prop_oneof![30 => 1..8usize, 1 => 300..1500usize];
    let line = (prop::sample::select(vec!['+', '+', '-', ' ']), words);
    prop::collection::vec(prop::collection::vec(prop::collection::vec(line, 1..60), 1..4), 1..5)
}

/// The diff, and the unique words of its changed lines.
fn build(shape: &Shape) -> (String, Vec<String>) {
    let (mut diff, mut changed, mut numbers) = (String::new(), Vec::new(), 0..);
    for (file, hunks) in shape.iter().enumerate() {
        diff += &format!("--- a/f{file}.txt\n+++ b/f{file}.txt\n");
        for (nth, lines) in hunks.iter().enumerate() {
            let without = |sign| lines.iter().filter(|line| line.0 != sign).count();
            let start = nth * 100 + 1;
            diff += &format!("@@ -{start},{} +{start},{} @@\n+é\n", without('+'), without('-') + 1);
            for &(sign, count) in lines {
                let words: Vec<_> =
                    numbers.by_ref().take(count).map(|n| format!("wé{n}w")).collect();
                diff += &format!("{sign}{}\n", words.join(" "));
                changed.extend(words.into_iter().filter(|_| sign != ' '));
            }
        }
    }
    (diff, changed)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_silent_gap_every_changed_word_reaches_the_finder(shape in shapes(), window in 7000..20_000usize) {
        let (diff, changed) = build(&shape);
        let listener = Arc::new(Listener::default());
        let settings = Settings::default().with_provider(Provider::new("listener", listener.clone(), window));
        let change = Change::new(Diff::parse(diff.as_bytes()).unwrap());

        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let record = runtime.block_on(Reviewer::new(settings).unwrap().review(&change));

        let heard = listener.0.lock().unwrap().join("\n");
        let heard: std::collections::HashSet<_> = heard.split([' ', '\n', '+', '-', '.']).collect();
        prop_assert_eq!(record.exit_code, 0);
        prop_assert_eq!(changed.iter().find(|word| !heard.contains(word.as_str())), None);
    }
}

#[test]
fn a_review_can_be_spawned_on_any_runtime() {
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_time().build().unwrap();
    let reviewer = Reviewer::new(Settings::default()).unwrap();

    let review = runtime.spawn(async move { reviewer.review(&Change::default()).await });

    assert_eq!(runtime.block_on(review).unwrap().exit_code, 0);
}
