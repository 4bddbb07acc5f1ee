# TPU v6e (Trillium). Its real clock is not published.
name: v6e
cores:
  count: 1                                   # JAX tpu_info.py
mxu:
  per_core: 2                                # JAX tpu_info.py
  depth: 256                                 # JAX tpu_info.py
  width: 256                                 # JAX tpu_info.py
  rows_in: 8                                 # scaling book
  frequency_ghz: 3.502                       # assumed: the clock that gives the peak
peak_tflops:
  bf16: 918                                  # Cloud TPU docs, v6e
  int8: 1836                                 # Cloud TPU docs, v6e
  fp8: 918                                   # Cloud TPU docs, TPU7x
  int4: 3680                                 # JAX tpu_info.py
vector_tflops: {f32: 7.2}                    # assumed: 4 units of 8x128 lanes a core
compute_efficiency: 0.9                      # fitted
compute_dma_overlap_rate: 1                  # assumed
launch_us: 1.5                               # assumed
memory:
  gmem:
    capacity_gb: 32                          # Cloud TPU docs, v6e
    reserved_gb: 0.75                        # assumed
    bandwidth_gbps: 1638                     # Cloud TPU docs, v6e
    utilization: 0.85                        # fitted
  lmem:
    capacity_kb: 131072                      # JAX tpu_info.py
    utilization: 1                           # assumed
tile:
  columns: 128                               # JAX Pallas docs and tpu_info.py
  rows_32_bit: 8                             # JAX Pallas docs and tpu_info.py
  rows_16_bit: 8                             # JAX Pallas docs and tpu_info.py
  rows_8_bit: 32                             # JAX Pallas docs and tpu_info.py
pcie_gbps: 32                                # scaling book
