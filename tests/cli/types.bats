#!/usr/bin/env bats
# Type inference, against programs with known answers and against pahole.
# shellcheck disable=SC2154
load common
load types

# known_answers LEAST_PERCENT_NAMED COMPILER...: a different program at each level of optimisation.
known_answers() {
	need python3 "$2"
	local languages=(c c c++ c) linking=(fixed shared pie pie) all_right=0 all_wrong=0 all_unknown=0
	for level in 0 1 2 3; do
		run -0 "$TYPES/measure" "$TOOLS/accesses" "$BATS_TEST_NUMBER$level" 24 \
			"${languages[level]}" "${linking[level]}" "${@:2}" "-O$level"
		echo "$output"
		read_score
		((all_right += right, all_wrong += wrong, all_unknown += unknown, 1))
	done
	at_least "$all_right" 1000
	at_least $((100 * all_right / (all_right + all_wrong))) 99
	at_least $((100 * all_right / (all_right + all_unknown))) "$1"
}

@test "known answers: the default gcc" {
	need g++
	known_answers 98 gcc
}

@test "known answers: Debian's gcc for x86-64" {
	need x86_64-linux-gnu-g++
	known_answers 98 x86_64-linux-gnu-gcc
}

@test "known answers: gcc for arm64" {
	need aarch64-linux-gnu-g++
	known_answers 97 aarch64-linux-gnu-gcc
}

# clang does not describe what a unit only declares.
@test "known answers: clang for x86-64" {
	known_answers 88 clang --target=x86_64-linux-gnu
}

@test "known answers: clang for arm64" {
	need aarch64-linux-gnu-gcc
	known_answers 88 clang --target=aarch64-linux-gnu
}

@test "casts, unions, pieces and doubtful paths, optimised and not" {
	for compiler in x86_64-linux-gnu-gcc aarch64-linux-gnu-gcc; do
		for level in 0 2; do
			library cases "$compiler" "-O$level" "$TYPES/cases.c"
			all_right cases "$TYPES/cases.c" 11
		done
	done
}

@test "saved registers are not taken for clang's stack variables" {
	need aarch64-linux-gnu-gcc
	library cases clang --target=aarch64-linux-gnu -O2 "$TYPES/cases.c"
	"$TOOLS/accesses" list cases | grep large_frame >accesses
	run -1 grep -v stack-operation accesses
}

@test "DWARF 4 and 5, split, in type units, compressed and after LTO" {
	for flags in -gdwarf-4 '-gdwarf-4 -gsplit-dwarf' '-gdwarf-5 -gsplit-dwarf' \
		'-gdwarf-4 -fdebug-types-section -DTYPES_APART' '-gdwarf-5 -fdebug-types-section -DTYPES_APART' \
		-gz '-flto -DTYPES_APART'; do
		echo "$flags"
		# shellcheck disable=SC2086
		library cases gcc -O2 $flags "$TYPES/cases.c"
		all_right cases "$TYPES/cases.c" 11
	done
}

@test "C++: bases, references, templates, and a class that another unit defines" {
	library cases g++ -O2 "$TYPES/cases.cc" "$TYPES/elsewhere.cc"
	all_right cases "$TYPES/cases.cc" 7
	grep -F 'struct shop::Shelf<shop::Item>' accesses
	grep -F 'class shop::Item' accesses

	need dwz
	cp cases twin
	mv accesses before
	dwz -m "$PWD/common" cases twin
	readelf -S cases | grep gnu_debugaltlink
	"$TOOLS/accesses" list cases | diff before -
}

@test "Rust: references, slices and enums" {
	need rustc
	for level in 0 2; do
		HOME=$(getent passwd "$UID" | cut -d: -f6) rustc -g -C "opt-level=$level" -C panic=abort \
			-o cases "$TYPES/cases.rs"
		all_right cases "$TYPES/cases.rs" 7 '^[a-z]+(_[a-z]+)+$'
	done
	grep -F 'struct cases::Account' accesses
}

@test "layouts are pahole's" {
	need pahole python3
	"$TYPES/generate.py" 1 24 c >known.c
	for version in 4 5; do
		library program gcc -O1 "-gdwarf-$version" -D_Atomic= known.c "$TYPES/layouts.c"
		pahole program >listing
		"$TOOLS/accesses" layouts program >ours
		run -0 "$TYPES/compare-pahole.py" listing <ours
		at_least "$output" 10
	done
}

