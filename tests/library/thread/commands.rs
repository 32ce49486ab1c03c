//! What counts as a command, and what quorum answers.

use quorum::thread::{Command, CommentId, Refusal, Ruling, check_now, refusal_reply, requests};

use super::pull::{MAINTAINER, QUORUM, comment};
use super::*;

const ID: &str = "0123456789abcdef0123456789abcdef";
const HEAD: &str = "89abcdef0123456789abcdef0123456789abcdef";

fn rulings(login: &str, body: &str, may_write: Option<bool>) -> Vec<Ruling> {
    let body = body.replace("{id}", ID).replace("{head}", HEAD);
    let asked = requests(&[comment(CommentId::General(1), login, &body)]);
    asked.into_iter().map(|request| request.rule(may_write)).collect()
}

fn read(body: &str) -> Vec<Result<Command, Refusal>> {
    rulings(MAINTAINER, body, Some(true)).into_iter().map(|ruling| ruling.command).collect()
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
        assert!(rulings(bot, "/quorum dismiss {id} fine", Some(true)).is_empty());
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
    for (may_write, refusal) in [(Some(false), Refusal::NoAccess), (None, Refusal::Unchecked)] {
        assert_eq!(
            rulings("someone", "/quorum dismiss {id} fine", may_write)[0].command,
            Err(refusal)
        );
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
    let (pull, id) = blocked(None);
    let check = |body: &str| {
        check_now(&rulings(MAINTAINER, body, Some(true))[0], &pull.comments, &pull.commit())
    };

    assert_eq!(check(&format!("/quorum dismiss {id} fine")), Ok(()));
    assert_eq!(check(&format!("/quorum accept {} fine", pull.commit())), Ok(()));
    assert_eq!(check("/quorum dismiss {id} fine"), Err(Refusal::UnknownFinding));
    assert_eq!(check("/quorum accept {head} fine"), Err(Refusal::OtherCommit));
}

#[test]
fn bounded_spend_each_comment_gets_one_refusal_and_a_pull_request_at_most_20() {
    let mut pull = Pull::new(&[]);
    let ruling = &rulings("stranger", "/quorum dismiss {id} fine", Some(false))[0];

    for to in (0..30).flat_map(|number| [CommentId::General(number); 2]) {
        if let Some(reply) = refusal_reply(to, &[(ruling, Refusal::NoAccess)], &pull.comments) {
            pull.say(QUORUM, &reply);
        }
    }

    assert_eq!(pull.comments.len(), 20);
    assert_ne!(pull.comments[0].body, pull.comments[1].body);
}
