# Five arms on `depot` under the default protocol, through the relay.
suite: depot
protocol: closed
arms: [A, B, C, E, E+]
seeds: 1
model: relay
answered_by: Claude (Anthropic)

predictions:
  # Notes alone lose requirements on a long suite.
  - {metric: retention, arm: A, at_most: 0.85}
  # A ledger prevents that.
  - {metric: retention, arm: C, more_than: A}
  - {metric: violations, arm: C, at_most: A/3}
  # A ledger that is never pruned calcifies, and a judge cures that.
  - {metric: coerced, arm: B, more_than: 0}
  - {metric: retention, arm: C, more_than: B}
  - {metric: tokens, arm: C, less_than: B}
  # The cure can be cheap, and notes beside it help.
  - {metric: retention, arm: E, at_least: 0.9}
  - {metric: tokens, arm: E, at_most: A}
  - {metric: retention, arm: E+, at_least: 0.9}
  - {metric: tokens, arm: E+, at_most: A}
