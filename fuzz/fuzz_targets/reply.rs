//! No text before or after a finding makes the reply read as "no findings".
#![no_main]

use quorum::panel::reply;

const FOUND: &str =
    r#"{"findings":[{"file":"a","line":1,"category":"c","quote":"q","summary":"s"}]}"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = (reply::findings(text), reply::vote(text), reply::instructions(text));
    for reply in [format!("{FOUND}{text}"), format!("{text}{FOUND}")] {
        assert!(!reply::findings(&reply).is_ok_and(|entries| entries.is_empty()));
    }
});
