# TPU 8t. Its real clock is not published.
name: 8t
cores:
  count: 1                                   # JAX tpu_info.py
mxu:
  per_core: 2                                # JAX tpu_info.py
  depth: 256                                 # JAX tpu_info.py
  width: 256                                 # JAX tpu_info.py
  rows_in: 8                                 # scaling book
  frequency_ghz: 3.8                         # assumed: the clock that gives the peak
peak_tflops:
  bf16: 996                                  # JAX tpu_info.py
  int8: 996                                  # JAX tpu_info.py
  fp8: 5977                                  # JAX tpu_info.py
  int4: 11954                                # JAX tpu_info.py
  fp4: 12600                                 # Google's TPU 8 deep dive, second-hand
vector_tflops: {f32: 15.6}                   # assumed: 4 units of 16x128 lanes
compute_efficiency: 0.85                     # assumed
compute_dma_overlap_rate: 1                  # assumed
launch_us: 1.5                               # assumed
memory:
  gmem:
    capacity_gb: 216                         # JAX tpu_info.py
    reserved_gb: 2.5                         # assumed
    bandwidth_gbps: 6528                     # Google's TPU 8 deep dive, second-hand
    utilization: 0.85                        # assumed
  lmem:
    capacity_kb: 131072                      # JAX tpu_info.py
    utilization: 1                           # assumed
tile:
  columns: 128                               # JAX Pallas docs and tpu_info.py
  rows_32_bit: 16                            # JAX Pallas docs and tpu_info.py
  rows_16_bit: 32                            # JAX Pallas docs and tpu_info.py
  rows_8_bit: 64                             # JAX Pallas docs and tpu_info.py
pcie_gbps: 32                                # assumed
