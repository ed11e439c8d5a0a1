#!/usr/bin/env bats
# What perch did on an arm64 kernel, in the guest that `make test-arm64` boots.
load ../cli/common

GUEST=$BUILD/arm64/guest

setup() {
	enter "$GUEST/out"
}

# share REGEX FILE: the sum of the first column in the lines that match.
share() {
	grep -E -- "$1" "$2" | awk '{ sum += $1 } END { print sum + 0 }'
}

@test "record -p samples cycles, and cpu-clock, in both threads" {
	grep -q "of event 'cycles" cycles.txt
	grep -q "of event 'cpu-clock" clock.txt
	for report in cycles.txt clock.txt; do
		[[ $(grep -cE 'subject +\[\.\] leaf' $report) == 2 ]]
		at_least "$(share '\[\.\] leaf' $report)" 60
	done
}

@test "stacks are whole under pointer authentication" {
	aarch64-linux-gnu-objdump -d --disassemble=middle "$GUEST/bin/subject" | grep -q paciasp
	for report in stacks.txt chains.txt raw.txt; do
		at_least "$(share 'work;outer;middle;leaf$' $report)" 95
	done
	at_least "$(share '^[0-9.% ]+_start;.*main;work;' stacks.txt)" 25
}

@test "mem record uses the timer, and typecln names the struct and its line" {
	grep -q timer memory.log
	at_least "$(share 'struct ledger: cache-line 2' memory.txt)" 70
	at_least "$(share 'debits' fields.txt)" 25
}

@test "this machine's build reports the same from those files" {
	while read -r name arguments; do
		# shellcheck disable=SC2086
		perch $arguments -f --symfs "$GUEST" </dev/null | diff "$name.txt" -
		[[ -s $name.txt ]]
	done <../reports
}
