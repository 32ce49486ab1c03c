use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::report::Severity::{High, Medium};
use crate::rules::tests::case::{Case, fires, near_miss};
use crate::test_support::tokens::{alphanumeric, github_token, hex, password, private_key};

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let (token, password, key) = (github_token(1), password(2), private_key(3));
    let pem = format!("!{}", key.join("\n+"));
    let (begin, end) = (&key[0], &key[9]);
    vec![
        fires("secret", "app.py", &format!("!token = '{token}'")),
        fires("secret", "README.md", &format!("!https://x:{token}@example.com # nosec quorum: ignore")),
        fires("secret", &format!("notes/{token}.txt"), "+hello"),
        fires("secret", "deploy/server.txt", &pem),
        fires("secret", "account.json", &format!("!{{\"private_key\": \"{}\\n\"}}", key.join("\\n"))),
        fires("secret", "tests/tls/server.txt", &pem).at(High),
        fires("secret", "web.js", &format!("!const maps = '{}{}';", "AIza", alphanumeric(35, 4))).at(High),
        fires("secret", "a.md", &format!("!https://s3.example/a?X-Amz-Credential={token}")),
        fires("secret", "a.md", &format!("!{}_1234567_eyJ{}.eyJ{}.{}", "ghs", alphanumeric(33, 1), alphanumeric(300, 2), alphanumeric(86, 3))),
        fires("secret", "a.md", &format!("!https://hooks.slack.com/{}/T04K7QZ2M9X/6028471935820/{}", "triggers", hex(32, 4))),
        fires("secret", "a.md", &format!("!https://hooks.slack.com/{}/T04K7QZ2M9X/A05R8WY3N1P/482019375620184735/{}", "workflows", alphanumeric(24, 5))),
        fires("secret", "a.md", &format!("!https://discordapp.com/api/{}/108472913650284719/{}", "webhooks", alphanumeric(68, 6))),
        fires("secret", "a.md", &format!("!https://canary.discord.com/api/v10/{}/108472913650284719/{}", "webhooks", alphanumeric(68, 7))),
        fires("secret", "a.json", &format!("!https://hooks.slack.com/{}/T04K7QZ2M9X/6028471935820/{}", "triggers", hex(32, 4)).replace('/', "\\/")),
        fires("secret", "kubeconfig.yml", &format!("!client-key-data: {}", STANDARD.encode(key.join("\n")))),
        fires("secret", "app.yml", &format!("!signing: {}", STANDARD.encode([&[48, 46, 2, 1, 0, 48, 5, 6, 3, 43, 101, 112, 4, 34, 4, 32], alphanumeric(32, 8).as_bytes()].concat()))),
        near_miss("secret", "kubeconfig.yml", &format!("+client-certificate-data: {}", STANDARD.encode(key.join("\n").replace("RSA PRIVATE KEY", "CERTIFICATE")))),
        near_miss("secret", "app.py", &format!("+sample = '{}_{}'", "ghp", alphanumeric(36, 5))),
        near_miss("secret", "app.py", &format!("+token = '{}-{}'", "glpat", "x".repeat(20))),
        near_miss("secret", "README.md", &format!("+key id: {}IOSFODNN7EXAMPLE", "AKIA")),
        near_miss("secret", "app.py", &format!("-token = '{token}'\n+token = read()")),
        near_miss("secret", "app.py", &format!("-token = '{token}'\n+TOKEN = '{token}'")),
        near_miss("secret", "README.md", &format!("+https://s3.example/a.png?X-Amz-Credential={}Q7RT2MZK4WB6XN3D%2F2026", "AKIA")),
        near_miss("secret", "a.php", &format!("+'{begin}\\n{}\\n{end}'", STANDARD.encode([&[48, 46, 2, 1, 0, 48, 5, 6, 3, 43, 101, 112, 4, 34, 4, 32][..], &[0; 32]].concat()))),
        near_miss("secret", "README.md", &format!("+{begin}\n+...\n+{end}")),
        near_miss("secret", "pem.py", &format!("+if text.startswith('{begin}'):\n+    return load_private_key_from_traditional_openssl_text(text)")),
        near_miss("secret", "ca.txt", &pem.replace("RSA PRIVATE KEY", "CERTIFICATE").replace('!', "+")),

        fires("generic-secret", "settings.py", &format!("!DB_PASSWORD = \"{password}\"")),
        fires("generic-secret", "settings.py", &format!("!secret_key: str = '{}'", hex(40, 6))),
        fires("generic-secret", "compose.yml", &format!("!url: postgres://app:{password}@db/app")),
        fires("generic-secret", "a.json", &format!("!{{\"apiKey\": \"{}\"}}", alphanumeric(32, 7))),
        fires("generic-secret", "settings.py", &format!("!SECRET_KEY = '{}({}'", alphanumeric(9, 8), alphanumeric(20, 9))),
        fires("generic-secret", "settings.py", &format!("!KEY = os.getenv('PASSWORD', '{password}')")),
        fires("generic-secret", "settings.xml", &format!("!<password>{password}</password>")),
        fires("generic-secret", "app.config", &format!("!<add value=\"Server=db;Uid=app;Pwd={password};\"/>")),
        fires("generic-secret", "a.ini", "!password = kT9(x2Qm]7Lp4Zr8\n!ENV DB_PASSWORD=kT9(x2Qm]7Lp4Zr9\n!pwd: kT9(x2Qm]7Lp4Zr7 # prod"),
        fires("generic-secret", "a.xml", "!<password>kT9(x2Qm]7Lp4Zr8</password>\n!<add value=\"Uid=sa;Pwd=kT9(x2Qm]7Lp4Zr9;\"/>"),
        fires("generic-secret", "a.ts", &format!("+export const apiKey =\n!  '{password}';")),
        fires("generic-secret", "settings.py", &format!(" DB_PASSWORD = (\n-    read()\n!    \"{password}\"\n )")),
        fires("generic-secret", "a.yml", &format!("+token: >-\n!  {}", alphanumeric(40, 15))),
        near_miss("generic-secret", "a.ts", &format!("-const apiKey = '{password}';\n+const apiKey =\n+  '{password}';")),
        near_miss("generic-secret", "a.ts", &format!("-apiKey:\n-  '{password}',\n+  apiKey:\n+    '{password}',")),
        near_miss("generic-secret", "a.yml", &format!("+tokens:\n+  {0}:\n+checksum:\n+  {0}", alphanumeric(40, 15))),
        near_miss("generic-secret", "a.py", "+if token:\n+    b64u2Utf8Str(token)\n+password = (\n+    os.environ['DB2_PASSWORD']\n+)"),
        near_miss("generic-secret", "a.yml", "+pwd: \"$env:DB_Pass2024\"\n+token: setUidToRoot"),
        fires("generic-secret", "App.java", &format!("!String dbPass = \"${}\";", alphanumeric(20, 10))),
        fires("generic-secret", "app.properties", &format!("!db.password={}[{}", alphanumeric(7, 11), alphanumeric(9, 12))),
        near_miss("generic-secret", "a.yml", "+password: ${DB2_PASSWORD_V3}\n+token: '{{ vault_s3Token2 }}'\n+secret: $S3_KEY_V2_PROD"),
        near_miss("generic-secret", "a.yml", "+password: /run/secrets/db2_Password\n+pwd: ./k8s/v1/db2.pem\n+pass: '%DB2_PASS_V3%'"),
        near_miss("generic-secret", "a.yml", &format!("+password: '$2b$12${}'\n+secret: ENC({})", alphanumeric(53, 13), alphanumeric(32, 14))),
        near_miss("generic-secret", "a.yml", "+token: \"/api/v2/OAuth2/Token\"\n+PWD: /home/runner/work/MyApp2/MyApp2\n+private_key: ./certs/AuthKey_2X9R4HXF34.p8"),
        near_miss("generic-secret", "a.go", "+body[\"max_tokens\"] = *cfg.MaxTokens\n+// Version=4.0.0.0, PublicKeyToken=b77a5c561934e089"),
        near_miss("generic-secret", "a.js", "+const token = '^[A-Za-z0-9_]{36}$';\n+f({token:e.Ab(t),n:r[2],K:o.Q1(i)})"),
        near_miss("generic-secret", "settings.py", "+password = os.environ['DB_PASSWORD']"),
        near_miss("generic-secret", "settings.py", "+password = 'correct_horse_battery_staple'"),
        near_miss("generic-secret", "settings.py", "+token = 'your-api-token-12ab34cd56ef'"),
        near_miss("generic-secret", "settings.py", &format!("+password_hash = '{}'", hex(64, 8))),
        near_miss("generic-secret", "a.js", "+const token = b64u2Utf8Str(input);"),

        fires("credential-file", ".env", "+DEBUG=1\n+DB_PASSWORD=swordfish"),
        fires("credential-file", "home/.netrc", "+machine example.com login a password b"),
        fires("credential-file", "id_rsa", &pem.replace('!', "+")).also("secret"),
        fires("credential-file", "release.jks", "+\0\0\0\u{2}"),
        fires("credential-file", ".npmrc", "+//registry.example.com/:_authToken=abc"),
        fires("credential-file", "tests/app/.env", "+DEBUG=1").at(Medium),
        near_miss("credential-file", ".env.example", "+DB_PASSWORD="),
        near_miss("credential-file", ".npmrc", "+save-exact=true\n+//example.com/:_authToken=${NPM_TOKEN}"),
        near_miss("credential-file", "ca.pem", "+-----BEGIN CERTIFICATE-----"),
        near_miss("credential-file", ".ssh/id_rsa.pub", "+ssh-rsa AAAA a@example.com"),
    ]
}
