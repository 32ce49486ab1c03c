# `rule` is an ast-grep rule. The other keys are described in ../pattern.rs.

- id: sql-injection
  message: This query is built from a variable. Pass the value as a bound parameter.
  words: >-
    execute executeQuery executeUpdate addBatch prepareStatement prepareCall createQuery
    createNativeQuery createSQLQuery query queryForObject queryForList queryForMap update rawQuery execSQL
  when: [sql]
  rule:
    kind: method_invocation
    has:
      field: name
      regex: ^(execute(Query|Update)?|addBatch|prepare(Statement|Call)|create(Native|SQL)?Query|query(For(Object|List|Map))?|update|rawQuery|execSQL)$

- id: command-injection
  message: A command line is built from a variable. Use `ProcessBuilder` with a list of arguments.
  words: exec
  when: [built, request]
  rule:
    kind: method_invocation
    all:
      - has: { field: name, regex: ^exec$ }
      - has: { field: object, regex: '(?i)runtime|^rt?$' }

- id: command-injection
  message: A variable is the script of `sh -c`. Start the program with its arguments apart.
  words: sh bash cmd
  when: [variable]
  rule:
    any: [{ kind: argument_list }, { kind: array_initializer }]
    regex: ^.\s*"(/usr)?(/bin/)?((ba)?sh|cmd(\.exe)?)",\s*"[-/][cC]"
    has: { nthChild: 3, pattern: $ARG }

- id: code-injection
  message: A variable is run as a script or an expression.
  words: eval evaluate parseExpression
  when: [variable]
  rule:
    kind: method_invocation
    all:
      - has: { field: name, regex: ^(eval|evaluate|parseExpression)$ }
      - has: { field: object, regex: '(?i)engine|groovy|shell|mvel|spel|^(expression)?parser$' }

- id: xss
  message: The response holds unescaped text from the request.
  words: getWriter
  when: [request]
  rule:
    kind: method_invocation
    all:
      - has: { field: name, regex: ^(print(ln)?|write|append)$ }
      - has: { field: object, regex: getWriter\(\)$ }

- id: xss
  message: The response is markup that holds unescaped text from the request.
  words: print println write
  needs: request req
  when: [html]
  rule:
    kind: method_invocation
    all:
      - has: { field: name, regex: ^(print(ln)?|write)$ }
      - has: { field: object, regex: ^(out|writer|pw)$ }

- id: path-traversal
  message: The request chooses this path, and `../` can leave the folder.
  words: FileInputStream FileOutputStream FileReader FileWriter Files
  needs: request req RequestParam PathVariable RequestHeader QueryParam PathParam
  when: [path]
  rule:
    any:
      - kind: object_creation_expression
        has: { field: type, regex: '(^|\.)File(InputStream|OutputStream|Reader|Writer)$' }
      - kind: method_invocation
        all:
          - has: { field: object, regex: ^Files$ }
          - has: { field: name, regex: ^(read|write|new|delete|copy|lines) }

- id: path-traversal
  message: The request chooses this path, and `../` can leave the folder.
  words: File
  needs: request req RequestParam PathVariable RequestHeader QueryParam PathParam
  when: [path]
  orLater: true
  rule:
    kind: object_creation_expression
    has: { field: type, regex: '(^|\.)File$' }

- id: unsafe-deserialization
  message: This decoder creates whatever objects the data names. Use a format that holds only data.
  words: ObjectInputStream XMLDecoder enableDefaultTyping
  rule:
    any:
      - kind: object_creation_expression
        has: { field: type, regex: '(^|\.)(ObjectInputStream|XMLDecoder)$' }
      - kind: method_invocation
        has: { field: name, regex: ^enableDefaultTyping$ }

- id: tls-verification-off
  message: This client accepts any certificate or host name.
  words: >-
    NoopHostnameVerifier TrustAllStrategy InsecureTrustManagerFactory ALLOW_ALL_HOSTNAME_VERIFIER
    checkServerTrusted setHostnameVerifier setDefaultHostnameVerifier hostnameVerifier
  rule:
    any:
      - kind: field_access
        regex: ^(NoopHostnameVerifier|TrustAllStrategy|InsecureTrustManagerFactory)\.INSTANCE$|\.ALLOW_ALL_HOSTNAME_VERIFIER$
      - kind: object_creation_expression
        has: { field: type, regex: ^(NoopHostnameVerifier|TrustAllStrategy)$ }
      - kind: method_declaration
        all:
          - has: { field: name, regex: ^checkServerTrusted$ }
          - has: { field: body, not: { has: { regex: '^\w' } } }
      - kind: method_invocation
        all:
          - has: { field: name, regex: '[hH]ostnameVerifier$' }
          - has: { field: arguments, has: { kind: lambda_expression, has: { field: body, kind: "true" } } }

- id: weak-hash
  message: MD5 and SHA-1 do not resist collisions. Use SHA-256.
  words: MessageDigest
  rule:
    kind: method_invocation
    all:
      - has: { field: object, regex: MessageDigest$ }
      - has:
          field: arguments
          has: { has: { kind: string_fragment, regex: '(?i)^(md[25]|sha-?1?)$', pattern: $FIX } }
  fix:
    with: SHA-256
    caution: Digests become longer and differ from those already stored or sent. Passwords need a slow hash instead.

- id: weak-hash
  message: MD5 and SHA-1 do not resist collisions. Use SHA-256.
  words: DigestUtils Hashing
  rule:
    kind: method_invocation
    all:
      - has: { field: object, regex: ^(DigestUtils|Hashing)$ }
      - has: { field: name, regex: ^(md5|sha1) }
