# make             install missing tools, generate the default core, move a file through two of them
# make bitstream   build the image for BOARD, with the address NODE and the keys in SET
# make load        program BOARD with it; FLASH=1 makes it last
# make bitstreams  build the image for every board
# make test        run the tests
# make test-slow   run the tests that take minutes each, but for those with a word of SKIP in their name
# make formal      run the proofs, likewise
# make model       check the protocol's model at its larger budgets, and replay it on the Verilog
# make mutate      plant faults in the Verilog, and measure how many the tests catch and what they cover
# make soak        run random cores under every kind of fault, for a billion cycles between them
# make flood       pour ten million frames of junk into a core beside a healthy link
# make fuzz        fuzz each parser for FUZZ_SECONDS
# make lint        rustfmt, clippy, ruff and mypy
# make package     install the command from a git URL and from the crates' packages, and use it elsewhere
# make bench       measure the simulated core and the host against their goals
# make synth       route the 10g-ecp5 preset and the MAC with its PCS, and hold them to their goals
# make synth-link  the same for 10g-ecp5 with LLR and CBFC
# make synth-memory  and with remote memory, which takes 20 to 45 minutes a seed
# make synth-switch  and a switch of four 10G ports, which takes about 15
# make yardstick   route the 10g preset and LiteEth's UDP core in the same way
# make tools       only install what is missing
# make clean       remove what was built, but keep the tools

CARGO ?= cargo
CARGO_TARGET_DIR ?= target
export TTPGEN_TOOLS ?= $(CURDIR)/.tools
# Where Debian's programs go for a user who cannot install them.
export PATH := $(PATH):$(TTPGEN_TOOLS)/bin

TTPGEN := $(CARGO_TARGET_DIR)/release/ttpgen
# The file that `make` sends: any will do, and this one is sure to be there.
FILE ?= $(TTPGEN)
SEEDS ?= 3
BOARD ?= ecpix5
NODE ?= 1
FUZZ_SECONDS ?= 120
VENV := $(TTPGEN_TOOLS)/venv/bin
PYTHON_SOURCES := examples/litex verify/yardstick
PYTHON_TESTS := sim/tests examples/cocotb
CARGO_FUZZ := $(TTPGEN_TOOLS)/cargo/bin/cargo-fuzz
TEST := $(CARGO) test --locked --workspace

.PHONY: demo bitstream bitstreams load test test-slow test-tools formal model mutate soak flood fuzz lint package bench synth synth-link synth-memory synth-switch yardstick tools ttpgen compiler loader iproute clean
.NOTPARALLEL:

demo: tools
	$(TTPGEN) generate -o build/core
	$(TTPGEN) sim transfer "$(FILE)" -o build/received --loss 0.01 --seed 1
	cmp "$(FILE)" build/received
	@echo "The file arrived intact. The core is in build/core: start with its README.md."

bitstream: tools
	$(TTPGEN) build --board "$(BOARD)" --node "$(NODE)" $(foreach key,$(SET),--set "$(key)")

bitstreams: tools
	for board in $(basename $(notdir $(wildcard constraints/*.toml))); do \
		$(TTPGEN) build --board $$board || exit; \
	done

load: ttpgen loader
	$(TTPGEN) load --board "$(BOARD)" $(if $(filter-out 0,$(FLASH)),--flash)

test: test-tools
	$(TEST)

# The targets below it run the rest.
test-slow: test-tools loader
	$(TEST) --tests -- --ignored $(addprefix --skip ,proof:: larger_budgets long_run:: $(SKIP))

formal: test-tools
	scripts/install-provers
	$(TEST) --test proofs -- --ignored --nocapture $(addprefix --skip ,$(SKIP))

model: test-tools
	$(TEST) --test promises --test replay -- --include-ignored --nocapture

mutate: test-tools
	$(CARGO) run --locked --package ttpgen-mutate

soak flood: test-tools
	$(TEST) --test core -- --ignored --nocapture $@::long_run::

# The parsers are safe Rust, so they need no sanitizer, and with it no nightly compiler.
fuzz: ttpgen
	@test -x "$(CARGO_FUZZ)" || $(CARGO) install --locked --root "$(TTPGEN_TOOLS)/cargo" cargo-fuzz@0.13.2
	mkdir -p $(addprefix build/fuzz/,settings configuration board frames)
	cp constraints/*.toml build/fuzz/board
	$(TTPGEN) check --set memory.enabled=true | sed -n 's/^  \([a-z_.0-9]* = \)/\1/p' > build/fuzz/configuration/every_key
	for target in settings configuration board frames; do \
		"$(CARGO_FUZZ)" run --fuzz-dir verify/fuzz --features libfuzzer-sys --sanitizer none --debug-assertions $$target build/fuzz/$$target -- \
			-dict=verify/fuzz/words.txt -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 -print_final_stats=1 || exit; \
	done

# The tests use the debug build, so it also serves to look for the tools.
test-tools: compiler
	$(TEST) --no-run
	scripts/install-tools "$(CARGO_TARGET_DIR)/debug/ttpgen"
	scripts/install-test-tools

lint: compiler
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets --all-features -- -D warnings
	@test -x "$(VENV)/ruff" -a -x "$(VENV)/mypy" || scripts/install-from-pypi ruff==0.17.8 mypy==2.5.0
	"$(VENV)/ruff" format --no-cache --check $(PYTHON_SOURCES) $(PYTHON_TESTS)
	"$(VENV)/ruff" check --no-cache $(PYTHON_SOURCES) $(PYTHON_TESTS)
	"$(VENV)/mypy" --cache-dir /dev/null --disallow-untyped-defs --ignore-missing-imports $(PYTHON_SOURCES)

package: tools
	CARGO="$(CARGO)" scripts/check-install

bench: tools iproute
	$(TTPGEN) bench

synth: tools
	$(TTPGEN) synth --preset 10g-ecp5 --seeds $(SEEDS) --require-timing --max-luts 12000 -o build/synth
	$(TTPGEN) synth --set top=mac_pcs --seeds $(SEEDS) --require-timing -o build/synth-mac

synth-link: tools
	$(TTPGEN) synth --preset 10g-ecp5 --set link.llr=true --set link.cbfc=true --seeds $(SEEDS) --require-timing -o build/synth-link

synth-memory: tools
	$(TTPGEN) synth --preset 10g-ecp5 --set memory.enabled=true --seeds $(SEEDS) --require-timing -o build/synth-memory

synth-switch: tools
	$(TTPGEN) synth --preset 10g-ecp5 --set top=switch --seeds $(SEEDS) --require-timing -o build/synth-switch

yardstick: test-tools
	$(CARGO) run --locked --package ttpgen-yardstick -- "$(VENV)/python" $(SEEDS) build/yardstick

tools: ttpgen
	scripts/install-tools "$(TTPGEN)"

ttpgen: compiler
	$(CARGO) build --locked --release

compiler:
	@command -v g++ >/dev/null || scripts/install-packages g++

loader:
	@command -v openFPGALoader >/dev/null || scripts/install-packages openfpgaloader

iproute:
	@PATH="$$PATH:/usr/sbin:/sbin" command -v ip >/dev/null || scripts/install-packages iproute2

clean:
	$(CARGO) clean
	rm -rf build
