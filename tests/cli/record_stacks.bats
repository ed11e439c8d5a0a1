#!/usr/bin/env bats
# Recording stacks: -g, --call-graph and --keep-stacks.
# Runs alone: its programs need the CPUs to themselves.
load common
load stacks

# Each test gets a HOME of its own.
export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup}

setup() {
	enter "$BATS_TEST_TMPDIR"
	need_live
}

record() {
	perch record -e cpu-clock "$@"
}

# A folder that an ordinary user can reach, with perch and the workload in it.
as_nobody() {
	((EUID == 0)) || skip "needs root, to become another user"
	need setpriv
	(($(</proc/sys/kernel/perf_event_paranoid) <= 2)) || skip "ordinary users may not sample here"
	public=$(mktemp -d /tmp/perch-test.XXXXXX)
	cp "$BUILD/perch" "$STACKS" "$public"
	chown -R 65534 "$public"
	cd "$public" || return
	run -0 setpriv --reuid 65534 --regid 65534 --clear-groups env HOME="$public" bash -c "$1"
}

teardown() {
	[[ -z ${public-} ]] || rm -rf "$public"
	[[ -z ${target-} ]] || kill "$target"
}

@test "-g gives whole stacks without frame pointers, and marks those that it cannot finish" {
	run -0 record -g -- "$STACKS" all 25
	has "dwarf stacks"
	fold perf.data
	check_shapes
	every ';vdso;.*\[vdso\]' "$MAIN;vdso;"
	every ';in_thread;spin' '^whole;[^;]+;[^;]+;in_thread;spin'
}

@test "a handler on another stack is cut at the interrupted function" {
	record -q -g -- "$STACKS" other_stack 50
	fold perf.data
	every ';inner_handler;' '^cut-copy;[^;]+;[^;]+;inner_handler;'
}

@test "a large frame is whole even if most of its pages were never touched" {
	record -q -g -- "$STACKS" hollow_frame 600
	"$TOOLS/fold_stacks" perf.data | tail -100 >folded
	every ';hollow_frame;' "$MAIN;hollow_frame;"
}

@test "perf shows the stored chains, cut or not" {
	need perf
	record -q -g -- "$STACKS" all 15
	for perf in perf perf-latest; do
		command -v $perf >/dev/null || continue
		$perf script -F ip,sym --no-inline | awk 'NF { printf ";%s", $2; next } { print "" }' >folded
		every '^;leaf;spin;big_frame' ';big_frame;main;.*;_start$'
		every '^;leaf;spin;huge_frame' ';huge_frame$'
		every ';outer_handler;' ';outer_handler;.*;signals;main;'
		run -0 $perf report --stdio --no-inline
		matches '%.* big_frame'
	done
}

@test "the file is small, and holds none of the stack's memory" {
	record -q -g -o chains.data -- "$STACKS" big_frame 100
	record -q --keep-stacks -o kept.data -- "$STACKS" big_frame 100
	# The frame is filled with ones.
	grep -qaP '\x01{16}' kept.data
	run -1 grep -qaP '\x01{16}' chains.data
	(($(stat -c %s chains.data) * 50 < $(stat -c %s kept.data)))
}

@test "perf unwinds the stacks that --keep-stacks stores" {
	need perf
	run -0 record --keep-stacks -- "$STACKS" big_frame 50
	has kept
	perf script -F ip,sym --no-inline | awk 'NF { printf ";%s", $2; next } { print "" }' >folded
	every '^;leaf;' '^;leaf;spin;big_frame;main;'
}

@test "the registers that were asked for stay, and only they" {
	need perf
	[[ $(uname -m) == x86_64 ]] || skip "names x86 registers"
	record -q -g --user-regs=sp,ip -- "$STACKS" spin 50
	run -0 perf script -F ip,uregs -G
	matches '^ *([0-9a-f]+) +ABI:2 +SP:0x7[0-9a-f]+ +IP:0x\1 *$'
	lacks AX:
	record -q -g -- "$STACKS" spin 20
	run -0 perf evlist -v
	has CALLCHAIN
	lacks _USER
}

@test "-g means fp for whole CPUs" {
	((EUID == 0)) || skip "needs root"
	run -0 record -g -a -- true
	has "fp stacks"
	run -0 record --call-graph dwarf -a -- "$STACKS" big_frame 50
	has "dwarf stacks"
	fold perf.data
	mostly 50 ';big_frame;spin' "$MAIN;big_frame"
}

