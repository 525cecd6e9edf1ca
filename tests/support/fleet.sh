# shellcheck shell=bash
# Sourced, in place of lib.sh, by the tests of `kpack run`.
# Each test restarts itself in a new network namespace, so that its servers are isolated.
if [[ ! ${KPACK_OWN_NETWORK:-} ]] && ((EUID == 0)) && unshare --net --mount true; then
  KPACK_OWN_NETWORK=1 exec unshare --net --mount bash "$0" "$@"
fi
# shellcheck source=tests/support/gpu.sh
source "$(dirname "${BASH_SOURCE[0]}")/gpu.sh"

[[ ${KPACK_OWN_NETWORK:-} ]] || skip 'its servers need root, and a network namespace'
need ip
ip link set lo up
servers=()
clean_up() {
  kill "${servers[@]}" 2>/dev/null || true
  wait
}

# serve COMMAND...: starts a server, which is stopped when the test ends.
serve() {
  "$@" >>"$scratch/servers.log" 2>&1 &
  servers+=($!)
}

# sshd needs a user named sshd and the folder /var/empty. Both exist only in this mount namespace.
make_room_for_sshd() {
  local folder
  { cat /etc/passwd && echo 'sshd:x:65533:65534::/:/bin/false'; } >"$scratch/passwd"
  mount --bind "$scratch/passwd" /etc/passwd
  mount -t tmpfs -o mode=755 tmpfs /run
  for folder in /var/*/; do [[ ! -d $folder ]] || mount --rbind --mkdir "$folder" "/run$folder"; done
  mkdir -p /run/var/empty
  mount --rbind /run/var /var
}

# ssh_hosts NAME...: starts an sshd for each name, with $scratch/NAME as the user's home.
ssh_hosts() {
  local name port=2200 tools=$pythons/lab/bin
  [[ -x $tools/sshd ]] || skip 'sshd has not been installed'
  need ssh ssh-keygen
  ssh-keygen -q -t ed25519 -N '' -f "$scratch/key"
  make_room_for_sshd
  for name; do
    ((++port))
    mkdir "$scratch/$name"
    ssh-keygen -q -t ed25519 -N '' -f "$scratch/$name.key"
    echo "[127.0.0.1]:$port $(<"$scratch/$name.key.pub")" >>"$scratch/known"
    printf '%s\n' "Host $name" 'HostName 127.0.0.1' "Port $port" "IdentityFile $scratch/key" 'IdentitiesOnly yes' \
      "UserKnownHostsFile $scratch/known" 'StrictHostKeyChecking yes' >>"$scratch/ssh.conf"
    printf '%s\n' "ListenAddress 127.0.0.1:$port" "HostKey $scratch/$name.key" "AuthorizedKeysFile $scratch/key.pub" \
      'StrictModes no' 'PidFile none' "SetEnv HOME=$scratch/$name PATH=$scratch/$name/bin:/usr/bin:/bin LAB=$name" >"$scratch/$name.conf"
    serve "$tools/sshd" -D -e -f "$scratch/$name.conf"
    "$tools/sshd" -t -f "$scratch/$name.conf"
    wait_until ssh -q -F "$scratch/ssh.conf" "$name" true
  done
}
source "$root/scripts/lib/pythons.sh"

# lab ARGUMENT...: `kpack run`, set up for those hosts. `|| return` lets a background job fail and be waited for.
lab() { kpack run gpu-tests --ssh "ssh -F $scratch/ssh.conf" "$@" || return; }

# Starts a Slurm cluster of two nodes, n1 and n2. Slurm needs a network address besides loopback.
slurm_cluster() {
  local folder=$scratch/slurm node port=17000
  need munged slurmctld slurmd srun sbatch
  ip link add near type veth peer name far
  ip address add 192.0.2.1/24 dev near
  ip link set near up
  ip link set far up
  mkdir -p "$folder"/{state,n1,n2}
  (umask 077 && head -c 128 /dev/urandom >"$folder/key")
  export SLURM_CONF=$folder/conf
  {
    printf '%s\n' ClusterName=tests SlurmUser=root "SlurmctldHost=$(hostname -s)(127.0.0.1)" "AuthInfo=socket=$folder/socket" \
      "StateSaveLocation=$folder/state" "SlurmdSpoolDir=$folder/%n" "SlurmctldPidFile=$folder/pid" "SlurmdPidFile=$folder/%n.pid" \
      ProctrackType=proctrack/linuxproc MpiDefault=none SchedulerParameters=batch_sched_delay=0
    for node in n1 n2; do echo "NodeName=$node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=$((++port))"; done
    echo 'PartitionName=all Nodes=ALL Default=YES'
  } >"$SLURM_CONF"
  serve munged -Ff --key-file "$folder/key" -S "$folder/socket" --pid-file "$folder/munge.pid" --seed-file "$folder/seed"
  wait_until test -S "$folder/socket"
  serve slurmctld -D
  for node in n1 n2; do serve slurmd -D -N "$node"; done
  wait_until nodes_are_idle
}
nodes_are_idle() { [[ $(sinfo -h -t idle -o %D 2>/dev/null) == 2 ]]; }

# merged FILTER: applies a jq filter to the report that `kpack run` merged.
merged() { query "$1" kpack-results/report.json; }
