"""Folds the output of `perf script -F comm,period,ip,sym,dso`, as FlameGraph's script does."""
import collections
import os
import re
import sys

totals = collections.Counter()
for sample in filter(str.strip, sys.stdin.read().split("\n\n")):
    head, *lines = sample.strip("\n").split("\n")
    comm, period = head.strip().rsplit(None, 1)
    frames = []
    for line in lines:
        symbol, dso = re.fullmatch(r"\s*[0-9a-f]+ (.*) \((.*)\)", line).groups()
        if symbol == "[unknown]":
            symbol = dso if dso.startswith("[") else f"[{os.path.basename(dso).removesuffix('.ko')}]"
        frames.append(symbol.replace(";", ":"))
    totals[";".join([comm.strip().replace(" ", "_"), *reversed(frames)])] += int(period)
for stack, period in totals.items():
    print(stack, period)
