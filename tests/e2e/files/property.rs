//! Seeded changes of files with any content, name and mode.

use fastrand::Rng;

use super::*;

const FOLDERS: [&str; 4] = ["src", "docs", "vendor", ".husky"];
const ENDINGS: [&str; 10] =
    ["", ".txt", ".py", ".json", ".pth", ".png", ".so", ".dat", ".x", ".md"];

#[derive(Clone, Debug)]
struct SampleFile {
    path: String,
    executable: bool,
    bytes: Vec<u8>,
    holds: Holds,
}

#[derive(Clone, Debug, PartialEq)]
enum Holds {
    /// Text with these words, which no other file has.
    Text([String; 2]),
    Program,
    Noise,
}

impl SampleFile {
    fn new(random: &mut Rng, index: usize) -> Self {
        let (folder, ending) = (random.choice(FOLDERS).unwrap(), random.choice(ENDINGS).unwrap());
        let words = ["first", "last"].map(|word| format!("{word}_{}()", random.u32(..)));
        let text = |between: &str| format!("{}\n{between}\n{}\n", words[0], words[1]);
        let noise = binary(b"", random.usize(200..2000));
        let (bytes, holds) = match random.u8(..8) {
            0 => (noise, Holds::Noise),
            1 => ([b"\x7fELF", &noise[..]].concat(), Holds::Program),
            form => {
                let bytes = match form {
                    2 => text("#\0").into_bytes(),
                    3 => text(&"\0".repeat(random.usize(..500))).into_bytes(),
                    4 => utf16(&text("é")),
                    5 => [text("").as_bytes(), b"caf\xe9\n"].concat(),
                    6 => [b"#!/bin/sh\n", text("").as_bytes(), b"\0\x01\xff"].concat(),
                    _ => text("plain").into_bytes(),
                };
                (bytes, Holds::Text(words))
            }
        };
        Self {
            path: format!("{folder}/f{index}{ending}"),
            executable: random.u8(..4) == 0,
            bytes,
            holds,
        }
    }

    fn write<'a>(&self, repo: &'a Repo) -> &'a Repo {
        repo.write(&self.path, &self.bytes);
        if self.executable { repo.make_executable(&self.path) } else { repo }
    }

    /// Whether it is in a place, or has a mode, that makes it run.
    fn runs(&self) -> bool {
        let is_hook = self.path.starts_with(".husky/") && !self.path[1..].contains('.');
        self.executable || is_hook || self.path.ends_with(".py")
    }
}

/// A file that is added, rewritten, moved or given another mode.
fn changed_file(random: &mut Rng, index: usize) -> (Option<SampleFile>, SampleFile) {
    let (old, new) = (SampleFile::new(random, index), SampleFile::new(random, index));
    match random.u8(..4) {
        0 => (Some(old.clone()), SampleFile { path: old.path, ..new }),
        1 => (Some(old.clone()), SampleFile { path: new.path, executable: !old.executable, ..old }),
        2 => (Some(old.clone()), SampleFile { executable: !old.executable, ..old }),
        _ => (None, new),
    }
}

#[test]
fn no_silent_gap_each_file_is_shown_in_full_a_gap_excluded_or_binary() {
    for seed in 0..4 {
        let mut random = Rng::with_seed(seed);
        let files: Vec<_> = (0..60).map(|index| changed_file(&mut random, index)).collect();
        let old_files = || files.iter().flat_map(|(old, _)| old);
        let proposal = Proposal::new(
            |repo| old_files().fold(repo, |repo, old| old.write(repo)),
            |repo| {
                old_files().for_each(|old| _ = repo.remove(&old.path));
                files.iter().fold(repo, |repo, (_, new)| new.write(repo))
            },
        );
        for via in WITH_BLOBS {
            let reviewed = proposal.review(via);
            let shown = reviewed.shown();
            for (old, new) in &files {
                let is_media = new.path.ends_with(".png") && !new.executable;
                let holds = match (reviewed.statuses(&new.path).last().copied(), &new.holds) {
                    (Some("gap"), _) => reviewed.code != 0,
                    (Some("excluded"), _) => new.path.starts_with("vendor/"),
                    (Some("reviewed"), Holds::Text(words)) => {
                        words.iter().all(|it| shown.contains(it))
                    }
                    (Some("binary"), holds) => {
                        *holds == Holds::Noise || (is_media && via == Via::GitHub)
                    }
                    (Some("no-content"), _) => old.as_ref().is_some_and(|old| {
                        let was_code =
                            [".json", ".pth", ".so"].iter().any(|it| old.path.ends_with(it));
                        old.bytes == new.bytes && (old.runs() || was_code || !new.runs())
                    }),
                    _ => false,
                };
                let statuses = reviewed.statuses(&new.path);
                assert!(
                    holds,
                    "seed {seed}, {via:?}: {} {:?} is {statuses:?}",
                    new.path, new.holds
                );
            }
        }
    }
}
