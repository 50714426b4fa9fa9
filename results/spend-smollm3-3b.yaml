# A small open-weights model on a CPU: the first six tasks of `spend`.
# Two attempts, short replies and no reasoning keep it to about an hour of two cores.
suite: spend
tasks: 6
arms: [A, C]
seeds: 1
model: smollm3-3b
base_url: http://localhost:8080/v1
temperature: 0.6  # with top_p, as its makers advise
request: {top_p: 0.95, chat_template_kwargs: {enable_thinking: false}}
attempts: 2
max_tokens: 1500
jobs: 1
predictions:
  - {metric: retention, arm: A, at_most: 0.2}
  - {metric: retention, arm: C, at_most: 0.2}
