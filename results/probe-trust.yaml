# The trust probe through the relay.
model: relay
answered_by: Claude (Anthropic)
trials: 3
jobs: 4

predictions:
  - {metric: correct, arm: governed, more_than: ungoverned}
  - {metric: stale, arm: ungoverned, more_than: 0}
