"""Whole commands, beside their peers. From the project's root, on a quiet machine:

    python tests/bench/compare.py [jax] [smpi] [commands]

`jax` needs a Python with JAX, and `smpi` Debian's libsimgrid-dev. It prints Markdown tables.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

scratch_holder = tempfile.TemporaryDirectory()
SCRATCH = Path(scratch_holder.name)
LLAMA = "jobs/models/llama3_70b_train.yaml"


def measure(command, rounds=3):
    """The output, median seconds and peak MiB of a shell command. It needs GNU time."""
    watcher = f"timeout 900 /usr/bin/time -q -f %M -o {SCRATCH}/kib"
    script = f". tests/support/mpi_env.sh; exec {watcher} {command}"
    environment = {**os.environ, "JAX_PLATFORMS": "cpu", "PYTHONPATH": "python"}
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        done = subprocess.run(
            script, shell=True, stdout=subprocess.PIPE, env=environment, text=True
        )
        times.append(time.perf_counter() - start)
        assert done.returncode in (0, 3), command
    return done.stdout, statistics.median(times), int((SCRATCH / "kib").read_text()) / 1024


def tpuslice(words, rounds=3, ranks=0):
    launcher = f"mpirun --oversubscribe -n {ranks}" if ranks else ""
    text, seconds, mib = measure(f"{launcher} build/tpuslice {words} --json", rounds)
    return json.loads(text), seconds, mib


def row(*cells):
    print(
        "|",
        " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )


def heading(*cells):
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def against_jax():
    heading(
        "Job",
        "JAX call, s",
        "Ours, s",
        "Times as fast",
        "Whole process, s",
        "Checks, s",
        "JAX, MiB",
        "Ours, MiB",
    )
    imported = "block1024 block256 block4 recurrence attention adam noise".split()
    for name, wide in (("bf16", "f32"), ("int8", "int32"), *((name, "") for name in imported)):
        theirs = json.loads(
            measure(f"{sys.executable} tests/bench/jax_side.py {name} {SCRATCH}", 1)[0]
        )
        settings = f"sizes.n=4096 mesh.y=8 steps.0.dtype={wide}"
        settings += f" tensors.a.dtype={name} tensors.b.dtype={name}"
        product = "jobs/matmul.yaml --topology v4-128 --set " + " --set ".join(settings.split())
        for ranks in (0, 64) if name == "bf16" else (0,):
            job = product if wide else SCRATCH / "job.yaml"
            runs = [tpuslice(f"run {job}", 1, ranks) for _ in range(5)]
            report, seconds, mib = sorted(runs, key=lambda run: run[0]["host"]["execute_s"])[2]
            host = report["host"]
            label = f"{name}, {ranks} ranks" if ranks else name
            memory = ("", "") if ranks else (round(theirs["mib"]), round(mib))
            row(
                label,
                theirs["seconds"],
                host["execute_s"],
                theirs["seconds"] / host["execute_s"],
                seconds,
                host["verify_s"],
                *memory,
            )


def smpi(pattern, side, axes, size, with_data):
    count = side**axes
    (SCRATCH / "hosts").write_text("".join(f"n{i}\n" for i in range(count)))
    (SCRATCH / "torus.xml").write_text(
        '<?xml version="1.0"?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">'
        '<platform version="4.1">'
        f'<cluster id="c" prefix="n" suffix="" radical="0-{count - 1}" speed="1Gf" bw="50GBps" '
        f'lat="1us" topology="TORUS" topo_parameters="{",".join([str(side)] * axes)}"/></platform>'
    )
    options = "network/model:CM02 network/crosstraffic:0 network/TCP-gamma:0 "
    options += "smpi/simulate-computation:no "
    options += "smpi/privatization:no smpi/alltoall:basic_linear contexts/stack-size:128"
    text, seconds, _ = measure(
        f"smpirun -np {count} -platform {SCRATCH}/torus.xml -hostfile {SCRATCH}/hosts "
        f"--log=root.thres:error --cfg={' --cfg='.join(options.split())} "
        f"{SCRATCH}/patterns {pattern} {side} {size} {with_data:d}",
        1,
    )
    return float(text), seconds


def against_smpi():
    measure(f"smpicc -O2 tests/bench/smpi_patterns.c -o {SCRATCH}/patterns", 1)
    heading(
        "Pattern", "Chips", "Data", "SMPI, modelled us", "Ours, modelled us", "SMPI, s", "Ours, s"
    )
    ours = {
        "dimension_ring": "all_reduce --algorithm dimension_ring",
        "shift": "ppermute --shift 3",
        "all_to_all": "all_to_all --algorithm direct",
    }
    for pattern, side, axes, with_data in (
        ("shift", 8, 1, False),
        ("all_to_all", 7, 1, False),
        ("all_to_all", 5, 2, False),
        ("all_to_all", 5, 3, False),
        ("dimension_ring", 16, 3, False),
        ("dimension_ring", 8, 3, True),
        ("dimension_ring", 16, 3, True),
    ):
        size = 2**20 if pattern == "dimension_ring" else 7 * 125 * 2**14
        their_us, their_s = smpi(pattern, side, axes, size, with_data)
        shape = "x".join([str(side)] * axes)
        words = f"collective {ours[pattern]} --topology torus:{shape} --bytes {size}"
        report, seconds, _ = tpuslice(words + ("" if with_data else " --estimate"), 5)
        row(
            pattern,
            side**axes,
            "yes" if with_data else "no",
            f"{their_us:.1f}",
            f"{report['rows'][0]['time_us']:.1f}",
            their_s,
            seconds,
        )


def long_hlo_job():
    lines = ["HloModule m", "ENTRY e {", "v0 = f32[64,64]{1,0} parameter(0)"]
    for i in range(1, 100_000):
        op = (
            "dot(%v{0}, %v0), lhs_contracting_dims={{1}}, rhs_contracting_dims={{0}}"
            if i % 10 == 0
            else "add(%v{0}, %v0)"
        )
        lines.append(
            f'%v{i} = f32[64,64]{{1,0}} {op.format(i - 1)}, metadata={{op_name="jit(f)/op{i}"}}'
        )
    (SCRATCH / "long.hlo").write_text("\n".join([*lines, "}"]))
    step = "{op: hlo, file: long.hlo, inputs: x, out_specs: {y: []}}"
    (SCRATCH / "long.yaml").write_text(
        f"topology: v5e-4\ntensors: {{x: {{shape: [64, 64]}}}}\nsteps: [{step}]"
    )
    return SCRATCH / "long.yaml"


def commands():
    heading("Command", "Seconds", "MiB")
    pod = "--topology v5p:16x20x28"
    hang = "jobs/hangs/skipped_collective.yaml --topology v4:16x16x16"
    hang += " --set mesh.x=4096 --set tensors.a.shape.0=4096"
    for label, words, rounds in (
        ("`run`, a 256^3 product on 16 chips", "run jobs/matmul.yaml --set sizes.n=256", 9),
        ("`estimate`, Llama training on 512 chips", f"estimate {LLAMA}", 3),
        ("`estimate`, the same on 8960", f"estimate {LLAMA} {pod}", 3),
        (
            "`estimate`, the same with 800 layers",
            f"estimate {LLAMA} {pod} --set sizes.layers=800",
            1,
        ),
        (
            "`estimate --html`, the same on 4096",
            f"estimate {LLAMA} --topology v5p:16x16x16 --html {SCRATCH}/page.html",
            1,
        ),
        ("`search`, the same on 256", f"search {LLAMA} --topology v5p:4x8x8", 1),
        ("`search`, the same on 8960", f"search {LLAMA} {pod}", 1),
        (
            "`sweep`, 100 rows of the FSDP job",
            f"sweep jobs/models/fsdp.yaml --vary 'sizes.batch={list(range(16, 1601, 16))}'",
            3,
        ),
        ("`estimate`, 100,000 lines of HLO", f"estimate {long_hlo_job()}", 3),
        ("`estimate`, a deadlock on 4096 chips", f"estimate {hang}", 3),
        *(
            (
                f"`collective {kind}`, 1 GiB on 4096, estimated",
                f"collective {kind} --topology torus:16x16x16 --bytes 1G --estimate",
                3,
            )
            for kind in ("all_reduce", "all_to_all", "broadcast")
        ),
        ("`topology`, 8960 chips", "topology v5p:16x20x28", 3),
    ):
        _, seconds, mib = tpuslice(words, rounds)
        row(label, seconds, round(mib))


for part, run in {"jax": against_jax, "smpi": against_smpi, "commands": commands}.items():
    if part in sys.argv[1:] or len(sys.argv) == 1:
        run()
