"""What a component's nodes cannot follow is refused."""

import pytest

from rancher_components import InputError
from rancher_components.aws import RancherOnAws
from rancher_providers.settled import Settled
from tests.aws.mocked import Mocked

ZONES = ["eu-west-1a", "eu-west-1b"]


def facts(**arguments):
    made = Mocked(lambda: RancherOnAws("r", admin_cidrs=["203.0.113.7"], **{"zones": ZONES} | arguments) and None)
    return {"facts": made["Settled:r"]["facts"]}


@pytest.mark.parametrize(
    ("edit", "culprit"),
    [
        ({"instance_type": "t4g.large"}, "`instance_type` from x86 to Arm"),
        ({"vpc_cidr": "10.1.0.0/16"}, "`vpc_cidr` from 10.0.0.0/16 to 10.1.0.0/16"),
        ({"zones": None, "vpc_id": "vpc-own", "subnet_ids": ["subnet-own"]}, "to vpc-own"),
        ({"zones": ZONES[::-1]}, "`zones`"),
    ],
)
def test_refused(edit, culprit):
    with pytest.raises(InputError, match=culprit):
        Settled.check_edit(facts(), facts(**edit))


def test_a_larger_instance_and_one_more_zone_are_not():
    grown = facts(instance_type="m5.xlarge", zones=[*ZONES, "eu-west-1c"])
    Settled.check_edit(facts(), grown)
    assert grown != facts()
