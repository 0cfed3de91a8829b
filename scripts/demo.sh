#!/usr/bin/env bash
# Run the root program against the simulator, once for each generation of Rancher. Leaves nothing behind.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
simulator=
trap '[[ -z $simulator ]] || kill "$simulator"; rm -rf "$work"' EXIT

# Your own Rancher and Pulumi settings must play no part.
unset "${!RANCHER_@}" "${!PULUMI_@}"
export PATH=$root/.tools/bin:$PATH PULUMI_HOME=$work/home PULUMI_BACKEND_URL=file://$work PULUMI_CONFIG_PASSPHRASE=demo
export PULUMI_SKIP_UPDATE_CHECK=true PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true

cp "$root/Pulumi.yaml" "$root/__main__.py" "$work"
ln -s "$root/.venv" "$work/.venv"
cd "$work"

show() {
  printf '\n$ pulumi %s\n' "$*"
  pulumi --non-interactive "$@"
}

start_simulator() {
  mkfifo "started-$1"
  .venv/bin/python -m rancher_sim --generation "$1" >"started-$1" &
  simulator=$!
  read -r started <"started-$1"
}

server() {
  .venv/bin/python -c 'import json, sys; print(json.load(sys.stdin)[sys.argv[1]], end="")' "$1" <<<"$started"
}

deploy_and_destroy() {
  show preview
  show up --yes --skip-preview
  show preview --expect-no-changes
  show destroy --yes --skip-preview
  kill "$simulator"
  simulator=
}

echo "== Rancher 2, on the simulator"
start_simulator 2
show stack init rancher2
show config set url "$(server url)"
server ca_certs | show config set ca_certs --plaintext
server initial_password | show config set initial_password --secret
show config set-all --path \
  --plaintext 'projects.web.namespaces[0]=web' \
  --secret users.deployer.password=a-long-demo-password \
  --plaintext role_bindings.deployer.user=deployer \
  --plaintext role_bindings.deployer.project=web \
  --plaintext role_bindings.deployer.role=project-member \
  --plaintext catalogs.charts.url=https://charts.example.test \
  --plaintext apps.nfs.catalog=charts \
  --plaintext apps.nfs.chart=csi-driver-nfs \
  --plaintext apps.nfs.namespace=kube-system \
  --plaintext apps.nfs.system=true \
  --plaintext apps.nfs.values.controller.replicas=2
deploy_and_destroy

printf '\n== Rancher 1.6, on the simulator\n'
start_simulator 1
show stack init rancher1
show config set url "$(server url)"
show config set-all --path \
  --plaintext environments.prod.description=Production \
  --plaintext stacks.nfs.environment=prod \
  --plaintext 'stacks.nfs.catalog_id=library:infra*nfs' \
  --plaintext stacks.nfs.answers.NFS_SERVER=nfs.example.test \
  --plaintext stacks.nfs.answers.MOUNT_DIR=/
deploy_and_destroy

printf '\nDone: each generation went from first boot to a running app in one up, then showed no changes.\n'
