#!/usr/bin/env bash
# One Plymill worker for each task of an array. Flags to sbatch outrank the lines below:
#   sbatch --array=1-200 --cpus-per-task=16 workers.sbatch --token-file worker.token
# The worker takes PLYMILL_SERVER and PLYMILL_CA from the environment, and this script's arguments as flags.
#SBATCH --job-name=plymill
#SBATCH --array=1-10
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
#SBATCH --mem=2G
#SBATCH --time=12:00:00
#SBATCH --requeue
#SBATCH --output=plymill-%A-%a.log
set -euo pipefail

# With exec, Slurm's SIGTERM reaches the worker, which hands its units back.
exec "${PLYMILL:-plymill}" worker --idle-exit "${PLYMILL_IDLE_EXIT:-5m}" "$@"
