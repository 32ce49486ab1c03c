# `rule` is an ast-grep rule. The other keys are described in ../pattern.rs.

- id: sql-injection
  message: This query is built from a variable. Pass the value as a bound parameter.
  words: >-
    execute exec exec_query exec_params exec_insert exec_update exec_delete async_exec query prepare
    find_by_sql count_by_sql select_all select_one select_value select_values select_rows
    execute_batch get_first_row get_first_value run fetch with_sql select insert update delete
  when: [sql]
  rule:
    kind: call
    all:
      - has:
          field: method
          regex: ^((async_)?exec\w*|query|prepare|\w+_by_sql|select_(all|one|values?|rows)|get_first_(row|value)|run|fetch|with_sql|select|insert|update|delete)$
      # A list or a hash holds values to bind.
      - &text-first
        not: { has: { field: arguments, has: { nthChild: 1, any: [{ kind: pair }, { kind: hash }, { kind: array }] } } }

- id: sql-injection
  message: &clause This clause is built from a variable. Pass the value as a bound parameter.
  words: where rewhere having joins order reorder group pluck find_by update_all delete_by destroy_by delete_all destroy_all Arel Sequel
  when: [built]
  rule:
    kind: call
    all:
      - any:
          - has: { field: method, regex: '^((re)?(where|order)|having|joins|group|pluck|find_by!?|update_all|(delete|destroy)_(by|all))$' }
          - &where-not
            all:
              - has: { field: method, regex: ^not$ }
              - has: { field: receiver, regex: '\bwhere$' }
          - regex: ^(Arel\.sql|Sequel\.lit)\b
            has: { field: method, regex: ^(sql|lit)$ }
      - has: { field: arguments, has: { nthChild: 1, any: [{ kind: string }, { kind: binary }, { kind: identifier }, { kind: heredoc_beginning }, { kind: call }] } }
      # `group "name" do` is no query.
      - not: { has: { any: [{ kind: do_block }, { kind: block }] } }

- id: sql-injection
  message: *clause
  words: where find_by_sql having
  when: [built]
  rule:
    kind: call
    all:
      - any: [{ has: { field: method, regex: ^(where|having|find_by_sql)$ } }, *where-not]
      - has: { field: arguments, has: { nthChild: 1, kind: array, has: { nthChild: 1, pattern: $ARG } } }

# Files, forms and caches have methods of these names too, so the text must read as SQL.
- id: sql-injection
  message: *clause
  words: select reselect exists from lock calculate count sum average minimum maximum
  when: [clause]
  rule:
    kind: call
    all:
      - has: { field: method, regex: '^((re)?select|exists\?|from|lock|calculate|count|sum|average|(min|max)imum)$' }
      - *text-first

- id: sql-injection
  message: *clause
  words: select reselect
  needs: params
  when: [request]
  rule:
    kind: call
    all:
      - has: { field: method, regex: '^(re)?select$' }
      - has: { field: receiver, regex: '^[A-Z]' }
      - *text-first

- id: command-injection
  message: A variable reaches a shell. Pass the program and its arguments apart.
  words: system exec spawn popen popen2 popen2e popen3 capture2 capture2e capture3
  when: [variable]
  rule:
    kind: call
    all:
      - has: { field: method, regex: '^(system|exec|spawn|(popen|capture)(2e?|3)?)$' }
      - any:
          - not: { has: { field: receiver, regex: . } }
            has: { field: method, regex: ^(system|exec|spawn)$ }
          - has: { field: receiver, regex: '^(::)?(Kernel|Process|IO|Open3|PTY)$' }
      - *text-first
      # With several arguments no shell is started, but the second one of `popen` is a mode.
      - any:
          - has: { field: method, regex: ^popen$ }
          - not: { has: { field: arguments, has: { nthChild: 2, not: { kind: pair } } } }

- id: command-injection
  message: A variable reaches a shell through backticks. Use `Open3` with the arguments apart.
  words: "` %x"
  when: [built]
  rule: { kind: subshell, pattern: $ARG }

