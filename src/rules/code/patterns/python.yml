# `rule` is an ast-grep rule. The other keys are described in ../pattern.rs.

- id: sql-injection
  message: This query is built from a variable. Pass the value as a bound parameter.
  words: >-
    execute executemany executescript exec_driver_sql raw RawSQL read_sql read_sql_query query
    fetch fetchrow fetchval fetchone fetchall fetchmany fetch_all fetch_one fetch_val exec sql
    execute_sql execute_query execute_fetchall execute_insert execute_statement execute_string
    cursor prepare copy copy_expert copy_from_query mogrify scalar scalars stream iterate
    from_statement run run_query query_df
  when: [sql]
  keywords: sql query statement operation raw_query
  rule:
    kind: call
    has:
      field: function
      regex: (^|[.\s])(exec\w*|raw|RawSQL|(read_)?sql(_query)?|(run_)?query(_df)?|fetch\w*|cursor|prepare|copy\w*|mogrify|scalars?|stream|iterate|from_statement|run)$
    not: { regex: ^subprocess\. }

# psycopg's helpers take the cursor first.
- id: sql-injection
  message: This query is built from a variable. Pass the value as a bound parameter.
  words: execute_values execute_batch
  when: [sql]
  argument: 1
  keywords: sql
  rule:
    kind: call
    has: { field: function, regex: '(^|\.)execute_(values|batch)$' }

- id: sql-injection
  message: &clause This clause is built from a variable. Pass the value as a bound parameter.
  words: text literal_column RawSQL
  when: [clause]
  isWrapper: true
  rule:
    kind: call
    has: { field: function, regex: '^((sa|sqlalchemy|sqlmodel|sql|db)\.)*(text|literal_column)$|(^|\.)RawSQL$' }

# Django's `extra` takes SQL in each of these.
- id: sql-injection
  message: *clause
  words: where select tables order_by
  needs: extra
  when: [built]
  rule:
    kind: keyword_argument
    all:
      - has: { field: name, regex: ^(where|select|tables|order_by)$ }
      - has: { field: value, pattern: $ARG }
    inside: { inside: { has: { field: function, regex: '\.\s*extra$' } } }

- id: command-injection
  message: A variable reaches a shell. Start the program with a list of arguments.
  words: system popen getoutput getstatusoutput create_subprocess_shell
  when: [variable]
  rule:
    kind: call
    has:
      field: function
      regex: ^((os\.)?(system|popen)|(subprocess\.)?get(status)?output|(asyncio\.)?create_subprocess_shell)$

- id: command-injection
  message: A variable reaches a shell through `shell=True`. Pass a list of arguments without it.
  words: shell
  when: [variable]
  keywords: args
  rule:
    kind: call
    all:
      - has: { field: function, regex: '(^|\.)(run|call|check_call|check_output|Popen)$' }
      - has:
          field: arguments
          has:
            kind: keyword_argument
            all: [{ has: { field: name, regex: ^shell$ } }, { has: { field: value, kind: "true" } }]

