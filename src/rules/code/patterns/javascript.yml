# For TypeScript and TSX too. `rule` is an ast-grep rule. The other keys are described in ../pattern.rs.

- id: sql-injection
  message: This query is built from a variable. Pass the value as a bound parameter.
  words: query execute exec raw prepare run all get each any one none many unsafe queryRawUnsafe executeRawUnsafe
  when: [sql]
  rule:
    kind: call_expression
    has:
      field: function
      regex: (^|[.\s])(query|execute|exec|raw|prepare|run|all|get|each|any|one|none|many|unsafe|\$(query|execute)RawUnsafe)$

- id: sql-injection
  message: This clause is built from a variable. Pass the value as a bound parameter.
  words: whereRaw orWhereRaw andWhereRaw havingRaw
  when: [built]
  rule:
    kind: call_expression
    has: { field: function, regex: '\.(where|orWhere|andWhere|having)Raw$' }

- id: command-injection
  message: A variable reaches a shell. Use `execFile` or `spawn` with a list of arguments.
  words: exec execSync
  when: [variable]
  rule:
    kind: call_expression
    has:
      field: function
      regex: (^|\.)execSync$|^(child_process|childProcess|cp|shell|shelljs|require\(.(node:)?child_process.\))\.exec$

- id: command-injection
  message: &exec A variable reaches a shell through `exec`. Use `execFile` with a list of arguments.
  words: exec execAsync execPromise
  needs: child_process
  when: [variable]
  rule: &bare-exec
    kind: call_expression
    has: { field: function, regex: '^(await\s+)?exec(Async|Promise)?$' }

# A hunk seldom shows the import.
- id: command-injection
  message: *exec
  words: exec execAsync execPromise
  when: [built, request]
  rule: *bare-exec

- id: command-injection
  message: A variable reaches a shell. Pass a list of arguments, and leave the `shell` option off.
  words: shell
  when: [variable]
  rule:
    kind: call_expression
    all:
      - has: { field: function, regex: '(^|\.)(spawn|execFile)(Sync)?$' }
      - has: { field: arguments, has: { has: { kind: pair, regex: '^shell\s*:\s*true$' } } }

- id: command-injection
  message: A variable is the script of `sh -c`. Start the program with a list of arguments.
  words: sh bash
  when: [variable]
  rule:
    kind: arguments
    regex: ^\(\s*["'](/usr)?(/bin/)?(ba)?sh["'],\s*\[\s*["']-l?c["']
    has: { kind: array, has: { nthChild: 2, pattern: $ARG } }

- id: code-injection
  message: A variable is run as JavaScript.
  words: eval runInContext runInNewContext runInThisContext
  when: [variable]
  rule:
    kind: call_expression
    has: { field: function, regex: '^((window\.|global\.|globalThis\.)?eval|vm\.runIn(New|This)?Context)$' }

- id: code-injection
  message: A variable is compiled as JavaScript.
  words: Function
  when: [variable]
  orLater: true
  rule:
    any:
      - { kind: new_expression, has: { field: constructor, regex: ^Function$ } }
      - { kind: call_expression, has: { field: function, regex: ^Function$ } }

- id: xss
  message: A variable is written as markup. Set `textContent`, or sanitise it first.
  words: innerHTML outerHTML
  when: [variable]
  rule:
    any: [{ kind: assignment_expression }, { kind: augmented_assignment_expression }]
    all:
      - has: { field: left, regex: \.(inner|outer)HTML$ }
      - has: { field: right, pattern: $ARG }

- id: xss
  message: A variable is written as markup. Sanitise it first.
  words: insertAdjacentHTML document
  needs: insertAdjacentHTML write writeln
  when: [variable]
  orLater: true
  rule:
    kind: call_expression
    has: { field: function, regex: \.insertAdjacentHTML$|^document\.write(ln)?$ }

- id: xss
  message: A variable is rendered as markup through `dangerouslySetInnerHTML`. Sanitise it first.
  words: __html
  when: [variable]
  rule:
    kind: pair
    all:
      - has: { field: key, regex: __html }
      - has: { field: value, pattern: $ARG }

- id: xss
  message: The response is markup that holds unescaped text from the request.
  words: send write end
  needs: req request
  when: [html]
  rule:
    kind: call_expression
    has: { field: function, regex: '(?s)^(res|response|reply)\.(.*\.)?(send|write|end)$' }

- id: xss
  message: A string that is put together from a variable is written as markup. Use `.text()`.
  words: html
  when: [built]
  rule:
    kind: call_expression
    has: { field: function, regex: '(?s)^(\$|jQuery).*\.html$' }

# Express sends a string as HTML.
- id: xss
  message: The response is sent as HTML and holds unescaped text from the request.
  words: send
  needs: req
  rule:
    kind: call_expression
    regex: ^res\.send\(\s*("[^"]*"|'[^']*')\s*\+\s*req\.(query|params|body)\.\w+\s*\)$
    not: { regex: < }

- id: path-traversal
  message: The request chooses this path, and `../` can leave the folder.
  words: >-
    readFile readFileSync writeFile writeFileSync appendFile appendFileSync createReadStream
    createWriteStream readdir readdirSync unlink unlinkSync rm rmSync sendFile download
  needs: req request ctx
  when: [path]
  rule:
    kind: call_expression
    has:
      field: function
      regex: (^|[.\s])(((read|write|append)File|readdir|unlink|rm)(Sync)?|create(Read|Write)Stream)$|^res\.(sendFile|download)$
    # Express keeps a path inside `root`.
    not:
      has:
        field: arguments
        has: { kind: object, has: { regex: '^root($|\s*:)' } }

- id: unsafe-deserialization
  message: "`unserialize` runs functions that the data holds. Use `JSON.parse`."
  words: unserialize
  when: [variable]
  rule:
    kind: call_expression
    has: { field: function, regex: (^|\.)unserialize$ }

- id: tls-verification-off
  message: This client accepts any certificate.
  words: "false"
  needs: &checks rejectUnauthorized strictSSL
  valueOf: *checks
  rule: { regex: ^false$, pattern: $FIX }
  fix:
    with: "true"
    caution: A server with a self-signed or private certificate will be refused until its CA is trusted.

- id: tls-verification-off
  message: Every TLS client of this process now accepts any certificate.
  words: NODE_TLS_REJECT_UNAUTHORIZED
  rule:
    kind: assignment_expression
    all:
      - has: { field: left, regex: NODE_TLS_REJECT_UNAUTHORIZED }
      - has: { field: right, regex: '^["'']?0["'']?$' }

- id: weak-hash
  message: MD5 and SHA-1 do not resist collisions. Use SHA-256.
  words: createHash
  rule:
    kind: call_expression
    all:
      - has: { field: function, regex: '(^|[.\s])createHash$' }
      - has:
          field: arguments
          has: { has: { kind: string_fragment, regex: '(?i)^(md5|sha-?1)$', pattern: $FIX } }
  fix:
    with: sha256
    caution: Digests become longer and differ from those already stored or sent. Passwords need a slow hash instead.
