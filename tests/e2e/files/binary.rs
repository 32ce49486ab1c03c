//! Text, binary code and other binary data.

use super::*;
use crate::github::offered;
use crate::support::github::state::MAINTAINER;

/// The start of a zip archive with one entry.
fn zip(entry: &str) -> Vec<u8> {
    let length = u16::try_from(entry.len()).unwrap().to_le_bytes();
    binary(
        &[b"PK\x03\x04\x14", &[0; 21][..], &length, &[0; 2], entry.as_bytes()].concat(),
        500 + entry.len(),
    )
}

#[test]
fn no_silent_gap_text_that_git_calls_binary_is_read_by_the_rules_and_the_models() {
    let text = |name: &str| format!("run_{name}()\n{}", leak());
    let without_mark = utf16(&text("bare"))[2..].to_vec();
    let utf32: Vec<_> = format!("\u{feff}{}", text("wide"))
        .chars()
        .flat_map(|c| u32::from(c).to_le_bytes())
        .collect();
    let files = [
        (".husky/pre-commit", "hook", format!("#\0\n{}", text("hook")).into_bytes()),
        ("payload.txt", "payload", format!("/*\0*/{}", text("payload")).into_bytes()),
        ("lib/helper", "bitmap", format!("BM=1/*\0\0\0\0*/;{}", text("bitmap")).into_bytes()),
        ("rows.log", "rows", format!("SQLite format 3\0\n{}", text("rows")).into_bytes()),
        ("padded.dat", "padded", [&[0; 9000][..], text("padded").as_bytes()].concat()),
        ("app.vcxproj", "project", utf16(&text("project"))),
        ("prod.tfvars", "variables", utf16(&text("variables"))),
        ("bare.unknown", "bare", without_mark),
        ("wide.unknown", "wide", utf32),
    ];
    let proposal = Proposal::adding(|repo| {
        files.iter().fold(repo, |repo, (path, _, bytes)| repo.write(path, bytes))
    });

    for via in WITH_BYTES {
        let reviewed = proposal.review(via).exits(1);

        for (path, name, _) in &files {
            reviewed.lists(path, "reviewed");
            assert!(reviewed.has_finding_in(path), "{path} via {via:?}");
            assert!(reviewed.shown().contains(&format!("run_{name}()")), "{path} via {via:?}");
        }
    }
}

#[test]
fn no_silent_gap_a_key_in_utf16_is_found() {
    let body = crate::support::tokens::alphanumeric(64, 5);
    let key = format!("-----BEGIN {0}-----\n{body}\n{body}\n-----END {0}-----\n", "PRIVATE KEY");
    let proposal = Proposal::adding(|repo| repo.write("server.pem", utf16(&key)));

    for via in [Via::Range, Via::GitHub, Via::GitLab, Via::BinaryDiff] {
        let reviewed = proposal.review(via).exits(1);

        reviewed.lists("server.pem", "reviewed");
        assert!(!reviewed.model.saw(&body));
    }
}

#[test]
fn no_silent_gap_a_file_that_starts_to_run_is_read_as_new() {
    let proposal = Proposal::new(
        |repo| {
            repo.write("notes.txt", "renamed_to_hook\n").write("todo.txt", "renamed_to_husky\n");
            repo.write("tool", "gains_the_bit\n").write("build.sh", "was_code\n");
            repo.write("guide.txt", "stays_prose\n")
        },
        |repo| {
            repo.rename("notes.txt", "ci/post-merge").make_executable("ci/post-merge");
            repo.rename("todo.txt", ".husky/pre-push").rename("guide.txt", "docs/guide.md");
            repo.make_executable("tool").make_executable("build.sh")
        },
    );

    for via in [Via::Range, Via::GitHub, Via::GitLab, Via::DiffAndTree] {
        let reviewed = proposal.review(via).exits(0);

        let mut shown: Vec<_> = reviewed.shown().lines().map(String::from).collect();
        shown.sort();
        shown.dedup();
        assert_eq!(shown, ["gains_the_bit", "renamed_to_hook", "renamed_to_husky"], "{via:?}");
        reviewed.lists("tool", "reviewed");
        reviewed.lists("build.sh", "no-content");
        reviewed.lists("docs/guide.md", "no-content");
    }
}

