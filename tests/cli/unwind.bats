#!/usr/bin/env bats
# Unwinding saved stacks when reporting.
load common
load stacks

SOURCE=$ROOT/tests/workloads/stacks.c

# keep FILE COMMAND...
keep() {
	perch record -q -N -e cpu-clock --keep-stacks --call-graph dwarf,32768 -o "$1" -- "${@:2}"
}

# built_by COMPILER FLAGS...: every shape unwinds in such a build.
built_by() {
	need_live
	"$@" -D_GNU_SOURCE -pthread -o program "$SOURCE"
	keep perf.data ./program all 12
	fold perf.data
	check_shapes
}

# arm64_program FLAGS...: builds ./program, which samples itself.
arm64_program() {
	need aarch64-linux-gnu-gcc qemu-aarch64
	aarch64-linux-gnu-gcc -D_GNU_SOURCE -O2 -pthread -static -Wl,--wrap=mmap "$@" -o program \
		"$SOURCE" "$ROOT/tests/workloads/arm64/self_sample.c"
}

on_arm64() {
	qemu-aarch64 -cpu max,pauth-impdef=on ./program "$1" 20 >"$1.data"
	"$TOOLS/fold_stacks" "$1.data" >>folded
}

@test "cached rules and libdw's expressions agree with libunwind on thousands of stacks" {
	need_live
	need python3
	# An ordinary user's smaller buffers mean a lower rate, so it takes more rounds.
	local rounds=$((EUID ? 8 : 1)) whole=0
	while ((rounds-- && whole < 2000)); do
		keep perf.data sh -c "$STACKS all 25; python3 -c '
import json, re, time
while time.process_time() < 0.8:
    re.findall(r\"\d\d\", json.dumps(sorted(str(x / 7) for x in range(3000))))'"
		run -0 "$TOOLS/check_unwinder" perf.data
		has ", 0 differ"
		whole=$((whole + ${output%% *}))
	done
	at_least "$whole" 2000
}

@test "stacks that perf saved" {
	need_live
	need perf
	perf record -q -N -e cpu-clock -F 1000 -m 1024 --call-graph dwarf,32768 -- "$STACKS" all 20
	fold perf.data
	check_shapes
}

@test "gold, without PIE" {
	need ld.gold
	built_by cc -O2 -fuse-ld=gold -no-pie
}

@test "clang and lld, which gives stubs no rows" {
	need clang ld.lld
	built_by clang -O2 -fuse-ld=lld
}

@test "mold, unoptimised" {
	need mold
	built_by cc -O0 -fuse-ld=mold
}

@test "static, with no .eh_frame_hdr" {
	built_by cc -O2 -static -Wl,--no-eh-frame-hdr
	run -0 readelf -lW program
	lacks GNU_EH_FRAME
}

@test ".debug_frame, compressed in a separate debug file" {
	need_live
	cc -O2 -g -fno-asynchronous-unwind-tables -fomit-frame-pointer -D_GNU_SOURCE -pthread \
		-o program "$SOURCE"
	objcopy --only-keep-debug --compress-debug-sections program program.debug
	objcopy --strip-debug --add-gnu-debuglink=program.debug program
	keep perf.data ./program all 12
	fold perf.data
	check_shapes

	# Without the table there is no frame pointer either, and no guess.
	rm program.debug
	fold perf.data
	every ';leaf$' '^cut-'
}

@test "a stack ends, marked, at a binary that is gone" {
	need_live
	cp "$STACKS" program
	keep perf.data ./program spin 50
	rm program
	fold perf.data
	every ';program$' '^cut-binary;program$'
}

@test "arm64, with pointer authentication and nested signals" {
	arm64_program -mbranch-protection=standard
	for shape in spin big_frame huge_frame realigned signals stubs deep jit bare_jit odd_base; do
		on_arm64 $shape
	done
	check_shapes
}

@test "arm64 frame-pointer chains lose their signatures and gain a leaf's caller" {
	arm64_program -mbranch-protection=pac-ret+leaf+b-key
	FRAME_POINTERS=1 on_arm64 big_frame
	every ';leaf$' ';main;big_frame;spin;leaf$'
}

@test "a report's footer gives the share of cut stacks, and the cure" {
	need_live
	keep perf.data "$STACKS" huge_frame 100
	run -0 perch report --stdio
	matches '^# .*stacks stop short.*--call-graph dwarf,65528'
}
