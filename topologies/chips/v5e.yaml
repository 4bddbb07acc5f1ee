# TPU v5e.
name: v5e
cores:
  count: 1                                   # JAX tpu_info.py
mxu:
  per_core: 4                                # JAX tpu_info.py
  depth: 128                                 # JAX tpu_info.py
  width: 128                                 # JAX tpu_info.py
  rows_in: 8                                 # scaling book
  frequency_ghz: 1.5                         # scaling book
peak_tflops:
  bf16: 197                                  # Cloud TPU docs, v5e
  int8: 393                                  # Cloud TPU docs, v5e
  int4: 788                                  # JAX tpu_info.py
vector_tflops: {f32: 6.1}                    # assumed: 4 units of 8x128 lanes a core
compute_efficiency: 0.83                     # fitted
compute_dma_overlap_rate: 1                  # assumed
launch_us: 1.5                               # assumed
memory:
  gmem:
    capacity_gb: 16                          # Cloud TPU docs, v5e
    reserved_gb: 0.25                        # assumed
    bandwidth_gbps: 819                      # JAX Pallas docs
    utilization: 0.85                        # assumed
  lmem:
    capacity_kb: 131072                      # JAX tpu_info.py
    utilization: 1                           # assumed
tile:
  columns: 128                               # JAX Pallas docs and tpu_info.py
  rows_32_bit: 8                             # JAX Pallas docs and tpu_info.py
  rows_16_bit: 8                             # JAX Pallas docs and tpu_info.py
  rows_8_bit: 32                             # JAX Pallas docs and tpu_info.py
pcie_gbps: 16                                # scaling book
