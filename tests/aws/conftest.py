import pytest

from tests.aws.account import Account
from tests.aws.plugin import AwsPlugin
from tests.aws.workload_nodes import WorkloadNodes


@pytest.fixture
def aws():
    return AwsPlugin(Account())


@pytest.fixture
def nodes(aws, rancher_sim):
    nodes = WorkloadNodes(rancher_sim, "apps")
    aws.on_create, aws.on_delete = nodes.boot, nodes.terminate
    return nodes
