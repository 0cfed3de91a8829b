"""The user data of workload nodes: what cloud-init makes of it, and what its script does."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from rancher_components.aws import user_data
from tests.aws.mocked import NODE_COMMAND, RANCHER_CA
from tests.support.tools import require

LABEL = '--label "rancher-components/instance=$INSTANCE_ID"'


def files_of(text):
    return {Path(each["path"]).name: each["content"] for each in yaml.safe_load(text)["write_files"]}


@pytest.mark.parametrize("ca_certs", [RANCHER_CA, None], ids=["private CA", "public CA"])
def test_cloud_init_accepts_it_and_ec2_has_room_for_it(ca_certs, tmp_path):
    file = tmp_path / "user-data"
    file.write_text(user_data.join_cluster(NODE_COMMAND, user_data.SERVER, ca_certs))

    checked = subprocess.run([require("cloud-init"), "schema", "--config-file", file], capture_output=True, text=True)

    assert checked.returncode == 0, checked.stdout + checked.stderr
    assert "Valid" in checked.stdout
    assert file.stat().st_size < 16 * 1024


def test_shellcheck_accepts_the_script_and_the_command(tmp_path):
    for name, content in files_of(user_data.join_cluster(NODE_COMMAND, user_data.SERVER, None)).items():
        (tmp_path / name).write_text(content)

    checked = subprocess.run([require("shellcheck"), "--shell=bash", *tmp_path.iterdir()], capture_output=True)

    assert checked.returncode == 0, checked.stdout


@given(st.text(min_size=1).filter(lambda text: text == text.strip()))
def test_any_command_arrives_as_written(command):
    assert (
        files_of(user_data.join_cluster(command, user_data.WORKER, None))["command"] == f"{command} {LABEL} --worker\n"
    )


class Node:
    """Runs the script with stand-ins for the commands that it calls. The download fails `failures` times."""

    def __init__(self, folder, ca_certs, failures):
        for name, content in files_of(user_data.join_cluster(NODE_COMMAND, user_data.SERVER, ca_certs)).items():
            (folder / name).write_text(content)
        stand_ins = {
            "curl": f'echo "ca=$CURL_CA_BUNDLE" >>downloads; [ "$(wc -l <downloads)" -gt {failures} ] || exit 7\n'
            "echo 'echo \"$@\" >installed'",
            "sudo": 'exec "$@"',
            "sleep": "",
            "cloud-init": '[ "$*" = "query v1.instance_id" ] && echo i-0001',
        }
        (folder / "bin").mkdir()
        for name, body in stand_ins.items():
            (folder / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
            (folder / "bin" / name).chmod(0o755)
        env = {"PATH": os.pathsep.join([str(folder / "bin"), os.environ["PATH"]])}
        self.run = subprocess.run(["bash", folder / "join.sh"], cwd=folder, env=env, capture_output=True, text=True)
        self.downloads = (folder / "downloads").read_text().splitlines()
        self.installed = (folder / "installed").read_text() if (folder / "installed").exists() else None


def test_a_node_retries_a_failed_download_and_verifies_it_against_ranchers_ca(tmp_path):
    node = Node(tmp_path, RANCHER_CA, failures=2)

    assert node.run.returncode == 0
    assert node.downloads == [f"ca={tmp_path}/ca.pem"] * 3
    assert node.installed.endswith(
        "--token join-token --label rancher-components/instance=i-0001 --etcd --controlplane --worker\n"
    )


def test_a_node_that_never_reaches_rancher_says_so(tmp_path):
    node = Node(tmp_path, None, failures=1000)

    assert (node.run.returncode, node.installed, set(node.downloads)) == (1, None, {"ca="})
    assert "could not join its cluster" in node.run.stderr
    assert "join-token" not in node.run.stdout + node.run.stderr
