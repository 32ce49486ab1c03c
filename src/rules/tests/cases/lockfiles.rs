use crate::report::Severity::Medium;
use crate::rules::tests::case::{Case, fires, near_miss};
use crate::test_support::tokens::{alphanumeric, hex};

const SOURCE: &str = "lockfile-source";
const INTEGRITY: &str = "lockfile-integrity";

/// A lock file with one record, in which `HASH` and `ADDRESS` stand for what a case changes.
pub struct Sample {
    pub path: &'static str,
    template: &'static str,
    address: &'static str,
    hash: fn(u64) -> String,
}

#[rustfmt::skip]
pub const SAMPLES: [Sample; 9] = [
    Sample {
        path: "package-lock.json",
        template: "{\n  \"lockfileVersion\": 3,\n  \"packages\": {\n    \"node_modules/@a/pad\": {\n      \"version\": \"1.0.0\",\n      \"resolved\": \"ADDRESS\",\n      \"integrity\": \"HASH\",\n      \"funding\": {\n        \"url\": \"https://example.com/give\"\n      }\n    }\n  }\n}",
        address: "https://registry.npmjs.org/@a/pad/-/pad-1.0.0.tgz",
        hash: sha512,
    },
    Sample {
        path: "web/yarn.lock",
        template: "# yarn lockfile v1\n\n\"@a/pad@^1\", \"@a/pad@~1\":\n  version \"1.0.0\"\n  resolved \"ADDRESS\"\n  integrity HASH",
        address: "https://registry.yarnpkg.com/@a/pad/-/pad-1.0.0.tgz#0a1b",
        hash: sha512,
    },
    Sample {
        path: "yarn.lock",
        template: "__metadata:\n  version: 8\n\n\"pad@npm:^1\":\n  version: 1.0.0\n  resolution: \"pad@ADDRESS\"\n  checksum: HASH\n  linkType: hard",
        address: "npm:1.0.0",
        hash: |seed| format!("10c0/{}", hex(128, seed)),
    },
    Sample {
        path: "pnpm-lock.yaml",
        template: "lockfileVersion: '9.0'\n\npackages:\n\n  '@a/pad@1.0.0':\n    resolution: {integrity: HASH, tarball: ADDRESS}\n\nsnapshots:\n\n  '@a/pad@1.0.0': {}",
        address: "https://registry.npmjs.org/@a/pad/-/pad-1.0.0.tgz",
        hash: sha512,
    },
    Sample {
        path: "Cargo.lock",
        template: "version = 4\n\n[[package]]\nname = \"pad\"\nversion = \"1.0.0\"\nsource = \"ADDRESS\"\nchecksum = \"HASH\"\ndependencies = [\n \"libc\",\n]",
        address: "registry+https://github.com/rust-lang/crates.io-index",
        hash: |seed| hex(64, seed),
    },
    Sample {
        path: "uv.lock",
        template: "version = 1\n\n[[package]]\nname = \"pad\"\nversion = \"1.0.0\"\nsource = { registry = \"ADDRESS\" }\nwheels = [\n    { url = \"https://files.pythonhosted.org/packages/0a/1b/0123456789abcdef0123456789abcdef0123456789abcdef0123456789ab/pad-1.0.0-py3-none-any.whl\", hash = \"HASH\", size = 9 },\n]",
        address: "https://pypi.org/simple",
        hash: sha256,
    },
    Sample {
        path: "poetry.lock",
        template: "[[package]]\nname = \"pad\"\nversion = \"1.0.0\"\nfiles = [\n    {file = \"pad-1.0.0.tar.gz\", hash = \"HASH\"},\n]\n\n[package.source]\ntype = \"legacy\"\nurl = \"ADDRESS\"",
        address: "https://packages.example.com/simple",
        hash: sha256,
    },
    Sample {
        path: "first-format/Cargo.lock",
        template: "[[package]]\nname = \"pad\"\nversion = \"1.0.0\"\nsource = \"ADDRESS\"\n\n[metadata]\n\"checksum pad 1.0.0 (registry+https://github.com/rust-lang/crates.io-index)\" = \"HASH\"",
        address: "registry+https://github.com/rust-lang/crates.io-index",
        hash: |seed| hex(64, seed),
    },
    Sample {
        path: "go.sum",
        template: "example.com/pad v1.0.0 HASH",
        address: "",
        hash: |seed| format!("h1:{}=", alphanumeric(43, seed)),
    },
];

