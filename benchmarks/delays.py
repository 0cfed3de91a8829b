"""The simulator's delays, in seconds. Apart from it, because the ideal's provider must not pay for importing it."""

LATENCY = 0.02
SETTLE = 1.0
"""A project, a namespace and a catalog each settle in one step."""
HELM = 3.0
REMOVAL = 0.15
