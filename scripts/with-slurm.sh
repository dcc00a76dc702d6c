#!/bin/sh
# Runs a command beside a private single-node Slurm cluster on loopback, and stops the cluster afterwards.
# Needs root, and Debian's slurm-wlm and munge. SLURM_TEST_PORT and the port after it must be free.
# Its arrays are small, so that a test can exceed them.
set -eu

PATH=$PATH:/usr/sbin
for program in munged mungekey slurmctld slurmd sbatch; do
	command -v $program >/dev/null || { echo "$program is missing: apt-get install slurm-wlm munge" >&2; exit 1; }
done

dir=$(mktemp -d)
chmod 755 "$dir" # munged insists that its socket can be reached
port=${SLURM_TEST_PORT:-16817}
host=$(hostname -s)
daemons=
stop() {
	# shellcheck disable=SC2086 # a list of process numbers
	[ -z "$daemons" ] || kill $daemons 2>/dev/null || true
	wait
	rm -rf "$dir"
}
trap stop EXIT
trap 'exit 130' INT TERM

export SLURM_CONF="$dir/slurm.conf"
mkdir "$dir/state" "$dir/spool"
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$dir/munge.socket
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MaxArraySize=4
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=4
PartitionName=test Nodes=ALL Default=YES State=UP
END

# await waits up to 20 seconds for a command to succeed.
await() {
	for _ in $(seq 100); do
		"$@" && return
		sleep 0.2
	done
	echo "the cluster did not start" >&2
	tail "$dir"/*.log >&2
	exit 1
}
node_is_idle() { [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]; }

mungekey --create --keyfile="$dir/munge.key"
munged --foreground --key-file="$dir/munge.key" --socket="$dir/munge.socket" \
	--pid-file="$dir/munge.pid" --seed-file="$dir/munge.seed" >"$dir/munged.log" 2>&1 &
daemons=$!
await test -S "$dir/munge.socket"
slurmctld -D >"$dir/slurmctld.log" 2>&1 &
daemons="$daemons $!"
slurmd -D -N "$host" >"$dir/slurmd.log" 2>&1 &
daemons="$daemons $!"
await node_is_idle

"$@"
