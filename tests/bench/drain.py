"""Runs argv[1:] beside a receiver that greets Arm NN, selects its counters and only drains."""
import socket
import struct
import subprocess
import sys

listener = socket.socket(socket.AF_UNIX)
listener.bind(b"\0gatord_namespace".ljust(108, b"\0"))
listener.listen()
with subprocess.Popen(sys.argv[1:]):
    client, _ = listener.accept()
    client.recv(4096)
    client.send(struct.pack("<II", 0x10000, 0))
    client.recv(4096)
    client.send(struct.pack("<III5H", 0x40000, 14, 10000, 0, 1, 2, 3, 4))
    try:
        while client.recv(65536):
            pass
    except ConnectionResetError:
        pass
