#!/usr/bin/env python3
"""usage: damage.py SEED ELF OUTPUT: copies ELF with a few bytes of its DWARF changed."""
import random
import re
import subprocess
import sys

random.seed(int(sys.argv[1]))
headers = subprocess.check_output(["readelf", "-SW", sys.argv[2]], text=True)
sections = re.findall(r"\.debug_(?:info|loclists|rnglists) +\w+ +\w+ (\w+) (\w+)", headers)
with open(sys.argv[2], "rb") as original:
    contents = bytearray(original.read())
for _ in range(40):
    offset, size = (int(number, 16) for number in random.choice(sections))
    at = offset + random.randrange(12, size)
    contents[at] = random.choice([0, 255, contents[at] ^ 1 << random.randrange(8), random.randrange(256)])
with open(sys.argv[3], "wb") as output:
    output.write(contents)
