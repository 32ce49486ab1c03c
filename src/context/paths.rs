//! What a path says about how near and how relevant a file is.

use crate::syntax::{Language, words};

pub(super) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// How many leading components two paths have in common.
pub(super) fn shared_depth(a: &str, b: &str) -> usize {
    a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).count()
}

/// A file such as `__init__.py` or `index.ts`, which stands for its folder.
pub(super) fn is_package_root(path: &str) -> bool {
    matches!(stem(path), "__init__" | "index" | "init" | "mod" | "lib")
}

/// The word that another file must write to import this one.
pub(super) fn module_word(path: &str) -> &str {
    let by_folder = is_package_root(path) || extension(path) == "go";
    let name = if by_folder { file_name(folder(path)) } else { stem(path) };
    words(name).max_by_key(|word| word.len()).unwrap_or_default()
}

/// Whether an import's last step is a folder or the name of this file. That finds the target of a
/// path alias, a workspace package or a re-export, for which no build file is read.
pub(super) fn may_be_module(path: &str, module: &str, name: &str) -> bool {
    let mut steps = module.rsplit(['/', '.', ':', '\\', '@']);
    let last = steps.find(|step| !["", "js", "h", name].contains(step));
    last.is_some_and(|step| stem(path) == step || folder(path).split('/').any(|part| part == step))
}

/// Whether two files are in languages that call each other directly.
pub(super) fn is_same_language(a: &str, b: &str) -> bool {
    language_family(a) == language_family(b)
}

fn language_family(path: &str) -> &str {
    match extension(path) {
        "vue" | "svelte" | "astro" => "js",
        "kt" | "scala" | "groovy" => "java",
        "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "m" | "mm" => "c",
        "exs" => "ex",
        "pm" => "pl",
        "bash" | "" => "sh",
        other => match Language::detect(path, "") {
            Some(language) if language.is_ecmascript() => "js",
            Some(language) => language.name(),
            None => other,
        },
    }
}

/// Go and Java see the other files of their folder without an import.
pub(super) fn is_same_package(a: &str, b: &str) -> bool {
    matches!(extension(a), "go" | "java") && folder(a) == folder(b) && is_same_language(a, b)
}

pub(super) fn is_prose(path: &str) -> bool {
    matches!(extension(path), "md" | "mdx" | "rst" | "txt" | "adoc" | "po")
}

/// Tests, prose and copies of other projects. They rank after all other code.
pub(super) fn is_peripheral(path: &str) -> bool {
    const FOLDERS: [&str; 10] = [
        "test",
        "tests",
        "spec",
        "__tests__",
        "__mocks__",
        "testdata",
        "fixtures",
        "vendor",
        "node_modules",
        "site-packages",
    ];
    is_prose(path)
        || folder(path).split('/').any(|part| FOLDERS.contains(&part))
        || file_name(path).split(['.', '_', '-']).any(|it| matches!(it, "test" | "tests" | "spec"))
        || ["Test", "Tests"].iter().any(|ending| stem(path).ends_with(ending))
}
