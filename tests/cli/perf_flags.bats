#!/usr/bin/env bats
# perf's own lists of commands and of recording flags: perch has each, or says that it lacks it.
load common

# flags_of COMMAND...: those in the help of either perf.
flags_of() {
	for peer in perf perf-latest; do
		"$peer" "$@" -h 2>&1 </dev/null || true
	done | grep -oE '^ +(-[a-zA-Z](, | |$))?(--[a-z0-9-]+)?' | grep -oE -- '-[a-zA-Z0-9-]+' | sort -u
}

# knows COMMAND FLAG...: the flags after it end the parsing, whether it takes a value or not.
knows() {
	at_least $# 6
	for flag in "${@:2}"; do
		# shellcheck disable=SC2086
		[[ $(perch $1 "$flag" --end --end 2>&1) != *"unknown option '$flag'"* ]] || echo "$1 $flag"
	done
}

@test "no flag of perf's record, mem record, c2c record, stat or list is unknown" {
	need perf perf-latest
	mapfile -t record < <(flags_of record)
	mapfile -t mem < <(flags_of mem)
	mapfile -t stat < <(flags_of stat)
	mapfile -t list < <(flags_of list)
	{
		knows record "${record[@]}" --made-up
		knows 'mem record' "${record[@]}" "${mem[@]}" -U -K --ldlat
		knows 'c2c record' "${record[@]}" -l --ldlat
		knows stat "${stat[@]}"
		knows list "${list[@]}"
	} >unknown.txt
	[[ $(<unknown.txt) == 'record --made-up' ]] || fail "unknown: $(<unknown.txt)"
}

@test "every command of perf's works, or is refused and listed as absent" {
	need perf-latest
	read -ra names < <(perf-latest --list-cmds)
	at_least "${#names[@]}" 30
	for name in "${names[@]}"; do
		[[ $name != help && $name != version ]] || continue
		run perch "$name" -h
		((status)) || continue
		has "does not have perf's '$name'"
		sed -n '/^## Absent/,$p' "$ROOT/Documentation/from-perf.md" | grep -qF "\`$name\`" ||
			fail "from-perf.md lacks '$name'"
	done
}
