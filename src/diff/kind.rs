//! What a path alone says about a file. Letter case never matters, since it does not on every
//! file system.

use super::{Mode, is_test_code};
use crate::text::Globs;

/// The extensions of each language, for those that are compiled, interpreted or rendered.
#[rustfmt::skip]
const LANGUAGES: &[&[&str]] = &[
    &["py", "pyi", "pyw", "pyx"], &["js", "jsx", "mjs", "cjs"], &["ts", "tsx", "mts", "cts"],
    &["go"], &["rs"], &["java", "jsp"], &["kt", "kts"], &["scala", "sbt"], &["groovy", "gradle"],
    &["rb", "rake", "gemspec", "erb"], &["php", "phtml", "inc"], &["pl", "pm", "cgi"],
    &["c", "h"], &["cc", "cpp", "cxx", "hh", "hpp", "hxx", "cu"], &["m", "mm"], &["s", "asm"],
    &["cs", "csx", "cshtml", "aspx"], &["fs", "fsx"], &["vb", "vbs", "asp"], &["swift"],
    &["sh", "bash", "zsh", "ksh", "fish", "csh", "command"], &["ps1", "psm1", "psd1"],
    &["bat", "cmd"], &["lua"], &["r"], &["jl"], &["dart"], &["ex", "exs"], &["erl"], &["hs"],
    &["clj", "cljs"], &["ml"], &["zig"], &["nim"], &["sol"], &["tcl"], &["awk"], &["el"], &["vim"],
    &["sql"], &["html", "htm"], &["vue"], &["svelte"], &["astro"], &["ipynb"], &["tf", "hcl"],
    &["nix"], &["bzl", "bazel"], &["cmake"], &["mk", "am"], &["m4", "ac"],
    &["ejs"], &["twig"], &["hbs", "handlebars"], &["j2", "jinja", "jinja2", "njk"], &["liquid"],
    &["pug"], &["haml"], &["slim"],
];

#[rustfmt::skip]
const SCRIPT_NAMES: &[&str] = &[
    "makefile", "gnumakefile", "justfile", "rakefile", "vagrantfile", "procfile", "configure",
    "gradlew", "mvnw", "cmakelists.txt", ".bashrc", ".bash_profile", ".profile", ".zshrc", ".envrc",
    ".npmrc", ".yarnrc",
];

#[rustfmt::skip]
const SETTINGS_EXTENSIONS: &[&str] = &[
    "yml", "yaml", "toml", "json", "jsonc", "json5", "ini", "cfg", "conf", "pth", "tfvars", "sln",
    "proj", "vcxproj", "pbxproj", "props", "targets",
];

const PROSE_EXTENSIONS: &[&str] = &["txt", "md", "markdown", "rst", "adoc"];
const DATA_EXTENSIONS: &[&str] = &["csv", "tsv", "jsonl", "ndjson", "log"];
/// A larger text whose name does not say code is taken for data.
const MIN_DATA_BYTES: usize = 256 << 10;
/// A larger text is a dump, a notebook's output or a bundle, whatever its name.
const MAX_WRITTEN_BYTES: usize = 2 << 20;

/// Text formats that are none of the above.
#[rustfmt::skip]
const TEXT_EXTENSIONS: &[&str] = &[
    "xml", "xsl", "xslt", "xaml", "svg", "css", "scss", "less", "mdx", "tex", "config", "properties",
    "env", "reg", "inf", "rc", "resx", "nuspec", "manifest", "wxs", "iss", "nsi", "hta", "wsf",
    "service", "desktop", "strings", "proto", "graphql", "patch", "diff", "pem",
];

/// Programs, libraries, bytecode, and packages of them.
#[rustfmt::skip]
const COMPILED_EXTENSIONS: &[&str] = &[
    "exe", "dll", "msi", "so", "dylib", "node", "o", "a", "lib", "ko", "wasm", "class", "jar", "war",
    "aar", "apk", "pyc", "pyo", "pyd", "pyz", "whl", "egg", "gem", "phar", "nupkg", "deb", "rpm",
    "dex", "odex", "aab", "ear", "beam", "luac", "rlib",
];

