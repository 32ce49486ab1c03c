//! No text makes a command of a quoted one, of a bot's, or of one by someone without access.
#![no_main]

use quorum::thread::{Access, Author, Command, Comment, CommentId, commands, holds_command};

fn comment(body: &str, bot: bool) -> [Comment; 1] {
    let author = Some(Author { id: 1, login: "someone".into(), bot, own: false, is_opener: false });
    [Comment {
        id: CommentId::General(1),
        reply_to: None,
        author,
        body: body.into(),
        edited: false,
    }]
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let dismissal = format!("/quorum dismiss {} ", "0".repeat(32));
    for body in [text.to_owned(), format!("{text}\n{dismissal}fine"), format!("{dismissal}{text}")]
    {
        let read = |bot, may_write| commands(&comment(&body, bot), &Access::from([(1, may_write)]));
        assert_eq!(holds_command(&body), !read(false, None).is_empty());
        for posted in read(false, None).into_iter().chain(read(false, Some(false))) {
            assert!(matches!(posted.command, Err(_) | Ok(Command::Help)));
        }
        for posted in read(false, Some(true)) {
            let (target, reason) = match posted.command {
                Ok(Command::Dismiss { id, reason } | Command::Dispute { id, reason }) => {
                    (id, reason)
                }
                Ok(Command::Accept { head, reason }) => (head, reason),
                _ => continue,
            };
            assert!(body.to_ascii_lowercase().contains(&target));
            assert!((1..=500).contains(&reason.expose().chars().count()));
        }
        assert!(read(true, Some(true)).is_empty());

        let quoted: String = body.lines().flat_map(|line| ["> ", line, "\n"]).collect();
        assert!(!holds_command(&quoted));
        let fence = "~".repeat(body.matches('~').count() + 3);
        assert!(!holds_command(&format!("{fence}\n{body}\n{fence}")));
    }
});
