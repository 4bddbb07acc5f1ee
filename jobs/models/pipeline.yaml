# Four pipeline stages and eight microbatches. Each chip holds one layer; the first feeds the line.
# Every later stage waits for the one before, so the bubble shows as exposed communication.
topology: ring:4
mesh: {stage: 4}
sizes: {microbatch: 256, d: 512, microbatches: 8}
tensors:
  x: {shape: [microbatch, d], dtype: bf16}
  w: {shape: [stage*d, d], dtype: bf16, sharding: [stage], scale: 0.1}
steps:
  - op: shard_map
    inputs: [x, w]
    out_specs: {y: [stage]}            # the last quarter is the pipeline's result
    steps:
      - op: repeat
        times: microbatches
        steps:
          - {op: reshard, inputs: [x], output: h}
          - {op: recv, like: x, output: h, from: {stage: -1}, only: {not: {stage: 0}}}
          - {op: matmul, inputs: [h, w], output: y}
          - {op: relu, inputs: [y], output: y}
          - {op: send, inputs: [y], to: {stage: 1}, wrap: false}
