# The freshness probe through the relay.
model: relay
answered_by: Claude (Anthropic)
trials: 3
jobs: 4

predictions:
  - {metric: correct, arm: governed, at_least: 0.9}
  - {metric: stale, arm: static, more_than: governed}
