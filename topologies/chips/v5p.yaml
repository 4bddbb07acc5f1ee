# TPU v5p. Both cores act as one device.
name: v5p
cores:
  count: 2                                   # JAX tpu_info.py
mxu:
  per_core: 4                                # JAX tpu_info.py
  depth: 128                                 # JAX tpu_info.py
  width: 128                                 # JAX tpu_info.py
  rows_in: 8                                 # scaling book
  frequency_ghz: 1.75                        # scaling book
peak_tflops:
  bf16: 459                                  # Cloud TPU docs, v5p
  int8: 918                                  # JAX tpu_info.py
  fp8: 459                                   # Cloud TPU docs, v5p
  int4: 1840                                 # JAX tpu_info.py
vector_tflops: {f32: 14.3}                   # assumed: 4 units of 8x128 lanes a core
compute_efficiency: 0.9                      # assumed
compute_dma_overlap_rate: 1                  # assumed
launch_us: 1.5                               # assumed
memory:
  gmem:
    capacity_gb: 96                          # scaling book
    reserved_gb: 1                           # Cloud TPU docs, v5p: 95 GiB usable
    bandwidth_gbps: 2765                     # Cloud TPU docs, v5p
    utilization: 0.85                        # assumed
  lmem:
    capacity_kb: 65536                       # JAX tpu_info.py
    utilization: 1                           # assumed
tile:
  columns: 128                               # JAX Pallas docs and tpu_info.py
  rows_32_bit: 8                             # JAX Pallas docs and tpu_info.py
  rows_16_bit: 8                             # JAX Pallas docs and tpu_info.py
  rows_8_bit: 32                             # JAX Pallas docs and tpu_info.py
pcie_gbps: 16                                # scaling book
