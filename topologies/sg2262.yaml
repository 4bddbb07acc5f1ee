# One board of SG2262 chips.
name: sg2262
base: P1-R1-B1-C8
