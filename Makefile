PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n 3 --dist loadfile
SLOW := contract faults kubernetes nodes aws terraform adopt packaging compatibility docs typing

.PHONY: help demo test lint reference bench bench-scale test-clis test-real $(SLOW:%=test-%)

help:
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 18

demo: .venv/installed ## Run the root program against the simulator
	scripts/tools.sh pulumi
	scripts/demo.sh

test: .venv/installed-dev ## The main suite
	scripts/tools.sh pulumi
	$(PYTEST) $(SLOW:%=--ignore tests/%)

lint: .venv/installed-dev ## ruff and strict mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

reference: .venv/installed-dev ## Write docs/reference*.md and stack.schema.json from the declarations
	$(BIN)/python -m scripts.reference

test-contract: .venv/installed-dev ## Every kind through its whole life, by the CLI
	scripts/tools.sh pulumi
	$(PYTEST) tests/contract

test-faults: .venv/installed-dev ## A fault at every request, kills, lost credentials
	scripts/tools.sh pulumi
	$(BIN)/pytest -n 3 --dist worksteal tests/faults

test-kubernetes: .venv/installed-dev ## Against a real kube-apiserver and the real Kubernetes plugin (needs Go)
	scripts/tools.sh pulumi kube pulumi-kubernetes
	$(PYTEST) tests/kubernetes

test-nodes: .venv/installed-dev ## Rke2Cluster against real sshd (needs root)
	scripts/tools.sh pulumi system kube pulumi-kubernetes
	$(PYTEST) tests/nodes

test-aws: .venv/installed-dev ## The AWS components, on mocks and a stand-in plugin (needs root and Go)
	scripts/tools.sh pulumi system kube pulumi-kubernetes
	$(PYTEST) tests/aws

test-terraform: .venv/installed-dev ## The simulator under the real Terraform provider
	scripts/tools.sh tofu
	$(PYTEST) tests/terraform

test-adopt: .venv/installed-dev ## Moving in from Terraform
	scripts/tools.sh pulumi tofu
	$(PYTEST) tests/adopt

test-compatibility: .venv/installed-dev ## The pinned API, and the state of earlier releases
	scripts/tools.sh pulumi
	$(BIN)/pytest -n 2 tests/compatibility

test-docs: .venv/installed-dev ## The manual's code blocks and links (needs shellcheck)
	scripts/tools.sh pulumi tofu
	$(BIN)/pytest -n 2 tests/docs

test-typing: .venv/installed-dev ## mypy and pyright on the examples, and on copies with mistakes in them
	$(BIN)/pytest tests/typing

test-packaging: .venv/installed-dev ## Install from a wheel and from git, then run a program
	scripts/tools.sh pulumi
	$(BIN)/pytest -n 2 tests/packaging

test-clis: .venv/installed-dev ## The main flow on the oldest CLI and on a current one (needs Go)
	scripts/tools.sh pulumi-oldest pulumi-current
	PULUMI_TEST_CLI=pulumi-oldest $(PYTEST) tests/engine/test_main_flow.py
	PULUMI_TEST_CLI=pulumi-current $(PYTEST) tests/engine

test-real: .venv/installed-dev ## The contract suite and the root program, against the Rancher in RANCHER_TEST_URL
	@test -n "$$RANCHER_TEST_URL" || { echo "Set RANCHER_TEST_URL and RANCHER_TEST_TOKEN; see docs/internals/tests.md."; exit 2; }
	scripts/tools.sh pulumi
	$(BIN)/pytest tests/contract

bench: .venv/installed-dev ## Time us against OpenTofu with the Terraform provider
	scripts/tools.sh pulumi tofu
	$(BIN)/python -m benchmarks

bench-scale: .venv/installed-dev ## Requests, time and memory at ten times the size, the generator's too
	scripts/tools.sh pulumi
	$(BIN)/python -m benchmarks.scale

# The demo does without the AWS and Kubernetes SDKs, which are slow to install. pip refuses `-e .` as a constraint.
.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	grep -v '^-e' requirements.txt >.venv/constraints.txt
	$(BIN)/pip install --quiet --disable-pip-version-check -c .venv/constraints.txt -e '.[sim]'
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	touch $@
