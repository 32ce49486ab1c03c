//! The kinds of token. No two share a prefix, and the longest prefix decides the kind.

use super::{Secrecy, TokenKind, checksum};

const fn kind(
    name: &'static str,
    prefixes: &'static [&'static str],
    tail: &'static str,
) -> TokenKind {
    TokenKind { name, prefixes, tail, secrecy: Secrecy::Always, checksum: None }
}

impl TokenKind {
    const fn checked(self, checksum: fn(&str) -> bool) -> Self {
        Self { checksum: Some(checksum), ..self }
    }

    const fn secret(self, secrecy: Secrecy) -> Self {
        Self { secrecy, ..self }
    }

    pub fn is_aws_key_id(&self) -> bool {
        self.name.starts_with("AWS ")
    }
}

/// Patterns are ASCII: `\w` is a letter, a digit or `_`.
#[rustfmt::skip]
pub const KINDS: &[TokenKind] = &[
    kind("1Password service account token", &["ops_eyJ"], r"[A-Za-z0-9+/_-]{200,1000}={0,2}"),
    kind("Adobe client secret", &["p8e-"], r"[A-Za-z0-9_-]{32}"),
    kind("age secret key", &["AGE-SECRET-KEY-1"], r"[02-9AC-HJ-NP-Z]{58}"),
    kind("Alibaba Cloud access key", &["LTAI"], r"[A-Za-z0-9]{20}").secret(Secrecy::Often),
    kind("Anthropic key", &["sk-ant-"], r"[a-z]{3,5}\d\d-[\w-]{80,120}"),
    kind("Artifactory key", &["AKCp"], r"[A-Za-z0-9]{69}"),
    kind("Atlassian API token", &["ATATT3"], r"[\w=-]{186}"),
    kind("AWS access key", &["AKIA"], r"[A-Z2-7]{16}"),
    kind("AWS temporary access key", &["ASIA"], r"[A-Z2-7]{16}").secret(Secrecy::Often),
    kind("Brevo key", &["xkeysib-"], r"[0-9a-f]{64}-[A-Za-z0-9]{16}"),
    kind("Buildkite token", &["bkua_"], r"[0-9a-f]{40}"),
    kind("CircleCI token", &["CCIPAT_", "CCIPRJ_"], r"[A-Za-z0-9]{21,22}_[0-9a-f]{40}"),
    kind("Clojars token", &["CLOJARS_"], r"[0-9a-f]{60}"),
    kind("Databricks token", &["dapi"], r"[0-9a-f]{32}"),
    kind("DigitalOcean token", &["dop_v1_", "doo_v1_", "dor_v1_"], r"[0-9a-f]{64}"),
    kind("Discord webhook",
        &["discord.com/api/", "discordapp.com/api/", r"discord.com\/api\/", r"discordapp.com\/api\/"],
        r"(?:v\d{1,2}\\?/)?webhooks\\?/\d{17,20}\\?/[\w-]{60,68}"),
    kind("Docker Hub token", &["dckr_pat_", "dckr_oat_"], r"[\w-]{27,32}"),
    kind("Doppler token", &["dp.pt.", "dp.sa.", "dp.ct."], r"[A-Za-z0-9]{40,44}"),
    kind("Dynatrace token", &["dt0c01."], r"[A-Z0-9]{24}\.[A-Z0-9]{64}"),
    kind("Figma token", &["figd_"], r"[\w-]{40}"),
    kind("GitHub token", &["ghp_", "gho_", "ghu_"], r"[A-Za-z0-9]{36}")
        .checked(checksum::base_62_crc),
    kind("GitHub App token", &["ghs_"],
        r"\d{1,20}_eyJ[\w-]{8,300}\.[\w-]{8,4000}\.[\w-]{16,700}|[A-Za-z0-9]{36}")
        .checked(checksum::github_app),
    kind("GitHub fine-grained token", &["github_pat_"], r"[A-Za-z0-9]{22}_[A-Za-z0-9]{59}"),
    kind("GitHub refresh token", &["ghr_"], r"[A-Za-z0-9]{36,76}"),
    kind("GitLab token", &["glpat-", "gldt-", "glrt-", "glft-", "glsoat-"],
        r"[\w-]{27,300}\.(?:[0-9a-z]{2}\.)?[0-9a-z]{9}|[\w-]{20}").checked(checksum::gitlab),
    kind("GitLab trigger token", &["glptt-"], r"[0-9a-f]{40}"),
    kind("Google API key", &["AIza"], r"[\w-]{35}").secret(Secrecy::Often),
    kind("Google OAuth access token", &["ya29."], r"[\w-]{60,500}").secret(Secrecy::Often),
    kind("Google OAuth client secret", &["GOCSPX-"], r"[\w-]{28}").secret(Secrecy::Often),
    kind("Grafana Cloud token", &["glc_eyJ"], r"[A-Za-z0-9+/]{60,400}={0,2}"),
    kind("Grafana service account token", &["glsa_"], r"[A-Za-z0-9]{32}_[0-9a-f]{8}")
        .checked(checksum::grafana),
    kind("Groq key", &["gsk_"], r"[A-Za-z0-9]{52}"),
    kind("Heroku key", &["HRKU-"], r"[\w-]{60}|[0-9a-f-]{36}"),
    kind("Hugging Face token", &["hf_", "api_org_"], r"[A-Za-z]{34}"),
    kind("JSON web token", &["eyJ"], r"[\w-]{14,300}\.eyJ[\w-]{8,}\.[\w-]{16,700}")
        .secret(Secrecy::Seldom),
    kind("LangSmith key", &["lsv2_pt_", "lsv2_sk_"], r"[0-9a-f]{32}_[0-9a-f]{10}"),
    kind("Linear key", &["lin_api_"], r"[A-Za-z0-9]{40}"),
    kind("Netlify token", &["nfp_"], r"[A-Za-z0-9]{36}"),
    kind("New Relic key", &["NRAK-"], r"[A-Z0-9]{27}"),
    kind("Notion token", &["ntn_"], r"\d{11}[A-Za-z0-9]{35}"),
    kind("npm token", &["npm_"], r"[A-Za-z0-9]{36}").checked(checksum::base_62_crc),
    kind("OpenAI key", &["sk-"], r"[A-Za-z0-9]{20}T3BlbkFJ[A-Za-z0-9]{20}"),
    kind("OpenAI project key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], r"[\w-]{40,200}"),
    kind("OpenRouter key", &["sk-or-v1-"], r"[0-9a-f]{64}"),
    kind("Perplexity key", &["pplx-"], r"[A-Za-z0-9]{48}"),
    kind("PlanetScale token", &["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], r"[\w-]{32,64}"),
    kind("Postman key", &["PMAK-"], r"[0-9a-f]{24}-[0-9a-f]{34}"),
    kind("Pulumi token", &["pul-"], r"[0-9a-f]{40}"),
    kind("PyPI token", &["pypi-AgE"], r"[\w-]{60,1000}"),
    kind("Replicate token", &["r8_"], r"[A-Za-z0-9]{37}"),
    kind("RubyGems key", &["rubygems_"], r"[0-9a-f]{48}"),
    kind("SendGrid key", &["SG."], r"[\w-]{22}\.[\w-]{43}"),
    kind("Sentry token", &["sntryu_"], r"[0-9a-f]{64}"),
    kind("Shopify token", &["shpat_", "shpca_", "shppa_", "shpss_"], r"[0-9a-fA-F]{32}"),
    kind("Slack app token", &["xapp-"], r"\d-[A-Z0-9]{9,13}-\d{10,14}-[0-9a-f]{64}"),
    kind("Slack token", &["xoxb-", "xoxp-"], r"(?:\d{10,14}-){2,3}[A-Za-z0-9]{24,34}"),
    kind("Slack trigger webhook", &["hooks.slack.com/triggers/", r"hooks.slack.com\/triggers\/"],
        r"[TE][A-Z0-9]{8,12}\\?/\d{10,20}\\?/[A-Za-z0-9]{24,40}"),
    kind("Slack workflow webhook", &["hooks.slack.com/workflows/", r"hooks.slack.com\/workflows\/"],
        r"[TE][A-Z0-9]{8,12}\\?/A[A-Z0-9]{8,12}\\?/\d{10,20}\\?/[A-Za-z0-9]{20,32}"),
    kind("Slack webhook", &["hooks.slack.com/services/", r"hooks.slack.com\/services\/"],
        r"T[A-Z0-9]{8,12}\\?/B[A-Z0-9]{8,12}\\?/[A-Za-z0-9]{24}"),
    kind("SonarQube token", &["squ_", "sqp_", "sqa_"], r"[0-9a-f]{40}"),
    kind("Square token", &["sq0atp-", "sq0csp-"], r"[\w-]{43}|[\w-]{22}"),
    kind("Stripe live key", &["sk_live_", "rk_live_"], r"[A-Za-z0-9]{24,99}"),
    kind("Stripe test key", &["sk_test_", "rk_test_"], r"[A-Za-z0-9]{24,99}")
        .secret(Secrecy::Seldom),
    kind("Stripe webhook secret", &["whsec_"], r"[A-Za-z0-9]{32,64}").secret(Secrecy::Often),
    kind("Supabase token", &["sbp_"], r"[0-9a-f]{40}"),
    kind("Tailscale key", &["tskey-auth-", "tskey-api-", "tskey-client-"],
        r"[A-Za-z0-9]{10,18}-[A-Za-z0-9]{26,40}"),
    kind("Vault token", &["hvs.", "hvb."], r"[\w-]{90,300}"),
    kind("xAI key", &["xai-"], r"[A-Za-z0-9]{80}"),
];
