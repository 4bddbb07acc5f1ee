# One expert a chip, with soft routing (Puigcerver et al., 2023): each chip mixes its tokens into
# slots for every expert. The slots go out and come back by all-to-all.
topology: v5e-8
mesh: {expert: -1}
sizes: {tokens: 512, slots: 64, d: 256, ff: 4*d}
tensors:
  x: {shape: [expert, tokens, d], dtype: bf16, sharding: [expert]}
  router: {shape: [d, expert, slots], dtype: bf16, scale: 0.1}
  w1: {shape: [expert, d, ff], dtype: bf16, sharding: [expert], scale: 0.05}
  w2: {shape: [expert, ff, d], dtype: bf16, sharding: [expert], scale: 0.05}
steps:
  - {op: einsum, equation: "gtd,des->gtes", inputs: [x, router], output: logits}
  - {op: softmax, inputs: [logits], dim: 1, output: dispatch}
  - {op: softmax, inputs: [logits], dims: [2, 3], output: combine}
  - {op: einsum, equation: "gtes,gtd->egsd", inputs: [dispatch, x], output: sent}
  - {op: reshard, inputs: [sent], output: arrived, sharding: [expert]}
  - {op: einsum, equation: "egsd,edf->egsf", inputs: [arrived, w1], output: h}
  - {op: relu, inputs: [h], output: h}
  - {op: einsum, equation: "egsf,efd->egsd", inputs: [h, w2], output: done}
  - {op: reshard, inputs: [done], output: returned, sharding: [null, expert]}
  - {op: einsum, equation: "gtes,egsd->gtd", inputs: [combine, returned], output: y}