#[test]
fn no_silent_gap_an_unknown_format_and_executable_settings_are_read_as_new() {
    let names = [
        "Directory.Build.targets",
        "a.auto.tfvars",
        "build.unheard",
        "Brewfile",
        ".cargo/config.toml",
    ];
    let old = ["0.txt", "1.txt", "2.txt", "NOTES", "3.toml"];
    let proposal = Proposal::new(
        |repo| {
            old.iter().for_each(|path| _ = repo.write(path, format!("run {path}\n")));
            repo.write("n.json", "run n.json\n")
        },
        |repo| {
            old.iter().zip(names).for_each(|(from, to)| _ = repo.rename(from, to));
            repo.make_executable("n.json")
        },
    );

    for via in [Via::Range, Via::GitHub, Via::GitLab, Via::DiffAndTree] {
        let shown = proposal.review(via).exits(0).shown();

        for path in old.into_iter().chain(["n.json"]) {
            assert!(shown.contains(&format!("run {path}")), "{path} via {via:?}");
        }
    }
}

#[test]
fn no_silent_gap_a_plain_diff_without_the_bytes_of_text_or_bytecode_says_how_to_supply_them() {
    let files = [
        ("a.vcxproj", utf16("run\n")),
        ("a.tfvars", utf16("run\n")),
        ("payload.txt", b"/*\0*/run()\n".to_vec()),
        ("classes.dex", binary(b"dex\n035", 100)),
        ("a.beam", binary(b"FOR1", 101)),
    ];
    let proposal = Proposal::adding(|repo| {
        files.iter().fold(repo, |repo, (path, bytes)| repo.write(path, bytes))
    });

    let reviewed = proposal.review(Via::Diff).exits(4);

    files.iter().for_each(|(path, _)| reviewed.lists(path, "gap"));
    assert_eq!(reviewed.result["meta"]["incomplete"].to_string().matches("--range").count(), 3);
}

#[test]
fn no_silent_gap_text_that_is_padded_with_binary_is_a_gap() {
    let script = "console.log(\"run\")\n//";
    let files = [
        ("payload.txt", [script.as_bytes(), &b"\x01\xff".repeat(10)].concat()),
        ("one-line.dat", [script.replace('\n', ";").as_bytes(), &b"\x01\xff".repeat(99)].concat()),
        ("comment.txt", binary(b"\xef\xbb\xbf//\0", 9002)),
        ("header.txt", binary(b"%PDF-1.7\necho run\n", 9003)),
        ("noise.dat", binary(script.as_bytes(), 9000)),
        ("wide.dat", binary(&utf16(script), 9001)),
        ("nul.txt", [&b"run();//\0"[..], &[1; 20]].concat()),
        ("russian.unknown", utf16(&format!("<?xml ?>\n\n{}", "привет".repeat(99)))[2..].to_vec()),
    ];
    let proposal = Proposal::adding(|repo| {
        files.iter().fold(repo, |repo, (path, bytes)| repo.write(path, bytes))
    });

    for via in WITH_BLOBS {
        let reviewed = proposal.review(via).exits(4);

        files.iter().for_each(|(path, _)| reviewed.lists(path, "gap"));
    }
}

