import io
import subprocess
import sys
import typing

import paramiko

from rancher_components import aws
from rancher_providers.nodes.key_pair import KeyPair
from tests.support.direct import Direct
from tests.support.pulumi_cli import ROOT


def test_the_public_names():
    components = [name for name in aws.__all__ if not typing.is_typeddict(getattr(aws, name))]
    assert components == ["EfsStorage", "RancherOnAws", "WorkloadCluster"]


def test_without_pulumi_aws_the_error_names_the_extra():
    program = "import sys; sys.modules['pulumi_aws'] = None; import rancher_components.aws"
    env = {"PYTHONPATH": f"{ROOT}:{ROOT / 'providers'}"}

    done = subprocess.run([sys.executable, "-c", program], env=env, capture_output=True, text=True)

    assert done.stderr.splitlines()[-1].endswith("needs pulumi-aws: install `rancher-components[aws]`.")


def test_a_key_pair_matches_is_unique_and_lasts():
    first, second = (Direct().create(KeyPair, name) for name in ("first", "second"))
    private_key = first["private_key"]

    assert first["public_key"] == f"ssh-ed25519 {paramiko.Ed25519Key(file_obj=io.StringIO(private_key)).get_base64()}"
    assert second["private_key"] != private_key
    assert first.refresh()["private_key"] == private_key
    assert first.plan(timeout=1) == "same"