/// Images, fonts, sound, video and PDF.
#[rustfmt::skip]
const MEDIA_EXTENSIONS: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "webp", "avif", "heic", "bmp", "tif", "tiff", "ico", "icns", "psd",
    "ttf", "ttc", "otf", "eot", "woff", "woff2", "mp3", "wav", "ogg", "flac", "m4a", "mp4", "m4v",
    "mov", "webm", "mkv", "avi", "pdf",
];

#[rustfmt::skip]
const CI_NAMES: &[&str] = &[
    "action.yml", "action.yaml", ".travis.yml", ".drone.yml", ".cirrus.yml", ".woodpecker.yml",
    "appveyor.yml", ".appveyor.yml", "azure-pipelines.yml", "azure-pipelines.yaml",
    "bitbucket-pipelines.yml", "buildspec.yml", "cloudbuild.yml", "cloudbuild.yaml", "jenkinsfile",
    ".pre-commit-config.yaml",
];

#[rustfmt::skip]
const CI_FOLDERS: &[&str] = &[
    ".github/workflows/", ".github/actions/", ".gitea/workflows/", ".forgejo/workflows/",
    ".gitlab/ci/", ".circleci/", ".buildkite/", ".woodpecker/",
];

#[rustfmt::skip]
const MANIFESTS: &[&str] = &[
    "package.json", "deno.json", "pnpm-workspace.yaml", "cargo.toml", "go.mod", "go.work",
    "pyproject.toml", "setup.py", "setup.cfg", "pipfile", "environment.yml", "gemfile",
    "composer.json", "pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle",
    "settings.gradle.kts", "libs.versions.toml", "build.sbt", "packages.config",
    "directory.packages.props", "package.swift", "podfile", "pubspec.yaml", "mix.exs", "flake.nix",
    "vcpkg.json", "conanfile.txt", ".gitmodules",
];

#[rustfmt::skip]
const LOCKFILES: &[&str] = &[
    "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock",
    "deno.lock", "cargo.lock", "go.sum", "poetry.lock", "uv.lock", "pdm.lock", "pipfile.lock",
    "pylock.toml", "gemfile.lock", "composer.lock", "gradle.lockfile", "packages.lock.json",
    "package.resolved", "podfile.lock", "pubspec.lock", "mix.lock", "flake.lock",
];

#[rustfmt::skip]
const CREDENTIAL_NAMES: &[&str] = &[
    ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials",
    ".dockercfg", ".s3cfg", ".vault-token", ".credentials.json", "credentials", "credentials.json",
    "credentials.toml", "kubeconfig", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519",
];

const CREDENTIAL_EXTENSIONS: &[&str] =
    &["pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "kdbx", "tfstate", "env"];

const CREDENTIAL_PATHS: &[&str] =
    &[".ssh/", ".aws/", ".gnupg/", ".kube/", ".docker/config.json", ".config/gh/hosts.yml"];

/// Source code or a script.
pub(crate) fn is_source(path: &str) -> bool {
    language(path).is_some() || among(name(path), SCRIPT_NAMES)
}

/// A file that tells a CI service what to run.
pub(crate) fn is_ci(path: &str) -> bool {
    among(name(path), CI_NAMES)
        || ends_with(path, ".gitlab-ci.yml")
        || (among(extension(path), &["yml", "yaml", ""])
            && CI_FOLDERS.iter().any(|folder| starts_with(path, folder)))
}

/// A GitHub Actions workflow, or the same format on Gitea or Forgejo.
pub(crate) fn is_workflow(path: &str) -> bool {
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    among(folder, &[".github/workflows", ".gitea/workflows", ".forgejo/workflows"])
        && among(extension(path), &["yml", "yaml"])
}

pub(crate) fn is_dockerfile(path: &str) -> bool {
    const NAMES: &[&str] = &["dockerfile", "containerfile"];
    let stem = name(path).split('.').next().unwrap_or_default();
    let other_format =
        language(path).is_some() || among(extension(path), &["md", "txt", "dockerignore"]);
    among(extension(path), NAMES) || (among(stem, NAMES) && !other_format)
}

/// A file that declares dependencies.
pub(crate) fn is_manifest(path: &str) -> bool {
    let pip_list = among(extension(path), &["txt", "in"])
        && path.rsplit('/').take(2).any(|part| {
            starts_with(part, "requirements")
                || starts_with(part, "constraints")
                || ends_with(part, "requirements.txt")
        });
    pip_list
        || among(name(path), MANIFESTS)
        || among(extension(path), &["gemspec", "csproj", "fsproj", "vbproj"])
}

pub(crate) fn is_lockfile(path: &str) -> bool {
    among(name(path), LOCKFILES)
}

/// A key file, a login file or a `.env` that is no template.
pub(crate) fn is_credential(path: &str) -> bool {
    let dotenv = starts_with(name(path), ".env.")
        && !among(extension(path), &["example", "sample", "template", "dist"]);
    let mut tails =
        std::iter::once(path).chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]));
    dotenv
        || among(name(path), &[".env"])
        || among(name(path), CREDENTIAL_NAMES)
        || among(extension(path), CREDENTIAL_EXTENSIONS)
        || tails.any(|tail| CREDENTIAL_PATHS.iter().any(|place| starts_with(tail, place)))
}

