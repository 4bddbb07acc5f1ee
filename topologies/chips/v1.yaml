# TPU v1. Its off-chip memory is DDR3 that holds weights, and its SRAM the unified buffer.
name: v1
cores:
  count: 1                                   # Jouppi et al. 2017
mxu:
  per_core: 1                                # Jouppi et al. 2017
  depth: 256                                 # Jouppi et al. 2017
  width: 256                                 # Jouppi et al. 2017
  rows_in: 1                                 # Jouppi et al. 2017
  frequency_ghz: 0.7                         # Jouppi et al. 2017
  weight_fifo_tiles: 4                       # Jouppi et al. 2017
  accumulator_rows: 4096                     # Jouppi et al. 2017
peak_tflops:
  int8: 92                                   # Jouppi et al. 2017
vector_tflops: {int32: 0.1792}               # assumed: 256 values a cycle
compute_efficiency: 1                        # assumed
compute_dma_overlap_rate: 1                  # assumed
launch_us: 0                                 # assumed
memory:
  gmem:
    capacity_gb: 8                           # Jouppi et al. 2017
    reserved_gb: 0                           # assumed
    bandwidth_gbps: 34                       # Jouppi et al. 2017
    utilization: 1                           # assumed
  lmem:
    capacity_kb: 24576                       # Jouppi et al. 2017
    utilization: 1                           # assumed
tile:
  columns: 256                               # assumed
  rows_32_bit: 1                             # assumed
  rows_16_bit: 1                             # assumed
  rows_8_bit: 1                              # assumed
pcie_gbps: 12.5                              # Jouppi et al. 2017
