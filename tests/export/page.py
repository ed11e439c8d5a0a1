"""Uses the pages that export.bats made, in one browser."""
import json
import re

from browser import Browser
from names import CALLER, FIELD, FORMULA, HOT, TYPE


def width(name):
    """As a share of the flame graph's."""
    boxes = browser.each(".box", "[e.textContent, e.offsetWidth / e.parentNode.offsetWidth]")
    return sum(share for text, share in boxes if text == name)


def matched():
    return float(re.search(r"([\d.]+)%", browser.text("#matched"))[1])


def check_numbers():
    assert abs(100 * width(HOT) - totals[HOT]) < 0.5
    assert browser.each("#functions tbody tr:first-child td")[:4:3] == [f"{hot['overhead']:.2f}%", HOT]
    browser.click("#functions th button", "With callees")
    shares = [float(text[:-1]) for text in browser.each("#functions td:nth-child(2)")]
    assert shares == sorted(shares, reverse=True) and shares[0] > 90


def check_zoom():
    assert 0.5 < width(CALLER) < 0.9 and width(FORMULA) > 0.1
    browser.click(".box", CALLER)
    assert width(CALLER) == 1 and width(FORMULA) == 0
    assert "main" in browser.each(".box.above") and CALLER in browser.text("#detail")
    browser.click(".box", "main")
    assert width(FORMULA) > 0.1
    browser.click(".box", FORMULA)
    assert width(HOT) == 0
    browser.click("#reset")
    assert width(HOT) > 0.5


def check_search():
    browser.press("/", *'=cmd("')
    assert browser.each(".box.match") == [FORMULA]
    assert abs(matched() - totals[FORMULA]) < 0.011
    browser.press("Escape", "/", *"^main$|onerror")
    assert set(browser.each(".box.match")) == {"main", HOT}
    assert abs(matched() - totals["main"]) < 0.011, "a match inside a match counts once"
    browser.press(*"nothing(")
    assert browser.text("#matched") == "no frame matches"
    browser.press("Escape")
    assert not browser.each(".box.match")
    browser.click("#functions td", "main")
    assert browser.each(".box.match") == ["main"]


def check_heat():
    assert browser.each("#types summary b")[0] == TYPE
    fields = dict(browser.each("#types .strip:not(.ruler) > span", "[e.textContent, +e.style.getPropertyValue('--heat')]"))
    assert fields[FIELD] > fields["second"] > 0


def check_themes():
    colours = set()
    for scheme in "light", "dark":
        browser.prefer(scheme)
        colours.add(browser.value("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2


def check_policy():
    browser.value("document.body.append(Object.assign(document.createElement('script'), { text: 'window.ran = 1' }))")
    assert browser.value("window.ran") is None
    assert "default-src 'none'" in browser.each("meta[http-equiv]", "e.content")[0]


with open("report.json") as file:
    rows = json.load(file)["tables"][0]["rows"]
totals = {row["keys"]["symbol"]: row["children"] for row in rows}
hot = next(row for row in rows if row["keys"]["symbol"] == HOT)

with Browser() as browser:
    browser.open("hostile.html")
    for check in check_numbers, check_zoom, check_search, check_heat, check_themes:
        check()
    assert not browser.each("img") and len(browser.each("script")) == 2
    assert not browser.troubles(), browser.troubles()
    check_policy()

    browser.open("contended.html")
    assert browser.each("#lines .badge") == ["False sharing"]
    assert browser.each("#lines .strip:not(.ruler)", "e.lastChild.style.left") == ["0%", "12.5%"]
    assert "perch record -g" in browser.text("#flame") and "Build the program with -g" in browser.text("#types")
    assert not browser.troubles(), browser.troubles()

    browser.open("unjudged.html")
    assert "could not be judged" in browser.text("#lines")
    assert "inconclusive" in browser.text("#answers") and "could not be judged" in browser.text("#answers")

    browser.open("events.html")
    assert "record" in browser.text("#lines .hint") and "not measured" in browser.text("#answers")
    before = browser.text("#answers")
    browser.value("document.getElementById('event').focus()")
    browser.press("p")
    assert "CPU-CLOCK" in before and "PAGE-FAULTS" in browser.text("#answers")
    assert not browser.troubles(), browser.troubles()

    browser.open("empty.html")
    assert "no samples" in browser.text("#answers")
    assert not browser.troubles(), browser.troubles()
