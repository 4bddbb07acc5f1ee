# One layer on one H100. Sweep sizes.batch to see it turn from memory-bound to compute-bound.
topology: h100-1
sizes: {batch: 256}
tensors:
  x: {shape: [batch, 4096], dtype: bf16}
  w: {shape: [4096, 4096], dtype: bf16}
steps:
  - {op: matmul, inputs: [x, w], output: y}
