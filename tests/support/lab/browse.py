"""browse.py PAGE STEP...: opens a file in headless Chromium, and takes each step.

key:NAME  presses a key        type:TEXT  types       dark  prefers the dark scheme
shot:FILE saves a screenshot   anything else is JavaScript, whose value is printed
It fails if the page throws, opens an alert, or asks for any other file.
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

url = Path(sys.argv[1]).resolve().as_uri()
faults = []
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1180, "height": 760}, offline=True)
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url == url or faults.append(request.url))
    page.goto(url)
    for step in sys.argv[2:]:
        kind, _, value = step.partition(":")
        if kind == "key":
            page.keyboard.press(value)
        elif kind == "type":
            page.keyboard.type(value)
        elif kind == "dark":
            page.emulate_media(color_scheme="dark")
        elif kind == "shot":
            page.screenshot(path=value, full_page=True)
        else:
            print(page.evaluate(step))
    browser.close()
sys.exit(str(faults) if faults else 0)
