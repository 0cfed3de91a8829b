#!/bin/sh
# boot.sh ROOT HOSTNAME SSHD: the first process of a test host, in mount, PID and host-name namespaces of its own.
set -eu

echo "$2" >/proc/sys/kernel/hostname
for folder in /var/lib /usr/local/bin /run /etc; do
  mount --no-mtab --bind "$1$folder" "$folder"
done
mount --no-mtab -o remount,bind,ro /
exec "$3" -D -e -f /etc/ssh/sshd_config