/// Whether the name says that the file runs, or tells a program or a build what to do.
pub fn is_code(path: &str) -> bool {
    runs(path) || among(extension(path), SETTINGS_EXTENSIONS)
}

/// A lock file, prose or a table. A defect that moves cannot hide there.
pub(crate) fn cannot_hold_code(path: &str) -> bool {
    is_lockfile(path)
        || !is_code(path)
            && [PROSE_EXTENSIONS, DATA_EXTENSIONS].iter().any(|list| among(extension(path), list))
}

/// Code, other than settings that a program only reads.
fn runs(path: &str) -> bool {
    is_source(path) || is_compiled(path) || is_git_hook(path) || controls_build(path)
}

/// Whether the name says text, other than code.
pub(super) fn is_text(path: &str) -> bool {
    let lists = [PROSE_EXTENSIONS, DATA_EXTENSIONS, TEXT_EXTENSIONS];
    lists.iter().any(|list| among(extension(path), list))
}

/// Whether a text of at least this size is a table, a dump or the like. Deleting one adds no code,
/// and to read it could take the whole budget.
pub fn is_data(path: &str, bytes: usize) -> bool {
    bytes > MAX_WRITTEN_BYTES
        || !runs(path) && (bytes > MIN_DATA_BYTES || among(extension(path), DATA_EXTENSIONS))
}

/// Whether the name is that of compiled code. A library's may end in a version, as `libz.so.1.3`.
pub(crate) fn is_compiled(path: &str) -> bool {
    let unversioned = name(path).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    among(extension(path), COMPILED_EXTENSIONS) || ends_with(unversioned, ".so")
}

pub(super) fn is_media(path: &str) -> bool {
    among(extension(path), MEDIA_EXTENSIONS)
}

/// Hook managers run these through a shell, so they need no shebang and no executable bit.
fn is_git_hook(path: &str) -> bool {
    let is_hook_folder = |folder| among(folder, &[".husky"]) || ends_with(folder, "hooks");
    !name(path).contains('.') && path.rsplit('/').skip(1).any(is_hook_folder)
}

/// Whether a file that was not known as code can now run: it gains the executable bit or a name
/// that says code, or it loses its extension, as a command does and a `LICENSE` does not.
pub(super) fn starts_to_run(from: (&str, Mode), to: (&str, Mode)) -> bool {
    let gains_bit = from.1 != Mode::Executable && to.1 == Mode::Executable;
    let is_notice =
        name(to.0).chars().all(char::is_uppercase) && name(from.0).starts_with(name(to.0));
    let loses_extension = !extension(from.0).is_empty() && extension(to.0).is_empty() && !is_notice;
    (!runs(from.0) && (gains_bit || loses_extension || runs(to.0)))
        || (!is_code(from.0) && is_code(to.0))
}

