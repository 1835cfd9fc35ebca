run: build/bench
	vvp build/bench

build/bench: ttp.toml node.v asker.v adder.v bench.v
	ttpgen generate ttp.toml -o build/core
	iverilog -g2005 -s bench -o $@ build/core/rtl/*.v $(filter %.v,$^)
