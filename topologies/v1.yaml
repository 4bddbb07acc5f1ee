# TPU v1: one chip on a PCIe card. It has no links, so the link figures are those of its bus.
name: v1
chip: v1
torus:
  shape: [1]                                 # Jouppi et al. 2017
  wrap: false                                # Jouppi et al. 2017
generation:
  pod_chips: 1                               # Jouppi et al. 2017
  counted_per_chip: 1                        # assumed
  # Jouppi et al. 2017
  shapes: [1]
interconnect:
  links:
    c2c:
      bandwidth_gbps: 12.5                   # assumed
      latency_us: 1                          # assumed
    b2b:
      bandwidth_gbps: 12.5                   # assumed
      latency_us: 1                          # assumed
    r2r:
      bandwidth_gbps: 12.5                   # assumed
      latency_us: 1                          # assumed
    p2p:
      bandwidth_gbps: 1.25                   # assumed
      latency_us: 25                         # assumed
  comm_params:
    enable_compute_comm_overlap: true        # assumed
    network_efficiency: 1                    # assumed
    bandwidth_utilization: 1                 # assumed: part of the efficiency
    sync_latency_us: 0                       # assumed
    switch_latency_us: 0                     # assumed: part of p2p's latency
    cable_latency_us: 0                      # assumed: part of the other latencies
    memory_read_latency_us: 0                # assumed: part of the other latencies
    memory_write_latency_us: 0               # assumed: part of the other latencies
    noc_latency_us: 0                        # assumed: part of the other latencies
    die_to_die_latency_us: 0                 # assumed: part of the other latencies
