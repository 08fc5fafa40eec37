PYTHON ?= $(if $(filter Windows_NT,$(OS)),python,python3)
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
NICE := $(if $(filter Windows_NT,$(OS)),,nice)

# Many containers set this. Every process would then compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test pytest lint style types bench test-cluster test-training

demo: .venv/.installed
	$(BIN)/kibitz demo

# The quick checks come first. mypy then runs beside the tests, in the time that they leave idle.
test: style
	@$(MAKE) --no-print-directory --keep-going --jobs=2 types pytest

pytest: .venv/.dev
	$(BIN)/pytest -n auto --dist worksteal

lint: style types

style: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-logo

types: .venv/.dev
	$(NICE) $(BIN)/mypy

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

.venv/.created:
	$(PYTHON) -m venv .venv
	@touch $@

.venv/.installed: pyproject.toml constraints.txt | .venv/.created
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	@touch $@

# Most modules of these libraries are never imported, so Python compiles each when it is first used.
.venv/.dev: pyproject.toml constraints.txt | .venv/.created
	$(BIN)/python -m pip install --quiet --no-compile -c constraints.txt -e '.[dev]'
	@touch $@ .venv/.installed

.venv/.cluster: .venv/.dev
	$(BIN)/python -m pip install --quiet --no-compile -c constraints.txt -e '.[cluster]'
	@touch $@
