"""The one Chromium of the web tests, and the folder that it is served."""

import atexit
import functools
import json
import subprocess

from harness import HERE, ROOT, lasting_folder

TOOLS = ROOT / "hosts/three"


@functools.cache
def served():
    return lasting_folder()


@functools.cache
def browser():
    command = ["node", HERE / "in_chromium.js", TOOLS, served()]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(process.communicate)
    return process


def drive(body, given=None):
    """Runs JavaScript that has Playwright's `page`. An error that the page does not catch fails the test."""
    print(json.dumps({"body": body, "given": given}, default=str), file=browser().stdin, flush=True)
    answer = json.loads(browser().stdout.readline())
    if answer["errors"]:
        raise AssertionError("\n".join(answer["errors"]))
    return answer["result"]
