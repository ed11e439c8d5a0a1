"""Drives one headless Chromium over a pipe, with real mouse and key events.

usage: browser.py PAGE PNG [light|dark] [WIDTH HEIGHT]    takes a screenshot
"""
import base64
import json
import os
import pathlib
import select
import subprocess
import sys
import tempfile

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --hide-scrollbars --remote-debugging-pipe""".split()
PATIENCE = 60  # seconds for any one answer


class Browser:
    def __enter__(self):
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        flags = FLAGS + [f"--user-data-dir={self.folder.name}"] + ["--no-sandbox"] * (os.geteuid() == 0)
        # Chromium reads commands from descriptor 3, and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread, self.serial, self.session, self.events = b"", 0, None, []
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.resize(1280, 900)
        return self

    def __exit__(self, *error):
        self.process.terminate()
        self.process.wait()
        self.folder.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "Chromium is silent"
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, "Chromium has gone"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.serial += 1
        message = {"id": self.serial, "method": method, "params": params}
        if self.session:
            message["sessionId"] = self.session
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self.receive()).get("id") != self.serial:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path):
        self.url = pathlib.Path(path).resolve(strict=True).as_uri()
        self.events = []
        self.call("Page.navigate", url=self.url)
        while not self.seen("Page.loadEventFired") or self.value("location.href") != self.url:
            self.receive()

    def troubles(self):
        """Exceptions, breaches of the page's policy, dialogs, and requests for anything else."""
        requests = [event["request"]["url"] for event in self.seen("Network.requestWillBeSent")]
        return (self.seen("Runtime.exceptionThrown") + self.seen("Log.entryAdded") +
                self.seen("Page.javascriptDialogOpening") + [url for url in requests if url != self.url])

    def value(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def each(self, selector, expression="e.textContent"):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})")

    def text(self, selector):
        return "\n".join(self.each(selector, "e.innerText"))

    def click(self, selector, text=""):
        x, y = self.value(f"""(() => {{
            const e = [...document.querySelectorAll({json.dumps(selector)})]
                .find(e => e.textContent.startsWith({json.dumps(text)}));
            e.scrollIntoView({{ block: "center" }});
            const box = e.getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }})()""")
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, *keys):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=key if len(key) == 1 else "")
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def prefer(self, scheme):
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def screenshot(self, path):
        pathlib.Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


if __name__ == "__main__":
    with Browser() as browser:
        browser.prefer(sys.argv[3] if len(sys.argv) > 3 else "light")
        if len(sys.argv) > 5:
            browser.resize(int(sys.argv[4]), int(sys.argv[5]))
        browser.open(sys.argv[1])
        browser.screenshot(sys.argv[2])
        assert not browser.troubles(), browser.troubles()
