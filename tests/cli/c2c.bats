#!/usr/bin/env bats
# The c2c commands on real recordings. c2c_known.bats has the known answers.
# Runs alone: its programs need the CPUs to themselves.
load common
load sharing

# For a test that needs a finding in ./program.
needs_two_cpus() {
	(($(nproc) > 1)) || skip 'needs two CPUs'
	build "$SOURCES/atomics.c" 2 program
}

# Checks the $output of a report.
has_finding() {
	if [[ $output != *SHARING* && ${output//$'\n'/ } =~ running\ during\ 1?[0-9]% ]]; then
		skip 'the machine is too busy to run two threads at once'
	fi
	has 'FALSE SHARING'
}

@test "a recording with no addresses cannot answer, and says what to record" {
	need_live
	perch record -q -N -e cpu-clock -- "$WORKLOADS/spe_spin" >/dev/null
	run -1 perch c2c report
	has "cannot show sharing; record with 'perch c2c record"
}

@test "a run too short for any address says so" {
	need_live
	perch c2c record -q -N --source timer --all-kernel -F 200 -- timeout 0.1 cat /dev/zero >/dev/null || true
	[[ -e perf.data ]] || skip 'needs the right to sample the kernel'
	run -1 perch c2c report
	has 'record a longer run'
}

@test "one step records and reports" {
	need_live
	needs_two_cpus
	run -0 perch c2c -N --source timer -- ./program 500
	has_finding
	has 'alignas(64) _Atomic long int credits;'
	run -3 perch c2c report --fail-above 1
	run -2 perch c2c report -d peer
	has 'only timer'
}

@test "one step keeps its JSON apart from the program's output, and passes on a failure" {
	need_live
	need jq
	needs_two_cpus
	run -7 --separate-stderr perch c2c -N --json -o other.data -- sh -c 'echo hello; ./program 100; exit 7'
	[[ $(jq -r '.lines | type' <<<"$output") == array && -s other.data && ! -e perf.data ]]
	# shellcheck disable=SC2154
	[[ $stderr == *hello* ]]
	run -2 perch c2c
	has 'perch c2c -- COMMAND'
}

@test "perf's recording of registers, through a pipe and without CPUs" {
	need perf
	need_live
	needs_two_cpus
	run -0 bash -c 'perf record -q -N -e cpu-clock --user-regs -o - -- ./program 500 | perch c2c report'
	has_finding
	has credits
}

@test "a stripped program has findings without names, and a missing one has none" {
	need_live
	needs_two_cpus
	strip program
	perch c2c record -q -N --source timer -- ./program 500
	run -0 perch c2c report
	has_finding
	has 'unknown type'
	has 'bytes apart'
	rm program
	run perch c2c report
	lacks SHARING
	matches 'decode'
}

@test "accesses that lose their address are listed by field" {
	need_live
	cat >chase.c <<-'END'
		#include "pair.h"
		struct node { struct node *next; };
		static void chase(struct node *node)
		{
			for (volatile long laps = 0; RUNNING; laps++)
				node = node->next->next->next->next;
			exit(!node);
		}
		int main(int argc, char **argv)
		{
			struct node *node = NEW_ALIGNED(struct node);
			node->next = node;
			RUN_PAIR(argv, chase, node, chase, node);
		}
	END
	build chase.c 2 chase
	# Without the one register that holds the pointer, nothing can give its address.
	perch record -q -N -e cpu-clock --user-regs=sp -- ./chase 200
	run -0 perch c2c report
	has 'among the addresses that are known'
	[[ $(grep -c 'struct node: next' <<<"$output") == 1 ]]
}

@test "the demo finds the bug, and measures the fix" {
	need_live
	(($(nproc) > 1)) || skip 'needs two CPUs'
	mkdir build
	ln -s "$BUILD/perch" build
	run -0 env CC="env ${CC:-cc}" "$ROOT/scripts/demo" build
	has 'struct ledger: cache-line 2'
	has_finding
	matches 'The fixed program runs at [0-9.]+ times the speed'
}

@test "arm64's outline atomics are named by their callers, on made-up timer samples" {
	need aarch64-linux-gnu-gcc aarch64-linux-gnu-objdump jq
	cat >outline.c <<-'END'
		struct ledger { char name[136]; _Atomic long debits; _Atomic int credits; };
		void debit(struct ledger *ledger) { for (;;) ledger->debits++; }
		void credit(struct ledger *ledger) { for (int old = 0;;) __atomic_compare_exchange_n(&ledger->credits, &old, 1, 0, 5, 5); }
		int main(void) {}
	END
	# after FUNCTION PATTERN: the address that follows the first such instruction.
	after() {
		aarch64-linux-gnu-objdump --disassemble="$1" outline |
			awk -F '[ :]+' "found { print \$2; exit } /\\t$2/ { found = 1 }"
	}
	for level in 0 2; do
		aarch64-linux-gnu-gcc -O$level -g -no-pie -moutline-atomics -o outline outline.c
		"$TOOLS/timer_make" outline perf.data \
			"$(after __aarch64_ldadd8_acq_rel ldadd),1=10000088,30=$(after debit 'bl\t')" \
			"$(after __aarch64_cas4_acq_rel cas),2=10000090,30=$(after credit 'bl\t')"
		run -0 jq -c '.lines[] | [.verdict, .fix.edits[].name, (.accesses[] | .field, .function, .line)]' \
			<(perch c2c report --json)
		has '["false-sharing","credits","debits","debit",2,"credits","credit",3]'
	done
}

@test "a struct that starts within a line, and read-only data beside true sharing" {
	need aarch64-linux-gnu-gcc
	cat >meter.c <<-'END'
		struct meter { char name[104]; volatile long step, total; };
		void add(struct meter *meter) { for (;;) { long step = meter->step; meter->total += step; } }
		int main(void) {}
	END
	aarch64-linux-gnu-gcc -O2 -g -no-pie -o meter meter.c
	start=$(nm meter | awk '$3 == "add" { print $1 }')
	# sampled INSTRUCTIONS METER: both threads stay that far into add().
	sampled() {
		local thread
		thread=$(printf '%x,0=%s' $((0x$start + 4 * $1)) "$2")
		"$TOOLS/timer_make" meter perf.data "$thread" "$thread"
		run -0 perch c2c report
		has 'TRUE SHARING'
	}
	sampled 1 10000020
	has 'struct meter, bytes 96-119'
	has "\`step\` is only read"
	sampled 2 10000000
	has 'struct meter, cache line 1'
	lacks 'only read'
}

@test "rows name the elements of a global array" {
	need_live
	need jq
	needs_two_cpus
	build "$SOURCES/slots.c" 2 program
	run -0 perch c2c -N --source timer -- ./program 500
	has_finding
	matches '\+0 +\[0\]\.count'
	matches '\+16 +\[1\]\.count'
	[[ $(perch c2c report --json | jq -c '[.lines[0].accesses[].index] | unique') == '[0,1]' ]]
}
