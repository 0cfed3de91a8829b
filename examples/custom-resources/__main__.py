"""Config: rancher:url, rancher:token, and optionally cluster_id and schedule."""

import pulumi

import rancher_components as rancher

config = pulumi.Config()
cluster_id = config.get("cluster_id", "local")

crd = rancher.Manifest(
    "reports",
    cluster_id=cluster_id,
    manifest="""
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: reports.example.com}
        spec:
          group: example.com
          scope: Namespaced
          names: {kind: Report, plural: reports}
          versions:
            - name: v1
              served: true
              storage: true
              schema:
                openAPIV3Schema:
                  type: object
                  properties:
                    spec:
                      type: object
                      properties:
                        schedule: {type: string}
                        template: {type: string}
                        keep: {type: integer, default: 7}
    """,
)
namespace = rancher.Namespace("reports", cluster_id=cluster_id)
template = rancher.ConfigMap("template", cluster_id=cluster_id, namespace=namespace.name, data={"title": "Nightly"})
report = rancher.Manifest(
    "nightly",
    cluster_id=cluster_id,
    manifest={
        "apiVersion": "example.com/v1",
        "kind": "Report",
        "metadata": {"name": "nightly", "namespace": namespace.name},
        "spec": {"schedule": config.get("schedule", "0 3 * * *"), "template": template.name},
    },
    opts=pulumi.ResourceOptions(depends_on=[crd]),  # It would wait anyway; this makes destroy remove it first.
)

pulumi.export("report", report.id)
