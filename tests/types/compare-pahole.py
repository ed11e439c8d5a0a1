#!/usr/bin/env python3
"""usage: accesses layouts PROGRAM | compare-pahole.py PAHOLE-OUTPUT

Checks each struct's size, and each member's offset, size and following hole, against pahole's.
Prints the differences, then the number of structs that were compared.
"""
import re
import sys

MEMBER = re.compile(r"\t(?:[^\t].*?)??(?:\(\*+(\w+)\).*|(\w*)(?:\[\d*\])*(?::(\d+))?)"
                    r"(?: __attribute__\S*)*; +/\* +(\d+)(?:: ?(\d+))? +(\d+) \*/")


def read_pahole(lines):
    """Gives, for each name, the layouts that have it."""
    layouts, name, members, size = {}, None, [], None
    for line in lines:
        line = re.sub(r" __attribute__\(\(.*\)\)(?=[ ;])", "", line)
        if found := re.match(r"(struct \w+) \{", line):
            name, members = found[1], []
        elif found := re.match(r"\t/\* size: (\d+)", line):
            size = int(found[1])
        elif found := re.match(r"\t/\* XXX (\d+) bytes? hole", line):
            members[-1][3] = None if members[-1][3] is None else int(found[1])
        elif line.startswith("}") and name:
            layouts.setdefault(name, []).append((size, members))
            name = None
        elif name and not line.startswith("\t\t") and (found := MEMBER.match(line)):
            function, plain, bits, offset, bit, length = found.groups()
            place = [int(offset) * 8 + int(bit), int(bits)] if bits else [int(offset), int(length)]
            members.append([function or plain, *place, None if bits else 0])
    return layouts


def agrees(ours, theirs):
    """pahole counts the holes beside bit-fields in storage units, and the last one as padding."""
    for index, (mine, other) in enumerate(zip(ours, theirs)):
        has_hole = index + 1 < len(theirs) and None not in (other[3], theirs[index + 1][3])
        if mine[:3] != other[:3] or (has_hole and mine[3] != other[3]):
            return False
    return len(ours) == len(theirs)


def main():
    with open(sys.argv[1], encoding="utf-8") as listing:
        layouts = read_pahole(listing)
    compared = differing = 0
    for row in sys.stdin:
        name, size, *fields = row.rstrip("\n").split("\t")
        ours = [[member, *map(int, numbers)] for member, *numbers in (f.split(":") for f in fields)]
        if name not in layouts:
            continue
        compared += 1
        if not any(int(size) == whole and agrees(ours, theirs) for whole, theirs in layouts[name]):
            differing += 1
            print(f"{name}: {size} {ours}\n  pahole: {layouts[name]}")
    print(compared)
    return differing > 0


if __name__ == "__main__":
    sys.exit(main())
