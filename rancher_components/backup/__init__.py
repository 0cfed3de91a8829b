"""Backing Rancher up with its backup operator."""
