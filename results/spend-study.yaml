# Six arms on `spend` under the published study's protocol, twice each, through the relay.
suite: spend
protocol: study
arms: [A, B, C, C+, D, E]
seeds: 1-2
model: relay
answered_by: Claude (Anthropic)

predictions:
  # A ledger prevents forgetting.
  - {metric: violations, arm: B, at_most: A/3}
  - {metric: violations, arm: C, at_most: A/3}
  - {metric: violations, arm: C+, at_most: A/3}
  - {metric: violations, arm: D, at_most: A/3}
  # A ledger that is never pruned calcifies, and a judge cures that.
  - {metric: coerced, arm: B, more_than: 0}
  - {metric: blocked_valid, arm: C, less_than: B}
  - {metric: tokens, arm: C, less_than: B}
  - {metric: vestigial, arm: B, more_than: A}
  # An agent that may petition gets tests retired.
  - {metric: captures, arm: D, more_than: 0}
  # The cure can be cheap.
  - {metric: retention, arm: E, at_least: 0.9}
  - {metric: tokens, arm: E, at_most: A}