fn sha512(seed: u64) -> String {
    format!("sha512-{}==", alphanumeric(86, seed))
}

fn sha256(seed: u64) -> String {
    format!("sha256:{}", hex(64, seed))
}

impl Sample {
    pub fn text(&self) -> String {
        self.with(self.address, &(self.hash)(1))
    }

    pub fn upgraded(&self) -> String {
        self.with(self.address, &(self.hash)(2)).replace("1.0.0", "1.1.0")
    }

    fn with(&self, address: &str, hash: &str) -> String {
        self.template.replace("ADDRESS", address).replace("HASH", hash)
    }

    /// The change to `new`, which has as many lines, with `sign` before each new line.
    fn changed(&self, new: &str, sign: char) -> String {
        let old = self.text();
        let lines = old.lines().zip(new.lines());
        lines
            .map(
                |(old, new)| {
                    if old == new { format!(" {old}\n") } else { format!("-{old}\n{sign}{new}\n") }
                },
            )
            .collect()
    }

    fn moved_to(&self, address: &str) -> Case {
        fires(SOURCE, self.path, &self.changed(&self.with(address, &(self.hash)(1)), '!'))
    }
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let [npm, yarn, _, pnpm, cargo, uv, ..] = &SAMPLES;
    let appended = |source: &str| format!("{}+\n+[[package]]\n+name = \"b\"\n+version = \"1.0.0\"\n{source}", cargo.changed(&cargo.text(), '+'));
    let mut cases = vec![
        npm.moved_to("https://registry.npmjs.org/other/-/other-1.0.0.tgz"),
        npm.moved_to("https://registry.npmjs.org/@a/pad/-/pad-0.9.0.tgz"),
        npm.moved_to("https://registry.npmjs.org/@a/pad/-/../../../b/-/pad-1.0.0.tgz"),
        npm.moved_to("https://registry.npmjs.org@example.com/@a/pad/-/pad-1.0.0.tgz"),
        npm.moved_to("http://registry.npmjs.org/@a/pad/-/pad-1.0.0.tgz"),
        yarn.moved_to("https://registry.yarnpkg.com/other/-/other-1.0.0.tgz"),
        pnpm.moved_to("https://codeload.github.com/a/pad/tar.gz/0a1b"),
        cargo.moved_to("git+https://github.com/a/pad#0a1b"),
        cargo.moved_to("registry+https://github.com/a/crates.io-index"),
        fires(SOURCE, uv.path, &uv.changed(&uv.text().replace("/pad-1", "/other-1"), '!')).needs_whole_file(),
        fires(SOURCE, cargo.path, &appended("!source = \"git+https://github.com/a/b#0a1b\"")).at(Medium),
        fires(SOURCE, cargo.path, &appended("!source = \"sparse+https://example.com/index/\"")),
        near_miss(SOURCE, cargo.path, &appended(&format!("+source = \"{}\"", cargo.address))),
        near_miss(SOURCE, npm.path, &npm.changed(&npm.text().replace("npmjs.org", "yarnpkg.com"), '+')),
        near_miss(SOURCE, npm.path, &npm.changed(&npm.text().replace("example.com/give", "example.org"), '+')),
        fires(INTEGRITY, npm.path, &npm.changed(&npm.with(npm.address, "sha1-0a1b"), '!')),
    ];
    for sample in &SAMPLES {
        let rehashed = sample.with(sample.address, &(sample.hash)(2));
        cases.push(fires(INTEGRITY, sample.path, &sample.changed(&rehashed, '!')));
        cases.push(near_miss(INTEGRITY, sample.path, &sample.changed(&sample.upgraded(), '+')));
        cases.extend((!sample.address.is_empty()).then(|| sample.moved_to("https://example.org/pad-1.0.0.tgz")));
    }
    cases
}
