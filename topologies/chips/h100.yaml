# NVIDIA H100 SXM, for comparison. A core is a streaming multiprocessor; rates are without sparsity.
name: h100
cores:
  count: 132                                 # assumed: 132 SMs of 4 tensor cores, 16x16
mxu:
  per_core: 4                                # assumed: 132 SMs of 4 tensor cores, 16x16
  depth: 16                                  # assumed: 132 SMs of 4 tensor cores, 16x16
  width: 16                                  # assumed: 132 SMs of 4 tensor cores, 16x16
  rows_in: 1                                 # assumed
  frequency_ghz: 3.659                       # assumed: the clock that gives the peak
peak_tflops:
  bf16: 989                                  # NVIDIA's H100 SXM figures
  f16: 989                                   # NVIDIA's H100 SXM figures
  fp8: 1979                                  # NVIDIA's H100 SXM figures
  int8: 1979                                 # NVIDIA's H100 SXM figures
vector_tflops: {f32: 33.5}                   # NVIDIA's H100 SXM figures: 67 with FMA
compute_efficiency: 1                        # assumed: the ideal
compute_dma_overlap_rate: 1                  # assumed
launch_us: 0                                 # assumed: the ideal
memory:
  gmem:
    capacity_gb: 80                          # NVIDIA's H100 SXM figures
    reserved_gb: 0                           # assumed
    bandwidth_gbps: 3350                     # NVIDIA's H100 SXM figures
    utilization: 1                           # assumed: the ideal
  lmem:
    capacity_kb: 256                         # NVIDIA's H100 SXM figures
    utilization: 1                           # assumed
tile:
  columns: 1                                 # assumed: no padding
  rows_32_bit: 1                             # assumed: no padding
  rows_16_bit: 1                             # assumed: no padding
  rows_8_bit: 1                              # assumed: no padding
pcie_gbps: 64                                # NVIDIA's H100 SXM figures