- id: command-injection
  message: A variable is the script of `sh -c`. Start the program with its arguments apart.
  words: sh bash
  when: [variable]
  rule:
    any: [{ kind: argument_list }, { kind: array }]
    regex: ^[(\[]?\s*["'](/usr)?(/bin/)?(ba)?sh["'],\s*["']-l?c["']
    has: { nthChild: 3, pattern: $ARG }

- id: code-injection
  message: A variable is run as Ruby code.
  words: eval
  when: [variable]
  rule:
    kind: call
    all:
      - has: { field: method, regex: ^eval$ }
      - any:
          - not: { has: { field: receiver, regex: . } }
          - has: { field: receiver, regex: '^((::)?Kernel|binding|TOPLEVEL_BINDING)$' }

# Libraries define methods from built strings all the time, so only a request's text counts here.
- id: code-injection
  message: The request chooses the code or the method that is run.
  words: instance_eval class_eval module_eval send public_send __send__ ERB
  needs: &request params cookies request
  when: [request]
  rule:
    kind: call
    any:
      - has: { field: method, regex: '^((instance|class|module)_eval|public_send|__send__)$' }
      - all: [{ has: { field: method, regex: ^send$ } }, { has: { field: arguments, regex: '^\(?\s*params\b' } }]
      - all: [{ has: { field: receiver, regex: ^ERB$ } }, { has: { field: method, regex: ^new$ } }]

- id: code-injection
  message: A template's source comes from the request, which can then run code.
  words: inline
  needs: *request
  when: [request]
  rule:
    kind: pair
    all:
      - has: { field: key, regex: '^:?inline$' }
      - has: { field: value, pattern: $ARG }

- id: xss
  message: &marked A string that holds an unescaped variable is marked as safe markup.
  words: html_safe
  when: [markup, request]
  rule:
    kind: call
    all:
      - has: { field: method, regex: ^html_safe$ }
      - has: { field: receiver, pattern: $ARG }

- id: xss
  message: *marked
  words: raw
  when: [markup, request]
  rule:
    kind: call
    has: { field: method, regex: ^raw$ }

- id: path-traversal
  message: The request chooses this path, and `../` can leave the folder.
  words: File IO FileUtils Dir send_file open
  needs: *request
  when: [path]
  rule:
    kind: call
    any:
      - all:
          - has: { field: receiver, regex: '^(::)?(File|IO|FileUtils|Dir)$' }
          - has: { field: method, regex: '^((bin)?(read|write)|readlines|foreach|open|new|delete|unlink|rm\w*|cp|mv|entries|glob)$' }
      - has: { field: method, regex: ^(send_file|open)$ }
        not: { has: { field: receiver, regex: . } }

- id: unsafe-deserialization
  message: &decoder This decoder creates whatever objects the data names. Use JSON for data that others can write.
  words: Marshal unsafe_load unsafe_load_file
  when: [variable]
  rule:
    kind: call
    any:
      - all: [{ has: { field: receiver, regex: '^(::)?Marshal$' } }, { has: { field: method, regex: ^(load|restore)$ } }]
      - all: [{ has: { field: receiver, regex: '^(::)?(YAML|Psych)$' } }, { has: { field: method, regex: ^unsafe_load } }]
    # Ruby's idiom for a deep copy.
    not: { has: { field: arguments, regex: '^\(?\s*Marshal\.dump\b' } }

# These are safe or not by version and setting.
- id: unsafe-deserialization
  message: *decoder
  words: YAML Psych Oj
  needs: *request
  when: [request]
  rule:
    kind: call
    all:
      - has: { field: receiver, regex: '^(::)?(YAML|Psych|Oj)$' }
      - has: { field: method, regex: ^load$ }

- id: tls-verification-off
  message: This client accepts any certificate.
  words: VERIFY_NONE
  rule:
    kind: scope_resolution
    regex: ::VERIFY_NONE$
    inside: { any: [{ kind: assignment }, { kind: pair }] }

- id: tls-verification-off
  message: This client accepts any certificate.
  words: "false"
  needs: verify_ssl ssl_verify_peer ssl_verifypeer ssl
  rule:
    kind: pair
    regex: '^:?((verify_ssl|ssl_verify_?peer)\s*(:|=>)\s*false$|ssl\s*(:|=>)\s*\{[^}]*\bverify\s*(:|=>)\s*false\b)'

- id: weak-hash
  message: MD5 and SHA-1 do not resist collisions. Use SHA-256.
  words: MD5 SHA1
  needs: Digest
  rule:
    kind: call
    has:
      field: receiver
      kind: scope_resolution
      regex: Digest::(MD5|SHA1)$
      has: { field: name, pattern: $FIX }
  fix:
    with: SHA256
    caution: Digests become longer and differ from those already stored or sent. Passwords need a slow hash instead.
