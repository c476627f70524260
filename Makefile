PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt
export ORT_DISABLE_TELEMETRY := 1

.PHONY: demo serve test test-recipes bench docs image image-cuda

demo: .venv/service
	$(BIN)/orthoserve demo

serve: .venv/service
	$(BIN)/orthoserve serve

test: .venv/everything .venv/generator/ready .venv/fhir/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	if command -v npx >/dev/null; then npx --yes @biomejs/biome@2.6.13 ci; fi
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-recipes: .venv/rivals
	$(BIN)/pytest -m recipes

bench: .venv/rivals
	$(BIN)/python benchmarks/compare.py

image:
	docker/build_image.sh cpu

image-cuda:
	docker/build_image.sh cuda

docs: .venv/everything
	$(BIN)/python -m orthoserve.api.document openapi.yaml
	$(BIN)/orthoserve bundled docs --readme README.md
	$(BIN)/python manual/codes_page.py
	$(BIN)/python manual/pictures.py

.venv/pyvenv.cfg: .python-version
	$(PYTHON) -m venv --clear .venv

.venv/service: .venv/pyvenv.cfg pyproject.toml constraints.txt
	$(INSTALL) --editable .
	touch $@

.venv/everything: .venv/service
	$(INSTALL) --editable '.[train,ray,dev]'
	touch $@

# The client generator wants an older typer than ours.
.venv/generator/ready: .venv/pyvenv.cfg
	$(PYTHON) -m venv .venv/generator
	.venv/generator/bin/pip install --quiet openapi-python-client==0.29.1
	touch $@

# The FHIR validator and server that the tests use.
.venv/fhir/ready: .venv/pyvenv.cfg
	mkdir -p $(@D)
	if command -v npm >/dev/null; then \
		npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(@D) \
		$(foreach name,core definitions fhir-router,@medplum/$(name)@5.2.13) && touch $@; fi

.venv/rivals: .venv/everything
	$(INSTALL) --editable '.[recipes,bench]'
	touch $@
