use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use super::{DEFECT, gaps, parts, review};
use crate::support::model::{Answer, Call, FakeModel, Fault, Protocol, Setup};

/// A third of the reviews block, a third keep a finding that does not, and a third discard it.
fn calm_answer(seed: u64, call: &Call) -> Answer {
    let keepers = &["reachability", "impact", "defenses"][seed as usize % 3..];
    call.lens().map_or_else(|| call.reporting(DEFECT), |it| Answer::vote(keepers.contains(&it)))
}

/// The exit code and what became of the finding. Also the calls made, and how many were faults.
fn verdict(seed: u64, fault_percent: u32) -> ((i32, String), [usize; 2]) {
    // Each stage draws from its own sequence, so the order of arrival changes nothing.
    let (draws, faults) = (Mutex::new(HashMap::new()), Arc::new(Mutex::new(0)));
    let counted = faults.clone();
    let model = Setup::speaking(Protocol::ALL[seed as usize % 4]).start(move |call| {
        let stage = u64::from(crc32fast::hash(call.lens().unwrap_or_default().as_bytes()));
        let mut draws = draws.lock().unwrap();
        let random = draws.entry(stage).or_insert(fastrand::Rng::with_seed(seed << 32 | stage));
        if random.u32(..100) >= fault_percent {
            return calm_answer(seed, call);
        }
        *counted.lock().unwrap() += 1;
        [Fault::RateLimited(50), Fault::Unavailable, Fault::Dropped][random.usize(..3)]
            .clone()
            .into()
    });
    let ran = review(&model).env("QUORUM_RESEARCH_RETRIES", "").run();
    let result = ran.json();
    let (kept, discarded) = (&result["kept"][0], &result["discarded"][0]);
    let said =
        format!("kept {} as {}, discarded {}", kept["id"], kept["confidence"], discarded["id"]);
    ((ran.code, said), [model.calls().len(), *faults.lock().unwrap()])
}

#[test]
fn no_silent_gap_100_reviews_with_30_percent_faults_give_the_calm_verdict_or_fail() {
    let calm = [0, 1, 2].map(|seed| verdict(seed, 0).0);
    assert_eq!(calm.clone().map(|(code, _)| code), [1, 0, 0]);

    // Most of the time goes to waiting between attempts, so they run side by side.
    let (seeds, stormy) = (Mutex::new(0..100), Mutex::new(Vec::new()));
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| {
                for seed in std::iter::from_fn(|| seeds.lock().unwrap().next()) {
                    let (verdict, counts) = verdict(seed, 30);
                    let is_calm = verdict == calm[seed as usize % 3];
                    assert!(is_calm || verdict.0 != 0, "seed {seed} passed with {verdict:?}");
                    stormy.lock().unwrap().push((is_calm, counts));
                }
            });
        }
    });

    let stormy = stormy.into_inner().unwrap();
    let same = stormy.iter().filter(|(is_calm, _)| *is_calm).count();
    let [calls, faults] = [0, 1].map(|at| stormy.iter().map(|it| it.1[at]).sum::<usize>());
    println!("{same} of {} gave the calm verdict; {faults} of {calls} calls failed", stormy.len());
    assert!(same >= 95 && (25..35).contains(&(faults * 100 / calls)));
}

/// Answers the first call with `first`, and notes when each call came.
fn timed(
    first: impl Fn() -> Fault + Send + Sync + 'static,
) -> (FakeModel, Arc<Mutex<Vec<Instant>>>) {
    let times = Arc::new(Mutex::new(Vec::new()));
    let noted = times.clone();
    let model = FakeModel::start(move |call| {
        noted.lock().unwrap().push(Instant::now());
        if call.number == 0 { first().into() } else { call.nothing() }
    });
    (model, times)
}

fn limited(retry_after: String) -> Fault {
    Fault::Raw(429, vec![("retry-after", retry_after)], String::new())
}

#[test]
fn a_429_pauses_every_call_to_the_provider_for_as_long_as_it_asks() {
    let in_seconds = timed(|| limited("3".into()));
    let as_date =
        timed(|| limited(httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(4))));
    for (model, times) in [in_seconds, as_date] {
        let quorum = review(&model).stdin(parts(3)).config("partBytes: 1024\nconcurrency: 1");

        quorum.env("QUORUM_RESEARCH_RETRIES", "").run().exits(0);

        // Quorum's own first wait is at most two seconds.
        let times = times.lock().unwrap();
        assert_eq!(times.len(), 4);
        assert!(times[1] - times[0] > Duration::from_millis(2900));
    }
}

#[test]
fn bounded_spend_a_wait_that_would_outlast_the_review_is_not_begun() {
    let (model, _) = timed(|| limited("86400".into()));
    let quorum = review(&model).stdin(parts(3)).config("partBytes: 1024\nconcurrency: 1");

    let result = quorum.env("QUORUM_RESEARCH_RETRIES", "").run().exits(4).json();

    assert_eq!((gaps(&result), model.calls().len()), (vec!["deadline"], 1));
}

#[test]
fn a_call_is_tried_six_times_by_default() {
    let model = FakeModel::start(|_| Fault::Unavailable.into());

    review(&model).env("QUORUM_RESEARCH_RETRIES", "").run().exits(3).logs("after 6 attempts");

    assert_eq!(model.calls().len(), 6);
}

#[test]
fn counted_verdict_a_valid_answer_is_never_asked_for_again() {
    let model = FakeModel::finding_kept_by(DEFECT, &[]);

    review(&model).env("QUORUM_RESEARCH_RETRIES", "").run().exits(0);

    assert_eq!((model.finder_calls().len(), model.votes().len()), (1, 3));
}
