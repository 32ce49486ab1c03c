# `rule` is an ast-grep rule. The other keys are described in ../pattern.rs.
# PHP ignores the case of a function's name, so each `regex` for one does too.

- id: sql-injection
  message: &query This query is built from a variable. Pass the value as a bound parameter.
  words: >-
    query exec prepare multi_query real_query execute_query querySingle executeQuery executeStatement
    createQuery createNativeQuery select statement unprepared insert update delete get_results
    get_row get_var get_col fetchAll fetchOne fetchAssociative fetchAllAssociative
  when: [sql]
  rule:
    any: &method-call
      - kind: member_call_expression
      - kind: nullsafe_member_call_expression
      - kind: scoped_call_expression
    has:
      field: name
      regex: (?i)^(\w*query(Single)?|exec(uteStatement)?|prepare|select|statement|unprepared|insert|update|delete|get_(results|row|var|col)|fetch\w+)$

- id: sql-injection
  message: *query
  words: >-
    mysql_query mysqli_query mysqli_multi_query mysqli_real_query mysqli_prepare pg_query
    pg_send_query pg_prepare sqlsrv_query oci_parse odbc_exec
  when: [sql, request]
  orLater: true
  rule:
    kind: function_call_expression
    has: { field: function, regex: '(?i)^\\?(mysqli?|pg|sqlsrv|oci|odbc)_\w*(query|prepare|parse|exec)$' }

- id: sql-injection
  message: *query
  words: >-
    query exec prepare multi_query real_query execute_query executeQuery executeStatement createQuery
    createNativeQuery statement unprepared get_results get_row get_var get_col select
  needs: &request _GET _POST _REQUEST _COOKIE _SERVER _FILES request
  when: [request]
  rule:
    all:
      - any: *method-call
      - any:
          - has:
              field: name
              regex: (?i)^((multi_|real_|execute_?|create(Native)?)?query|exec(uteStatement)?|prepare|statement|unprepared|get_(results|row|var|col))$
          - regex: (?i)^\\?DB::select\b
            has: { field: name, regex: '(?i)^select$' }
      # These have a `query` that takes no SQL.
      - not: { has: { field: object, regex: '(?i)request|xpath|search|elastic|index|client' } }
      - &text-first
        not: { has: { field: arguments, regex: '(?i)^\(\s*(\[|array\()' } }

# Doctrine takes a condition here. Laravel takes a column's name, which does not read as one.
- id: sql-injection
  message: &clause This clause is built from a variable. Pass the value as a bound parameter.
  words: where andWhere orWhere having andHaving orHaving
  when: [clause]
  rule:
    all:
      - any: *method-call
      - has: { field: name, regex: '(?i)^(and|or)?(where|having)$' }
      - *text-first

- id: sql-injection
  message: *clause
  words: raw
  when: [built, request]
  isWrapper: true
  rule:
    kind: scoped_call_expression
    all:
      - has: { field: scope, regex: '(?i)(^|\\)DB$' }
      - has: { field: name, regex: '(?i)^raw$' }

- id: sql-injection
  message: *clause
  words: whereRaw orWhereRaw havingRaw orHavingRaw orderByRaw selectRaw groupByRaw fromRaw
  when: [built, request]
  rule:
    any: *method-call
    has: { field: name, regex: '(?i)^((or)?(where|having)|orderBy|select|groupBy|from)Raw$' }

- id: command-injection
  message: A variable reaches a shell. Pass it through `escapeshellarg`, or give `proc_open` a list.
  words: system exec shell_exec passthru popen proc_open
  when: [variable]
  rule:
    kind: function_call_expression
    has: { field: function, regex: '(?i)^\\?(system|(shell_)?exec|passthru|popen|proc_open)$' }
    not: { has: { field: arguments, regex: '(?i)^\(\s*(\[|array\()' } }

- id: command-injection
  message: A variable reaches a shell through backticks. Pass it through `escapeshellarg`.
  words: "`"
  when: [built]
  rule: { kind: shell_command_expression, pattern: $ARG }

- id: code-injection
  message: A variable is run as PHP code.
  words: eval create_function
  when: [variable]
  orLater: true
  rule:
    kind: function_call_expression
    has: { field: function, regex: '(?i)^\\?(eval|create_function)$' }

- id: code-injection
  message: The request chooses the function that is called.
  words: call_user_func call_user_func_array
  needs: *request
  when: [request]
  rule:
    kind: function_call_expression
    has: { field: function, regex: '(?i)^\\?call_user_func(_array)?$' }

# ../php.rs turns `<?=` into `$_=`.
- id: xss
  message: The page holds unescaped text from the request. Pass it through `htmlspecialchars`.
  words: echo print <?= _
  needs: *request
  when: [request]
  rule:
    any:
      - any: [{ kind: echo_statement }, { kind: print_intrinsic }]
        has: { nthChild: 1, pattern: $ARG }
      - kind: assignment_expression
        all:
          - has: { field: left, regex: ^\$_$ }
          - has: { field: right, pattern: $ARG }

- id: path-traversal
  message: &path The request chooses this path, and `../` can leave the folder.
  words: fopen readfile file file_get_contents file_put_contents unlink rmdir scandir opendir copy rename
  needs: *request
  when: [path]
  rule:
    kind: function_call_expression
    has: { field: function, regex: '(?i)^\\?(fopen|readfile|file(_(get|put)_contents)?|unlink|(rm|scan|open)dir|copy|rename)$' }

- id: path-traversal
  message: *path
  words: move_uploaded_file
  when: [path]
  argument: 1
  rule:
    kind: function_call_expression
    has: { field: function, regex: '(?i)move_uploaded_file$' }

- id: path-traversal
  message: The request chooses a file that is run as PHP, and `../` can leave the folder.
  words: include include_once require require_once
  needs: *request
  when: [path]
  rule:
    any:
      - kind: include_expression
      - kind: include_once_expression
      - kind: require_expression
      - kind: require_once_expression
    has: { nthChild: 1, pattern: $ARG }

- id: unsafe-deserialization
  message: "`unserialize` creates whatever objects the data names. Use JSON, or set `allowed_classes`."
  words: unserialize
  when: [variable]
  rule:
    kind: function_call_expression
    has: { field: function, regex: '(?i)^\\?unserialize$' }
    not: { has: { field: arguments, has: { nthChild: 2, regex: 'allowed_classes.\s*=>\s*(false|\[)' } } }

- id: tls-verification-off
  message: This client accepts any certificate or host name.
  words: CURLOPT_SSL_VERIFYPEER CURLOPT_SSL_VERIFYHOST verify_peer verify_peer_name verify
  rule:
    any:
      - kind: arguments
        regex: (?i),\s*\\?CURLOPT_SSL_VERIFY(PEER|HOST)\s*,\s*(false|0)\s*\)$
        has: { nthChild: 2, regex: CURLOPT_SSL_VERIFY }
      - kind: array_element_initializer
        regex: (?i)^(\\?CURLOPT_SSL_VERIFY(PEER|HOST)|.verify(_peer(_name)?)?.)\s*=>\s*(false|0)$

- id: weak-hash
  message: MD5 and SHA-1 do not resist collisions. Use `hash('sha256', …)`, or `password_hash`.
  words: md5 sha1 md5_file sha1_file
  rule:
    kind: function_call_expression
    any:
      - has: { field: function, regex: '(?i)^\\?(md5|sha1)(_file)?$' }
      - all:
          - has: { field: function, regex: '(?i)^\\?hash(_file)?$' }
          - has: { field: arguments, regex: '(?i)^\(\s*.(md5|sha1).\s*,' }
