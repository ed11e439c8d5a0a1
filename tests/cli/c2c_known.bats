#!/usr/bin/env bats
# Known answers from the timer, in runs that are as short as they can be. `make check-sharing`
# repeats each at full length.
# Runs alone: its programs need the CPUs to themselves.
load common
load sharing

setup() {
	enter "$BATS_TEST_TMPDIR"
	need jq
	need_live
	(($(nproc) > 1)) || skip 'needs two CPUs'
}

# finds PROGRAM EXPECTED: a run may be too short to find it all, but its verdict must be right.
finds() {
	for milliseconds in 200 1500 4000; do
		observe "$1" $milliseconds
		is_right "$1" "$2" && return
		[[ $(answer "$1") == @(silent|"${2%% *}"*) ]] || break
		# Two idle CPUs give 8 samples a millisecond, and a sleeping mutex half of that.
		if ((milliseconds > 200)) &&
			jq -e ".evidence | .samples < 3 * $milliseconds or .concurrent_percent < 10" "$1.json"; then
			skip 'the machine is too busy to run two threads at once'
		fi
	done
	perch c2c report -i "$1.data"
	fail "$1: expected '$2', got '$(answer "$1")'"
}

is_silent() {
	observe "$1" "$2"
	[[ $(answer "$1") == silent ]] || fail "$1: $(perch c2c report -i "$1.data")"
}

# found SOURCE FIX: optimised and not; for false sharing, the printed fix must end it.
found() {
	for level in 0 2; do
		build "$SOURCES/$1" $level O$level
		finds O$level "$(expected "$SOURCES/$1" $level)"
	done
	[[ $(jq -r '.lines[0].fix.kind' O2.json) == "$2" ]] || fail "$(jq .lines[0].fix O2.json)"
	(($(perch c2c report -i O2.data | wc -L) <= 80))
	[[ $2 != shard ]] || return 0
	apply_fix "$SOURCES/$1" O2 "fixed.${1##*.}"
	build "fixed.${1##*.}" 2 fixed
	is_silent fixed 200
}

# silent SOURCE MILLISECONDS
silent() {
	for level in 0 2; do
		build "$SOURCES/$1" $level O$level
		is_silent O$level "${2-300}"
	done
}

# first FILTER EXPECTED: a fact about the optimised program's worst finding.
first() {
	local got
	got=$(jq -c ".lines[0] | $1" O2.json)
	[[ $got == "$2" ]] || fail "$1: expected $2, got $got"
}

@test "neighbouring atomics" {
	found atomics.c separate-fields
	first '[.accesses[] | [.type, .offset, .size, .kind, .function, .line]]' \
		'[["struct ledger",136,8,"atomic","debit",14],["struct ledger",144,8,"atomic","credit",20]]'
	first '[.object.kind, (.shared.cpus | length)]' '["heap",2]'
	run -3 perch c2c report -i O2.data --fail-above 1
	has 'struct ledger, cache line 2'
	PERCH_THREADS=5 perch c2c report --json -i O2.data | diff O2.json -
}

@test "plain counters" { found counters.c separate-fields; }
@test "plain stores" { found stores.c separate-fields; }
@test "one reader and one writer" { found reader_writer.c separate-fields; }
@test "a rare writer beside a hot reader" { found rare_writer.c separate-fields; }
@test "one hot line among much other work" { found among_work.c separate-fields; }
@test "slots of an array of numbers" { found scalar_slots.c pad-elements; }
@test "neighbouring globals" { found globals.c align-globals; }
@test "neighbouring heap objects" { found heap_objects.c align-objects; }

@test "slots of an array of structs" {
	found slots.c pad-elements
	first '[.accesses[].object[]]' '["global","slots",0,"global","slots",16]'
}

@test "two processes on shared memory" {
	found processes.c separate-fields
	first '[.object.kind, ([.accesses[].pid] | unique | length)]' '["shared memory",2]'
}

@test "64 lines that each cost little are one finding" {
	found many_lines.c separate-fields
	first '.line_count > 1' true
}

@test "true sharing: one counter" { found one_counter.c shard; }
@test "true sharing: a spin lock" { found spin_lock.c shard; }
@test "true sharing: a pthread mutex" { found mutex.c shard; }

@test "C++" {
	need g++
	found queue.cc separate-fields
	first '[.accesses[].file | sub(".*/"; "")] | unique' '["queue.cc"]'
	found workers.cc pad-elements
	found references.cc shard
}

# written SOURCE: a program of the test's own, from standard input.
written() {
	cat >"$1"
	build "$1" 2 O2
}

@test "interleaved numbers need blocks, and not padding" {
	written interleaved.c <<-'END'
		#include "pair.h"
		alignas(64) volatile int counts[16];
		static void count(volatile int *first)
		{
			for (unsigned int i = 0; RUNNING; i += 2)
				first[i % 16]++;
		}
		int main(int argc, char **argv) { RUN_PAIR(argv, count, counts, count, counts + 1); }
	END
	finds O2 'false-sharing counts'
	first '.fix.advice | startswith("give each thread whole lines of")' true
}

@test "C++: elements of the standard library's types are wrapped" {
	need g++
	written atomics.cc <<-'END'
		#include "pair.h"
		#include <atomic>
		template <int slot> void count(std::atomic<long> *counts) { while (RUNNING) counts[slot]++; }
		int main(int argc, char **argv)
		{
			auto *counts = NEW_ALIGNED(std::atomic<long>);
			RUN_PAIR(argv, count<0>, counts, count<1>, counts);
		}
	END
	finds O2 false-sharing
	first '[.fix.kind, (.accesses[].type | contains("atomic<long"))]' '["pad-elements",true,true]'

	written pairs.cc <<-'END'
		#include "pair.h"
		#include <utility>
		typedef std::pair<volatile long, long> slot;
		static void count(slot *own) { while (RUNNING) own->first = own->first + 1; }
		int main(int argc, char **argv)
		{
			slot *slots = NEW_ALIGNED(slot);
			RUN_PAIR(argv, count, slots, count, slots + 1);
		}
	END
	finds O2 'false-sharing first'
	first '.fix | [.kind, .edits, (.caveat | startswith("Wrap"))]' '["pad-elements",[],true]'
}

@test "Rust" {
	need rustc
	found traffic.rs separate-fields
	found tickets.rs shard
}

@test "silent: read-only data" { silent read_only.c; }
@test "silent: turns, asleep in between" { silent sleeping_turns.c; }
@test "silent: turns of a tenth of a millisecond, awake" { silent busy_turns.c 1000; }
@test "silent: buffers that are swapped" { silent swapped_buffers.c; }
@test "silent: malloc reuses an address" { silent malloc_reuse.c; }
@test "silent: a hot atomic beside a field that is seldom written" { silent seldom_written.c; }
@test "silent: a forked child's private copy" { silent forked_copy.c; }
@test "silent: one thread that migrates" { silent migrating.c; }

@test "silent: threads on one CPU" {
	silent one_cpu.c
	run -0 perch c2c report -i O2.data
	has 'seldom ran at once'
}
