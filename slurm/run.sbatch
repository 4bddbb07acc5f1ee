#!/bin/bash
# Runs a job with one rank a chip, or a block of chips a rank: --ntasks must divide the chips.
#   sbatch --ntasks=64 slurm/run.sbatch JOB [OPTION...]
#   sbatch --ntasks=4 --cpus-per-task=16 slurm/run.sbatch JOB [OPTION...]
# TPUSLICE names the command. TPUSLICE_LAUNCHER is srun (the default), or mpirun where Slurm
# lacks PMIx.
#SBATCH --job-name=tpuslice
#SBATCH --time=00:30:00
set -euo pipefail

cores=${SLURM_CPUS_PER_TASK:-1}
export OMP_NUM_THREADS=$cores
case ${TPUSLICE_LAUNCHER:-srun} in
srun) launch=(srun --mpi=pmix --kill-on-bad-exit --cpus-per-task="$cores") ;;
mpirun) launch=(mpirun --bind-to none -n "${SLURM_NTASKS:-1}") ;;
*) echo "TPUSLICE_LAUNCHER is '$TPUSLICE_LAUNCHER'; use srun or mpirun" >&2 && exit 2 ;;
esac
exec "${launch[@]}" "${TPUSLICE:-tpuslice}" run "$@"