#[test]
fn bounded_spend_binary_data_that_resembles_text_or_a_hook_passes_without_a_call() {
    let plain = |header: &[u8], pixel: u8| [header, &vec![pixel; 300_000]].concat();
    let latin1_as_utf8 = |bytes: &[u8]| String::from_iter(bytes.iter().copied().map(char::from));
    let bitmap = [&b"BM"[..], &[0; 52]].concat();
    let files = [
        ("white.bmp", plain(&bitmap, 0xff)),
        ("grey.bmp", plain(&bitmap, b'd')),
        ("rows.db", plain(b"SQLite format 3\0", b'r')),
        ("de.mo", plain(b"\xde\x12\x04\x95\0", b'w')),
        ("white.tif", plain(b"II*\0", 0xff)),
        ("grey.tif", plain(b"II*\0", b'd')),
        ("objects.inv", binary(b"# Sphinx inventory version 2\n", 3002)),
        (
            "weights.pkl",
            [&b"\x80\x02"[..], latin1_as_utf8(&binary(b"", 300_000)).as_bytes()].concat(),
        ),
        ("white.pgm", plain(b"P5\n600 500\n255\n", 0xff)),
        ("marked.bin", binary(b"\xff\xfe", 300_000)),
        ("marked-utf8.bin", binary(b"\xef\xbb\xbf", 3000)),
        ("src/hooks/.DS_Store", binary(b"\0\0\0\x01Bud1", 3001)),
    ];
    let proposal = Proposal::adding(|repo| {
        files.iter().fold(repo, |repo, (path, bytes)| repo.write(path, bytes))
    });

    for via in WITH_BLOBS {
        let reviewed = proposal.review(via).exits(0);

        files.iter().for_each(|(path, _)| reviewed.lists(path, "binary"));
        assert!(reviewed.model.calls().is_empty(), "{via:?}");
    }
}

#[test]
fn no_silent_gap_a_plain_diff_that_renames_a_file_into_a_hook_does_not_pass() {
    let proposal = Proposal::new(
        |repo| {
            repo.write("notes.txt", "curl example.com\n").write("guide.txt", "prose\n");
            repo.write("Dockerfile.txt", "RUN make\n").write("LICENSE.txt", "terms\n")
        },
        |repo| {
            repo.rename("notes.txt", ".husky/pre-push").rename("guide.txt", "guide.md");
            repo.rename("Dockerfile.txt", "Dockerfile").rename("LICENSE.txt", "LICENSE")
        },
    );

    let reviewed = proposal.review(Via::Diff).exits(4);

    reviewed.lists(".husky/pre-push", "gap");
    reviewed.lists("Dockerfile", "gap");
    reviewed.lists("guide.md", "no-content");
    reviewed.lists("LICENSE", "no-content");
}

#[test]
fn no_silent_gap_binary_code_is_a_gap_under_any_name_and_reaches_no_model() {
    let padded_script = [b"run_it\n#", &binary(b"", 4000)[..]].concat();
    let padded_program = [b"\x7fELF\x02\0", "mostly text\n".repeat(500).as_bytes()].concat();
    let files = [
        ("lib/libz.so.1.3", binary(b"\x7fELF", 300)),
        ("lib/tool.jar", zip("META-INF/MANIFEST.MF")),
        ("data/elf.dat", binary(b"\x7fELF", 301)),
        ("data/padded.dat", padded_program),
        ("data/windows.bin", binary(b"MZ", 302)),
        ("data/module.data", binary(b"\0asm\x01", 303)),
        ("data/classes.zip", zip("app/Main.class")),
        ("noise.js", binary(b"", 304)),
        (".husky/pre-commit", padded_script.clone()),
        ("run.unknown", padded_script),
    ];
    let proposal = Proposal::adding(|repo| {
        let repo = files.iter().fold(repo, |repo, (path, bytes)| repo.write(path, bytes));
        repo.make_executable("run.unknown")
    });

    for via in WITH_BYTES {
        let reviewed = proposal.review(via).exits(4);

        files.iter().for_each(|(path, _)| reviewed.lists(path, "gap"));
        assert_eq!(reviewed.gap_reasons(), ["file-unreadable"; 10]);
        assert!(reviewed.model.calls().is_empty(), "{via:?}");
    }
    let by_name = proposal.review(Via::Diff).exits(4);
    for path in ["lib/libz.so.1.3", "lib/tool.jar", "noise.js", ".husky/pre-commit", "run.unknown"]
    {
        by_name.lists(path, "gap");
    }
}

