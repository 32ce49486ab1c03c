//! The lock files that the rules read.
//!
//! Tools write them in a fixed layout, so they are read line by line, which works on hunks too.
//! A line in another layout is marked irregular and never guessed at.

use serde::de::IgnoredAny;
use serde_saphyr::granit_parser::Parser;

use super::package::Lock;
use super::{indented, npm, tables};
use crate::rules::file_name;
use crate::rules::view::{Block, View};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Npm,
    Pnpm,
    Yarn,
    Toml,
    GoSum,
}

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        Some(match file_name(path).to_ascii_lowercase().as_str() {
            "package-lock.json" | "npm-shrinkwrap.json" => Self::Npm,
            "pnpm-lock.yaml" => Self::Pnpm,
            "yarn.lock" => Self::Yarn,
            "cargo.lock" | "uv.lock" | "poetry.lock" => Self::Toml,
            "go.sum" | "go.work.sum" => Self::GoSum,
            _ => return None,
        })
    }

    pub fn read(self, view: &View<'_>) -> Lock {
        let reader = match self {
            Self::Npm => npm::read,
            Self::Pnpm => indented::read_pnpm,
            Self::Yarn => indented::read_yarn,
            Self::Toml => tables::read,
            Self::GoSum => read_go_sum,
        };
        let mut lock = Lock::default();
        for block in view.blocks() {
            reader(block, &mut lock);
            // To the tools a lone carriage return ends a line, and here it does not.
            let broken = block.numbered_lines().filter(|(_, line)| line.contains('\r'));
            lock.irregular.extend(broken.map(|(number, _)| number));
        }
        lock
    }

    /// Whether a full parser accepts the text. Yarn's and Go's formats are only lines.
    pub fn is_well_formed(self, text: &str) -> bool {
        match self {
            _ if text.is_empty() => true,
            Self::Npm => serde_json::from_str::<IgnoredAny>(text).is_ok(),
            Self::Pnpm => Parser::new_from_str(text).all(|event| event.is_ok()),
            Self::Toml => toml::from_str::<IgnoredAny>(text).is_ok(),
            Self::Yarn | Self::GoSum => true,
        }
    }
}

/// `module v1.2.3 h1:…` and `module v1.2.3/go.mod h1:…`
fn read_go_sum(block: &Block<'_>, lock: &mut Lock) {
    for (number, line) in block.numbered_lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
            [module, version, hash] => {
                let (version, file) = version.split_once('/').unwrap_or((version, ""));
                let continues = lock
                    .packages
                    .last()
                    .is_some_and(|last| last.key == module && last.version == version);
                let at =
                    if continues { lock.packages.len() - 1 } else { lock.open(module, number) };
                lock.packages[at].version = version.to_owned();
                lock.packages[at].add_hashes(number, file, hash, ':');
                lock.owners.push((number, at));
            }
            _ => lock.irregular.push(number),
        }
    }
}
