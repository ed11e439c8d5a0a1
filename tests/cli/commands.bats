load common

@test "an unknown command gets a suggestion and status 2" {
	run -2 perch repotr
	has "did you mean 'report'"
}

@test "a command of perf's that perch lacks says so" {
	run -2 perch kmem
	has "does not have perf's 'kmem'"
}

@test "an unknown option gets a suggestion and status 2" {
	run -2 perch report --srot sym
	has "did you mean '--sort'"
	run -2 perch report --branch-history
	has "does not have this option"
	run -2 perch report stray
	has "unexpected argument 'stray'"
	run -2 perch script -i a -i b
	has "several recordings"
}

@test "every command prints its options" {
	run -0 perch -h
	mapfile -t commands < <(sed -n 's/^  \([a-z0-9]\+\( [a-z]\+\)\?\)  .*/\1/p' <<<"$output")
	at_least "${#commands[@]}" 10
	for command in "${commands[@]}"; do
		# shellcheck disable=SC2086
		run -0 perch $command -h
		has "usage: perch $command"
	done
	run -0 perch help report
	has "--sort KEYS"
}

@test "output that cannot be written is an error" {
	run -1 bash -c 'perch --version >/dev/full'
	has "cannot write the output"
}

@test "plain make names what is missing and installs nothing" {
	run ! make -C "$ROOT" BUILD="$PWD/build" LINUX_SRC="$PWD/none"
	has "missing: libperf's source"
	has "make setup"
	[[ ! -e none ]]
}

@test "plain make refuses a compiler before GCC 16" {
	run ! make -C "$ROOT" BUILD="$PWD/build" CC='cc -U__GNUC__ -D__GNUC__=15'
	has "missing: GCC 16 or later"
}

@test "perf's options before the command work, or say that they are absent" {
	[[ $(perch -v) == "$(perch --no-pager version)" ]]
	run -0 perch help -a
	[[ $output == *'c2c report'* ]]
	for option in --paginate --buildid-dir=cache -vv; do
		run -2 perch "$option" report
		[[ $output == "perch: perch does not have perf's option '${option%=*}'"* ]]
	done
	run -2 perch -i perf.data report
	[[ $output == *"the command comes before '-i'"* ]]
	run -2 perch version --build-options
}
