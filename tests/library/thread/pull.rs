//! A pull request with no forge: two sets of files, and the comments that plans have left.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};
use quorum::diff::{Content, Mode, Snapshot};
use quorum::discussion::Post;
use quorum::report::Status;
use quorum::text::{Digest, Globs};
use quorum::thread::{
    Access, Author, Comment, CommentId, CommentPlan, Dialect, Head, Identity, MAX_COMMENT_CHARS,
    PendingReview, PullSnapshot,
};
use quorum::{Change, Diff, Provider, Record, Reviewer, Settings};
use serde_json::Value;

use super::script::{Script, Scripted, Stage};

pub const MAINTAINER: &str = "maintainer";
pub const OPENER: &str = "opener";
/// The account that quorum writes as.
pub const QUORUM: &str = "quorum[bot]";

#[derive(Clone)]
pub struct Pull {
    base: BTreeMap<String, String>,
    files: BTreeMap<String, String>,
    /// A file whose bytes the forge does not hand over.
    pub unreadable: Option<&'static str>,
    pub posts: Vec<Post>,
    pub comments: Vec<Comment>,
    pub key: Option<&'static str>,
    pub repository: &'static str,
    pub number: u64,
    pub model: Option<&'static str>,
    pub settings: Settings,
    pub head: Head,
    /// The number of latest comments that arrive only while the review runs.
    pub late_comments: usize,
    last_id: u64,
}

pub struct Run {
    pub record: Record,
    pub plan: CommentPlan,
    pub calls: Vec<(Stage, String)>,
}

pub fn comment(id: CommentId, login: &str, body: &str) -> Comment {
    let author = Author {
        id: (login == MAINTAINER).into(),
        login: login.into(),
        bot: login.ends_with("[bot]"),
        own: login == QUORUM,
        is_opener: login == OPENER,
    };
    Comment { id, reply_to: None, author: Some(author), body: body.into(), edited: false }
}

/// Only the maintainer has write access.
pub fn access() -> Access {
    Access::from([(0, Some(false)), (1, Some(true))])
}

