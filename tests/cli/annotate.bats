#!/usr/bin/env bats
# annotate of source and instructions. Recordings are made up unless a test says "live".
load common
load types

SUBJECT=$ROOT/tests/annotate/subject.c

# build [COMPILER]: ./program from ./subject.c, which is copied unless the test has written it.
build() {
	[[ -e subject.c ]] || cp "$SUBJECT" .
	library program "${1-gcc}" -O2 -DLIBRARY -fno-semantic-interposition "$PWD/subject.c"
}

# sampled precise|timer FUNCTION:COUNT...
sampled() {
	"$TOOLS/accesses" "$1" "$PWD/program" perf.data "${@:2}"
}

# The cost and address of each instruction, from the text of either tool.
costs() {
	awk '$2 == ":" && $3 ~ /^[0-9a-f]+:$/ { print $1, $3 }'
}

json() {
	python3 -c 'import json, sys; doc = json.load(sys.stdin); print(eval(sys.argv[1]))' "$1"
}

@test "source, types, calls and globals stand beside the instructions" {
	for compiler in x86_64-linux-gnu-gcc aarch64-linux-gnu-gcc; do
		build "$compiler"
		sampled precise touch:1
		run -0 perch annotate touch
		matches '^ Percent \|.Source code & Disassembly of program for .* samples, percent: local period\)$'
		matches '^ +: 27 {21}pages\[i\].first = 1;$'
		matches ': 21 +page->second = 2;  // subject.c:21, inlined mark$'
		matches '# data-type: struct page \+0x1008 \(second\)$'
		matches ': (call|bl) +#?0x[0-9a-f]+ <note>$'
		matches ' <touch\+0x[0-9a-f]+>$'
		run -0 perch annotate touch --no-source --no-code-with-type
		lacks "first = 1"
		lacks data-type
	done
}

@test "addresses, bytes and targets are objdump's" {
	for arch in x86_64 aarch64; do
		need "$arch-linux-gnu-objdump"
		build "$arch-linux-gnu-gcc"
		sampled precise touch:1
		"$arch-linux-gnu-objdump" -w --disassemble=touch program | grep -P '^ +[0-9a-f]+:\t' | sed 's| *//.*||' >theirs
		perch annotate --no-source --no-code-with-type --asm-raw | grep -E '^ +[0-9.]+ :' | cut -c12- >ours
		at_least "$(grep -c '<' theirs)" 3
		diff <(awk '{ print $1, (/</ ? $NF : "") }' theirs) <(awk '{ print $1, (/</ ? $NF : "") }' ours)
		[[ $arch == aarch64 ]] ||
			diff <(cut -f2 theirs | tr -d ' ') <(grep -oP ': \K([0-9a-f]{2} )+' ours | tr -d ' ')
	done
}

@test "x86 mnemonics are objdump's" {
	need x86_64-linux-gnu-objdump
	cat >subject.c <<-'END'
		void odd(void)
		{
			asm("1: je 1b; jae 1b; jg 1b; seta (%rdi); cmovge %eax, %ebx; movzbl (%rdi), %eax;"
			    "movswq %ax, %rbx; movslq (%rdi), %rax; cltq; cqto; nopl (%rax); call *%rax;"
			    "jmp *8(%rax); movsd (%rdi), %xmm0; movq %xmm0, (%rdi); cvtsi2sdq (%rdi), %xmm0;"
			    "lock incl (%rdi)");
		}
	END
	build x86_64-linux-gnu-gcc
	sampled precise odd:1
	x86_64-linux-gnu-objdump --no-show-raw-insn --disassemble=odd program | grep -P '^ +[0-9a-f]+:\t' >theirs
	perch annotate --no-source --no-code-with-type | grep -E '^ +[0-9.]+ :' | cut -c12- >ours
	at_least "$(wc -l <ours)" 18
	diff <(sed 's/0x//g' theirs | tr -d ' \t') <(sed 's/0x//g' ours | tr -d ' ')
}

@test "a timer's cost goes on the instruction before, on both architectures" {
	for compiler in x86_64-linux-gnu-gcc aarch64-linux-gnu-gcc; do
		build "$compiler"
		sampled timer second_of:5
		run -0 perch annotate
		matches '^  100.00 : .*\(second\)$'
		has "before each interrupt"
		run -0 perch annotate --no-step-back
		matches '^    0.00 : .*\(second\)$'
		matches '^  100.00 : '
		lacks "before each interrupt"
	done
}

@test "live: page faults have perf's percentages, samples and periods" {
	need perf objdump gcc
	need_live
	gcc -O2 -g -o program "$SUBJECT"
	perch record -q -e page-faults:u -c 1 -- ./program
	for flag in --stdio --show-nr-samples --show-total-period --percent-type=local-hits; do
		perf annotate --stdio "$flag" touch | costs >theirs
		perch annotate "$flag" touch | costs >ours
		at_least "$(grep -cvE '^0(.00)? ' ours)" 2
		diff theirs ours
	done
	run -0 perch annotate --percent-type global-hits touch
	has "$(perch script -F ip | awk 'END { printf "%.2f", 100 * 100 / NR }') :"
	run -0 perch annotate -l touch
	matches '^ +(79|80)\.[0-9]+ subject.c:27$'
	matches '^ +(19|20)\.[0-9]+ subject.c:21$'
}

