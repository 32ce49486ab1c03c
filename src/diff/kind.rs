//! What a path alone says about a file. Letter case never matters, since it does not on every
//! file system.

use super::Mode;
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

const SETTINGS_EXTENSIONS: &[&str] = &["yml", "yaml", "toml", "json", "ini", "cfg", "conf", "pth"];

/// Text that Windows tools save as UTF-16, which git calls binary.
const TEXT_EXTENSIONS: &[&str] = &["txt", "md", "csv", "xml", "config", "properties", "env", "reg"];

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

const CREDENTIAL_PLACES: &[&str] =
    &[".ssh/", ".aws/", ".gnupg/", ".kube/", ".docker/config.json", ".config/gh/hosts.yml"];

/// Source code or a script.
pub fn is_source(path: &str) -> bool {
    language(path).is_some() || among(name(path), SCRIPT_NAMES)
}

/// A file that tells a CI service what to run.
pub fn is_ci(path: &str) -> bool {
    among(name(path), CI_NAMES)
        || ends_with(path, ".gitlab-ci.yml")
        || (among(extension(path), &["yml", "yaml", ""])
            && CI_FOLDERS.iter().any(|folder| starts_with(path, folder)))
}

/// A GitHub Actions workflow, or the same format on Gitea or Forgejo.
pub fn is_workflow(path: &str) -> bool {
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    among(folder, &[".github/workflows", ".gitea/workflows", ".forgejo/workflows"])
        && among(extension(path), &["yml", "yaml"])
}

pub fn is_dockerfile(path: &str) -> bool {
    const NAMES: &[&str] = &["dockerfile", "containerfile"];
    let stem = name(path).split('.').next().unwrap_or_default();
    let other_format = language(path).is_some() || among(extension(path), &["md", "dockerignore"]);
    among(extension(path), NAMES) || (among(stem, NAMES) && !other_format)
}

/// A file that declares dependencies.
pub fn is_manifest(path: &str) -> bool {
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

pub fn is_lockfile(path: &str) -> bool {
    among(name(path), LOCKFILES)
}

/// A key file, a login file or a `.env` that is no template.
pub fn is_credential(path: &str) -> bool {
    let dotenv = starts_with(name(path), ".env.")
        && !among(extension(path), &["example", "sample", "template", "dist"]);
    let mut tails =
        std::iter::once(path).chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]));
    dotenv
        || among(name(path), &[".env"])
        || among(name(path), CREDENTIAL_NAMES)
        || among(extension(path), CREDENTIAL_EXTENSIONS)
        || tails.any(|tail| CREDENTIAL_PLACES.iter().any(|place| starts_with(tail, place)))
}

/// Whether the name promises text that runs or steers a build, so that a NUL must not hide it.
pub fn is_always_text(path: &str) -> bool {
    is_source(path) || steers_the_build(path) || among(extension(path), SETTINGS_EXTENSIONS)
}

/// Whether a file that is called binary must be looked at before that is believed.
pub fn may_be_script(path: &str, mode: Mode) -> bool {
    mode != Mode::Regular
        || extension(path).is_empty()
        || among(extension(path), TEXT_EXTENSIONS)
        || is_always_text(path)
}

/// An executable file with no extension.
pub(super) fn is_command(path: &str, mode: Mode) -> bool {
    mode == Mode::Executable && extension(path).is_empty()
}

/// Whether the trusted patterns take a file from the models. One that steers the build is taken
/// only by a pattern that names it, so that `vendor/**` or `**/*.yml` cannot hide it by accident.
pub fn is_excluded(exclude: &Globs, path: &str) -> bool {
    if !exclude.matches(path) || path.split('/').any(|part| part == "..") {
        return false;
    }
    !steers_the_build(path) || exclude.matching(path).any(|pattern| names(pattern, path))
}

/// Whether the same bytes mean the same at both paths. If not, a rename is read as a new file.
pub fn is_plain_rename(exclude: &Globs, from: &str, to: &str) -> bool {
    role(exclude, from) == role(exclude, to)
}

/// All that a path adds to the meaning of a file's bytes.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct FileRole {
    excluded: bool,
    format: String,
    kinds: [bool; 3],
}

pub(super) fn role(exclude: &Globs, path: &str) -> FileRole {
    let known_by_name = is_manifest(path) || is_lockfile(path) || among(name(path), SCRIPT_NAMES);
    let format = match language(path) {
        _ if known_by_name => name(path),
        Some(language) => language,
        None if among(extension(path), &["yaml"]) => "yml",
        None if is_always_text(path) => extension(path),
        None => "",
    };
    FileRole {
        excluded: is_excluded(exclude, path),
        format: format.to_ascii_lowercase(),
        kinds: [is_ci(path), is_workflow(path), is_dockerfile(path)],
    }
}

pub(super) fn extension(path: &str) -> &str {
    name(path).rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or("", |(_, last)| last)
}

pub(super) fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn steers_the_build(path: &str) -> bool {
    is_ci(path) || is_manifest(path) || is_lockfile(path) || is_dockerfile(path)
}

/// `**/Cargo.lock`, `*.lock` and `.github/workflows/*.yml` say which kind of file they mean.
fn names(pattern: &str, path: &str) -> bool {
    let literal = pattern.replace('*', "");
    let mut alternatives = name(pattern).split(['{', ',', '}']);
    alternatives.any(|alternative| alternative == name(path))
        || steers_the_build(&literal)
        || steers_the_build(&pattern.replace('*', "x"))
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