impl Pull {
    pub fn new(base: &[(&str, &str)]) -> Self {
        let base: BTreeMap<_, _> =
            base.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())).collect();
        let mut settings = Settings::default();
        settings.related_code_bytes = 0;
        Self {
            files: base.clone(),
            base,
            unreadable: None,
            posts: Vec::new(),
            comments: Vec::new(),
            key: None,
            repository: "1",
            number: 7,
            model: Some("scripted"),
            settings,
            head: Head::Current,
            late_comments: 0,
            last_id: 0,
        }
    }

    pub fn push(&mut self, path: &str, text: &str) -> &mut Self {
        self.files.insert(path.to_owned(), text.to_owned());
        self
    }

    pub fn remove(&mut self, path: &str) -> &mut Self {
        self.files.remove(path);
        self
    }

    /// Moves the base branch, and the head with it.
    pub fn rebase(&mut self, path: &str, text: &str) -> &mut Self {
        self.base.insert(path.to_owned(), text.to_owned());
        self
    }

    pub fn discuss(&mut self, source: &str, text: &str) -> &mut Self {
        self.posts.retain(|post| post.source.expose() != source);
        self.posts.push(Post { source: source.into(), text: text.into(), bystander: false });
        self
    }

    pub fn say(&mut self, login: &str, body: &str) -> &mut Self {
        self.add(CommentId::General, login, body)
    }

    pub fn dismiss(&mut self, id: &str) -> &mut Self {
        self.say(MAINTAINER, &format!("/quorum dismiss {id} the gateway checks it"))
    }

    /// A maintainer's answer to the first inline comment.
    pub fn reply(&mut self, body: &str) -> &mut Self {
        let to = self.inline()[0].id;
        self.add(CommentId::Inline, MAINTAINER, body).comments.last_mut().unwrap().reply_to =
            Some(to);
        self
    }

    pub fn commit(&self) -> String {
        let files = self.files.iter().flat_map(|(path, text)| [path, text]);
        Digest::default().fields(files).hex()
    }

    pub fn summary(&self) -> &str {
        self.comments[0].body.expose()
    }

    pub fn inline(&self) -> Vec<&Comment> {
        let opens_a_thread =
            |c: &&Comment| matches!(c.id, CommentId::Inline(_)) && c.reply_to.is_none();
        self.comments.iter().filter(opens_a_thread).collect()
    }

    /// Edits the saved state, as anyone who may edit comments can.
    pub fn tamper(&mut self, edit: impl FnOnce(&mut Value)) -> &mut Self {
        let mut state = self.state();
        edit(&mut state);
        let (json, mut packed) = (state.to_string(), Vec::new());
        DeflateEncoder::new(json.as_bytes(), Compression::fast()).read_to_end(&mut packed).unwrap();
        let forged = self.summary().replacen(self.payload(), &BASE64.encode(packed), 1);
        self.comments[0].body = forged.into();
        self
    }

    pub fn state(&self) -> Value {
        let packed = BASE64.decode(self.payload()).unwrap();
        serde_json::from_reader(DeflateDecoder::new(&packed[..])).unwrap()
    }

    /// Reviews, and carries the plan out.
    pub fn review(&mut self, script: Script) -> Run {
        let run = self.rehearse(script);
        let CommentPlan { summary, summary_comment, inline, edits, help } = &run.plan;
        match (summary, summary_comment) {
            (Some(body), Some(comment)) => self.edit(comment.id, body),
            (Some(body), None) => drop(self.say(QUORUM, body)),
            (None, _) => {}
        }
        for new in inline {
            self.add(CommentId::Inline, QUORUM, &new.body);
        }
        help.iter().for_each(|body| _ = self.say(QUORUM, body));
        edits.iter().for_each(|edit| self.edit(edit.comment.id, &edit.body));
        assert!(self.comments.iter().all(|c| c.body.expose().chars().count() <= MAX_COMMENT_CHARS));
        run
    }

    /// Reviews, and writes nothing.
    pub fn rehearse(&self, script: Script) -> Run {
        let model =
            Arc::new(Scripted { script, files: self.files.clone(), calls: Default::default() });
        let mut settings = self.settings.clone();
        if let Some(name) = self.model {
            settings = settings.with_provider(Provider::new(name, model.clone(), 200_000));
        }
        let (reviewer, change) = (Reviewer::new(settings).unwrap(), self.change());
        let identity = Identity::new(self.repository, self.number, "review.yml quorum", self.key);
        let (comments, access) = (&self.comments[..], &access());
        let at_start = &comments[..comments.len() - self.late_comments];
        let pending = PendingReview::new(&reviewer, &change, &identity, at_start, access);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let report = runtime.block_on(reviewer.report(&change, pending.earlier()));
        let pull = PullSnapshot { comments, access, head: self.head, dialect: Dialect::GitHub };
        let (record, plan) = pending.decide(report, &pull, false);
        let calls = model.calls.lock().unwrap().clone();
        Run { record, plan, calls }
    }

    fn change(&self) -> Change {
        let side = |files: &BTreeMap<String, String>, path: &str| {
            let text = files.get(path)?;
            let content = match self.unreadable == Some(path) {
                true => Content::Unreadable("the forge refused it".into()),
                false => Content::Bytes(text.clone().into()),
            };
            let blob = Digest::default().field(text).hex();
            Some(Snapshot { path: path.into(), mode: Mode::Regular, blob, content })
        };
        let gone = self.base.keys().filter(|path| !self.files.contains_key(*path));
        let changed = self
            .files
            .keys()
            .chain(gone)
            .filter(|path| self.base.get(*path) != self.files.get(*path));
        let pairs = changed.map(|path| (side(&self.base, path), side(&self.files, path)));
        let mut change = Change::new(Diff::compare(pairs.collect(), &Globs::default()));
        (change.head, change.discussion.posts) = (Some(self.commit().into()), self.posts.clone());
        change
    }

    fn payload(&self) -> &str {
        self.summary().split(' ').nth(4).unwrap()
    }

    fn add(&mut self, kind: fn(u64) -> CommentId, login: &str, body: &str) -> &mut Self {
        self.last_id += 1;
        self.comments.push(comment(kind(self.last_id), login, body));
        self
    }

    fn edit(&mut self, id: CommentId, body: &str) {
        self.comments.iter_mut().find(|comment| comment.id == id).unwrap().body = body.into();
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: u8) -> Self {
        assert_eq!(
            self.record.exit_code,
            code,
            "{}",
            serde_json::to_string_pretty(&self.record).unwrap()
        );
        self
    }

    #[track_caller]
    pub fn notes(self, words: &str) -> Self {
        let notices = serde_json::to_string(&self.record.meta.notices).unwrap();
        assert!(notices.contains(words), "{words:?} is not in {notices}");
        self
    }

    /// Of the first finding.
    pub fn id(&self) -> String {
        self.record.kept[0].id.expose().to_owned()
    }

    pub fn requests(&self, stage: Stage) -> Vec<&str> {
        self.calls.iter().filter(|call| call.0 == stage).map(|call| call.1.as_str()).collect()
    }

    pub fn carried(&self) -> Vec<&str> {
        let carried = self.record.coverage.iter().filter(|file| file.status == Status::Carried);
        carried.map(|file| file.file.expose()).collect()
    }
}
