# Each target runs cargo, or capstan-dev from crates/dev. docs/demo.md lists the variables.

PROVIDER ?= docker
CAPSTAN_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/capstan
CARGO_TARGET_DIR ?= $(CAPSTAN_CACHE)/target
export CAPSTAN_CACHE CARGO_TARGET_DIR

manager.aks := capz-manager
manager.aws := capa-manager
manager.azure := capz-manager
manager.docker := capd-manager
manager.rosa := capa-manager
manager.vsphere := capv-manager
manager = $(or $(manager.$(PROVIDER)),$(error PROVIDER=$(PROVIDER) has no demo))
dev = "$(CARGO_TARGET_DIR)/debug/capstan-dev"

# With --workspace, dependencies get the same features as in `make test`, and are built once.
build = cargo build --workspace --locked

.PHONY: help demo demo-down test lint conformance prepare static release e2e bench soak kind-create kind-delete tilt-up tilt-ci

help: ## List the targets
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' Makefile | expand -t 14

demo: ## Build a cluster with one control plane node and one worker
	@echo "Building $(manager) and capstan-dev into $(CARGO_TARGET_DIR)"
	@$(build) --bin capstan-dev --bin $(manager)
	@$(dev) demo $(PROVIDER)

demo-down: ## Remove everything that `make demo` made
	@test -x $(dev) || $(build) --bin capstan-dev
	@$(dev) demo-down $(PROVIDER)

# An engine's namespace has no route out, so everything is fetched before entering it.
prepare:
	cargo fetch --locked
	$(build) --bins
	$(dev) tools
	$(dev) images

# The black-box tests mostly wait, so more run at once than there are cores on a small machine.
export RUST_TEST_THREADS ?= 4

test: prepare ## Run the unit tests and the black-box tests
	cargo test --workspace --locked --no-run
	$(dev) exec -- cargo test --workspace --locked --no-fail-fast

conformance: prepare ## Run every case of the conformance suite, for every provider
	cargo test --workspace --locked --test conformance --no-run
	CAPSTAN_CONFORMANCE=all $(dev) exec -- cargo test --workspace --locked --test conformance --no-fail-fast

static = $(CAPSTAN_CACHE)/static
static:
	hack/build-static "$(static)" capa-manager capd-manager capv-manager capz-manager

RELEASE_DIR ?= $(CAPSTAN_CACHE)/release
release: static ## Write images, a clusterctl repository and archives into RELEASE_DIR
	$(build) --bin capstan-dev
	$(dev) release --binaries "$(static)" "$(RELEASE_DIR)"

e2e: prepare static ## Run the whole suite on kind, with release builds
	$(dev) e2e-tools
	cargo test --workspace --locked --test e2e --no-run
	CAPSTAN_BINARIES="$(static)" $(dev) exec -- cargo test --workspace --locked --test e2e -- --include-ignored

BENCH ?= azure:0 docker:10 aws:30 vsphere:10 vsphere:100 vsphere:1000
BENCH_ALONE ?= vsphere:10000
BENCH_DIR ?= $(CAPSTAN_CACHE)/bench
bench = "$(CARGO_TARGET_DIR)/debug/capstan-bench" --binaries "$(static)" --out "$(BENCH_DIR)"

bench: prepare static ## Measure release builds beside the Go providers
	$(dev) e2e-tools
	$(dev) exec -- $(bench) run $(BENCH)
	$(if $(BENCH_ALONE),$(bench) run --only ours --repeats 1 $(BENCH_ALONE))

soak: prepare static ## Create and delete for 30 minutes, with faults and leader changes
	$(bench) soak

kind-create: ## Create a kind cluster with Cluster API, for Tilt
	@$(build) --bin capstan-dev
	@$(dev) kind create

kind-delete: ## Remove that cluster
	@test -x $(dev) || $(build) --bin capstan-dev
	@$(dev) kind delete

tilt-up: ## Run the providers of tilt-settings.yaml in it, and follow edits
	@$(dev) kind exec tilt up --stream

tilt-ci: ## The same, until they are ready
	@$(dev) kind exec tilt ci

lint: ## Run the formatter's check and every linter
	cargo fmt --all --check
	cargo clippy --workspace --locked --all-targets -- -D warnings
	hack/lint
