# Every key of version 1. Later releases must still open this file, so only add to it.
version: 1
providers:
  main:
    preset: anthropic
    model: some-model
    contextTokens: 200000
    maxTokens: 8000
    apiKeyEnv: REVIEW_KEY
    price: { input: 3.5, cachedInput: 0.25, output: 15.5 }
  gateway:
    protocol: openai-compatible
    baseUrl: https://models.example.com
    model: other-model
    contextTokens: 32000
    apiKeyEnv: REVIEW_KEY
    auth: api-key
    headers: { x-team: team-seven, x-gate: { env: REVIEW_KEY } }
    query: { api-version: preview }
    extraBody: { seed: 7 }
    structuredOutput: json
    systemPrompt: inline
    temperature: 0.5
    timeoutMs: 120000
    retries: 2
    concurrency: 2
roles:
  research: [main, gateway]
  voter: main
profiles:
  security:
    gating: true
    policy: { high: { minVotes: 2 }, medium: any, low: "off" }
    withoutComments: true
    guidelines:
      - { file: review/payments.md, paths: ["payments/**"] }
      - { text: Every query takes bound parameters. }
  trust-boundary: { enabled: false }
  naming:
    extends: code-review
    policy: { high: unanimous, medium: majority }
    prompts:
      research: { file: review/naming.md }
      vote: Keep a claim only if the name is public.
    lenses:
      - { id: meaning, question: "Does the name mislead?", provider: gateway }
rules:
  blockingSeverity: high
  severity: { unpinned-action: high, weak-hash: "off" }
  suppress:
    - { rule: secret, paths: ["tests/fixtures/**"], reason: dummy keys }
  custom: [review/rules.yml]
  suggestions: false
exclude: ["vendor/**"]
relatedCodeBytes: 8192
maxFindings: 20
concurrency: 8
partBytes: 32768
maxReviewTokens: 500000
reviewTimeoutMs: 600000
