PYTHON ?= python3
BIN := .venv/bin

.PHONY: lab test check bench bundle chromium

lab: .venv/tour.installed  ## Set up, and open the tour in JupyterLab. Pass server options in LAB.
	$(BIN)/jupyter lab $(if $(filter 0,$(shell id -u)),--allow-root) $(LAB) \
		--notebook-dir=notebooks --LabApp.default_url=/lab/tree/tour.ipynb

test: .venv/dev.installed js/node_modules chromium  ## Set up, and run every test.
	npm --prefix js test
	$(BIN)/pytest

check: .venv/dev.installed js/node_modules  ## Lint, check types, and check that the bundle is fresh.
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict shapeviz
	npm --prefix js run check
	fresh=$$(mktemp -d) && npm --prefix js run build -- "$$fresh" \
		&& diff -rq "$$fresh" shapeviz/render/static && rm -r "$$fresh"

bench: .venv/bench.installed chromium  ## Time shapeviz beside its peers. Name sections in ONLY.
	$(BIN)/python -m benchmarks $(ONLY)

bundle: js/node_modules  ## Rebuild the committed browser bundle.
	npm --prefix js run build

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/%.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable '.[$*]'
	touch $@

js/node_modules: js/package-lock.json
	npm --prefix js ci
	touch $@

# Root on Debian gets the system's package; anyone else gets Playwright's own build.
chromium: .venv/dev.installed
	@if [ -n "$$CHROMIUM" ] || command -v chromium >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && [ -e /etc/debian_version ] && apt-get update -qq \
		&& apt-get install -y -qq chromium fonts-dejavu-core; then :; \
	else $(BIN)/playwright install chromium; fi
