# shellcheck shell=bash disable=SC2154,SC2034  # $cache comes from tools.sh, which reads $stored.
# The cache of downloads and builds that all checkouts share, and the links that point into it.

fail() {
  echo "tools.sh: $*" >&2
  exit 1
}

has() {
  PATH=$PATH:/usr/sbin:/sbin command -v "$1" >/dev/null
}

# A short key for the contents of standard input.
checksum() {
  cksum | cut -d ' ' -f 1
}

# store KEY SOURCE [ARGUMENT...]: set $stored to the cache folder KEY, first filling it, if need be, by running
# `SOURCE FOLDER ARGUMENT...`. A marker written last tells a finished folder from an interrupted one; building
# elsewhere and renaming would not do, as conda environments record their own path.
store() {
  local key=$1 source=$2
  shift 2
  stored=$cache/$key
  [[ -e $stored/.complete ]] && return
  mkdir -p "$cache"
  (
    if has flock; then flock 9; fi
    [[ -e $stored/.complete ]] && exit
    echo "Installing $key into $cache" >&2
    rm -rf "$stored"
    "$source" "$stored" "$@"
    touch "$stored/.complete"
  ) 9>"$stored.lock"
}

# store_conda NAME SPEC...: store a conda environment under a key that changes with its versions.
store_conda() {
  local name=$1
  shift
  store "$name-$(checksum <<<"$*")" from_conda "$@"
}

# link_into FOLDER FILE...: each link appears by a rename, so a test that is running never finds it missing.
link_into() {
  local folder=$1 file staging
  shift
  mkdir -p "$folder"
  for file in "$@"; do
    [[ -e $file ]] || fail "$file is missing; delete $cache and run this again."
    [[ $(readlink "$folder/${file##*/}") == "$file" ]] && continue
    staging=$(mktemp -d "$folder/.link.XXXXXX")
    ln -s "$file" "$staging/"
    mv -f "$staging/${file##*/}" "$folder/"
    rmdir "$staging"
  done
}
