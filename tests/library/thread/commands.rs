//! What counts as a command, and what quorum answers.

use quorum::thread::{Access, Answer, Command, CommentId, Refusal, answer, commands};

use super::pull::{MAINTAINER, OPENER, QUORUM, access, comment};
use super::script::Stage;
use super::*;

const ID: &str = "0123456789abcdef0123456789abcdef";
const HEAD: &str = "89abcdef0123456789abcdef0123456789abcdef";

fn read_from(login: &str, body: &str, access: &Access) -> Vec<Result<Command, Refusal>> {
    let body = body.replace("{id}", ID).replace("{head}", HEAD);
    let posted = commands(&[comment(CommentId::General(1), login, &body)], access);
    posted.into_iter().map(|posted| posted.command).collect()
}

fn read(body: &str) -> Vec<Result<Command, Refusal>> {
    read_from(MAINTAINER, body, &access())
}

/// Posts a comment, and then quorum's replies to it.
fn answered(pull: &mut Pull, login: &str, body: &str) -> Answer {
    let to = pull.say(login, body).comments.last().unwrap().id;
    let (answer, replies) = answer(to, &pull.comments, &access(), &pull.commit());
    replies.iter().for_each(|reply| _ = pull.say(QUORUM, reply));
    answer
}

#[test]
fn a_command_is_read_as_people_type_it() {
    for body in [
        "/quorum dismiss {id} it is public",
        "\u{feff}  /Quorum   DISMISS\t{id}   it is public  \r\n",
        "Thanks.\r\n\r\n/quorum dismiss `{id}` it is public\r\nSee the gateway.",
        "> Why?\n\n/quorum dismiss {id}: it is public",
        "```\ncode\n```\n/quorum\u{a0}dismiss {id} it is public",
        &format!("/quorum dismiss {} it is public", ID.to_uppercase()),
    ] {
        let dismissal = Command::Dismiss { id: ID.into(), reason: "it is public".into() };
        assert_eq!(read(body), [Ok(dismissal)], "{body}");
    }
    let accept = Command::Accept { head: HEAD.into(), reason: "I read it".into() };
    assert_eq!(read("/quorum dismiss {id} fine\n/quorum accept {head} I read it")[1], Ok(accept));
}

#[test]
fn quoted_hidden_or_mentioned_text_is_no_command() {
    for frame in [
        "> @",
        "> They wrote:\n@",
        "- > They wrote:\n  @",
        ">>>\n\n@\n>>>",
        "    @",
        "\t@",
        "`@`",
        "`a\n@\n`",
        "```\n\n@\n```",
        "````\n```\n@\n````",
        "~~~text\n@",
        "<!--\n\n@\n-->",
        "<details>\n\n@\n\n</details>",
        "<blockquote>\n\n@\n\n</blockquote>",
        "<PRE>\n\n@\n</PRE>",
        "You could write @",
        "<!-- quorum:review -->\n@",
    ] {
        assert_eq!(read(&frame.replace('@', "/quorum dismiss {id} fine")), [], "{frame}");
    }
}

#[test]
fn a_bot_gives_no_command_whatever_its_access() {
    for bot in [QUORUM, "helper[bot]"] {
        assert!(
            read_from(bot, "/quorum dismiss {id} fine", &Access::from([(0, Some(true))]))
                .is_empty()
        );
    }
}

#[test]
fn a_wrong_command_is_refused_with_its_cause() {
    for (body, refusal) in [
        ("/quorum", Refusal::UnknownVerb),
        ("/quorum approve {head} fine", Refusal::UnknownVerb),
        ("/quorum dismiss 01234567 fine", Refusal::NoId),
        ("/quorum dismiss {id}\nfine", Refusal::NoReason),
        ("/quorum accept 89abcde fine", Refusal::NoCommit),
        ("/quorum accept {head}", Refusal::NoReason),
    ] {
        assert_eq!(read(body), [Err(refusal)], "{body}");
    }
    for (login, verb, access, refusal) in [
        (OPENER, "dismiss", access(), Refusal::NoAccess),
        (OPENER, "review", access(), Refusal::NoAccess),
        ("someone", "dispute", access(), Refusal::NotTheAuthor),
        (MAINTAINER, "dismiss", Access::new(), Refusal::Unchecked),
    ] {
        assert_eq!(read_from(login, &format!("/quorum {verb} {ID} fine"), &access), [Err(refusal)]);
    }
}

#[test]
fn an_edited_comment_gives_no_command() {
    let (mut pull, id) = blocked(None);

    pull.dismiss(&id).comments.last_mut().unwrap().edited = true;

    pull.review(Script::blind()).exits(1).notes("edited");
}

#[test]
fn a_command_that_can_have_no_effect_is_refused_at_once() {
    let (mut pull, id) = blocked(None);
    for (body, expected) in [
        (format!("/quorum dismiss {id} fine"), Answer::Granted),
        (format!("/quorum accept {} fine", pull.commit()), Answer::Granted),
        (format!("/quorum dismiss {ID} fine"), Answer::Refused(Refusal::UnknownFinding)),
        (format!("/quorum accept {HEAD} fine"), Answer::Refused(Refusal::OtherCommit)),
    ] {
        assert_eq!(answered(&mut pull, MAINTAINER, &body), expected);
    }
}

#[test]
fn bounded_spend_each_comment_gets_one_refusal_and_a_pull_request_at_most_20() {
    let mut pull = Pull::new(&[]);

    (0..30).for_each(|_| _ = answered(&mut pull, "stranger", "/quorum review"));

    assert_eq!(pull.comments.len(), 30 + 20);
    assert!(answer(pull.comments[0].id, &pull.comments[..2], &access(), HEAD).1.is_empty());
}

#[test]
fn a_finding_is_disputed_once_though_its_id_changes() {
    let (mut pull, id) = blocked(KEY);
    let dispute = |id: &str| format!("/quorum dispute {id} the gateway checks it");
    assert_eq!(answered(&mut pull, OPENER, &dispute(&id)), Answer::Granted);
    assert_eq!(pull.review(Script::blind()).exits(1).requests(Stage::Voter).len(), 3);
    assert_eq!(
        answered(&mut pull, OPENER, &dispute(&id)),
        Answer::Refused(Refusal::AlreadyDisputed)
    );

    let run = pull.push(FILE, &flawed().replace("(key)", "(key)  # fine")).review(Script::blind());
    assert!(run.id() != id && run.record.kept[0].dispute.is_some());

    let again = pull.say(OPENER, &dispute(&run.id())).review(Script::blind()).exits(1);
    assert!(again.notes("already answered").requests(Stage::Voter).is_empty());
}

#[test]
fn a_finding_that_does_not_block_can_be_disputed_and_an_outage_does_not_use_that_up() {
    let mut pull = Pull::new(&[(FILE, SOUND)]);
    pull.key = KEY;
    let id = pull.push(FILE, &flawed()).review(Script::finding(FLAW).split()).exits(0).id();
    pull.say(OPENER, &format!("/quorum dispute {id} it is public"));
    pull.review(Script::voting(|_| None)).exits(0).notes("no answer yet");

    let run = pull.review(Script::keeping()).exits(0);

    assert_eq!(run.record.kept[0].dispute.as_ref().unwrap().kept_votes, 3);
}
