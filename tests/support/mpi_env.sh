# shellcheck shell=sh
# Keeps Open MPI on shared memory and loopback. Version 5 takes "vader" as a name for "sm".
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
# mpirun otherwise waits two seconds after a rank exits with a status.
export OMPI_MCA_odls_base_sigkill_timeout=0
