# A torus with round figures, for working by hand: torus:4x4, or any 1 to 3 sides.
name: torus
chip: teaching
torus:
  shape: [4, 4]                              # assumed
  wrap: true                                 # assumed
  board: [2, 2, 1]                           # assumed
  rack: [4, 4, 4]                            # assumed
interconnect:
  links:
    c2c:
      bandwidth_gbps: 50                     # assumed
      latency_us: 1                          # assumed
    b2b:
      bandwidth_gbps: 50                     # assumed
      latency_us: 1                          # assumed
    r2r:
      bandwidth_gbps: 50                     # assumed
      latency_us: 1                          # assumed
    p2p:
      bandwidth_gbps: 5                      # assumed
      latency_us: 10                         # assumed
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
