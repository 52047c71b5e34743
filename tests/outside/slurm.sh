#!/usr/bin/env bash
# Starts a Slurm node of its own on loopback, sweeps on it, and stops it. The node has no
# authentication, so do not run this on a computer that others use.
set -euo pipefail
tilesim=$(realpath "$1")
cd "$(mktemp -d)"
export PATH=$PATH:/usr/sbin SLURM_CONF=$PWD/slurm.conf
daemons=()
trap 'echo "slurm: line $LINENO failed" >&2' ERR
trap 'kill "${daemons[@]}" 2>/dev/null; wait; rm -rf "$PWD"' EXIT

mkdir state spool
cat >slurm.conf <<CONF
ClusterName=tilesim
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/none
CredType=cred/none

SlurmctldHost=$(hostname -s)(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmctldPort=26817
SlurmdPort=26818

StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/controller.pid
SlurmdPidFile=$PWD/node.pid

MaxArraySize=8
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=test Nodes=localhost Default=YES
CONF
slurmctld -D &>controller.log &
daemons+=($!)
slurmd -D -N localhost &>node.log &
daemons+=($!)

# await DESCRIPTION COMMAND...
await() {
  for _ in {1..120}; do
    "${@:2}" && return
    sleep 0.5
  done
  echo "slurm: $1 did not happen" >&2
  tail ./*.log >&2
  exit 1
}
node_is() { [[ $(sinfo -h -o %T 2>/dev/null) == "$1" ]]; }
jobs_are() { [[ $(squeue -h -o %T | sort -u) == "$1" ]]; }
await "the node's start" node_is idle

cat >"it's a study.yaml" <<'YAML'
workload:
  params: {n: 64}
  tensors: {a: {shape: [$n, 128]}, b: {shape: [128, 64]}}
  ops: [{name: y, op: matmul, inputs: [a, b]}]
sweep: {machine.tiles: [4, 16, 64], params.n: [32, 64, 128]}
YAML
"$tilesim" sweep "it's a study.yaml" --out here >/dev/null
"$tilesim" sweep "it's a study.yaml" --out 'there $%a' --slurm --jobs 3 --sbatch=--cpus-per-task=2 >/dev/null
cmp here/results.csv 'there $%a/results.csv'
grep -q "3 points: 3 ok" 'there $%a/slurm/2.log'

cat >endless.yaml <<'YAML'
workload:
  tensors: {x: {shape: [65536, 128]}}
  ops: [{name: y, op: all_reduce, inputs: [x]}]
  run: {replicas: 700}
YAML
"$tilesim" sweep endless.yaml --out stopped --slurm &>/dev/null &
await "the job's start" jobs_are RUNNING
kill -TERM $!
await "the job's cancelling" jobs_are ""

"$tilesim" sweep endless.yaml --out cancelled --slurm &>/dev/null &
await "the job's start" jobs_are RUNNING
scancel --name tilesim
wait $! || true
grep -q '^error,"its Slurm task ended first' cancelled/results.csv

"$tilesim" sweep endless.yaml --out hung_up --slurm &>/dev/null &
await "the job's start" jobs_are RUNNING
kill -HUP $!
await "the job's cancelling" jobs_are ""

"$tilesim" sweep endless.yaml --out orphaned --slurm &>/dev/null &
await "the job's start" jobs_are RUNNING
kill -KILL "$(pgrep --parent $! sbatch)"
await "the job's cancelling" jobs_are ""
[[ ! -e orphaned/points/0/point.json ]]

"$tilesim" sweep endless.yaml --out held --slurm --sbatch=--hold &>/dev/null &
await "the job's queueing" jobs_are PENDING
scancel --name tilesim
wait $! || true
grep -q 'cancelled before it started' held/results.csv

"$tilesim" sweep "it's a study.yaml" --out long --slurm --jobs 9 2>refusal.txt || true
grep -q 'Invalid job array specification' refusal.txt

echo "slurm: the array gave the same table, and stopping either end is handled"
