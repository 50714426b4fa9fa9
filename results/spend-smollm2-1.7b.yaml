# A small open-weights model on a CPU: the first six tasks of `spend`, cut to fit its context of 8,192 tokens.
suite: spend
tasks: 6
arms: [A, C]
seeds: 1
model: smollm2-1.7b
base_url: http://localhost:11434/v1
attempts: 2
clear_every: 2
max_tokens: 1000
jobs: 1
