"""Reads a Trace Event file as a viewer does, and fails unless every thread's slices nest.

Prints folded stacks of the slices, spans included, with the nanoseconds that each is innermost.
"""
import collections
import decimal
import json
import sys

threads = collections.defaultdict(list)
for event in json.load(sys.stdin, parse_float=decimal.Decimal)["traceEvents"]:
    if event["ph"] in "BEX":
        threads[event["pid"], event["tid"]].append(event)

totals = collections.Counter()
for events in threads.values():
    stack, now = [], 0

    def advance(time):
        global now
        assert time >= now, f"time goes back to {time}"
        if stack:
            totals[";".join(name for name, _ in stack)] += int((time - now) * 1000)
        now = time

    def leave_spans(time):
        while stack and stack[-1][1] is not None and stack[-1][1] <= time:
            advance(stack[-1][1])
            stack.pop()
        assert all(end is None or end > time for _, end in stack), f"a slice outlasts its span at {time}"

    for event in events:
        leave_spans(event["ts"])
        advance(event["ts"])
        if event["ph"] == "E":
            assert stack.pop()[1] is None, f"nothing to end at {now}"
        else:
            assert event["ph"] == "B" or all(end for _, end in stack), f"a span under a sample at {now}"
            stack.append((event["name"], now + event["dur"] if event["ph"] == "X" else None))
    leave_spans(decimal.Decimal("Infinity"))
    assert not stack, "a slice never ends"
for stack, time in totals.items():
    if time:
        print(stack, time)
