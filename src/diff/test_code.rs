//! Which paths hold tests, fixtures and examples. Code there seldom runs in production.

const TEST_WORDS: &str = "test tests testing testdata testfixtures testutil testutils testhelpers androidtest \
    unittests testsuite testcases e2e cypress mocks spec specs \
    fixture fixtures example examples samples";
/// Words that can stand beside one of those in a folder's name, as in `unit-tests` or `test-utils`.
/// Any other makes it the name of a feature, as in `ab-test` or `lab_tests`.
const QUALIFIERS: &str = "unit integration functional acceptance regression smoke system browser \
    ui api perf performance load fuzz android util utils helper helpers support data files cases \
    suite lib common shared code";
/// Folders whose children are projects, and can have any name.
const WORKSPACES: &str = "packages apps libs crates modules services";
/// A coding agent obeys these wherever they lie.
const AGENT_FILES: &str = "agents.md claude.md gemini.md skill.md";

/// Whether the path is that of a test, a fixture or an example.
pub fn is_test_code(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    // `.github/workflows/test.yml` runs with secrets, and `tests/../a.py` is no test.
    if path.starts_with('.')
        || is_among(AGENT_FILES, &name.to_ascii_lowercase())
        || path.split('/').any(|step| step == "..")
    {
        return false;
    }
    let (stem, extension) = name.rsplit_once('.').unwrap_or_default();
    let (mut parent, mut in_product) = ("", false);
    for folder in folders.split('/') {
        let is_reserved = folder.starts_with("__") && folder.ends_with("__");
        if (is_reserved || !in_product) && is_test_folder(folder) {
            return true;
        }
        in_product |= holds_product_names(parent, folder, stem, extension);
        parent = folder;
    }
    is_run_as_test(stem, extension) || (!in_product && is_named_as_test(stem, extension))
}

/// Whether the names below `folder` are those of routes, models or packages, such as `com/example`.
fn holds_product_names(parent: &str, folder: &str, stem: &str, extension: &str) -> bool {
    !is_among(WORKSPACES, parent)
        && match folder {
            "pages" | "routes" | "controllers" | "Controllers" | "com" | "org" => true,
            "api" | "models" | "Models" | "views" => parent == "app",
            "app" => is_among("route page layout", stem),
            "main" => parent == "src",
            "net" | "io" => is_among("java kt scala", extension),
            _ => false,
        }
}

fn is_test_folder(folder: &str) -> bool {
    // .NET's and Xcode's test projects: `Shop.Tests`, `Shop.UnitTests`, `ShopUITests`.
    let is_project = [".Test", ".Tests", "UnitTests", "IntegrationTests", "UITests"]
        .iter()
        .any(|end| folder.ends_with(end));
    // Gradle's source sets: `integrationTest`, `androidTest`.
    let folder = folder.replace("Test", "-test").to_ascii_lowercase();
    let words = || folder.split(['-', '_', '.']).filter(|word| !word.is_empty());
    is_project
        || (words().any(|word| is_among(TEST_WORDS, word))
            && words().all(|word| is_among(TEST_WORDS, word) || is_among(QUALIFIERS, word)))
}

/// Names that a test runner collects wherever they lie.
fn is_run_as_test(stem: &str, extension: &str) -> bool {
    let has_marker = stem.rsplit_once('.').is_some_and(|(_, marker)| {
        is_among("test spec cy e2e", marker.rsplit('-').next().unwrap_or(marker))
    });
    has_marker
        || (is_among("go py", extension) && stem.ends_with("_test"))
        || (extension == "py" && (stem.starts_with("test_") || is_among("tests conftest", stem)))
}

/// Names that a product's file can have too, such as the model `lab_test.rb`.
fn is_named_as_test(stem: &str, extension: &str) -> bool {
    let is_class = is_among("java kt php cs swift scala", extension);
    is_among("test tests", stem)
        || stem.starts_with("test_")
        || ["_test", "_tests", "_spec"].iter().any(|end| stem.ends_with(end))
        || (is_class && (stem.ends_with("Test") || stem.ends_with("Tests")))
}

fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

#[cfg(test)]
mod tests {
    use super::is_test_code;

    #[test]
    fn tests_are_known_by_their_folder_or_their_name() {
        let paths = "packages/net/test/a.js packages/routes/test/a.js src/main/__tests__/a.js \
            test-utils/a.js integration_tests/a.py a.e2e-spec.ts api/tests/a.py Shop.Tests/A.cs \
            src/test/java/com/shop/A.java app/api/a/route.test.js app/api/tests/test_a.py \
            spec/controllers/a.rb routes/a_test.go lib/a_spec.rb unittests/a.py \
            src/integrationTest/java/A.java src/androidTest/A.kt internal/testhelpers/a.go";
        for path in paths.split_whitespace() {
            assert!(is_test_code(path), "{path}");
        }
    }

    #[test]
    fn a_route_a_model_or_a_feature_that_is_called_test_is_production_code() {
        let paths = "app/api/test/route.js src/app/test/page.tsx pages/api/test.js src/ab-test.js \
            app/controllers/lab_tests/a.rb app/models/lab_test.rb src/ab-test/a.js test-drive/a.js \
            src/main/java/LabTest.java src/net/example/A.java tests/../a.py tests/AGENTS.md \
            src/abTest/a.js";
        for path in paths.split_whitespace() {
            assert!(!is_test_code(path), "{path}");
        }
    }
}