@test "a kernel, through --vmlinux: a small stand-in with per-CPU data, moved by KASLR" {
	need x86_64-linux-gnu-gcc
	x86_64-linux-gnu-gcc -O2 -g -mcmodel=kernel -fno-pic -no-pie -nostdlib -static -o vmlinux \
		-Wl,-e,0,-Ttext=0xffffffff81000000,--section-start=.data..percpu=0 "$TYPES/kernel.c"
	"$TOOLS/accesses" kernel vmlinux perf.data count_switch:1 current_priority:1 waiting_length:1
	run -0 perch report --vmlinux vmlinux --sort typeoff
	has "25.00%  struct queue +0x8 (switches)"
	has "25.00%  struct task* +0 (no field)"
	has "25.00%  struct task +0x70 (priority)"
	has "25.00%  struct queue +0 (length)"
	run -0 perch report --sort type
	has "100.00%  (no debug info)"
	has "give --vmlinux"
}

@test "damaged DWARF gives some answer, and no crash" {
	need python3
	library cases gcc -O2 "$TYPES/cases.c" "$TYPES/layouts.c"
	for seed in {1..15}; do
		"$TYPES/damage.py" "$seed" cases damaged
		run -0 "$TOOLS/accesses" list damaged
		has read_count
	done
}

# type_in FUNCTION: the distinct answers for its accesses off the stack.
type_in() {
	awk -F '\t' -v name="$1" '$2 == name && $5 != "stack" { print $7 }' accesses | sort -u
}

@test "a slot of the GOT is a pointer to its variable, and a jump table is named" {
	for compiler in x86_64-linux-gnu-gcc aarch64-linux-gnu-gcc; do
		library implicit "$compiler" -O2 "$TYPES/implicit.c"
		"$TOOLS/accesses" list implicit >accesses
		[[ $(type_in slot_of_struct) == 'struct settings*' ]]
		[[ $(type_in slot_of_pointer) == 'struct settings**' ]]
		[[ $(type_in slot_of_array) == 'struct settings*' ]]
		[[ $(type_in slot_of_hook) == 'void(**)(int)' ]]
		[[ $(type_in dispatch) == 'jump table entry' ]]
		[[ $(type_in from_string) == '?unnamed-global' ]]
	done
}

@test "callbacks that GCC inlines on a guess keep their types" {
	(($(gcc -dumpversion | cut -d . -f 1) >= 16)) || lacking "needs GCC 16 as gcc"
	library callbacks gcc -O2 "$TYPES/callbacks.c"
	"$TOOLS/accesses" list callbacks >accesses
	[[ $(type_in run_one | grep -v ^int | xargs) == 'struct job struct meter' ]]
	[[ $(type_in run_pair | grep -v ^int | xargs) == 'struct gauge struct meter struct pair_job' ]]
	[[ $(type_in cast_twice | xargs) == '?paths-disagree struct wide' ]]
	library callbacks gcc -O2 -fno-var-tracking-assignments "$TYPES/callbacks.c"
	"$TOOLS/accesses" list callbacks >accesses
	[[ $(awk -F '\t' '$2 == "run_by_hand" && $4 == "w" && $5 != "stack" { print $7 }' accesses) == '?'* ]]
}

@test "a literal and a slot share their rows with declared variables" {
	library implicit x86_64-linux-gnu-gcc -O2 "$TYPES/implicit.c"
	"$TOOLS/accesses" precise implicit perf.data double_literal:3 declared_double:2 \
		slot_of_struct:2 declared_pointer:2 float_literal:1
	run -0 perch report --sort type -q
	has "50.00%  double"
	has "40.00%  struct settings*"
	has "10.00%  float"
}

@test "in assembly, string routines touch char, and memcpy has no type" {
	for name in __strlen_wide __GI_strcmp stride memcpy; do
		printf '.type %s, @function\n%s: movdqu (%%rdi), %%xmm0\nret\n.size %s, . - %s\n' \
			"$name" "$name" "$name" "$name"
	done >routines.s
	library routines x86_64-linux-gnu-gcc -Wa,--gdwarf-5 routines.s
	"$TOOLS/accesses" list routines >accesses
	[[ $(type_in __strlen_wide) == char && $(type_in __GI_strcmp) == char ]]
	[[ $(type_in stride) == '?assembly' && $(type_in memcpy) == '?assembly' ]]
}
