#!/usr/bin/env bash
# Runs a command beside a one-node SLURM that has no network but loopback, and then stops it. Needs root.
# The daemons live in a process namespace of their own, so none outlasts the command.
set -euo pipefail

if [ "${1:-}" != --inside ]; then
    for program in munged slurmctld slurmd sbatch ip; do
        command -v $program >/dev/null || {
            echo "$program is missing: apt-get install slurmctld slurmd slurm-client munge iproute2" >&2
            exit 1
        }
    done
    folder=$(mktemp -d)
    trap 'rm -rf "$folder"' EXIT
    unshare --net --uts --pid --fork --kill-child --mount-proc "$0" --inside "$folder" "$@"
    exit
fi
folder=$2
shift 2

hostname localhost
ip link set lo up
# SLURM's address lookup fails where 127.0.0.1 is the only address.
ip address add 127.0.0.2/8 dev lo
chmod 755 "$folder"
mkdir "$folder"/{state,spool,bin}

export SLURM_CONF=$folder/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$folder/munge.socket
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/controller.pid
SlurmdPidFile=$folder/node.pid
SlurmctldLogFile=$folder/controller.log
SlurmdLogFile=$folder/node.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES State=UP
END

# The executor plugin drops SLURM_CONF before it calls srun.
printf '#!/bin/sh\nSLURM_CONF=%q exec %q "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$folder/bin/srun"
chmod +x "$folder/bin/srun"
export PATH=$folder/bin:$PATH

mungekey --create --keyfile "$folder/munge.key"
munged --force --key-file "$folder/munge.key" --socket "$folder/munge.socket" \
    --pid-file "$folder/munge.pid" --log-file "$folder/munge.log" --seed-file "$folder/munge.seed"
slurmctld
slurmd

for _ in $(seq 60); do
    if [ "$(sinfo --noheader --format %T 2>/dev/null)" = idle ]; then
        "$@"
        exit
    fi
    sleep 1
done
echo "SLURM did not start:" >&2
tail -n 20 "$folder"/*.log >&2
exit 1
