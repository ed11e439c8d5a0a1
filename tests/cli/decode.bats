#!/usr/bin/env bats
# The instruction decoders, against objdump.
load common

# agrees ARCH LEAST_ACCESSES OBJDUMP ARGUMENTS...
agrees() {
	need python3 "$3"
	"${@:3}" -w >listing
	run "$ROOT/tests/cli/compare-objdump.py" "$TOOLS/decode" "$1" <listing
	((status == 0)) || fail "$(tail -n 30 <<<"$output")"
	[[ $output =~ ([0-9]+)\ accesses ]]
	at_least "${BASH_REMATCH[1]}" "$2"
}

# random_words COUNT MASK VALUE: seeded arm64 instructions that have VALUE under MASK.
random_words() {
	python3 -c '
import random, struct, sys
count, mask, value = (int(word, 0) for word in sys.argv[1:])
random.seed(value)
for _ in range(count):
    sys.stdout.buffer.write(struct.pack("<I", random.getrandbits(32) & ~mask | value))' "$@"
}

libc_of() {
	need "$1-linux-gnu-gcc"
	libc=$("$1-linux-gnu-gcc" -print-file-name=libc.so.6)
}

@test "x86: the whole of libc" {
	libc_of x86_64
	agrees x86 10000 x86_64-linux-gnu-objdump -d -M intel "$libc"
}

@test "arm64: the whole of libc" {
	libc_of aarch64
	agrees arm64 10000 aarch64-linux-gnu-objdump -d "$libc"
}

@test "arm64: LSE atomics, exclusives, SVE and SME accesses, and any word" {
	need python3
	{
		random_words 4000 0x3f200c00 0x38200000
		random_words 4000 0x3f007c00 0x08007c00
		random_words 20000 0x9e000000 0x84000000
		random_words 2000 0xfe000010 0xe0000000
		random_words 10000 0xde000000 0x04000000
		random_words "${RANDOM_WORDS-40000}" 0 0
	} >words
	agrees arm64 25000 aarch64-linux-gnu-objdump -D -b binary -m aarch64 words
}
