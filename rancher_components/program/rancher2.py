"""The root program for Rancher 2."""

from typing import Any

import pulumi

from rancher_providers.errors import InputError

from .. import App, Bootstrap, Catalog, Namespace, Project, Provider
from . import admin_identity, server
from .config import StackConfig

_SERVER_KEYS = server.keywords(Bootstrap) | server.keywords(Provider)
KEYS = {*_SERVER_KEYS, "aws", "projects", "catalogs", "apps", "backups"}


def deploy(config: StackConfig) -> None:
    provider = _on_aws(config) if "aws" in config.given else server.connect(config, "2", Bootstrap, Provider)
    opts = pulumi.ResourceOptions(provider=provider)
    namespaces: dict[tuple[str, str], pulumi.Resource] = {}
    catalogs: dict[tuple[str, str], pulumi.Resource] = {}
    project_ids, app_versions = {}, {}

    for name, args in config.entries("projects", {*Project.arguments, "namespaces"}):
        cluster_id = args.setdefault("cluster_id", "local")
        listed = _namespace_names(name, args.pop("namespaces", []))
        project_ids[name] = Project(name, **args, opts=opts).id
        for namespace in listed:
            if (cluster_id, namespace) in namespaces:
                raise InputError(f'Stack config: the namespace "{namespace}" is listed twice under `projects`.')
            # Not named after the project, so that listing it under another one moves it.
            namespaces[cluster_id, namespace] = Namespace(
                namespace if cluster_id == "local" else f"{cluster_id}/{namespace}",
                name=namespace,
                cluster_id=cluster_id,
                project_id=project_ids[name],
                adopt=args.get("adopt"),
                opts=opts,
            )

    for name, args in config.entries("catalogs", Catalog.arguments):
        cluster_id = args.setdefault("cluster_id", "local")
        # Its credentials may be in a secret in any of the cluster's namespaces.
        homes = [each for (cluster, _), each in namespaces.items() if cluster == cluster_id and "client_secret" in args]
        after = pulumi.ResourceOptions(provider=provider, depends_on=homes)
        catalogs[cluster_id, args.get("name", name)] = Catalog(name, **args, opts=after)

    for name, args in config.entries("apps", App.arguments):
        cluster_id = args.setdefault("cluster_id", "local")
        needs = (
            catalogs.get((cluster_id, str(args.get("catalog", App.catalog.default)))),
            namespaces.get((cluster_id, str(args.get("namespace")))),
        )
        after = pulumi.ResourceOptions(provider=provider, depends_on=[each for each in needs if each])
        app_versions[name] = App(name, **args, opts=after).version

    pulumi.export("projects", project_ids)
    pulumi.export("apps", app_versions)
    if "backups" in config.given:
        pulumi.export("backup_keys", _backup_keys(config, provider, catalogs))


def _backup_keys(
    config: StackConfig, provider: pulumi.ProviderResource, catalogs: dict[tuple[str, str], pulumi.Resource]
) -> dict[str, pulumi.Output[str]]:
    from .. import RancherBackup  # Imported only by the stacks that use it.

    keys = {}
    for name, args in config.entries("backups", server.keywords(RancherBackup)):
        source = catalogs.get(("local", str(args.get("catalog"))))
        after = pulumi.ResourceOptions(provider=provider, depends_on=[source] if source else [])
        args.setdefault("s3", None)  # So that it is refused by name.
        keys[name] = RancherBackup(name, **args, opts=after).encryption_key
    return keys


def _namespace_names(project: str, listed: Any) -> list[str]:
    if not isinstance(listed, list) or not all(isinstance(each, str) for each in listed):
        raise InputError(f"Stack config: `projects.{project}.namespaces` must be a list of names.")
    return listed


def _on_aws(config: StackConfig) -> pulumi.ProviderResource:
    from ..aws import RancherOnAws  # Needs the `aws` extra.

    if strays := sorted(config.given & _SERVER_KEYS):
        raise InputError(f"Stack config: `aws` makes the server, so remove `{strays[0]}`.")
    admin_identity.IdleBootstrap("2")  # The stack may have bootstrapped another server before.
    rancher = RancherOnAws("rancher", **config.mapping("aws", server.keywords(RancherOnAws)))
    for name in ("url", "password", "kubeconfig", "rancher_version", "kubernetes_version", "backup_bucket"):
        pulumi.export(name, getattr(rancher, name))
    return rancher.provider
