id: no-float-money
language: python
severity: warning
message: An amount is a whole number of cents.
rule:
  pattern: float($AMOUNT)
