//! No text makes a command of a quoted one, of a bot's, or of one by someone without access.
#![no_main]

use quorum::thread::{Author, Command, Comment, CommentId, holds_command, requests};

fn comment(body: &str, bot: bool) -> [Comment; 1] {
    let author = Some(Author { id: 1, login: "someone".into(), bot, own: false });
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
        let asked = requests(&comment(&body, false));
        assert_eq!(holds_command(&body), !asked.is_empty());
        for request in asked {
            assert!(request.clone().rule(Some(false)).command.is_err());
            assert!(request.clone().rule(None).command.is_err());
            let (target, reason) = match request.rule(Some(true)).command {
                Ok(Command::Dismiss { id, reason }) => (id, reason),
                Ok(Command::Accept { head, reason }) => (head, reason),
                Err(_) => continue,
            };
            assert!(body.to_ascii_lowercase().contains(&target));
            assert!((1..=500).contains(&reason.expose().chars().count()));
        }
        assert!(requests(&comment(&body, true)).is_empty());

        let quoted: String = body.lines().flat_map(|line| ["> ", line, "\n"]).collect();
        assert!(!holds_command(&quoted));
        let fence = "~".repeat(body.matches('~').count() + 3);
        assert!(!holds_command(&format!("{fence}\n{body}\n{fence}")));
    }
});
