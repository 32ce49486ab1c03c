//! Which paths hold tests, fixtures and examples. Code there seldom runs in production.

const FOLDERS: [&str; 9] = [
    "testdata",
    "testing",
    "testfixtures",
    "androidtest",
    "e2e",
    "cypress",
    "mocks",
    "spec",
    "specs",
];
/// Also the last word of a name, as in `integration-tests` or `App.Tests`.
const LAST_WORDS: [&str; 7] =
    ["test", "tests", "fixture", "fixtures", "example", "examples", "samples"];
/// A coding agent obeys these wherever they lie.
const AGENT_FILES: [&str; 4] = ["agents.md", "claude.md", "gemini.md", "skill.md"];

/// Whether the path is that of a test, a fixture or an example.
pub fn is_test_code(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    // `.github/workflows/test.yml` runs with secrets, and `tests/../a.py` is no test.
    let is_configuration =
        path.starts_with('.') || AGENT_FILES.contains(&name.to_ascii_lowercase().as_str());
    !is_configuration
        && !path.split('/').any(|step| step == "..")
        && (has_test_folder(folders) || is_test_name(name))
}

fn has_test_folder(folders: &str) -> bool {
    let folders = folders.to_ascii_lowercase();
    let mut parent = "";
    for folder in folders.split('/').map(|folder| folder.trim_matches('_')) {
        // What follows is a package's name, such as `com/example`.
        if (parent == "src" && folder == "main") || matches!(parent, "com" | "org" | "net") {
            return false;
        }
        let last_word = folder.rsplit(['-', '_', '.']).next().unwrap_or(folder);
        if FOLDERS.contains(&folder.replace(['-', '_'], "").as_str())
            || LAST_WORDS.contains(&last_word)
        {
            return true;
        }
        parent = folder;
    }
    false
}

fn is_test_name(name: &str) -> bool {
    let Some((stem, extension)) = name.rsplit_once('.') else { return false };
    let is_class = matches!(extension, "java" | "kt" | "php" | "cs" | "swift" | "scala");
    matches!(stem, "test" | "tests" | "conftest")
        || stem.starts_with("test_")
        || ["_test", "_tests", "_spec", ".test", ".spec", "-test", ".cy", ".e2e"]
            .iter()
            .any(|end| stem.ends_with(end))
        || (is_class && (stem.ends_with("Test") || stem.ends_with("Tests")))
}
