PYTHON ?= $(if $(filter Windows_NT,$(OS)),python,python3)
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test lint bench test-cluster test-training

demo: .venv/.installed
	$(BIN)/kibitz demo

test: lint
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Ray reaches for other hosts by default, so run this with no network but loopback.
test-cluster: .venv/.cluster
	$(BIN)/pytest tests/runner/cluster/test_cluster.py

# Real TRL and OpenEnv, with a small model on the CPU. They get an environment of their own.
test-training: .venv/training/.installed
	.venv/training/$(notdir $(BIN))/pytest -o faulthandler_timeout=3600 tests/training/real/test_*.py

.venv/training/.installed: pyproject.toml
	$(PYTHON) -m venv .venv/training
	.venv/training/$(notdir $(BIN))/python -m pip install --quiet torch==2.13.0
	.venv/training/$(notdir $(BIN))/python -m pip install --quiet pytest hypothesis -e '.[trl,openenv]'
	@touch $@

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(ONLY)

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	@touch $@

.venv/.dev: .venv/.installed
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	@touch $@

.venv/.cluster: .venv/.dev
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[cluster]'
	@touch $@
