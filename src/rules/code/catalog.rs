//! The descriptions of the built-in syntax rules.

use crate::report::Severity;
use crate::rules::Rule;

pub fn rules() -> Vec<Rule> {
    vec![
        Rule {
            id: "sql-injection".into(),
            severity: Severity::High,
            category: "CWE-89".into(),
            title: "SQL built from a string".into(),
            finds:
                "A query that is put together from a variable by concatenation, a template or a \
                format call, and then run, at once or through variables of the same file. \
                A query builder's clause counts too. Constants, numbers, lists of \
                placeholders, a class's own table name and bound parameters are left alone. \
                Python, JavaScript, TypeScript, Go, Java, Ruby and PHP."
                    .into(),
            why: "Whoever chooses the variable can change the query, and read or write what the \
                database user can."
                .into(),
            remedy: "Pass values as bound parameters. Choose table and column names from a fixed \
                list."
                .into(),
        },
        Rule {
            id: "command-injection".into(),
            severity: Severity::High,
            category: "CWE-78".into(),
            title: "A shell command that holds a variable".into(),
            finds: "Something other than a constant given to a shell: `os.system`, `shell=True`, \
                `child_process.exec`, `system`, backticks, `sh -c`, or a built string given to `Runtime.exec`. \
                Python, JavaScript, TypeScript, Go, Java, Ruby and PHP."
                .into(),
            why: "A shell reads `;`, `|` and `$(…)` in the variable as further commands.".into(),
            remedy: "Start the program directly, with its arguments in a list.".into(),
        },
        Rule {
            id: "code-injection".into(),
            severity: Severity::High,
            category: "CWE-94".into(),
            title: "A string that is run as code".into(),
            finds:
                "Something other than a constant given to `eval`, `exec`, `Function`, `vm` or a \
                script engine, or a built string compiled as a template or an expression. \
                Python, JavaScript, TypeScript, Java, Ruby and PHP."
                    .into(),
            why: "Whoever chooses the string runs code with the program's rights.".into(),
            remedy: "Parse data with a data parser, such as JSON's, and choose behaviour from a \
                fixed table."
                .into(),
        },
        Rule {
            id: "xss".into(),
            severity: Severity::Medium,
            category: "CWE-79".into(),
            title: "Unescaped text in a page".into(),
            finds: "A variable written to `innerHTML` or the like, built markup that is marked \
                as safe, or markup built from an HTTP request and sent as the response. Python, \
                JavaScript, TypeScript, Go, Java, Ruby and PHP."
                .into(),
            why: "Markup in the text runs as script in the reader's session.".into(),
            remedy: "Set `textContent`, use a template that escapes, or escape the text first."
                .into(),
        },
        Rule {
            id: "path-traversal".into(),
            severity: Severity::High,
            category: "CWE-22".into(),
            title: "A file path from a request".into(),
            finds: "A value from an HTTP request that reaches a file operation as a path, with no \
                base-name call or prefix check in its function. Python, JavaScript, \
                TypeScript, Go, Java, Ruby and PHP."
                .into(),
            why: "`../` or an absolute path reaches any file that the server can.".into(),
            remedy: "Keep only the base name, or resolve the path and check that it stays inside \
                the folder."
                .into(),
        },
        Rule {
            id: "unsafe-deserialization".into(),
            severity: Severity::High,
            category: "CWE-502".into(),
            title: "A decoder that can run code".into(),
            finds: "`pickle` and the like, YAML loaded without a safe loader, `Marshal`, `unserialize`, \
                `ObjectInputStream`, `XMLDecoder` and Jackson's default typing. Python, \
                JavaScript, TypeScript, Java, Ruby and PHP."
                .into(),
            why: "These formats name the objects to create, so crafted data runs code.".into(),
            remedy: "Use a format that holds only data, such as JSON or YAML through `safe_load`."
                .into(),
        },
        Rule {
            id: "tls-verification-off".into(),
            severity: Severity::High,
            category: "CWE-295".into(),
            title: "TLS without a certificate check".into(),
            finds: "A setting that accepts any certificate or any host name, such as \
                `verify=False`, `rejectUnauthorized: false`, `InsecureSkipVerify` or a trust \
                manager that checks nothing. Python, JavaScript, TypeScript, Go, Java, Ruby and PHP."
                .into(),
            why: "Anyone on the network path can read and change the traffic.".into(),
            remedy: "Leave the check on, and add a private CA to the client's trusted roots."
                .into(),
        },
        Rule {
            id: "weak-hash".into(),
            severity: Severity::Medium,
            category: "CWE-328".into(),
            title: "A weak hash: MD5 or SHA-1".into(),
            finds: "A hash made with MD5 or SHA-1, unless Python's `usedforsecurity=False` says \
                that nothing rests on it. Python, JavaScript, TypeScript, Go, Java, Ruby and PHP."
                .into(),
            why: "Collisions can be made for both, and both are too fast for passwords.".into(),
            remedy: "Use SHA-256, or for passwords Argon2, scrypt or bcrypt.".into(),
        },
    ]
}
