VENV ?= .venv
# More than the cores of a small machine, because most tests spend their time waiting.
WORKERS ?= 5
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check
# Compiling every module ahead takes a minute, and most are never imported.
INSTALL := $(PIP) install --quiet --no-compile --constraint constraints.txt --editable
PYTHON ?= $(shell for python in python3 python3.11 python3.12 python3.13 python3.14 python; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
SPARK_VERSIONS ?= 3.5.10 4.0.5 4.3.0
VERSION := $(shell sed -n 's/^version: &version //p' helm/Chart.yaml)
IMAGE := ray-operator:$(VERSION)
# Only the command line sets these, so that a stray variable never pushes an image.
BASE :=
REGISTRY :=
DIST := dist
SUITES ?= lint test test-cases test-faults test-bench test-console test-clients test-parity test-release \
	test-node test-node-long chaos soak
# Linux shares the CPU between sessions first, so `nice` alone would not keep a command out of the way.
IDLE := setsid nice -n 19 sh -c 'echo 19 2>/dev/null >/proc/self/autogroup; exec "$$@"' idle
DECLARED := pyproject.toml constraints.txt helm/Chart.yaml

.PHONY: help demo test soak bench chaos lint format constraints release image
.PHONY: test-fast test-cases test-faults test-bench test-clients test-console test-node test-node-long test-parity generate
.PHONY: test-release test-all
.NOTPARALLEL:
# Tests start hundreds of Python processes, and each would compile everything anew.
unexport PYTHONDONTWRITEBYTECODE

help:
	@echo "make demo         run the examples on a local control plane (FILES=app.yaml runs yours, ARGS=--keep leaves it up)"
	@echo "make test         run the main suite (ARGS='-k name' passes options to pytest)"
	@echo "make test-fast    run only the tests that start no server"
	@echo "make test-cases   run the cases of verdicts, edits, safe defaults and the queue on a real API server"
	@echo "make test-faults  try real webhooks that misbehave, restores, and two installations at once"
	@echo "make test-bench   run every benchmark at a tiny size, and check the requests that it causes"
	@echo "make test-clients run real Airflow, the Kubeflow SDK, Kubeflow's Go types (all installed on first use) and Kueue (KUEUE_CHECKOUT=dir)"
	@echo "make test-console drive the console's pages in Chromium, and leave screenshots in build/console"
	@echo "make test-node    install the chart and run real Spark on a real kubelet (as root, on Debian 12, with buildah)"
	@echo "make test-node-long  run the trials on that node that take many minutes, such as right-sizing, streams and KubeRay (KUBERAY_CHECKOUT=dir)"
	@echo "make test-parity  compare the builder with the newest Spark 3.5, 4.0 and 4.x (make test takes only the last)"
	@echo "make test-release build a release, and run the demo from its wheel and from a git URL (as root, on Debian 12, with buildah)"
	@echo "make test-all     install what is missing, run every suite, and fail on a skip (needs KUEUE_CHECKOUT=dir and KUBERAY_CHECKOUT=dir; SUITES='a b' picks some)"
	@echo "make soak         run the simulation of the core for much longer, with new random faults"
	@echo "make bench        measure speed and memory (ARGS=--help lists scenarios and sizes)"
	@echo "make chaos        run 500 applications under random kills and API faults"
	@echo "make release      build the wheel, the chart and the image into dist/ (needs helm and buildah; REGISTRY=host pushes the image)"
	@echo "make image        build only the image, into buildah's store (BASE=image replaces its base, ARGS go to buildah)"
	@echo "make lint         check style, types and layers"
	@echo "make format       reformat the code"
	@echo "make generate     rewrite the chart's CRDs and roles, the flags of run, docs/reference/settings.md and the state diagrams from the code"
	@echo "make constraints  pin the newest versions of all dependencies"

demo: $(VENV)/.installed
	@$(BIN)/ray-operator demo $(ARGS) $(FILES)

# Workers have control planes of their own, which take less CPU on one thread.
test: $(VENV)/.installed-dev
	GOMAXPROCS=1 $(BIN)/pytest -n $(WORKERS) --dist loadgroup --no-loadscope-reorder $(ARGS)

test-fast: $(VENV)/.installed-dev
	$(BIN)/pytest -n 2 --no-servers $(ARGS)

test-cases: $(VENV)/.installed-dev
	GOMAXPROCS=1 $(BIN)/pytest -n 4 --dist loadgroup tests/e2e/cases $(ARGS)

test-faults: $(VENV)/.installed-dev
	$(BIN)/pytest -rP tests/e2e/test_restores.py tests/e2e/test_two_installations.py tests/e2e/test_webhooks.py $(ARGS)

test-bench: $(VENV)/.installed-dev
	AUDITED_JOBS=100 $(BIN)/pytest -n 2 tests/benchmarks/test_scenarios.py tests/benchmarks/test_peers.py \
		tests/audit/test_command.py $(ARGS)

test-clients: $(VENV)/.installed-dev
	$(BIN)/pytest -rs tests/clients_airflow tests/clients_go tests/clients_kubeflow tests/clients_kueue $(ARGS)

test-console: $(VENV)/.installed-dev
	$(BIN)/pytest tests/browser $(ARGS)

test-node: $(VENV)/.installed-dev
	$(BIN)/python -m tests.node -m 'not long' $(ARGS)

test-node-long: $(VENV)/.installed-dev
	$(BIN)/python -m tests.node -m long $(ARGS)

test-parity: $(VENV)/.installed-dev
	SPARK_VERSIONS="$(SPARK_VERSIONS)" $(BIN)/pytest tests/parity $(ARGS)

test-release: $(VENV)/.installed-dev
	$(BIN)/pytest tests/release $(ARGS)

# It takes over an hour, so it goes on after a suite has failed. The tests fetch the programs that need no install.
# The soak needs a core for most of that, so it runs beside the others, on the CPU that they leave.
test-all:
	$(if $(filter test-clients,$(SUITES)),$(if $(KUEUE_CHECKOUT),,$(error Set KUEUE_CHECKOUT to a checkout of Kueue that has bin/manager)))
	$(if $(filter test-node-long,$(SUITES)),$(if $(KUBERAY_CHECKOUT),,$(error Set KUBERAY_CHECKOUT to a checkout of KubeRay that has ray-operator/bin/manager)))
	.ci/install buildah chromium git ip mvn perl python3
	@$(MAKE) $(VENV)/.installed-dev
	@failed=; args='--no-skips $(subst ','\'',$(ARGS))'; log=$$(mktemp); trap 'rm $$log' EXIT; \
		$(if $(filter soak,$(SUITES)),$(IDLE) $(MAKE) soak ARGS="$$args",true) >$$log 2>&1 & \
		trap 'kill $$!; exit 1' HUP INT TERM; \
		for suite in $(filter-out soak,$(SUITES)); do $(MAKE) $$suite ARGS="$$args" || failed="$$failed $$suite"; done; \
		wait $$! || failed="$$failed soak"; cat $$log; \
		test -z "$$failed" || { echo "Failed:$$failed" >&2; exit 1; }

