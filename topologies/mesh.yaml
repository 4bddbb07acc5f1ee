# A torus with round figures and no wraparound: mesh:4x4, or any 1 to 3 sides.
name: mesh
base: torus
torus: {wrap: false}
