"""usage: keys.py COMMAND [KEYS...]

Runs a browser on a pseudo-terminal of 80x24. Prints the seconds until its first screen, and then
for each KEYS, which may have Python's escapes, the seconds until the screen has stopped changing.
"""
import os
import select
import subprocess
import sys
import time

QUIET_SECONDS = 0.5


def settle(terminal, start):
    """A last row that ends in dots says that more is to come."""
    last, output = None, b""
    while select.select([terminal], [], [], QUIET_SECONDS if last else 30)[0]:
        output = os.read(terminal, 1 << 16)
        last = None if b"..." in output[-24:] else time.monotonic()
    return last - start


os.environ.update(TERM="xterm", LINES="24", COLUMNS="80")
terminal, other_end = os.openpty()
begun = time.monotonic()
browser = subprocess.Popen(sys.argv[1], shell=True, stdin=other_end, stdout=other_end, stderr=other_end)
print(f"{settle(terminal, begun):.4f}")
for keys in sys.argv[2:]:
    begun = time.monotonic()
    os.write(terminal, keys.encode().decode("unicode_escape").encode())
    print(f"{settle(terminal, begun):.4f}")
os.write(terminal, b"Q")
sys.exit(browser.wait())
