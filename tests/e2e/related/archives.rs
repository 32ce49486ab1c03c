//! The archive from which a forge's files are searched.

use std::io::Write;

use flate2::write::GzEncoder;

use super::*;
use crate::github::with_result;
use crate::support::forge::{Exchange, Fault, Forge};
use crate::support::github::GitHub;
use crate::support::gitlab::GitLab;
use crate::support::listener::Listening;

const CALLER: &str = "def pay():\n  CALLER(price_of(1))\n";

struct Forges {
    github: GitHub,
    gitlab: GitLab,
    number: u64,
    iid: u64,
}

impl Forges {
    /// The change edits `price_of`, which `pay.py` calls, and calls into the imported `money.py`.
    fn new(base: &[(&str, &str)], change: &[(&str, &str)]) -> Self {
        let module = "from money import round_up\ndef price_of(item):\n  return OLD\n";
        let money = "def round_up(n):\n  IMPORTED\n";
        let files = [("prices.py", module), ("pay.py", CALLER), ("money.py", money)];
        let repo = Repo::holding(&[&files, base].concat());
        let (github, gitlab) = (GitHub::serving(repo.clone()), GitLab::serving(repo.clone(), None));
        let number = github.open(|repo| {
            change.iter().for_each(|(path, text)| _ = repo.write(path, text));
            repo.write("prices.py", module.replace("OLD", "round_up(NEW)"))
        });
        let iid = gitlab.request(&github.with(|state| state.pull(number).branch.clone()), "main");
        Self { github, gitlab, number, iid }
    }

    /// Both reviews pass, and are complete.
    fn review(&self) -> [Review; 2] {
        let [model, other] = [(); 2].map(|()| FakeModel::quiet());
        let job = self.github.on_pull_request_target(self.number).envs(model.env());
        let (step, result) = with_result(job);
        step.exits(0);
        let on_gitlab = self.gitlab.job(self.iid).envs(other.env()).run().exits(0).json();
        [Review { model, result }, Review { model: other, result: on_gitlab }]
    }

    fn spoil(&self, how: &Spoiled) {
        self.github.reset();
        self.gitlab.reset();
        self.github.fail_when(|request| request.path.starts_with("/_codeload/"), how.fault());
        self.gitlab.fail_when(is_archive, how.fault());
    }
}

fn is_archive(request: &Exchange) -> bool {
    ["/tarball/", "/_codeload/", "/archive"].iter().any(|part| request.path.contains(part))
}

enum Spoiled {
    Body(Vec<u8>),
    Repeating(Vec<u8>),
    Status(u16),
    Redirect(String),
}

