# shellcheck shell=sh
# All that is ever run on a node. It arrives on standard input, followed by one call to a function below.
# Arguments may be secret, so only built-in commands see the contents of files. Every function is safe to repeat.
set -eu

# The installer uses /usr/local, or /opt/rke2 where that is read-only; sudo may leave either out.
PATH=$PATH:/usr/local/bin:/opt/rke2/bin
ETC=/etc/rancher/rke2
DATA=/var/lib/rancher/rke2
JOIN=$ETC/config.yaml.d/10-join.yaml
# In $ETC, so that they go with the installation even when someone uninstalls it by hand.
OWNER=$ETC/pulumi-owner
APPLIED=$ETC/pulumi-applied
LOCK=/run/rancher-components.lock

# A step outlives a connection that breaks, and its repeat must wait for it.
lock() {
  exec 9>"$LOCK"
  flock 9
}

# Keeps a command's output until it ends, so that a broken connection cannot stop it half-way.
sheltered() {
  output=$("$@" 2>&1 9>&-) || {
    printf '%s\n' "$output" >&2
    return 1
  }
}

put() {
  (umask 077 && printf '%s' "$2" >"$1.new")
  mv "$1.new" "$1"
}

fact() {
  printf '%s ' "$1"
  shift
  { "$@" 2>/dev/null || true; } | base64 | tr -d '\n'
  echo
}

installed_version() {
  rke2 --version 2>/dev/null | sed -n 's/^rke2 version \([^ ]*\).*/\1/p'
}

active_role() {
  for role in server agent; do
    if systemctl is-active --quiet "rke2-$role"; then printf '%s' "$role"; fi
  done
}

# Traces of any Kubernetes, since RKE2's uninstaller would also remove another kubelet's files.
traces() {
  ls -d "$ETC/config.yaml" "$DATA/server/db" "$DATA/agent/kubelet.kubeconfig" /var/lib/kubelet/pods
}

inspect() {
  # Waiting here for a slow installer would pass for silence, and a silent machine is not uninstalled.
  exec 9>"$LOCK"
  flock -sn 9 || {
    [ $? = 1 ] && fact busy echo yes
    return
  }
  fact hostname uname -n
  fact owner cat "$OWNER"
  fact applied cat "$APPLIED"
  fact traces traces
  fact version installed_version
  fact active active_role
  fact datastore ls -d "$DATA/server/db/etcd"
  fact registries cat "$ETC/registries.yaml"
  [ -e "$OWNER" ] || return 0
  fact config cat "$ETC/config.yaml"
  fact join cat "$JOIN"
  fact token cat "$DATA/server/token"
  fact kubeconfig cat "$ETC/rke2.yaml"
}

# claim MARK MARK_SEEN
claim() {
  lock
  found=$(cat "$OWNER" 2>/dev/null || true)
  if [ "$found" != "$1" ] && [ "$found" != "$2" ]; then
    echo "another stack has just claimed this machine" >&2
    return 1
  fi
  mkdir -p "$ETC/config.yaml.d"
  put "$OWNER" "$1"
}

# record TEXT
record() {
  lock
  put "$APPLIED" "$1"
}

# install_rke2 ROLE VERSION
install_rke2() {
  lock
  if [ "$(installed_version)" != "$2" ]; then
    installer=$(curl -sSfL --retry 3 https://get.rke2.io)
    printf '%s\n' "$installer" | sheltered env INSTALL_RKE2_TYPE="$1" INSTALL_RKE2_VERSION="$2" sh -
  fi
}

# set_join JOIN
set_join() {
  lock
  put "$JOIN" "$1"
}

# start ROLE CONFIG REGISTRIES RECORD
start() {
  lock
  put "$ETC/config.yaml" "$2"
  if [ -n "$3" ]; then put "$ETC/registries.yaml" "$3"; else rm -f "$ETC/registries.yaml"; fi
  systemctl enable "rke2-$1"
  # `restart` would block for as long as RKE2 cannot start; with --no-block, the old process would pass for the new.
  systemctl stop "rke2-$1"
  systemctl start --no-block "rke2-$1"
  put "$APPLIED" "$4"
}

# resume ROLE
resume() {
  systemctl start --no-block "rke2-$1"
}

# service ROLE
service() {
  fact state systemctl show --value --property ActiveState "rke2-$1"
  fact restarts systemctl show --value --property NRestarts "rke2-$1"
  fact log journalctl --unit "rke2-$1" --lines 30 --output cat --no-pager
}

kube() {
  "$DATA/bin/kubectl" --kubeconfig "$ETC/rke2.yaml" "$@"
}

snapshot() {
  lock
  sheltered rke2 etcd-snapshot save --name before-upgrade
}

# uninstall MARK
uninstall() {
  lock
  [ "$(cat "$OWNER" 2>/dev/null)" = "$1" ] || return 0
  if command -v rke2-uninstall.sh >/dev/null; then sheltered rke2-uninstall.sh; fi
  rm -rf "$ETC"
}
