load common
load names

teardown() {
	[[ -z ${SERVER-} ]] || kill "$SERVER"
}

# names_of FILE SYMBOL...: what perch calls the addresses that `with-symbols` has for the symbols.
names_of() {
	for symbol in "${@:2}"; do address with-symbols "$symbol"; done |
		"$TOOLS/symbolize" symbols "$PWD/$1" | cut -d ' ' -f 2- | xargs
}

split_off_debug_file() {
	build with-symbols "$@"
	objcopy --only-keep-debug with-symbols program.debug
	strip -o program with-symbols
}

# stubs_agree FILE [OBJDUMP]: every stub that objdump names has that name.
stubs_agree() {
	"${2:-objdump}" -d "$1" | sed -n 's/^0*\([0-9a-f]*\) <\([a-zA-Z_][a-zA-Z_0-9]*\)[@$]plt>:$/\1 \2@plt/p' >expected
	at_least "$(wc -l <expected)" 3
	cut -d ' ' -f 1 expected | "$TOOLS/symbolize" symbols "$(realpath "$1")" | diff - expected
}

# serve [silent]: a debuginfod server for the folder `served`.
serve() {
	need python3
	mkdir -p served
	mkfifo requests
	python3 "$SOURCES/server.py" served "$@" >requests 3>&- &
	SERVER=$!
	exec {REQUESTS}<requests
	read -r -u "$REQUESTS" port
	export DEBUGINFOD_URLS=http://127.0.0.1:$port DEBUGINFOD_CACHE_PATH=$PWD/downloads no_proxy=127.0.0.1
}

requests() {
	while read -r -t 0.1 -u "$REQUESTS" request; do echo "$request"; done
}

@test "C functions called rx, h and i are not demangled" {
	need_live
	profile -- "$WORKLOADS/names"
	report
	has_workload_names
}

@test "every linker, with and without PIE, gives the same names" {
	need_live
	need ld.gold ld.lld ld.mold
	for linker in bfd gold lld mold; do
		for kind in -pie -no-pie; do
			build program -fuse-ld=$linker $kind
			profile -N -- ./program 0.03
			report
			has_workload_names
			stubs_agree program
		done
	done
}

@test "a static program has names, and its stubs are named for their targets" {
	need_live
	build program -static -Wl,--no-eh-frame-hdr
	profile -- ./program
	report
	has_workload_names
	objdump -d -j .plt program | awk '/jmp/ { sub(/:/, "", $1); print $1 }' >stubs
	run -0 "$TOOLS/symbolize" symbols "$PWD/program" <stubs
	matches 'strlen.*@plt$'
	lacks '.plt'
}

@test "stubs in .plt.sec and .plt.got, and in the C library, have names" {
	[[ $(uname -m) == x86_64 ]] || skip "needs an x86-64 compiler"
	build program -fcf-protection -Wl,-z,ibtplt
	readelf -S program | grep -q plt.sec
	stubs_agree program
	stubs_agree "$(gcc -print-file-name=libc.so.6)"
}

@test "arm64 stubs have names, also with BTI and pointer authentication" {
	need aarch64-linux-gnu-gcc
	for flags in -pie '-no-pie -Wl,-z,force-bti,-z,pac-plt'; do
		# shellcheck disable=SC2086
		COMPILER=aarch64-linux-gnu-gcc build program $flags 2>/dev/null
		stubs_agree program aarch64-linux-gnu-objdump
	done
}

@test "a file of the other byte order has names" {
	need aarch64-linux-gnu-gcc
	echo 'void first(void) {} void _start(void) {}' |
		aarch64-linux-gnu-gcc -mbig-endian -g -nostdlib -static -o with-symbols -x c -
	[[ $(names_of with-symbols first _start) == 'first _start' ]]
}

@test "a debug link is followed, and refused if the file is another build's" {
	for id in -Wl,--build-id -Wl,--build-id=none; do
		split_off_debug_file $id
		[[ $(names_of program rx) == '?' ]]
		objcopy --add-gnu-debuglink=program.debug program
		[[ $(names_of program rx h) == 'rx h' ]]
		mkdir -p .debug
		mv program.debug .debug
		[[ $(names_of program rx h) == 'rx h' ]]
		build .debug/program.debug $id -Drx=other
		[[ $(names_of program rx) == '?' ]]
	done
}

@test "MiniDebugInfo gives names" {
	split_off_debug_file
	strip --strip-debug program.debug
	xz program.debug
	objcopy --add-section .gnu_debugdata=program.debug.xz program
	[[ $(names_of program rx main) == 'rx main' ]]
}

@test "--symfs finds a binary, and its debug file by build id" {
	need_live
	split_off_debug_file
	profile -N -- ./program
	report
	matches "^# Unnamed.*program' is stripped"
	id=$(build_id program)
	mkdir -p "root$PWD" "root/usr/lib/debug/.build-id/${id:0:2}"
	mv program "root$PWD"
	mv program.debug "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	report
	matches "^# Unnamed.*cannot read '$PWD/program'.*--symfs"
	report --symfs root
	has_workload_names
}