impl Spoiled {
    fn fault<F: Forge>(&self) -> Fault<F> {
        match self {
            Self::Body(bytes) => Fault::Body(bytes.clone()),
            Self::Repeating(bytes) => Fault::Repeating(bytes.clone()),
            Self::Status(status) => Fault::Status(*status),
            Self::Redirect(to) => Fault::Redirect(to.clone()),
        }
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// One entry of a tar, whose header may claim any name and size.
fn entry(kind: tar::EntryType, name: &str, size: u64, content: &[u8]) -> Vec<u8> {
    let mut header = tar::Header::new_ustar();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    let mut bytes = [header.as_bytes(), content].concat();
    bytes.resize(bytes.len().next_multiple_of(512), 0);
    bytes
}

fn file(name: &str, text: &str) -> Vec<u8> {
    entry(tar::EntryType::Regular, name, text.len() as u64, text.as_bytes())
}

#[test]
fn the_archive_takes_at_most_two_requests_however_many_files_it_holds() {
    let others: Vec<_> =
        (0..300).map(|n| (format!("m{n}.py"), format!("price_of({n})\n"))).collect();
    let [requests, without] = ["version: 1", "relatedCodeBytes: 0"].map(|config| {
        let others = others.iter().map(|(path, text)| (path.as_str(), text.as_str()));
        let base: Vec<_> = others.chain([(".github/quorum.yml", config)]).collect();
        let forges = Forges::new(&base, &[]);
        let model = FakeModel::finding("NEW");
        forges.github.on_pull_request_target(forges.number).envs(model.env()).run().exits(1);
        forges.github.requests().len()
    });

    println!("requests: {requests}, without context: {without}");
    assert_eq!(requests, without + 2);
}

#[test]
fn bound_key_the_archive_is_of_the_base_and_its_redirect_gets_no_token() {
    let attributes = "pay.py export-ignore\nmoney.py export-ignore\n";
    let forges = Forges::new(&[], &[(".gitattributes", attributes)]);

    for review in forges.review() {
        assert!(review.of_finder().contains("CALLER") && review.of_finder().contains("IMPORTED"));
        assert!(!review.notices().contains("elated code"), "{}", review.notices());
    }

    let requests = forges.github.requests();
    let [asked, followed] = &requests.iter().filter(|it| is_archive(it)).collect::<Vec<_>>()[..]
    else {
        panic!("{requests:#?}")
    };
    assert!(asked.path.ends_with(&forges.github.repo.rev("main")) && followed.status == 200);
    assert!(!followed.sent().contains(&forges.github.token()));
    let money = forges.github.repo.rev("main:money.py");
    assert!(!requests.iter().any(|request| request.sent().contains(&money)));
    assert_eq!(forges.gitlab.requests().iter().filter(|it| is_archive(it)).count(), 1);
}

#[test]
fn an_enterprise_server_s_archive_is_read_too() {
    let forges = Forges::new(&[], &[]);
    forges.github.become_enterprise_server();

    assert!(forges.review()[0].of_finder().contains("CALLER"));
}

#[test]
fn files_that_the_base_s_attributes_drop_or_rewrite_are_counted_and_still_follow_an_import() {
    let attributes = "money.py export-ignore\nstamp.py export-subst\npay.py text eol=crlf\n";
    let stamp = ("stamp.py", "price_of('$Format:%an$ REWRITTEN')\n");

    for review in Forges::new(&[(".gitattributes", attributes), stamp], &[]).review() {
        let code = review.of_finder();
        assert!(
            code.contains("CALLER") && code.contains("IMPORTED") && !code.contains("REWRITTEN")
        );
        assert!(
            review.notices().contains("left out or altered 2 of its files"),
            "{}",
            review.notices()
        );
    }
}

#[test]
fn a_spoiled_archive_costs_a_notice_and_imports_are_still_followed() {
    let forges = Forges::new(&[], &[]);
    let whole =
        forges.github.repo.try_git(&["archive", "--format=tgz", "--prefix=a/", "main"], b"");
    let whole = whole.unwrap();
    let long_header = entry(tar::EntryType::XHeader, "a/pax", 900 << 20, &vec![b'a'; 2 << 20]);
    let cases = [
        (Spoiled::Body(whole[..whole.len() / 2].to_vec()), "archive was not read"),
        (Spoiled::Body(b"<html>".to_vec()), "archive was not read"),
        (
            Spoiled::Body(gzip(&entry(tar::EntryType::Regular, "a/bomb", 2 << 30, b""))),
            "over 1 GiB",
        ),
        (Spoiled::Body(gzip(&long_header)), "over 1 MiB"),
        (Spoiled::Body(gzip(&file("a/../pay.py", CALLER))), "outside the repository"),
        (Spoiled::Body(gzip(&file("a/pay.py", "FORGED(price_of(1))\n"))), "left out or altered 2"),
        (Spoiled::Status(500), "answered 500"),
        (Spoiled::Status(429), "answered 429"),
    ];
    for (spoiled, notice) in cases {
        forges.spoil(&spoiled);

        for review in forges.review() {
            assert!(review.notices().contains(notice), "{notice}: {}", review.notices());
            assert!(review.of_finder().contains("IMPORTED") && !review.model.saw("FORGED"));
        }
    }
}

#[test]
fn an_endless_archive_takes_only_a_share_of_the_review_s_time() {
    let config = "version: 1\nreviewTimeoutMs: 16000\n";
    let forges =
        Forges::new(&[(".github/quorum.yml", config), (".gitlab/quorum.yml", config)], &[]);
    forges.spoil(&Spoiled::Repeating(gzip(&file("a/again", "text"))));

    for review in forges.review() {
        assert!(review.notices().contains("took over 4 s"), "{}", review.notices());
        assert!(review.of_finder().contains("IMPORTED"));
    }
}

#[test]
fn a_redirect_to_another_plain_origin_or_a_second_one_is_not_followed() {
    let (sender, visits) = std::sync::mpsc::channel();
    let visit = move || {
        sender.send(()).unwrap();
        std::future::ready("an archive")
    };
    let elsewhere = Listening::start(axum::Router::new().fallback(visit), None);
    let forges = Forges::new(&[], &[]);
    forges.spoil(&Spoiled::Redirect(format!("{}/archive", elsewhere.origin)));

    let [on_github, on_gitlab] = forges.review();

    assert!(on_github.notices().contains("answered 307"), "{}", on_github.notices());
    assert!(on_gitlab.notices().contains("neither to https"), "{}", on_gitlab.notices());
    assert!(visits.try_recv().is_err());
}

#[test]
fn no_archive_is_downloaded_where_no_model_reads() {
    let forges = Forges::new(&[], &[]);

    forges.gitlab.job(forges.iid).run().exits(0);

    assert!(!forges.gitlab.requests().iter().any(is_archive));
}
