load common
load names

# Leaves nothing but the bundle, in a folder that stands for another machine.
move_away() {
	mkdir elsewhere
	mv perf.data.bundle elsewhere
	find . -mindepth 1 -maxdepth 1 ! -name elsewhere -exec rm -r {} +
	enter elsewhere
}

@test "a bundle reports the same without the binary, its debug files or the cache" {
	need_live
	need dwz
	build program && cp program twin
	dwz -m common.debug -M "$PWD/common.debug" program twin
	objcopy --only-keep-debug program program.debug
	objcopy --strip-all --add-gnu-debuglink=program.debug program
	perch record -q -g -- ./program
	report --sort dso,sym,srcline
	has 'innermost (inlined)'
	expected=$output
	run -0 perch archive
	has "into 'perf.data.bundle'"
	[[ $(stat -c %a perf.data.bundle) == 600 ]]
	move_away
	report -i perf.data.bundle --sort dso,sym,srcline --symfs .
	[[ $output == "$expected" ]]
	[[ $(ls -A) == perf.data.bundle ]]
}

@test "a bundle holds what saved stacks need to be unwound" {
	need_live
	build program
	profile --call-graph dwarf --keep-stacks -- ./program
	perch archive -q
	move_away
	report -i perf.data.bundle --symfs . -g none
	matches '\[\.\] _start$'
}

@test "a bundle holds a JIT's map" {
	need_live
	need node
	profile -- sh -c "echo \$\$ >pid; exec node --perf-basic-prof '$SOURCES/hot.js'"
	perch archive -q -i perf.data
	rm "/tmp/perf-$(<pid).map"
	move_away
	report -i perf.data.bundle
	matches '\[JIT\] tid .*fibonacci'
}

@test "perf opens a bundle" {
	need_live
	need perf perf-latest
	profile -z -- "$WORKLOADS/names"
	perch archive -q perf.data -o packed
	for perf in perf perf-latest; do
		run -0 $perf report --stdio -i packed --no-demangle
		has_workload_names
	done
}

@test "packing a bundle again changes nothing" {
	need_live
	profile -- "$WORKLOADS/names"
	perch archive -q
	PERCH_THREADS=1 perch archive -q perf.data.bundle -o again
	cmp perf.data.bundle again
}

@test "archive names a binary that it cannot find" {
	need_live
	build program
	profile -N -- ./program
	rm program
	run -0 perch archive
	has "no names for program: cannot read '$PWD/program'"
}

@test "archive refuses what it cannot pack, and leaves nothing behind" {
	need_live
	profile -o - -- true >piped.data
	run -1 perch archive piped.data
	has "record with '-o FILE'"
	profile -- "$WORKLOADS/names"
	run -1 perch archive -o missing/bundle
	has "cannot create 'missing/bundle'"
	run -2 perch archive perf.data piped.data
	run -2 perch archive --unpack
	has 'give the bundle to -i'
	[[ $(echo *) == 'perf.data piped.data' ]]
}

@test "a bundle with a damaged index is refused" {
	need_live
	profile -- "$WORKLOADS/names"
	perch archive -q
	printf '\xff\xff\xff\xff' | dd of=perf.data.bundle bs=1 conv=notrunc status=none \
		seek=$(($(stat -c %s perf.data.bundle) - 12))
	run -1 perch report -i perf.data.bundle
	has 'is damaged'
}