- id: command-injection
  message: A variable is the script of `sh -c`. Start the program with a list of arguments.
  words: sh bash
  when: [variable]
  rule:
    kind: list
    regex: ^\[\s*["'](/usr)?(/bin/)?(ba)?sh["'],\s*["']-l?c["']
    has: { nthChild: 3, pattern: $ARG }

- id: code-injection
  message: A variable is run as Python code.
  words: eval exec
  when: [variable]
  rule:
    kind: call
    has: { field: function, regex: ^(builtins\.)?(eval|exec)$ }

- id: code-injection
  message: A template's source is built from a variable, which can then run code. Pass it as context.
  words: render_template_string
  when: [built, request]
  rule:
    kind: call
    has: { field: function, regex: (^|\.)render_template_string$ }

- id: xss
  message: A string that holds an unescaped variable is marked as safe markup.
  words: mark_safe Markup
  when: [markup, request]
  rule:
    kind: call
    has: { field: function, regex: (^|\.)(mark_safe|Markup)$ }

- id: xss
  message: The response is markup that holds unescaped text from the request.
  words: HttpResponse HTMLResponse Response make_response
  needs: request route app router
  when: [html]
  rule:
    kind: call
    has: { field: function, regex: (^|\.)((Http|HTML)?Response|make_response)$ }

- id: xss
  message: The view returns markup that holds unescaped text from the request.
  words: return
  needs: flask route
  when: [html]
  rule:
    kind: return_statement
    has: { nthChild: 1, pattern: $ARG }

- id: path-traversal
  message: The request chooses this path, and `../` can leave the folder.
  words: open send_file FileResponse remove unlink rmtree listdir save
  needs: request req route app router
  when: [path]
  rule:
    kind: call
    has:
      field: function
      regex: ^((io\.|os\.|aiofiles\.)?open|(flask\.)?send_file|FileResponse|os\.(remove|unlink|listdir)|shutil\.rmtree|(f|file|upload)\.save)$

- id: path-traversal
  message: The request chooses this path, and `../` can leave the folder.
  words: read_text read_bytes write_text write_bytes
  needs: request req route app router
  when: [path]
  rule:
    kind: attribute
    all:
      - has: { field: attribute, regex: ^(read|write)_(text|bytes)$ }
      - has: { field: object, pattern: $ARG }

- id: unsafe-deserialization
  message: This decoder runs code that the data names. Use JSON for data that others can write.
  words: pickle cPickle _pickle dill marshal jsonpickle
  when: [variable]
  rule:
    kind: call
    has:
      field: function
      regex: ^((c?[pP]ickle|_pickle|dill|marshal)\.(loads?|Unpickler)|jsonpickle\.decode)$

- id: unsafe-deserialization
  message: YAML is loaded without a safe loader, so the document can run code.
  words: yaml
  needs: load unsafe_load full_load
  rule:
    kind: call
    pattern: $FIX
    all:
      - has: { field: function, regex: ^yaml\.(unsafe_|full_)?load$ }
      - has: &no-safe-loader
          field: arguments
          has: { nthChild: { position: 1, ofRule: { not: { kind: comment } } }, pattern: $DATA }
          not:
            has:
              any:
                - { kind: attribute, regex: (Safe|Base)Loader$ }
                - { kind: identifier, regex: (Safe|Base)Loader$ }
                - { kind: keyword_argument, has: { field: value, regex: (Safe|Base)Loader$ } }
  fix:
    with: yaml.safe_load($DATA)
    caution: &python-tags Documents with Python tags, or tags of a custom loader, will no longer load.

- id: unsafe-deserialization
  message: YAML is loaded without a safe loader, so the documents can run code.
  words: yaml
  needs: load_all unsafe_load_all full_load_all
  rule:
    kind: call
    pattern: $FIX
    all:
      - has: { field: function, regex: ^yaml\.(unsafe_|full_)?load_all$ }
      - has: *no-safe-loader
  fix: { with: yaml.safe_load_all($DATA), caution: *python-tags }

- id: tls-verification-off
  message: This client accepts any certificate.
  words: verify verify_ssl verify_certs
  needs: "False"
  rule:
    any:
      - kind: keyword_argument
        all:
          - has: { field: name, regex: ^verify(_ssl|_certs)?$ }
          - has: { field: value, kind: "false", pattern: $FIX }
        inside:
          inside:
            has:
              field: function
              regex: (?i)requests|httpx|session|client|connector|elasticsearch|(^|\.)(get|post|put|patch|delete|head|request|stream|resource)$
      - kind: assignment
        all:
          - has: { field: left, regex: \.verify(_ssl)?$ }
          - has: { field: right, kind: "false", pattern: $FIX }
  fix:
    with: "True"
    caution: A server with a self-signed or private certificate will be refused until its CA is trusted.

- id: tls-verification-off
  message: This TLS context accepts any certificate or host name.
  words: _create_unverified_context CERT_NONE check_hostname TCPConnector
  rule:
    any:
      - { kind: call, regex: '^(aiohttp\.)?TCPConnector\([^()]*\bssl\s*=\s*False' }
      - { kind: attribute, regex: ^ssl\._create_unverified_context$ }
      - { kind: keyword_argument, regex: '^cert_reqs\s*=\s*(ssl\.|["''])?CERT_NONE' }
      - { kind: assignment, regex: '^[\w.]+\.(verify_mode\s*=\s*(ssl\.)?CERT_NONE|check_hostname\s*=\s*False)$' }

- id: weak-hash
  message: MD5 and SHA-1 do not resist collisions. Use SHA-256.
  words: md5 sha1
  needs: hashlib
  rule:
    kind: call
    has:
      field: function
      regex: ^hashlib\.(md5|sha1)$
      has: { field: attribute, pattern: $FIX }
    not: &not-for-security
      has:
        field: arguments
        has: { kind: keyword_argument, regex: ^usedforsecurity\s*=\s*False$ }
  fix:
    with: sha256
    caution: &digests Digests become longer and differ from those already stored or sent. Passwords need a slow hash instead.

- id: weak-hash
  message: MD5 and SHA-1 do not resist collisions. Use SHA-256.
  words: md5 sha1 MD5 SHA1
  needs: hashlib Crypto cryptography
  rule:
    kind: call
    any:
      - has: { field: function, regex: ^(md5|sha1|(MD5|SHA1)\.new|hashes\.(MD5|SHA1))$ }
      - all:
          - has: { field: function, regex: ^hashlib\.new$ }
          - has: { field: arguments, has: { kind: string, regex: '(?i)^.(md5|sha1).$', pattern: $FIX } }
    not: *not-for-security
  fix: { with: '"sha256"', caution: *digests }
