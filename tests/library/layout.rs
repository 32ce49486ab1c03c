//! The source and the docs, held to each other.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found =
        paths.flat_map(|path| if path.is_dir() { files(&path, extension) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

fn pages() -> Vec<PathBuf> {
    let top = ["README.md", "CONTRIBUTING.md", "SECURITY.md"].map(|name| root().join(name));
    files(&root().join("docs"), "md").into_iter().chain(top).collect()
}

/// The text and the target of each link that stays in the repository.
fn links(page: &str) -> Vec<(String, String)> {
    let prose = Regex::new(r"(?ms)^ *```.*?^ *```").unwrap().replace_all(page, "");
    let link = Regex::new(r"\[([^\]]*)\]\(([^):\s]+)\)").unwrap();
    link.captures_iter(&prose).map(|link| (link[1].into(), link[2].into())).collect()
}

#[test]
fn a_module_imports_only_from_lower_layers() {
    let page = read(&root().join("docs/architecture.md"));
    let row = Regex::new(r"(?m)^\| (\d) \| `(\w+)` \|").unwrap();
    let layers: BTreeMap<String, String> =
        row.captures_iter(&page).map(|row| (row[2].into(), row[1].into())).collect();
    let import = Regex::new(r"\bcrate::(\w+|\{)").unwrap();
    let source = root().join("src");
    let has_layer = |file: &PathBuf| {
        let exempt = ["lib.rs", "tests.rs", "tests", "test_support"];
        !file.strip_prefix(&source).unwrap().iter().any(|part| exempt.iter().any(|it| part == *it))
    };

    for file in files(&source, "rs").into_iter().filter(has_layer) {
        let own = file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap();
        let code = read(&file);
        let code = code.lines().filter(|line| !line.trim_start().starts_with("//"));
        for used in code.flat_map(|line| import.captures_iter(line)) {
            let is_lower = layers.get(&used[1]).is_some_and(|layer| *layer < layers[own]);
            assert!(is_lower || &used[1] == own, "{} uses {}", file.display(), &used[0]);
        }
    }
}

#[test]
fn every_link_in_the_docs_leads_to_a_file_and_its_heading() {
    let slug = |heading: &str| -> String {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&c| c.is_alphanumeric() || "-_".contains(c)).collect()
    };
    let mut broken = Vec::new();
    for page in pages() {
        for (_, link) in links(&read(&page)) {
            let (path, heading) = link.split_once('#').unwrap_or((&link, ""));
            let target = if path.is_empty() { page.clone() } else { page.with_file_name(path) };
            let is_it = |line: &str| line.starts_with('#') && slug(line) == heading;
            if !target.exists() || !(heading.is_empty() || read(&target).lines().any(is_it)) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_readme_lists_every_page() {
    let listed = links(&read(&root().join("README.md")));

    for page in files(&root().join("docs"), "md") {
        assert!(listed.iter().any(|(_, link)| page.ends_with(link)), "{}", page.display());
    }
}

#[test]
fn each_guarantee_links_to_tests_that_carry_its_name() {
    let page = root().join("docs/threat-model.md");
    let text = read(&page);
    let rows: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("| **")).collect();

    assert_eq!(rows.len(), 9);
    for row in rows {
        let test =
            format!("fn {}_", row.split("**").next().unwrap().to_lowercase().replace(' ', "_"));
        let tests: Vec<_> = links(row).into_iter().filter(|(_, to)| to.ends_with(".rs")).collect();
        assert!(!tests.is_empty(), "{row}");
        for (_, link) in tests {
            assert!(read(&page.with_file_name(&link)).contains(&test), "no {test} in {link}");
        }
    }
}
