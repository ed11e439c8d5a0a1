#!/usr/bin/env python3
"""usage: perch annotate --data-type=TYPE --json | check-advice.py SOURCE >CHECK.c

Writes a program that compiles, and then exits with 0, only if the advised definition has the size,
alignment and offsets that perch says. The advice replaces the line "// TYPE" in
SOURCE and all that follows it.
"""
import json
import sys

advised = json.load(sys.stdin)["events"][0]["types"][0]
name, advice = advised["name"], advised["advice"]
with open(sys.argv[1], encoding="utf-8") as source:
    print(source.read().split(f"// {name}\n")[0])
print(advice["definition"])
print(f'_Static_assert(sizeof({name}) == {advice["size"]}, "size");')
print(f'_Static_assert(_Alignof({name}) == {advised["alignment"]}, "alignment");')
print("int main(void) {")
for field in advice["fields"]:
    if "bit_size" in field:
        print(f'{{ union {{ unsigned char b[sizeof({name})]; {name} s; }} u = {{ {{ 0 }} }};'
              f' u.s.{field["name"]} = 1;'
              f' if (u.b[{field["offset"]}] != 1 << {field["bit_offset"]}) return 1; }}')
    elif field["name"]:
        print(f'_Static_assert(__builtin_offsetof({name}, {field["name"]}) == {field["offset"]}, "offset");')
print("return 0; }")
sys.exit(sorted(f["declaration"] for f in advice["fields"]) != sorted(f["declaration"] for f in advised["fields"]))
