# A ring with round figures: ring:8, or any length.
name: ring
base: torus:8
