# shellcheck shell=bash
# Where tools come from. Each from_* function fills the folder that it is given first, with programs under bin/.

from_conda() {
  local folder=$1
  shift
  has micromamba || fail "micromamba is needed to install $*; put it on PATH."
  micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@"
}

from_pulumi_installer() {
  has curl || fail "curl is needed to download Pulumi; install it, or put pulumi on PATH."
  mkdir -p "$1"
  curl -fsSL https://get.pulumi.com | sh -s -- --install-root "$1" --no-edit-path
}

# required_version MODULE_FOLDER DEPENDENCY
required_version() {
  awk -v dependency="$2" '$1 == dependency { print $2 }' "$1/go.mod"
}

# from_go FOLDER MODULE_FOLDER PACKAGE PROGRAM VERSION_VARIABLE=VERSION
from_go() {
  local folder=$1 module=$2 package=$3 program=$4 version=$5
  has go || fail "Go is needed to build $program; put it on PATH."
  # These programs only serve tests, so a quick build beats a quick program: no optimiser, no debug information.
  CGO_ENABLED=0 GOGC=400 go build -C "$module" -gcflags='all=-N -l -dwarf=false' -ldflags="-s -w -X $version" \
    -o "$folder/bin/$program" "$package"
}

# Tests only run `cloud-init schema`. Installing the package would also enable services that, at the next boot, look
# for a cloud's metadata and reconfigure this machine, so it is unpacked instead.
from_cloud_init_package() {
  local folder=$1
  apt_install python3-{configobj,jinja2,jsonpatch,jsonschema,netifaces,oauthlib,requests,serial,yaml}
  mkdir -p "$folder/bin"
  (cd "$folder" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" cloud-init)
  dpkg-deb --extract "$folder"/cloud-init_*.deb "$folder"
  cat >"$folder/bin/cloud-init" <<EOF
#!/bin/sh
PYTHONPATH='$folder/usr/lib/python3/dist-packages' exec /usr/bin/python3 '$folder/usr/bin/cloud-init' "\$@"
EOF
  chmod +x "$folder/bin/cloud-init"
}

apt_install() {
  has apt-get || fail "Install these with this system's package manager: $*."
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install --yes --no-install-recommends "$@" >/dev/null
}
