#!/bin/bash
# Joins this node to its cluster by running Rancher's registration command, which lies beside this script.
set -euo pipefail

folder=$(dirname "$0")

# The command starts by downloading an installer from Rancher. With this, curl can verify a private CA.
if [[ -s $folder/ca.pem ]]; then
  export CURL_CA_BUNDLE=$folder/ca.pem
fi

# The command labels the node with this, so that it can be found in Rancher and drained before its instance goes.
INSTANCE_ID=$(cloud-init query v1.instance_id)
export INSTANCE_ID

# Rancher may be restarting, or its firewall may not admit this node yet.
for _ in {1..120}; do
  # Without pipefail, a failed download would pipe nothing into sh and pass for success.
  if bash -o pipefail "$folder/command"; then
    exit 0
  fi
  sleep 15
done

echo "This node could not join its cluster. Clear the error above, then run $0 again." >&2
exit 1
