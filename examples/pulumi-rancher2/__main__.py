"""Hands Bootstrap's outputs to the pulumi-rancher2 provider. Needs `pip install pulumi-rancher2`."""

import pulumi
import pulumi_rancher2

import rancher_components as rancher

config = pulumi.Config()
ca_certs = config.get("ca_certs")

admin = rancher.Bootstrap(
    "admin", url=config.require("url"), ca_certs=ca_certs, initial_password=config.require_secret("initial_password")
)
theirs = pulumi_rancher2.Provider("rancher2", api_url=admin.url, token_key=admin.token, ca_certs=ca_certs)

pulumi_rancher2.Project("web", cluster_id="local", opts=pulumi.ResourceOptions(provider=theirs))
