#!/usr/bin/env python3
"""usage: accesses PROGRAM | score.py SOURCE

Compares every access on a line of SOURCE that has a "// =FIELD LINK..." comment with that comment.
A FIELD of "?" means that no answer can be known. Prints the misses, then "RIGHT WRONG UNKNOWN".
Traffic to scalars on the stack, to literals and to the linker's tables is the compiler's own, and is not counted.
"""
import re
import sys


def names_field(answer, expected):
    """Either may lack the other's outer members: p->part.x is also part->x."""
    outer, _, last = answer.rpartition(".")
    for name in last.split("|"):
        given, wanted = (outer.split(".") if outer else []) + [name], expected.split(".")
        if all(a == b for a, b in zip(reversed(given), reversed(wanted))):
            return True
    return False


def verdict(expected, mode, storage, type_name, field):
    if type_name in ("?stack-operation", "?linker-table") or storage == "constant" or (storage == "stack" and not field):
        return None
    if expected == ["?"]:
        return "right" if type_name.startswith("?") else "wrong"
    if type_name.startswith("?"):
        return "unknown"
    allowed = expected[:1] if "w" in mode and storage != "stack" else expected
    if not field:
        # A global pointer has no field, but its name holds that of the struct in its type.
        pointee = re.match(r"struct (\w+)\*", type_name)
        is_right = pointee and any(name.endswith("_" + pointee[1]) for name in allowed)
    else:
        is_right = any(names_field(field, name) for name in allowed + ["held"] * (storage == "stack"))
    return "right" if is_right else "wrong"


def main():
    with open(sys.argv[1], encoding="utf-8") as source:
        lines = [""] + source.read().split("\n")
    counts = {"right": 0, "wrong": 0, "unknown": 0}
    for row in sys.stdin:
        address, _, number, mode, storage, _, type_name, _, field = row.rstrip("\n").split("\t")
        line = lines[int(number)] if int(number) < len(lines) else ""
        if line == "}":  # where compilers often put a function's last instruction
            line = lines[int(number) - 1]
        found = "// =" in line and verdict(line.split("// =")[1].split(), mode, storage, type_name, field)
        if found:
            counts[found] += 1
        if found in ("wrong", "unknown"):
            print(f"{found}: {address} {mode} {type_name} ({field}) at {number}: {line.strip()}")
    print(*counts.values())


if __name__ == "__main__":
    main()
