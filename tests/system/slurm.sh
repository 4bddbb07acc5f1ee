#!/bin/bash
# The scripts in slurm/, on a real Slurm of one node that listens on loopback alone.
# shellcheck source=tests/system/common.sh
. "$(dirname "$0")/common.sh"
PATH=$PATH:/usr/sbin
export SLURM_CONF=$scratch/slurm.conf TPUSLICE=$build/tpuslice
port=$((20000 + $$ % 5000 * 2))
chmod 755 "$scratch"
mkdir state spool

cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=64
PartitionName=all Nodes=ALL Default=YES
CONF

wait_for() {
    for _ in $(seq 600); do
        "$@" && return
        sleep 0.1
    done
    fail "$* never held: $(tail -n 20 ./*.log)"
}
node_is_idle() { [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]; }
queue_is_empty() { [ -z "$(squeue --noheader)" ]; }

mungekey --create --keyfile="$scratch/munge.key"
munged --foreground --force --key-file="$scratch/munge.key" --socket="$scratch/munge.socket" \
    --pid-file="$scratch/munge.pid" --seed-file="$scratch/munge.seed" >munged.log 2>&1 &
wait_for test -S munge.socket
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &
wait_for node_is_idle

run=("$source_dir/slurm/run.sbatch" "$job" --json)
sweep=("$job" --vary 'placement=[jax, row_major, best]' --vary 'planner=[xla_like, best]')
sbatch --ntasks=16 --output=chips.json --error=chips.log "${run[@]}"
sbatch --ntasks=4 --cpus-per-task=2 --output=blocks.json --error=blocks.log "${run[@]}"
TPUSLICE_LAUNCHER=mpirun sbatch --ntasks=8 --output=mpirun.json --error=mpirun.log "${run[@]}"
sbatch --array=1-4 --output=sweep-%a.log "$source_dir/slurm/sweep.sbatch" rows "${sweep[@]}"
wait_for queue_is_empty
tail chips.log blocks.log mpirun.log sweep-*.log

expect_same_run 16 chips.json
expect_same_run 4 blocks.json
expect_same_run 8 mpirun.json
diff <("$TPUSLICE" sweep "${sweep[@]}" --csv) <(awk 'NR == 1 || FNR > 1' rows/part-{1..4}.csv)

srun --mpi=none --ntasks=2 "$TPUSLICE" run "$job" 2>plain.log && fail "ran twice without MPI"
grep -q -- --mpi=pmix plain.log
