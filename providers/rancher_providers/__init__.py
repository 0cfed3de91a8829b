"""Rancher for Pulumi."""
