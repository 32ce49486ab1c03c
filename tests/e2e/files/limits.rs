//! Changes of many files, or of large ones.

use super::*;

#[test]
fn no_silent_gap_a_small_excluded_file_meets_the_rules_and_one_that_does_not_fit_is_a_gap() {
    let proposal = Proposal::adding(|repo| {
        for name in ["a", "b", "c", "d"] {
            repo.write(&format!("vendor/{name}.txt"), format!("{name} \n") + &" ".repeat(9 << 20));
        }
        repo.write("vendor/z.py", leak())
    });

    for via in WITH_BLOBS {
        let reviewed = proposal.review(via).exits(1);

        assert!(reviewed.has_finding_in("vendor/z.py"), "{via:?}");
        reviewed.lists("vendor/a.txt", "excluded");
        assert_eq!(reviewed.gap_reasons(), ["request-too-large"; 3], "{via:?}");
    }
}

#[test]
fn bounded_spend_500_added_images_pass_on_both_forges() {
    let proposal = Proposal::adding(|repo| {
        (0..500).fold(repo, |repo, n| repo.write(&format!("icons/{n}.png"), png(100 + n)))
    });

    for via in [Via::GitHub, Via::GitLab] {
        proposal.review(via).exits(0).lists("icons/499.png", "binary");
    }
    assert!(proposal.github.requests().len() < 20);
}

#[test]
fn bounded_spend_500_deleted_binary_files_pass_on_github() {
    let path = |n: usize| format!("fixtures/{n}.dat");
    let proposal = Proposal::new(
        |repo| (0..500).fold(repo, |repo, n| repo.write(&path(n), binary(b"", 100 + n))),
        |repo| (0..500).fold(repo, |repo, n| repo.remove(&path(n))),
    );

    proposal.review(Via::GitHub).exits(0).lists(&path(499), "binary");

    assert!(proposal.github.requests().len() < 20);
}

#[test]
fn bounded_spend_one_line_in_each_of_210_latin_1_files_takes_few_requests() {
    fn write<'a>(repo: &'a Repo, state: &str) -> &'a Repo {
        (0..210).fold(repo, |repo, n| {
            let text = [b"title=caf\xe9\n", format!("key{n}={state}\n").as_bytes()].concat();
            repo.write(&format!("locale/{n}.properties"), text)
        })
    }
    for transcodes in [false, true] {
        let proposal = Proposal::new(|repo| write(repo, "old"), |repo| write(repo, "new"));
        proposal.github.with(|state| state.transcodes_blobs = transcodes);

        let shown = proposal.review(Via::GitHub).exits(0).shown();

        assert!((0..210).all(|n| shown.contains(&format!("key{n}=new\n"))));
        assert!(proposal.github.requests().len() < 20);
    }
}

#[test]
fn bounded_spend_a_mass_rename_or_chmod_passes_and_hides_no_odd_file() {
    let proposal = Proposal::new(
        |repo| {
            for n in 0..60 {
                repo.write(&format!("{n}.css"), format!("a{n} {{}}\n"));
                repo.write(&format!("{n}.json"), format!("# {n}\n{}", leak()));
            }
            repo.write("odd.css", "odd_one\n")
        },
        |repo| {
            for n in 0..60 {
                repo.rename(&format!("{n}.css"), &format!("{n}.scss"));
                repo.make_executable(&format!("{n}.json"));
            }
            repo.rename("odd.css", "odd.unheard")
        },
    );

    for via in [Via::Range, Via::GitHub, Via::GitLab, Via::DiffAndTree] {
        let reviewed = proposal.review(via).exits(0);

        reviewed.lists("59.scss", "no-content");
        reviewed.lists("59.json", "no-content");
        assert!(reviewed.shown().lines().all(|line| line == "odd_one"), "{via:?}");
        reviewed.lists("odd.unheard", "reviewed");
    }
}

#[test]
fn bounded_spend_deleted_data_of_any_size_passes_and_a_table_is_not_downloaded() {
    let files = [("a.csv", 18), ("b.tsv", 9), ("c.log", 9), ("dump.xml", 17), ("small.xml", 1)];
    let proposal = Proposal::new(
        |repo| {
            files.iter().fold(repo, |repo, (path, mib)| {
                repo.write(path, format!("{path:1023}\n").repeat(mib << 10))
            })
        },
        |repo| files.iter().fold(repo, |repo, (path, _)| repo.remove(path)),
    );

    for via in WITH_BLOBS {
        let reviewed = proposal.review(via).exits(0);

        files.iter().for_each(|(path, _)| reviewed.lists(path, "no-content"));
    }
    let table = proposal.repo.git(&["rev-parse", "main:a.csv"]);
    assert!(proposal.github.requests().iter().all(|request| !request.path.contains(table.trim())));
}

#[test]
fn a_table_that_is_moved_and_edited_shows_only_its_edit() {
    let rows: String = (0..20).map(|n| format!("{n},old\n")).collect();
    let proposal = Proposal::new(
        |repo| repo.write("a.csv", &rows),
        |repo| repo.remove("a.csv").write("b.csv", format!("{rows}20,new\n")),
    );

    for via in WITH_BLOBS {
        let shown = proposal.review(via).exits(0).shown();

        assert!(shown.contains("20,new") && !shown.contains("old"), "{via:?}");
    }
}

#[test]
fn a_range_of_several_batches_ends_where_the_first_holds_a_large_file() {
    let proposal = Proposal::adding(|repo| {
        repo.write("a.dat", png(17 << 20));
        (0..300).fold(repo, |repo, n| repo.write(&format!("b/{n}.txt"), format!("{n}\n")))
    });

    proposal.review(Via::Range).exits(0).lists("b/299.txt", "reviewed");
}