@test "a binary rewritten in place is named from the cache, or not at all" {
	need_live
	build program
	profile -- ./program
	build other -Drx=wrong
	cat other >program
	report
	has_workload_names
	rm -r .debug
	report
	lacks wrong
	matches '^# Unnamed.*is not the build that was recorded'
}

@test "a binary with no build id keeps its names after a rebuild, also in an archive" {
	need_live
	build program -Wl,--build-id=none
	profile -- ./program
	build other -Wl,--build-id=none -Drx=renamed
	cat other >program
	profile -- ./program
	run -0 perch diff
	matches '\[\.\] rx$'
	matches '\[\.\] renamed$'
	perch archive -i perf.data.old -o packed.data
	rm -r .debug
	report -i packed.data
	has_workload_names
	report
	matches '\[\.\] renamed$'
	report -i perf.data.old
	lacks renamed
	matches '^# Unnamed.*is not the build that was recorded'
}

@test "two builds with no build id at one path keep their own names" {
	need_live
	build first -Wl,--build-id=none
	build second -Wl,--build-id=none -Drx=renamed
	profile -- sh -c 'cp first program; ./program 0.4; rm program; cp second program; ./program 0.4'
	report
	has_workload_names
	matches '\[\.\] renamed$'
	profile -- sh -c 'cp first program; ./program 1; cp second program; ./program 0.1'
	report
	matches '^# Unnamed: (9[0-9]|100)\..*is not the build that was recorded'
}

@test "a program that is overwritten before it is hashed does not get the later names" {
	need_live
	build first -Wl,--build-id=none
	build second -Wl,--build-id=none -Drx=renamed
	# while_stopped COMMAND [OPTIONS...]: the recorder sees nothing until the command has run.
	while_stopped() {
		profile "${@:2}" -- sh -c "kill -STOP \$PPID; cp first program; ./program 0.1; $1; kill -CONT \$PPID"
		report
	}
	for clock in '' --clockid=monotonic; do
		for copy in cp 'cp -p'; do
			while_stopped "$copy second program" $clock
			lacks renamed
			matches '^# Unnamed.*is not the build that was recorded'
		done
		while_stopped true $clock
		has_workload_names
	done
}

@test "--symfs says so if its file has another digest" {
	need_live
	build program -Wl,--build-id=none
	cp program unstripped
	strip program
	profile -N -- ./program
	report --symfs /
	lacks 'is not the recorded file'
	mv unstripped program
	report --symfs /
	has 'is not the recorded file'
	has_workload_names
}

@test "perf reads a recording that lists digests" {
	need_live
	need perf perf-latest
	build program -Wl,--build-id=none -Drx=renamed
	profile -- ./program
	for peer in perf perf-latest; do
		run -0 "$peer" report --stdio
		matches '\[\.\] renamed$'
	done
}

@test "a replaced binary with no build id is not used if only its inode was recorded" {
	need perf
	need_live
	build program -Wl,--build-id=none
	perf record -q -e cpu-clock:u -- ./program
	report
	has_workload_names
	build other -Wl,--build-id=none -Drx=wrong
	mv other program
	report
	lacks wrong
	matches '^# Unnamed.*is not the build that was recorded'
}

@test "a process in other mount and pid namespaces has names after its exit" {
	need_live
	unshare -mpf true 2>/dev/null || skip "needs the right to make namespaces"
	mkdir inside
	for id in sha1 none; do
		build names -Wl,--build-id=$id
		profile -- unshare -mpf sh -c "mount -t tmpfs none inside && mv names inside && inside/names 0.3"
		[[ ! -e inside/names ]]
		report
		has_workload_names
	done
}

@test "many large binaries keep their names under a low limit of open files" {
	need_live
	build program
	truncate -s 3M program
	for copy in {1..80}; do cp program "copy$copy"; done
	# shellcheck disable=SC2016
	profile -N -- sh -c 'for copy in copy*; do ./$copy 0.02; done'
	perch report -q -s dso,sym,srcline >unlimited
	at_least "$(grep -c 'names.c:' unlimited)" 80
	(ulimit -n 40 && PERCH_THREADS=2 perch report -q -s dso,sym,srcline) | diff unlimited -
}

@test "perf takes names from perch's cache" {
	need_live
	need perf
	build program
	profile -- ./program
	rm program
	run -0 perf report --stdio --no-demangle
	has_workload_names
}

