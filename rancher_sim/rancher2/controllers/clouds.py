"""EKS, AKS and GKE as their operators see them: what each needs, what it can change, and what the cloud fills in."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

from rancher_sim.rancher2.kinds import Kind
from rancher_sim.rancher2.objects import clone, dig, merge_patch
from rancher_sim.web import Json


class Provider:
    name: ClassVar[str]
    credential: ClassVar[str]
    name_field: ClassVar[str] = "clusterName"
    groups_field: ClassVar[str] = "nodePools"
    group_name: ClassVar[str] = "name"
    needed: ClassVar[str]
    """These four are field names, separated by spaces. A new cluster must have the needed ones."""
    needed_in_group: ClassVar[str]
    updatable: ClassVar[str]
    updatable_in_group: ClassVar[str]
    existing: ClassVar[Json]
    """A cluster that someone else made, for a registration to find."""

    @property
    def field(self) -> str:
        return f"{self.name}Config"

    @property
    def kind(self) -> Kind:
        name = f"{self.name.upper()}ClusterConfig"
        return Kind(f"{self.name}.cattle.io", "v1", name, f"{name.lower()}s", namespaced=True)

    def groups(self, config: Json) -> dict[str, Json]:
        return {group[self.group_name]: group for group in config.get(self.groups_field) or []}

    def problems_of_new(self, config: Json) -> Iterator[str]:
        for field in self.needed.split():
            if config.get(field) is None:
                yield f"field [{field}] cannot be nil for non-import cluster [{config.get(self.name_field)}]"
        for name, group in self.groups(config).items():
            for field in self.needed_in_group.split():
                if group.get(field) is None:
                    yield f"field [{field}] cannot be nil for node group [{name}]"

    def problems(self, config: Json) -> Iterator[str]:
        yield from ()

    def made(self, config: Json) -> Json:
        """The cluster as the cloud reports it."""
        groups = [self.made_group(clone(group)) for _, group in sorted(self.groups(config).items())]
        return self.filled_in(clone(config) | {self.groups_field: groups})

    def updated(self, upstream: Json, config: Json) -> Json:
        """A null is unmanaged. A list of groups is the whole truth, so a group that it lacks is deleted."""
        result = upstream | {key: config[key] for key in self.updatable.split() if config.get(key) is not None}
        if config.get(self.groups_field) is not None:
            known = self.groups(upstream)
            result[self.groups_field] = [
                self.updated_group(known[name], group) if name in known else group
                for name, group in self.groups(config).items()
            ]
        return self.made(result)

    def updated_group(self, upstream: Json, group: Json) -> Json:
        return upstream | {key: group[key] for key in self.updatable_in_group.split() if group.get(key) is not None}

    def filled_in(self, config: Json) -> Json:
        return config

    def made_group(self, group: Json) -> Json:
        return group


class _Eks(Provider):
    name, credential = "eks", "amazonCredentialSecret"
    name_field, groups_field, group_name = "displayName", "nodeGroups", "nodegroupName"
    needed = (
        "kubernetesVersion privateAccess publicAccess secretsEncryption tags subnets securityGroups loggingTypes "
        "publicAccessSources"
    )
    needed_in_group = "version minSize maxSize desiredSize gpu subnets tags labels requestSpotInstances"
    updatable = "kubernetesVersion publicAccess privateAccess publicAccessSources tags loggingTypes ebsCSIDriver"
    updatable_in_group = (
        "version minSize maxSize desiredSize labels tags instanceType diskSize imageId ec2SshKey userData "
        "resourceTags launchTemplate"
    )
    existing: ClassVar[Json] = {
        **{"kubernetesVersion": "1.32", "publicAccess": True, "privateAccess": False, "tags": {"owner": "others"}},
        "nodeGroups": [
            {"nodegroupName": "theirs", "version": "1.32", "instanceType": "m5.large", "diskSize": 20}
            | {"minSize": 1, "desiredSize": 3, "maxSize": 5, "labels": {}}
        ],
    }

    def problems_of_new(self, config: Json) -> Iterator[str]:
        yield from super().problems_of_new(config)
        for name, group in self.groups(config).items():
            in_template = () if group.get("launchTemplate") else ("ec2SshKey", "resourceTags", "diskSize")
            yield from (
                f"field [{key}] cannot be nil for nodegroup [{name}]" for key in in_template if key not in group
            )
            if group.get("version") != config.get("kubernetesVersion"):
                yield f"nodegroup [{name}] version must match cluster version on create"

    def problems(self, config: Json) -> Iterator[str]:
        for group in self.groups(config).values():
            sizes = [group[key] for key in ("minSize", "desiredSize", "maxSize") if group.get(key) is not None]
            if sizes != sorted(sizes):
                yield "InvalidParameterException: the desired size must lie between the minimum and the maximum"

    def filled_in(self, config: Json) -> Json:
        return config | {"publicAccessSources": config.get("publicAccessSources") or ["0.0.0.0/0"]}

    def made_group(self, group: Json) -> Json:
        role = group.get("nodeRole") or "arn:aws:iam::123456789012:role/node-instance-role"
        return group | {"nodeRole": role, "subnets": group.get("subnets") or ["subnet-0a", "subnet-0b"]}


class _Aks(Provider):
    name, credential = "aks", "azureCredentialSecret"
    needed = "kubernetesVersion dnsPrefix"
    needed_in_group = "count maxPods vmSize osDiskSizeGB osDiskType mode osType"
    updatable = "kubernetesVersion tags authorizedIpRanges httpApplicationRouting monitoring"
    updatable_in_group = (
        "count minCount maxCount enableAutoScaling orchestratorVersion nodeLabels nodeTaints maxSurge mode"
    )
    existing: ClassVar[Json] = {
        **{"kubernetesVersion": "1.32.6", "dnsPrefix": "theirs", "tags": {"owner": "others"}},
        "nodePools": [{"name": "theirs", "mode": "System", "count": 3, "orchestratorVersion": "1.32.6"}],
    }

    def problems(self, config: Json) -> Iterator[str]:
        pools = self.groups(config)
        if pools and all(pool.get("mode") != "System" for pool in pools.values()):
            yield "at least one NodePool with mode System is required"
        for name, pool in pools.items():
            if not pool.get("enableAutoScaling") and None not in (pool.get("minCount"), pool.get("maxCount")):
                yield f"min and max node count must be nil for node pool [{name}], because autoscaling is disabled"

    def updated_group(self, upstream: Json, group: Json) -> Json:
        pool = super().updated_group(upstream, group)
        result: Json = merge_patch(pool, {} if pool.get("enableAutoScaling") else {"minCount": None, "maxCount": None})
        return result

    def filled_in(self, config: Json) -> Json:
        return config | {"loadBalancerSku": (config.get("loadBalancerSku") or "standard").lower()}


class _Gke(Provider):
    name, credential = "gke", "googleCredentialSecret"
    needed = (
        "projectID enableKubernetesAlpha kubernetesVersion clusterIpv4Cidr clusterAddons ipAllocationPolicy "
        "loggingService network subnetwork networkPolicyEnabled privateClusterConfig masterAuthorizedNetworks "
        "monitoringService locations maintenanceWindow labels"
    )
    needed_in_group = "version autoscaling initialNodeCount config management"
    updatable = (
        "kubernetesVersion clusterAddons masterAuthorizedNetworks loggingService monitoringService "
        "networkPolicyEnabled locations maintenanceWindow labels"
    )
    updatable_in_group = "version initialNodeCount autoscaling management"
    existing: ClassVar[Json] = {
        **{"kubernetesVersion": "1.32.6-gke.1", "labels": {"owner": "others"}},
        "nodePools": [{"name": "theirs", "version": "1.32.6-gke.1", "initialNodeCount": 3, "config": {}}],
    }

    def updated_group(self, upstream: Json, group: Json) -> Json:
        edits = {key: dig(group, "config", key) for key in ("imageType", "labels")}
        config = upstream["config"] | {key: value for key, value in edits.items() if value is not None}
        return super().updated_group(upstream, group) | {"config": config}

    def filled_in(self, config: Json) -> Json:
        chosen = {"network": "default", "subnetwork": "default", "clusterIpv4Cidr": "10.4.0.0/14"}
        chosen_zones = {"locations": config.get("locations") or [config.get("zone") or f"{config.get('region')}-b"]}
        return config | {key: config.get(key) or value for key, value in chosen.items()} | chosen_zones

    def made_group(self, group: Json) -> Json:
        """The operator does not read the scopes back."""
        account = dig(group, "config", "serviceAccount") or "default"
        result: Json = merge_patch(group, {"config": {"oauthScopes": None, "serviceAccount": account}})
        return result


PROVIDERS = (_Eks(), _Aks(), _Gke())


def provider_of(cluster: Json) -> Provider | None:
    return next((each for each in PROVIDERS if each.field in cluster["spec"]), None)
