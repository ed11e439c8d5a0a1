load common
load names

# Up to 4,000 addresses, spread over the code of a file.
spread_over() {
	read -r size start < <(objdump -h "$1" | awk '$2 == ".text" { print $3, $4 }')
	seq $((0x$start)) $((0x$size / 4000 + 1)) $((0x$start + 0x$size - 1)) | xargs printf '%x\n'
}

# addr2line's answers, in the form of `symbolize raw-sources`.
by_addr2line() {
	sed 's/^/0x/' addresses | "$1" -a -f -i -e "$2" | awk '
		function flush(  i) {
			if (address == "") return
			for (i = 0; i < n; i++) address = address (i < n - 1 ? " " name[i] : "") " " place[i]
			print address
		}
		/^0x/ { flush(); address = $0; sub(/^0x0*/, "", address); sub(/^$/, "0", address); n = 0; next }
		{
			name[n] = $0; getline
			sub(/ \(discriminator.*/, ""); sub(/.*\//, ""); sub(/:\?$/, ":0")
			place[n++] = $0
		}
		END { flush() }'
}

# Where there is no line, tools differ in which file they name.
without_files_of_no_line() {
	sed 's/ [^ ]*:0\b/ ??:0/g'
}

# agrees ADDR2LINE FILE [REFERENCE]: perch on FILE says what the tool says of REFERENCE, or of FILE.
agrees() {
	spread_over "$2" >addresses
	"$TOOLS/symbolize" raw-sources "$(realpath "$2")" <addresses | without_files_of_no_line >ours
	by_addr2line "$1" "${3:-$2}" | without_files_of_no_line >theirs
	at_least "$(awk 'NF > 2' ours | wc -l)" 50
	diff ours theirs >differences || fail "$(head differences)"
}

# binutils 2.40 takes the wrong file for some rows of DWARF 5, and misses some of clang's inlined
# calls. LLVM's addr2line is the judge of those.

@test "lines and inlines from gcc are addr2line's" {
	need addr2line llvm-addr2line g++
	build program -gdwarf-4
	agrees addr2line program
	build program -gdwarf-3
	agrees addr2line program
	g++ -O2 -g -o program "$SOURCES/sorting.cc"
	agrees llvm-addr2line program
}

@test "lines and inlines from clang, which writes no .debug_aranges" {
	need llvm-addr2line clang++
	clang++ -O2 -g -ffunction-sections -Wl,--gc-sections -o program "$SOURCES/sorting.cc"
	agrees llvm-addr2line program
	run -0 "$TOOLS/symbolize" sources "$PWD/program" <addresses
	has ' shop::order::operator< sorting.cc:'
}

@test "lines, inlines and both kinds of name from rustc" {
	need llvm-addr2line rustc
	HOME=$REAL_HOME rustc -O -g -C symbol-mangling-version=v0 -o program "$SOURCES/sorting.rs"
	agrees llvm-addr2line program
	nm program | awk '/_R.*median|_ZN3std2rt19lang_start_internal|_R.*lang_start_internal/ { print $1 }' >addresses
	run -0 "$TOOLS/symbolize" symbols "$PWD/program" <addresses
	has ' <sorting::shop::Orders<u32>>::median'
	matches ' std::rt::lang_start_internal$'
}

@test "the C library's compressed debug file is found by build id" {
	need llvm-addr2line
	libc=$(realpath "$(gcc -print-file-name=libc.so.6)")
	id=$(build_id "$libc")
	[[ -e /usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug ]] || lacking "needs libc6-dbg"
	agrees llvm-addr2line "$libc"
}

@test "compressed sections, split DWARF and 64-bit DWARF give the same lines" {
	need llvm-addr2line
	build plain
	for method in zlib zlib-gnu zstd; do
		objcopy --compress-debug-sections=$method plain program
		agrees llvm-addr2line program plain
	done
	for flags in -gsplit-dwarf '-gsplit-dwarf -gdwarf-4' -gdwarf64; do
		# shellcheck disable=SC2086
		build program $flags
		agrees llvm-addr2line program plain
	done
}

@test "clang's split DWARF, and inlines across units from LTO" {
	need llvm-addr2line clang++ g++
	for version in 4 5; do
		clang++ -O2 -g -gdwarf-$version -gsplit-dwarf -ffunction-sections -o program "$SOURCES/sorting.cc"
		agrees llvm-addr2line program
	done
	g++ -O2 -g -flto -gz -o program "$SOURCES/sorting.cc"
	agrees llvm-addr2line program
}

@test "a compressed section with a wrong checksum gives no lines" {
	build program -gz=zlib
	spread_over program >addresses
	run -0 "$TOOLS/symbolize" sources "$PWD/program" <addresses
	has names.c:
	read -r offset size < <(readelf -SW program | sed 's/.*\] //' | awk '$1 == ".debug_info" { print $4, $5 }')
	printf '\0\0\0\0' | dd of=program bs=1 seek=$((0x$offset + 0x$size - 4)) conv=notrunc status=none
	run -0 "$TOOLS/symbolize" sources "$PWD/program" <addresses
	lacks names.c:
}

@test "DWARF that dwz moved to a shared file is found" {
	need llvm-addr2line dwz
	build plain
	for name in "$PWD/common.debug" common.debug; do
		cp plain program && cp plain twin
		dwz -m common.debug -M "$name" program twin
		agrees llvm-addr2line program plain
	done
	objcopy --compress-debug-sections=zlib program
	objcopy --compress-debug-sections=zlib common.debug
	agrees llvm-addr2line program plain
	rm common.debug
	run -0 "$TOOLS/symbolize" sources "$PWD/program" <addresses
	lacks innermost
}

@test "a module's DWARF is relocated" {
	need llvm-addr2line aarch64-linux-gnu-gcc
	for compiler in gcc aarch64-linux-gnu-gcc; do
		COMPILER=$compiler build module.ko -c -fno-reorder-functions
		spread_over module.ko >addresses
		"$TOOLS/symbolize" raw-sources "$PWD/module.ko" module <addresses >ours
		grep -q ' innermost names.c:' ours
		by_addr2line llvm-addr2line module.ko | diff - ours
	done
}

@test "--sort srcline and srcfile give perf's rows" {
	need_live
	need perf
	perf record -q -N -e cpu-clock:u -- "$WORKLOADS/names"
	table() { "$1" report --stdio -q -n --sort "$2" | grep 'names\.c' | tr -s ' ' | sed 's/ $//' | sort; }
	for key in srcline srcfile; do
		table perch $key >ours
		[[ -s ours ]]
		table perf $key | diff ours -
	done
}

@test "without DWARF, srcline is the symbol and an offset" {
	need_live
	build program -g0
	profile -- ./program
	report --sort srcline
	matches '% +rx\+[0-9]+$'
}