@test "kernel, vdso, library and C++ names are perf's" {
	need_live
	need perf g++
	perf record -q -N -e cpu-clock -F 10000 -- g++ -O1 -c "$SOURCES/sorting.cc"
	table() { "$1" report --stdio -q -n --sort dso,sym | grep -v '^#\|0x\|plt\|^$' | tr -s ' ' | sed 's/ $//' | sort; }
	table perch >ours
	at_least "$(wc -l <ours)" 100
	table perf >theirs
	# Some builds of perf always print parameters.
	grep -q '(.*)' theirs && ! grep -q '::[a-z_]*$' theirs && skip "this perf prints parameters"
	at_least "$(comm -12 ours theirs | wc -l)" "$(($(wc -l <ours) * 99 / 100))"
}

@test "a BPF program has its name" {
	need_live
	"$WORKLOADS/bpf_loop" check || skip "needs the right to load BPF programs"
	run perch record -q -N -e cpu-clock -- timeout 0.3 "$WORKLOADS/bpf_loop"
	report --sort sym
	matches '\[k\] bpf_prog_[0-9a-f]+_countdown$'
}

@test "a vmlinux is moved by KASLR, and gives lines" {
	echo 'void _text(void) {} int counter; void schedule(void) { counter++; }' >kernel.c
	gcc -g -nostdlib -static -Wl,-e,_text -o with-symbols kernel.c
	moved() { printf '%x' $((0x$(address with-symbols "$1") + 0xffffffff9e000000)); }
	run -0 "$TOOLS/symbolize" symbols with-symbols kernel "$(moved _text)" <<<"$(moved schedule)"
	has ' schedule'
	run -0 "$TOOLS/symbolize" sources with-symbols kernel "$(moved _text)" <<<"$(moved schedule)"
	has ' kernel.c:1'
}

@test "a compressed module's code is laid out as the kernel does it" {
	need zstd
	cat >module.s <<-'END'
		.text
		.type first, %function
		first: .skip 20
		.section .init.text, "ax"
		.type setup, %function
		setup: .skip 100
		.section .text.unlikely, "ax"
		.balign 16
		.type seldom, %function
		seldom: .skip 8
	END
	as -o module.ko module.s
	xz -k module.ko && zstd -q module.ko && gzip -k module.ko
	for file in module.ko module.ko.{xz,zst,gz}; do
		run -0 "$TOOLS/symbolize" symbols "$PWD/$file" module <<<'13 14 20 28'
		[[ ${lines[*]} == '13 first 14 ? 20 seldom 28 ?' ]]
	done
}

@test "debuginfod is asked only about binaries with samples" {
	need_live
	echo 'int unused;' | gcc -shared -Wl,--build-id -s -o libidle.so -x c - -nostdlib
	split_off_debug_file -Wl,--no-as-needed "$PWD/libidle.so"
	profile -- ./program
	serve
	mkdir -p "served/buildid/$(build_id program)"
	mv program.debug "served/buildid/$(build_id program)/debuginfo"
	report
	has_workload_names
	run requests
	has "$(build_id program)"
	lacks "$(build_id libidle.so)"
}

@test "a silent debuginfod server is announced, and given up" {
	need_live
	split_off_debug_file
	profile -- ./program
	serve silent
	DEBUGINFOD_TIMEOUT=2 report
	has 'waiting for debuginfod'
	has 'will not be asked again'
	matches '^# Unnamed'
}

@test "JIT code keeps its names when a larger mapping covers it" {
	need_live
	profile -- "$WORKLOADS/jit" >printed
	mkdir tmp
	tail -n +2 printed >"tmp/perf-$(head -n 1 printed).map"
	report --symfs .
	matches '\[JIT\] tid .* before$'
	matches '\[JIT\] tid .* after$'
	run -1 grep 'JIT.*0x' <<<"$output"
}

@test "Node.js code is named from its map and from its jitdump" {
	need_live
	need node
	profile -- sh -c "echo \$\$ >pid; exec node --perf-basic-prof '$SOURCES/hot.js'"
	report
	rm "/tmp/perf-$(<pid).map"
	matches '\[JIT\] tid .*fibonacci'
	report
	matches '^# Unnamed.*perf-[0-9]+.map.* is missing'
	profile -k CLOCK_MONOTONIC -- node --perf-prof "$SOURCES/hot.js"
	report
	matches '\[JIT\] tid .*fibonacci'
}

@test "a large symbol table, in no order, with aliases and long names" {
	awk 'BEGIN {
		for (i = 0; i < 20000; i++) {
			n = i * 7919 % 20000
			name = sprintf("f%d_%0" (n % 100 ? 100 : 1200) "d", n, 0)
			printf ".text %d\n.globl %s, _%s\n_%s:\n%s: .zero 8\n", n % 50, name, name, name, name
			printf ".size %s, 8\n.size _%s, 8\n", name, name
		}
	}' >large.s
	gcc -shared -nostdlib -o large large.s
	nm large | awk '$3 ~ /^f/ { sub(/^0*/, "", $1); print $1, $3 }' >theirs
	[[ $(wc -l <theirs) == 20000 ]]
	cut -d' ' -f1 theirs | "$TOOLS/symbolize" symbols "$PWD/large" | cmp - theirs
}