@test "live: each event has a column" {
	need gcc
	need_live
	gcc -O2 -g -o program "$SUBJECT"
	perch record -q -e page-faults/period=1/u,minor-faults/period=1/u -- ./program
	run -0 perch annotate -n touch
	matches '^ +100 +100 : .*\(second\)$'
}

@test "SPE samples stay on their instructions, as script has them" {
	build aarch64-linux-gnu-gcc
	"$TOOLS/spe_make" -n 3000 -o perf.data "$PWD/program"
	perch script -F ip,sym,symoff | grep -o 'touch+0x.*' | sort | uniq -c | awk '{ print $1 }' | sort -n >theirs
	perch annotate -n touch | costs | awk '$1 { print $1 }' | sort -n >ours
	at_least "$(wc -l <ours)" 5
	diff theirs ours
}

@test "functions come hottest first, and can be chosen" {
	build
	sampled precise second_of:90 touch:1
	run -0 perch annotate
	[[ $(grep -o '<.*>:$' <<<"$output" | xargs) == "<second_of>: <touch>:" ]]
	run -0 perch annotate --percent-limit 50 -d "other, program,"
	has "<second_of>:"
	lacks "<touch>:"
	run -0 perch annotate -s " touch "
	lacks "<second_of>:"
	run -0 perch annotate --percent-limit 100
	has "no function has 100% of the profile"
	run -1 perch annotate tuoch
	has "no samples in function 'tuoch'; did you mean 'touch'?"
	run -1 perch annotate -d other
	has "no samples in 'other'"
}

@test "JSON has the costs, jumps and types of the text" {
	need python3
	build
	sampled precise second_of:90 touch:1
	perch annotate --json >all.json
	run -0 json '[(l["costs"][0]["samples"], l["access"]["field"], l["line"]) for l in doc["functions"][0]["lines"] if "costs" in l]' <all.json
	has "[(90, 'second', 36)]"
	run -0 json '{f["lines"][l["target_index"]]["address"] == l["target"] for f in doc["functions"] for l in f["lines"] if "target_index" in l}' <all.json
	has "{True}"
	run -0 json 'doc["functions"]' < <(perch annotate --json --percent-limit 100)
	has "[]"
	diff all.json <(PERCH_THREADS=1 perch annotate --json)
}

@test "Intel syntax" {
	build x86_64-linux-gnu-gcc
	sampled precise second_of:1
	run -0 perch annotate -M Intel
	has "[rdi+0x1008]"
}

@test "names and source stay text" {
	need objcopy python3
	sed $'s|\\* 3;|* 3;\t/* \e[2J \xff */|; s|$|\r|' "$SUBJECT" >subject.c
	build
	name=$'</script>=cmd()"\e[31m'
	objcopy --redefine-sym "second_of=$name" program
	sampled precise "$name:1"
	run -0 perch annotate -l "$name"
	has '<</script>=cmd()"\x1b[31m>:'
	matches 'return page->second \* 3; {8}/\* \\x1b\[2J \\xff \*/$'
	lacks $'\e'
	lacks '\x0d'
	run -0 json 'doc["functions"][0]["name"]' < <(perch annotate --json)
	has '</script>=cmd()"\x1b[31m'
}

@test "a source that is newer, moved, short, huge or no file is said to be" {
	build
	sampled precise second_of:1
	run -0 perch annotate
	lacks "source '"
	touch -d '1 hour' subject.c
	run -0 perch annotate
	has "subject.c' is newer than the binary"
	mkdir moved && mv subject.c moved
	run -0 perch annotate
	has "subject.c' is missing"
	has "// subject.c:36"
	run -0 perch annotate --prefix moved --prefix-strip 99
	has "return page->second * 3;"
	echo short >subject.c
	run -0 perch annotate
	has "// subject.c:36"
	truncate -s 65M subject.c
	run -0 perch annotate
	has "is over 64 MiB"
	rm subject.c && mkfifo subject.c
	run -0 timeout 20 perch annotate
	has "is not a regular file"
}

@test "a stripped function is named by its offset, and a lost file is an error" {
	need strip
	build
	sampled precise second_of:1
	strip -N second_of program
	objcopy -R .dynsym program 2>/dev/null
	run -0 perch annotate
	matches '<0x[0-9a-f]+>:$'
	run -0 perch annotate "$(grep -oP '<\K0x[0-9a-f]+(?=>:$)' <<<"$output")"
	matches '^  100.00 : '
	rm program
	run -1 perch annotate
	has "cannot annotate 100.00% of the profile, in 'program'"
}

@test "options that cannot apply are refused" {
	for flags in "-M motorola" "--percent-type x" "--data-type -l" --skip-empty "--json -n" \
		"-n --show-total-period" "--prefix-strip 1" --group; do
		# shellcheck disable=SC2086
		run -2 perch annotate $flags
	done
}