soak: $(VENV)/.installed-dev
	$(BIN)/pytest tests/simulation --hypothesis-profile=soak --timeout=0 $(ARGS)

bench: $(VENV)/.installed-bench
	@$(BIN)/python -m benchmarks $(ARGS)

chaos: $(VENV)/.installed-dev
	$(BIN)/pytest -s tests/chaos/test_chaos.py $(ARGS)

release: image | $(BIN)/pip
	$(PIP) wheel --quiet --no-deps --wheel-dir "$(DIST)" .
	helm package helm --destination "$(DIST)"
	buildah push --quiet localhost/$(IMAGE) "oci-archive:$(DIST)/ray-operator-$(VERSION).oci.tar:$(IMAGE)"
	$(if $(REGISTRY),buildah push localhost/$(IMAGE) docker://$(REGISTRY)/$(IMAGE))

image:
	buildah build --layers $(if $(BASE),--build-arg "BASE=$(BASE)") --tag localhost/$(IMAGE) $(ARGS) .

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

generate: $(VENV)/.installed-dev
	$(BIN)/python -m tools.kubernetes_types
	$(BIN)/python -m tools.generate

constraints: | $(BIN)/pip
	$(PIP) install --quiet --upgrade --upgrade-strategy eager --editable '.[dev]'
	{ head -n 1 constraints.txt && $(PIP) freeze --exclude-editable; } > constraints.new
	mv constraints.new constraints.txt

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "Python 3.11 or newer is needed; name it with PYTHON=/path/to/python" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: $(DECLARED) | $(BIN)/pip
	$(INSTALL) .
	@touch $@

$(VENV)/.installed-bench: $(DECLARED) | $(BIN)/pip
	$(INSTALL) '.[bench]'
	@touch $@ $(VENV)/.installed

$(VENV)/.installed-dev: $(DECLARED) | $(BIN)/pip
	$(INSTALL) '.[dev]'
	@touch $@ $(VENV)/.installed $(VENV)/.installed-bench
