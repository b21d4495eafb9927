"""Frames a second in Chromium while α is dragged from end to end, and what the drag sends."""

import argparse
import shutil
import statistics
import subprocess
import sys
import time

from playwright.sync_api import Error, Page, sync_playwright

# Each frame has another α, which is more than a hand asks for.
_SWEEP = """async (slider, frames) => {
  const scripts = [], began = performance.now();
  for (let at = 0; at < frames; at++) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    slider.value = -1 + Math.abs(at % 88 - 44) / 4;
    slider.dispatchEvent(new Event("input"));
    scripts.push(performance.now() - start);
  }
  return [1000 * frames / (performance.now() - began), scripts];
}"""


def _open(page: Page, url: str) -> None:
    for _ in range(60):
        try:
            page.goto(url)
            break
        except Error:  # the server is still starting
            time.sleep(1)
    page.locator(".st-key-whole-run .main-svg").first.wait_for(timeout=300_000)
    page.wait_for_timeout(2000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", help="in the workspace that $S3E_HOME names")
    parser.add_argument("--port", default="8599")
    args = parser.parse_args()
    command = [sys.executable, "-m", "s3e_core.cli", "--port", args.port, "--no-browser"]
    with subprocess.Popen(command) as server, sync_playwright() as playwright:
        try:
            path, sent = shutil.which("chromium"), []
            browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
            page = browser.new_page(viewport={"width": 1280, "height": 900})
            page.on("request", lambda request: sent.append(request.url))
            page.on("websocket", lambda ws: ws.on("framesent", lambda _: sent.append(ws.url)))
            for run in args.runs:
                _open(page, f"http://127.0.0.1:{args.port}/tune?run={run}")
                sent.clear()
                rate, scripts = page.get_by_role("slider").evaluate(_SWEEP, 440)
                print(
                    f"{run}: {rate:.0f} frames a second, {statistics.median(scripts):.1f} ms of "
                    f"script in the median frame, {len(sent)} messages to the server"
                )
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
