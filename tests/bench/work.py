"""Keeps CPython busy with calls, objects, sorting, JSON and regular expressions for argv[1] seconds."""
import collections
import json
import random
import re
import sys
import time


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


class Point:
    def __init__(self, x, y):
        self.x, self.y = x, y

    def distance(self, other):
        return (self.x - other.x) ** 2 + (self.y - other.y) ** 2


end = time.time() + float(sys.argv[1])
numbers = random.Random(1)
while time.time() < end:
    fib(20)
    points = [Point(numbers.random(), numbers.random()) for _ in range(3000)]
    origin = points[0]
    points.sort(key=origin.distance)
    text = json.dumps([{f"k{i}": str(point.x)} for i, point in enumerate(points)])
    json.loads(text)
    collections.Counter(re.findall(r"\d\d", text))
