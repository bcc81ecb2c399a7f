"""The top of a report as the README's picture: python -m benchmarks.screenshot REPORT.html [docs/report.png]"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

WIDTH = 1200


def main(report: str, image: str = "docs/report.png") -> None:
    with sync_playwright() as playwright:
        # Playwright's own Chromium serves if there is none on PATH.
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": WIDTH, "height": 800})
        page.goto(Path(report).resolve().as_uri())
        # Down to the end of the first plot of drops, or of the findings if there is none.
        box = page.locator("#findings, #drops > details:first-of-type").last.bounding_box()
        assert box, f"{report} shows no findings"
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": box["y"] + box["height"] + 10}
        page.screenshot(path=image, full_page=True, clip=clip)
    print(image)


if __name__ == "__main__":
    main(*sys.argv[1:])
