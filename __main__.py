"""The program you deploy without writing Python. Its config keys are in docs/configuration.md."""

from rancher_components.program import deploy

deploy()