@test "fp chains, and their depth limit" {
	cc -O0 -fno-omit-frame-pointer -D_GNU_SOURCE -pthread -o program "$ROOT/tests/workloads/stacks.c"
	record -q --call-graph ' FP, 20,' -- ./program all 12
	fold perf.data
	every ';big_frame;spin;leaf' ';main;big_frame;spin;leaf'
	every ';descend;spin' '^cut-depth;'
}

@test "each event can have its own method" {
	run -0 perch record -e cpu-clock/call-graph=dwarf,stack-size=1024/ -e task-clock/call-graph=no/ \
		-- "$STACKS" big_frame 100
	has "1024 bytes"
	fold perf.data
	every ';leaf$' '^cut-copy;big_frame;spin;leaf$'
	grep -qx whole folded
}

@test "mistakes in the method" {
	run -2 record --call-graph dwraf -- true
	has "use dwarf[,SIZE], fp[,DEPTH] or lbr"
	run -2 record --call-graph dwarf,70000 -- true
	has "at most 65528"
	run -2 record --call-graph fp --keep-stacks -- true
	has "needs --call-graph dwarf"
	run -1 record --call-graph dwarf,65528 -m 8 -- true
	has "a larger -m"
	run -1 record --call-graph lbr -- true
	has "use --call-graph dwarf"
	[[ ! -e perf.data ]]
}

@test "attached to a program whose binary was deleted" {
	cp "$STACKS" program
	./program big_frame 20000 3>&- &
	target=$!
	until [[ $(readlink /proc/$target/exe) == */program ]]; do sleep 0.01; done
	rm program
	record -q -g -p $target -- sleep 0.4
	fold perf.data
	every ';leaf$' "$MAIN;big_frame;spin;leaf"
}

@test "a program in another mount namespace" {
	unshare -m true || skip "cannot make a mount namespace"
	mkdir inside
	record -q -g -- unshare -m sh -c \
		"mount -t tmpfs none inside && cp $STACKS inside && exec inside/stacks big_frame 400"
	fold perf.data
	every ';leaf$' "$MAIN;big_frame;spin;leaf"
}

@test "short-lived programs in another mount namespace" {
	unshare -m true || skip "cannot make a mount namespace"
	mkdir inside
	record -q -g -- unshare -m sh -c "mount -t tmpfs none inside && cp $STACKS inside &&
		for run in \$(seq 30); do inside/stacks big_frame 2; done; sleep 0.5"
	fold perf.data
	every ';leaf$' "$MAIN;big_frame;spin;leaf"
}

@test "a binary that is overwritten while its samples wait does not end the recording" {
	cp "$STACKS" program
	run -0 record -N -g -- sh -c './program all 3; : >program; sleep 0.3'
	has wrote
}

@test "an ordinary user loses nothing with every CPU busy and little locked memory" {
	# shellcheck disable=SC2016
	as_nobody 'ulimit -l 64; ./perch record -g -e cpu-clock -- sh -c \
		"for cpu in \$(seq $(nproc)); do ./stacks big_frame 400 & done; wait"'
	lacks lost
	fold perf.data
	every ';leaf$' "$MAIN;big_frame;spin;leaf"
}

@test "99% of CPython's stacks reach _start" {
	need python3
	# The interpreter itself, not a script that finds it.
	python=$(python3 -c 'import sys; print(sys.executable)')
	record -q -g -- "$python" -c '
import asyncio, decimal, json, re, time
while time.process_time() < 0.8:
    re.findall(r"\d\d", json.dumps(sorted(str(x / 7) for x in range(3000))))'
	fold perf.data
	mostly 99 ';' '^whole;(_start|python|ld-)'
}

@test "Rust" {
	command -v rustc >/dev/null || skip "needs rustc"
	echo '#[inline(never)] fn churn(n: u64) -> usize { (0..n).map(|x| x.to_string().len()).sum() }
	      fn main() { println!("{}", churn(std::hint::black_box(4_000_000))) }' >churn.rs
	rustc -O churn.rs
	record -q -g -- ./churn
	fold perf.data
	mostly 99 'churn::churn' '^whole;_start;.*;churn::main;churn::churn'
}

@test "Node.js, through generated code" {
	command -v node >/dev/null || skip "needs node"
	record -q -g -- node -e '
		function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }
		for (let i = 0; i < 12; i++) fib(30)'
	fold perf.data
	mostly 95 '\[jit\]' '^whole;'
}
