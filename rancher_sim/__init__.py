"""A local Rancher for tests."""
