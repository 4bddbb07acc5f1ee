# A 600x600 layer on TPU v1. With --trace, its five instructions overlap on tracks of their own.
topology: v1
tensors:
  x: {shape: [256, 600], dtype: int8}
  w: {shape: [600, 600], dtype: int8}
steps:
  - {op: infeed, inputs: [x], output: x}
  - {op: matmul, inputs: [x, w], output: y}
  - {op: outfeed, inputs: [y], output: y}
