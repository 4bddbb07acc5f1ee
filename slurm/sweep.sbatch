#!/bin/bash
# Shares a sweep out over a job array. Task I writes its rows to FOLDER/part-I.csv.
#   sbatch --array=1-8 slurm/sweep.sbatch FOLDER JOB --vary 'KEY=[A, B]' [OPTION...]
# The array counts from 1 with no gaps. TPUSLICE names the command.
#SBATCH --job-name=tpuslice-sweep
#SBATCH --time=00:30:00
set -euo pipefail

part=${SLURM_ARRAY_TASK_ID:?submit this with --array=1-N}
folder=${1:?name a folder for the results}
shift
export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
mkdir -p "$folder"
draft=$folder/part-$part.csv.part
trap 'rm -f "$draft"' EXIT
"${TPUSLICE:-tpuslice}" sweep "$@" --part "$part/$SLURM_ARRAY_TASK_COUNT" --csv >"$draft"
mv "$draft" "${draft%.part}"