/// Whether a moved file, or one with a new mode, is read as new where its bytes are at hand. No list
/// has every name that some tool runs, so any new format counts but those known to be harmless.
pub(super) fn may_start_to_run(from: (&str, Mode), to: (&str, Mode)) -> bool {
    let format = |path| Some(extension(path)).filter(|it| !it.is_empty()).unwrap_or(name(path));
    let is_harmless =
        is_media(to.0) || is_data(to.0, 0) || among(extension(to.0), PROSE_EXTENSIONS);
    let changes_format = !format(from.0).eq_ignore_ascii_case(format(to.0));
    let is_hidden_anew = hidden_name(to.0).is_some_and(|it| hidden_name(from.0) != Some(it));
    starts_to_run(from, to)
        || leaves_tests(from.0, to.0)
        || (changes_format && !is_code(from.0) && !is_harmless)
        || (is_hidden_anew && !runs(from.0) && !is_harmless)
}

/// The first name in a path that starts with a dot. Tools look for their settings under such names.
fn hidden_name(path: &str) -> Option<&str> {
    path.split('/').find(|name| name.starts_with('.'))
}

/// Whether the config keeps a file from the models. One that controls the build is excluded only
/// by a pattern that names it, so that `vendor/**` or `**/*.yml` cannot hide it by accident.
pub fn is_excluded(exclude: &Globs, path: &str) -> bool {
    if !exclude.matches(path) || path.split('/').any(|part| part == "..") {
        return false;
    }
    !controls_build(path) || exclude.matching(path).any(|pattern| names_file(pattern, path))
}

/// Whether the same bytes mean the same at both paths. If not, a rename is read as a new file.
pub(crate) fn is_plain_rename(exclude: &Globs, from: &str, to: &str) -> bool {
    !leaves_tests(from, to) && role(exclude, from) == role(exclude, to)
}

/// Whether code moves out of the tests, where the rules' findings were at most `low`.
fn leaves_tests(from: &str, to: &str) -> bool {
    is_code(to) && is_test_code(from) && !is_test_code(to)
}

/// What a path says about how its file is used and reviewed.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct FileRole {
    excluded: bool,
    format: String,
    kinds: [bool; 4],
}

pub(super) fn role(exclude: &Globs, path: &str) -> FileRole {
    let known_by_name = is_manifest(path) || is_lockfile(path) || among(name(path), SCRIPT_NAMES);
    let format = match language(path) {
        _ if known_by_name => name(path),
        Some(language) => language,
        None if among(extension(path), &["yaml"]) => "yml",
        None if is_compiled(path) => "compiled",
        None if is_code(path) => extension(path),
        None => "",
    };
    FileRole {
        excluded: is_excluded(exclude, path),
        format: format.to_ascii_lowercase(),
        kinds: [is_code(path), is_ci(path), is_workflow(path), is_dockerfile(path)],
    }
}

pub(super) fn extension(path: &str) -> &str {
    name(path).rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or("", |(_, last)| last)
}

pub(super) fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn controls_build(path: &str) -> bool {
    is_ci(path) || is_manifest(path) || is_lockfile(path) || is_dockerfile(path)
}

/// Whether a pattern names this kind of file, as `*.lock` and `.github/workflows/*.yml` do.
fn names_file(pattern: &str, path: &str) -> bool {
    let literal = pattern.replace('*', "");
    let mut alternatives = name(pattern).split(['{', ',', '}']);
    alternatives.any(|alternative| alternative == name(path))
        || controls_build(&literal)
        || controls_build(&pattern.replace('*', "x"))
        || (is_lockfile(path) && name(&literal).contains("lock"))
}

fn language(path: &str) -> Option<&'static str> {
    let extension = extension(path);
    LANGUAGES.iter().find(|extensions| among(extension, extensions)).map(|extensions| extensions[0])
}

fn among(text: &str, list: &[&str]) -> bool {
    list.iter().any(|entry| entry.eq_ignore_ascii_case(text))
}

fn starts_with(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start))
}

fn ends_with(text: &str, end: &str) -> bool {
    let tail = text.len().checked_sub(end.len()).and_then(|at| text.get(at..));
    tail.is_some_and(|tail| tail.eq_ignore_ascii_case(end))
}
