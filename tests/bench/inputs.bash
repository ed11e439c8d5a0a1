# Recordings that several benchmarks share. perf makes them, so that neither tool is at home.

# by_perf FILE OPTIONS... -- COMMAND...
by_perf() {
	recording "$1" "$PERF" record -q -e cpu-clock -o "$@"
}

# Two of a shell command at once.
twice() {
	echo "$1 & $1; wait"
}

input_tiny() {
	by_perf tiny.data -- "$PYTHON" "$BENCH_DIR/work.py" 0.1
}

# 3 million samples.
input_flat() {
	by_perf flat.data -F 50000 -m 8M -- sh -c "$(twice "$PYTHON $BENCH_DIR/work.py 31")"
}

# 410,000 frame-pointer chains.
input_gxx_fp() {
	by_perf gxx-fp.data -F 20000 -g -- sh -c \
		"$(twice "timeout 10.5 sh -c 'while :; do g++ -O2 -c $BENCH_DIR/heavy.cc -o /dev/null; done'")"
}

# 49,000 raw stacks.
input_python_dwarf() {
	by_perf python-dwarf.data --call-graph dwarf -m 16M -- "$PYTHON" "$BENCH_DIR/work.py" 12.2
}

# 30,000 samples with registers.
input_python_regs() {
	by_perf python-regs.data --user-regs -- "$PYTHON" "$BENCH_DIR/work.py" 7.5
}
