#!/usr/bin/env bash
# Install the programs that the demo and the tests run, and link them into .tools/. Safe to run again at any time.
set -euo pipefail

usage() {
  cat <<'EOF'
Usage: scripts/tools.sh NAME...

  pulumi             any Pulumi CLI, for the demo                 .tools/bin
  pulumi-oldest      the oldest supported CLI                     .tools/pulumi-oldest/bin
  pulumi-current     a current CLI, built with Go                 .tools/pulumi-current/bin
  pulumi-kubernetes  the Kubernetes plugin, built with Go         .tools/plugins
  tofu               OpenTofu and terraform-provider-rancher2     .tools/bin, .tools/tofu
  kube               kube-apiserver, etcd, kubectl and helm       .tools/bin
  system             sshd, shellcheck, ip and cloud-init          Debian packages (which may start sshd)
EOF
}

OLDEST_PULUMI=3.125.0
RANCHER2_PROVIDER=13.1.4

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$root/.tools
cache=${XDG_CACHE_HOME:-$HOME/.cache}/rancher-components

# shellcheck source=scripts/tools/store.sh
source "$root/scripts/tools/store.sh"
# shellcheck source=scripts/tools/sources.sh
source "$root/scripts/tools/sources.sh"

install_pulumi() {
  local cli
  # .tools/bin may itself be on PATH, and a link to itself would break it.
  cli=$(type -aP pulumi | grep -vF /.tools/ | head -n 1) || true
  if [[ -n $cli ]]; then
    link_into "$tools/bin" "$(cd "$(dirname "$cli")" && pwd)"/pulumi*
  elif has micromamba; then
    store_oldest_pulumi
    link_into "$tools/bin" "$stored"/bin/pulumi*
  else
    store pulumi-release from_pulumi_installer
    link_into "$tools/bin" "$stored"/bin/pulumi*
  fi
}

store_oldest_pulumi() {
  store "pulumi-$OLDEST_PULUMI" from_conda "pulumi-core==$OLDEST_PULUMI" "pulumi-sdk-python==$OLDEST_PULUMI"
}

install_pulumi_oldest() {
  store_oldest_pulumi
  # Only pulumi*: the environment also holds a Python, which must not shadow the project's.
  link_into "$tools/pulumi-oldest/bin" "$stored"/bin/pulumi*
}

install_pulumi_current() {
  local module=$root/tools/pulumi version
  version=$(required_version "$module" github.com/pulumi/pulumi/pkg/v3)
  store "pulumi-$version-$OLDEST_PULUMI-$(cat "$module"/* | checksum)" build_current_pulumi "$module" "$version"
  link_into "$tools/pulumi-current/bin" "$stored"/bin/pulumi*
}

build_current_pulumi() {
  local folder=$1 module=$2 version=$3 stored
  from_go "$folder" "$module" github.com/pulumi/pulumi/pkg/v3/cmd/pulumi \
    pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=$version"
  # The Python language host is not in the CLI's module, so the oldest CLI lends its own. Copies, because the CLI
  # warns on every run unless the real files lie beside it.
  store_oldest_pulumi
  cp "$stored"/bin/pulumi-* "$folder/bin/"
}

install_pulumi_kubernetes() {
  local module=$root/tools/pulumi-kubernetes version
  # The provider's module has no tags; it is released in step with the SDK that it requires.
  version=$(required_version "$module" github.com/pulumi/pulumi-kubernetes/sdk/v4)
  store "pulumi-kubernetes-$version-$(cat "$module"/* | checksum)" from_go "$module" . \
    pulumi-resource-kubernetes "github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version.Version=$version"
  link_into "$tools/plugins" "$stored/bin/pulumi-resource-kubernetes"
}

install_tofu() {
  store_conda tofu opentofu==1.11.5 "terraform-provider-rancher2==$RANCHER2_PROVIDER"
  link_into "$tools/bin" "$stored/bin/tofu"
  link_into "$tools/tofu" "$stored/plugins"
}

install_kube() {
  store_conda kube kubernetes-server==1.34.3 kubernetes-client==1.34.3 etcd==3.4.16 kubernetes-helm==4.2.0
  link_into "$tools/bin" "$stored"/bin/{kube-apiserver,etcd,kubectl,helm}
}

install_system() {
  local missing=()
  has sshd || missing+=(openssh-server)
  has shellcheck || missing+=(shellcheck)
  has ip || missing+=(iproute2)
  if ((${#missing[@]})); then
    apt_install "${missing[@]}"
  fi
  if ! has cloud-init; then
    store cloud-init from_cloud_init_package
    link_into "$tools/bin" "$stored/bin/cloud-init"
  fi
}

main() {
  local name
  if (($# == 0)); then
    usage >&2
    exit 2
  fi
  for name in "$@"; do
    case $name in
      -h | --help) usage && exit ;;
      *) declare -F "install_${name//-/_}" >/dev/null || fail "There is no tool named '$name'; see --help." ;;
    esac
  done
  for name in "$@"; do
    "install_${name//-/_}"
  done
}

main "$@"
