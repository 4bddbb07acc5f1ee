"""Writes a jitted JAX function as a tpuslice job folder. No TPU is needed: see docs/jax.md."""

from __future__ import annotations

import json
import math
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np

Spec = list[list[str]]


def export(
    function: Any,
    arguments: Sequence[Any],
    folder: str | Path,
    *,
    topology: str,
    mesh: jax.sharding.Mesh | None = None,
) -> Path:
    """Writes job.yaml, program.hlo and the arguments' values, and returns the job's path.

    `arguments` may be pytrees of arrays or of jax.ShapeDtypeStruct, which get seeded values.
    `mesh` is needed only if no argument or result has a NamedSharding.
    """
    lowered = function.lower(*arguments)
    compiled, text = _compile(lowered)
    structure: Any = jax.tree.structure(lowered.args_info[0])
    traced = jax.tree.leaves(lowered.args_info[0])
    in_shardings = structure.flatten_up_to(compiled.input_shardings[0])
    out_shardings = jax.tree.leaves_with_path(compiled.output_shardings)
    shardings = [*in_shardings, *(sharding for _, sharding in out_shardings)]
    meshes = [s.mesh for s in shardings if isinstance(s, jax.NamedSharding)]
    sizes = dict((mesh or meshes[0]).shape) if mesh or meshes else {"x": 1}

    given = jax.tree.leaves_with_path(tuple(arguments))
    if len(given) != len(traced):
        raise ValueError("bind static arguments with functools.partial before jax.jit")

    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    tensors: dict[str, dict[str, Any]] = {}
    for (path, value), info, sharding in zip(given, traced, in_shardings, strict=True):
        if sharding is not None:  # XLA has dropped an argument that nothing reads.
            name = _name("arg", path, tensors)
            tensors[name] = _tensor(value, info, folder / f"{name}.npy")
            tensors[name]["sharding"] = _spec(sharding)
    results: dict[str, Spec] = {}
    for path, sharding in out_shardings:
        results[_name("out", path, results)] = _spec(sharding)

    step = {"op": "hlo", "file": "program.hlo", "inputs": list(tensors), "out_specs": results}
    lines = [f"topology: {json.dumps(topology)}", f"mesh: {json.dumps(sizes)}", "tensors:"]
    lines += [f"  {name}: {json.dumps(tensor)}" for name, tensor in tensors.items()]
    lines += ["steps:", f"  - {json.dumps(step)}", f"outputs: {json.dumps(list(results))}", ""]
    (folder / "program.hlo").write_text(text, encoding="utf-8")
    (folder / "job.yaml").write_text("\n".join(lines), encoding="utf-8")
    return folder / "job.yaml"


def export_meshes(
    build: Callable[[jax.sharding.Mesh], tuple[Any, Sequence[Any]]],
    meshes: Sequence[Mapping[str, int]],
    folder: str | Path,
    *,
    topology: str,
) -> list[Path]:
    """Exports `build(mesh)`, a jitted function and its arguments, into a subfolder a mesh."""
    jobs = []
    for sizes in meshes:
        count = math.prod(sizes.values())
        if count > jax.device_count():
            raise ValueError(f"first call jax.config.update('jax_num_cpu_devices', {count})")
        devices = np.array(jax.devices()[:count]).reshape(tuple(sizes.values()))
        mesh = jax.sharding.Mesh(devices, tuple(sizes))
        label = "_".join(f"{axis}{size}" for axis, size in sizes.items())
        jobs.append(export(*build(mesh), Path(folder) / label, topology=topology, mesh=mesh))
    return jobs


def _compile(lowered: Any) -> tuple[Any, str]:
    """The text just after partitioning keeps bf16 and large constants as they were written."""
    with tempfile.TemporaryDirectory() as dump:
        options = {
            "xla_dump_to": dump,
            "xla_dump_hlo_pass_re": "spmd-partitioning",
            "xla_dump_hlo_as_text": True,
            "xla_dump_large_constants": True,
        }
        compiled = lowered.compile(compiler_options=options)
        # A program for one device is never partitioned.
        for pattern in ("*.after_spmd-partitioning.*.txt", "*.before_optimizations.txt"):
            for path in Path(dump).glob(pattern):
                return compiled, path.read_text(encoding="utf-8")
    raise RuntimeError("XLA dumped no HLO; turn off JAX's persistent compilation cache")


def _name(prefix: str, path: Any, taken: Mapping[str, Any]) -> str:
    name = "_".join([prefix, *re.findall(r"[A-Za-z0-9]+", jax.tree_util.keystr(path))])[:150]
    return f"{name}_{len(taken)}" if name in taken else name


def _spec(sharding: Any) -> Spec:
    if sharding.is_fully_replicated:
        return []
    if not isinstance(sharding, jax.NamedSharding):
        raise TypeError(f"{sharding} has no PartitionSpec; give jax.jit a NamedSharding for it")
    return [[entry] if isinstance(entry, str) else list(entry or ()) for entry in sharding.spec]


def _tensor(value: Any, info: Any, path: Path) -> dict[str, Any]:
    abstract = isinstance(value, jax.ShapeDtypeStruct)
    shape, dtype = info.shape, info.dtype
    if jax.numpy.issubdtype(dtype, jax.dtypes.prng_key):
        data = jax.eval_shape(jax.random.key_data, value)
        shape, dtype = data.shape, data.dtype
        value = value if abstract else jax.random.key_data(value)
    tensor: dict[str, Any] = {"shape": list(shape), "dtype": str(dtype), "donate": info.donated}
    if not abstract:
        np.save(path, np.asarray(value, dtype=dtype))
        tensor["file"] = path.name
    return tensor
