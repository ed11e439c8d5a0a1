"""A debuginfod server on the loopback interface: server.py DIRECTORY [silent].

Prints its port, then each path that it is asked for. A silent one never answers.
"""
import functools
import http.server
import sys
import time


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        print(self.path, flush=True)
        if sys.argv[2:] == ["silent"]:
            time.sleep(60)
        super().do_GET()

    def log_message(self, *arguments):
        pass


server = http.server.ThreadingHTTPServer(
    ("127.0.0.1", 0), functools.partial(Handler, directory=sys.argv[1])
)
print(server.server_port, flush=True)
server.serve_forever()
