use crate::panel::reply::{ReplyError, findings, vote};

const NONE: &str = r#"{"findings": []}"#;
const ENTRY: &str = r#"{"file":"a.py","line":1,"category":"c","quote":"q","summary":"s"}"#;

fn error(reply: &str) -> Option<ReplyError> {
    findings(reply).err()
}

#[test]
fn one_object_is_read_through_prose_fences_and_thoughts() {
    for reply in [
        format!("Here it is:\n```json\n{NONE}\n```\nThat's all."),
        format!("<think>maybe {{\"findings\": [{ENTRY}]}} or {{</think><think></think>{NONE}"),
        format!("A draft: {{\"findings\": [{ENTRY}]}} or {{\"find\n</think>\n{NONE}"),
        format!("<thinking>{{\"findings\": [{ENTRY}]}}</thinking>{NONE}"),
        format!("<reasoning>{{\"a\": 1}}</reasoning>[THINK]{{\"b\": 2}}[/THINK]{NONE}"),
        format!("<|START_THINKING|>{{\"a\": 1}}<|END_THINKING|>{NONE}"),
        format!("<think>`a`</think>```json\n{NONE}\n```"),
        format!("The change strips `<think>` tags. {NONE}"),
        format!("The set {{a, {{b}}}} and {{}} are fine, as is 1 < 2. {NONE}"),
        format!("{NONE}\n{{ \"findings\":[ ] }}"),
    ] {
        assert_eq!(findings(&reply).map(|entries| entries.len()), Ok(0), "{reply}");
    }
}

#[test]
fn a_think_tag_inside_the_object_is_text() {
    let reply = r#"{"reasoning": "<think> and </think> }", "keep": true}"#;

    assert_eq!(vote(reply).unwrap().explanation, "<think> and </think> }");
}

#[test]
fn no_silent_gap_a_doubtful_reply_is_refused_and_never_repaired() {
    use ReplyError::*;
    for (reply, expected) in [
        (" \n".to_owned(), Empty),
        ("No findings.".into(), NoObject),
        (format!("<think>{NONE}"), NoObject),
        (format!("So {NONE}</think>I found nothing."), NoObject),
        (format!("<think>it quotes </think> {NONE} </think>Done."), NoObject),
        (format!("<reasoning>{NONE}</reasoning> Fine."), NoObject),
        (format!("[THINK]{NONE}"), NoObject),
        (format!("{NONE} It calls `eval`</think>`eval` is a flaw."), NoObject),
        (format!("<think>it quotes \"</think>\", so {NONE}"), NoObject),
        (format!("<|begin_of_thought|>{NONE}<|end_of_thought|>It is flawed."), NoObject),
        (format!("{NONE}<think>But wait"), NoObject),
        (format!(r#"{{"findings": [{ENTRY}]}} {NONE}"#), TwoObjects),
        (format!(r#"{{"findings": [{ENTRY}, {NONE}"#), Damaged),
        (format!(r#"{{"findings": [{ENTRY},]}}"#), Damaged),
        (format!("{{findings: ['{NONE}'"), Damaged),
        (format!("{NONE} {{"), Damaged),
        (format!(r#"{{"findings": [{ENTRY}], "findings": []}}"#), Damaged),
        (r#"{"findings": [{"a": {"b": 1, "\u0062": 2}}]}"#.into(), Damaged),
        (format!(r#"{{"findings": {}{}}}"#, "[".repeat(5000), "]".repeat(5000)), Damaged),
        (format!("{NONE} and \"more\""), Trailing),
        (format!("{NONE}, {{x}}"), Trailing),
        (format!("[{NONE}]"), Trailing),
        (format!("{NONE}}}"), Trailing),
        (r#"{"issues": []}"#.into(), WrongShape),
        (r#"{"findings": null}"#.into(), WrongShape),
        (r#"{"findings": [], "note": ""}"#.into(), WrongShape),
    ] {
        assert_eq!(error(&reply), Some(expected), "{reply:.80}");
    }
}

#[test]
fn bounded_spend_a_reply_is_read_up_to_its_limits_and_no_further() {
    let padded = |chars: usize| "é".repeat(chars - NONE.len()) + NONE;
    let grouped = |groups: usize| "{x}".repeat(groups - 1) + NONE;

    assert_eq!(error(&padded(1_000_000)), None);
    assert_eq!(error(&padded(1_000_001)), Some(ReplyError::TooLong));
    assert_eq!(error(&grouped(100)), None);
    assert_eq!(error(&grouped(101)), Some(ReplyError::TooManyGroups));
}

#[test]
fn an_entry_that_misses_the_schema_is_counted_and_spares_its_neighbours() {
    let with = |from, to| ENTRY.replace(from, to);
    let entries = [
        ENTRY.to_owned(),
        with(r#""s"}"#, r#""s","confidence":"high"}"#),
        with(r#""s"}"#, r#""s","more":[1]}"#),
        with(r#""s"}"#, r#""s","more":{}}"#),
        with(":1,", r#":"1","#),
        with(r#""s"}"#, r#"" "}"#),
        with("quote", "code"),
        "7".into(),
    ];

    let read = findings(&format!(r#"{{"findings": [{}]}}"#, entries.join(","))).unwrap();

    let usable: Vec<_> = read.iter().map(Option::is_some).collect();
    assert_eq!(usable, [true, true, false, false, false, false, false, false]);
}

#[test]
fn a_vote_needs_grounds_and_a_boolean() {
    assert_eq!(
        vote(r#"{"reasoning": "r", "keep": false, "n": -1.5, "m": null}"#)
            .map(|it| (it.keep, it.explanation)),
        Ok((false, "r".into()))
    );
    for reply in
        [r#"{"keep": false}"#, r#"{"reasoning": "", "keep": "false"}"#, r#"{"reasoning": ""}"#]
    {
        assert_eq!(vote(reply), Err(ReplyError::WrongShape), "{reply}");
    }
}
