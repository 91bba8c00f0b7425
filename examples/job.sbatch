#!/bin/sh
# Runs a Java program as a Slurm job, with rondo on the PATH:
#
#   sbatch job.sbatch app.jar org.example.Main [ARGUMENT]...
#
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
# A second core keeps the JIT compiler and the collector out of a rank's way.
#SBATCH --cpus-per-task=2
#SBATCH --time=00:10:00
set -eu
class_path=$1
shift

# --mpi=pmix works too. Without --kill-on-bad-exit, Slurm lets the other ranks outlive a failed one.
exec srun --mpi=pmi2 --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    java -cp "$(rondo classpath):$class_path" --enable-native-access=ALL-UNNAMED "$@"
