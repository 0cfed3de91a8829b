#!/bin/sh
# Linked as systemctl, kubectl, curl and the rest: the test process plays the command, and answers in shell.
set -eu

answer=$(printf '%s\0' "${0##*/}" "$@" | /usr/bin/curl -sSf --unix-socket /run/stand-in --data-binary @- http://localhost/)
eval "$answer"
