"""Times a program on JAX's fake CPU devices, and exports it: jax_side.py bf16|int8|block FOLDER"""

import json
import resource
import statistics
import sys
import time

import jax
import jax.numpy as jnp
import numpy as np
import tpuslice_jax

name, folder = sys.argv[1:]
side = 4 if name == "block" else 8
jax.config.update("jax_num_cpu_devices", side * side)
mesh = jax.sharding.Mesh(np.array(jax.devices()).reshape(side, side), ("x", "y"))
random = np.random.default_rng(0)


def sharded(*spec):
    return jax.NamedSharding(mesh, jax.P(*spec))


def values(shape, *spec):
    numbers = random.integers(-8, 8, shape, dtype=np.int8)
    return jax.device_put(
        numbers if name == "int8" else (numbers / 256).astype(jnp.bfloat16), sharded(*spec)
    )


def block(x, wq, wk, wv, wo, w1, w2):
    def normed(h):
        return h * jax.lax.rsqrt((h * h).mean(-1, keepdims=True) + 1e-6)

    q, k, v = (jnp.einsum("bsd,dhe->bshe", normed(x), w) for w in (wq, wk, wv))
    weights = jax.nn.softmax(jnp.einsum("bshe,bthe->bhst", q, k) * 128**-0.5)
    x = x + jnp.einsum("bshe,hed->bsd", jnp.einsum("bhst,bthe->bshe", weights, v), wo)
    return x + jax.nn.gelu(normed(x) @ w1) @ w2


if name == "block":
    arguments = [
        values((4, 256, 2048), "x"),
        *(values((2048, 16, 128), None, "y") for _ in range(3)),
    ]
    arguments += [
        values((16, 128, 2048), "y"),
        values((2048, 8192), None, "y"),
        values((8192, 2048), "y"),
    ]
    function = jax.jit(block, out_shardings=sharded("x"))
else:
    arguments = [values((4096, 4096), "x", "y") for _ in range(2)]
    wide = jnp.int32 if name == "int8" else jnp.float32
    function = jax.jit(
        lambda a, b: jnp.matmul(a, b, preferred_element_type=wide), out_shardings=sharded("x", "y")
    )

times = []
for _ in range(6):
    start = time.perf_counter()
    function(*arguments).block_until_ready()
    times.append(time.perf_counter() - start)
mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
if name == "block":
    tpuslice_jax.export(function, arguments, folder, topology="v5e-16")
print(json.dumps({"seconds": statistics.median(times[1:]), "mib": mib}))
