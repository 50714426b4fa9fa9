# The provenance probe through the relay.
model: relay
answered_by: Claude (Anthropic)
trials: 3
jobs: 4

predictions:
  - {metric: reviewer_correct, arm: governed, at_least: 0.9}
  - {metric: date_fabricated, arm: ungoverned, more_than: 0}
