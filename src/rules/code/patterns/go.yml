# `rule` is an ast-grep rule. The other keys are described in ../pattern.rs.

- id: sql-injection
  message: This query is built from a variable. Pass the value as a bound parameter.
  words: >-
    Query QueryRow QueryContext QueryRowContext Queryx QueryRowx Exec ExecContext MustExec Prepare
    PrepareContext Raw Get Select
  when: [sql]
  orLater: true
  rule:
    kind: call_expression
    has: { field: function, regex: '[.\s]((Query(Row)?x?|(Must)?Exec|Prepare)(Context)?|Raw|Get|Select)$' }

- id: sql-injection
  message: This clause is built from a variable. Pass the value as a bound parameter.
  words: Where
  when: [built]
  rule:
    kind: call_expression
    all:
      - has: { field: function, regex: '[.\s]Where$' }
      - has: { field: arguments, regex: "(=|LIKE) ?'" }

- id: command-injection
  message: A variable is the script of `sh -c`. Start the program with its arguments apart.
  words: Command CommandContext
  when: [variable]
  rule:
    kind: call_expression
    all:
      - has: { field: function, regex: ^exec\.Command(Context)?$ }
      - has:
          field: arguments
          regex: '"(/usr)?(/bin/)?((ba|z)?sh|cmd(\.exe)?)",\s*"[-/]l?[cC]"'
          has: { pattern: $ARG, nthChild: { position: 1, reverse: true }, follows: { follows: { regex: '^"[-/]l?[cC]"$' } } }

- id: xss
  message: A variable is marked as safe, so the template will not escape it.
  words: HTML JS HTMLAttr
  needs: template
  when: [variable]
  rule:
    kind: call_expression
    has: { field: function, regex: ^template\.(HTML|JS|HTMLAttr)$ }

- id: xss
  message: The response is markup that holds unescaped text from the request.
  words: Fprintf Fprint Fprintln WriteString Write
  needs: r req
  when: [html]
  rule:
    kind: call_expression
    any:
      - has: { field: function, regex: ^w\.Write$ }
      - regex: ^(fmt\.Fprint(f|ln)?|io\.WriteString)\(\s*w,
    has: { field: arguments, pattern: $ARG }

- id: path-traversal
  message: The request chooses this path, and `../` can leave the folder.
  words: Open OpenFile Create ReadFile WriteFile ReadDir Remove RemoveAll File
  needs: r req c ctx
  when: [path]
  rule:
    kind: call_expression
    has: { field: function, regex: ^(os|ioutil)\.(Open|Create|(Open|Read|Write)File|ReadDir|Remove(All)?)$|^(c|ctx)\.File$ }

- id: path-traversal
  message: The request chooses this path, and `../` can leave the folder.
  words: ServeFile
  when: [path]
  argument: 2
  rule:
    kind: call_expression
    has: { field: function, regex: ^http\.ServeFile$ }

- id: tls-verification-off
  message: This client accepts any certificate.
  words: "true"
  needs: InsecureSkipVerify
  valueOf: InsecureSkipVerify
  rule: { regex: ^true$, pattern: $FIX }
  fix:
    with: "false"
    caution: A server with a self-signed or private certificate will be refused until its CA is trusted.

# No fix: the import would have to change too.
- id: weak-hash
  message: MD5 and SHA-1 do not resist collisions. Use `crypto/sha256`.
  words: md5 sha1
  rule:
    kind: call_expression
    has: { field: function, regex: ^(md5|sha1)\.(New|Sum)$ }