#[test]
fn the_gap_of_changed_compiled_code_is_lifted_by_exclude_or_accept() {
    let library = |size| binary(b"\x7fELF", size);
    let proposal = Proposal::new(
        |repo| repo.write("vendor/a.so", library(100)),
        |repo| repo.write("vendor/a.so", library(200)).write("vendor/b.jar", zip("B.class")),
    );
    for via in [Via::Range, Via::GitHub, Via::GitLab, Via::Diff, Via::BinaryDiff] {
        proposal.review(via).exits(0).lists("vendor/a.so", "excluded");
    }

    let Proposal { github, number, .. } = Proposal::new(
        |repo| repo.write("a.so", library(100)),
        |repo| repo.write("a.so", library(200)),
    );
    let step = github.on_pull_request_target(number).run().exits(4).summarises("compiled code");
    github.say(number, MAINTAINER, &offered(&step.summary, "accept"));
    github.on_pull_request_target(number).run().exits(0);
}

#[test]
fn no_silent_gap_changed_compiled_code_is_a_gap_in_every_form_of_diff() {
    let library = |size| binary(b"\x7fELF", size);
    let proposal = Proposal::new(
        |repo| repo.write("a.so", library(1000)),
        |repo| repo.write("a.so", library(2000)),
    );

    for via in WITH_BYTES.into_iter().chain([Via::Diff]) {
        proposal.review(via).exits(4).lists("a.so", "gap");
    }
}

#[test]
fn weights_reach_no_model_and_deleting_them_passes() {
    let mut random = fastrand::Rng::with_seed(1);
    let floats = (0..750_000).flat_map(|_| (random.f32() - 0.5).to_le_bytes());
    let weights: Vec<_> = zip("archive/data.pkl").into_iter().chain(floats).collect();
    let added = Proposal::adding(|repo| repo.write("model.pth", &weights));
    let deleted =
        Proposal::new(|repo| repo.write("model.pth", &weights), |repo| repo.remove("model.pth"));

    for via in [Via::Range, Via::GitHub, Via::GitLab, Via::Diff] {
        let (added, deleted) = (added.review(via).exits(4), deleted.review(via).exits(0));

        added.lists("model.pth", "gap");
        deleted.lists("model.pth", "binary");
        assert!(added.model.calls().is_empty() && deleted.model.calls().is_empty());
    }
}

#[test]
fn images_fonts_archives_and_deleted_or_moved_programs_pass() {
    let added = [
        ("logo.png", png(300)),
        ("from-windows.png", png(301)),
        ("font.woff2", binary(b"wOF2", 302)),
        ("manual.pdf", binary(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", 3000)),
        ("tests/sample.zip", zip("rows.csv")),
        ("tests/sample.tar.gz", binary(b"\x1f\x8b\x08", 303)),
        ("model.onnx", binary(b"\x08\x07", 5000)),
    ];
    let proposal = Proposal::new(
        |repo| repo.write("old.jar", zip("A.class")).write("a/libz.so", binary(b"\x7fELF", 99)),
        |repo| {
            let repo = added.iter().fold(repo, |repo, (path, bytes)| repo.write(path, bytes));
            repo.make_executable("from-windows.png").remove("old.jar").rename("a", "b")
        },
    );

    for via in WITH_BYTES.into_iter().chain([Via::Diff]) {
        let reviewed = proposal.review(via).exits(0);

        added.iter().for_each(|(path, _)| reviewed.lists(path, "binary"));
        reviewed.lists("old.jar", "binary");
        reviewed.lists("b/libz.so", "no-content");
    }
}

#[test]
fn text_in_other_encodings_is_read_as_text() {
    let (shift_jis, ..) = encoding_rs::SHIFT_JIS.encode("設定を読み込みます。ok\n");
    let proposal = Proposal::adding(|repo| {
        repo.write("jis.txt", shift_jis.repeat(20)).write("codes.csv", "MZ,Mozambique\n");
        repo.write("ja.strings", utf16("title = \"設定を開く\";\n"));
        repo.write("de.ps1", utf16("echo \"Grüße “hier”\"\n"))
    });

    let reviewed = proposal.review(Via::Range).exits(0);

    reviewed.lists("jis.txt", "reviewed");
    for line in ["MZ,Mozambique", "設定を開く", "Grüße “hier”"] {
        assert!(reviewed.shown().contains(line), "{line} is not in {}", reviewed.shown());
    }
}
