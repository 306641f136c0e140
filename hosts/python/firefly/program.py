"""Runs the `firefly` program, and puts what it says into Python's terms."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ._library import FireflyError
from ._options import OPTIONS

VALUES = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?!\w)|(?:all|keep|gpu|cpu|height|models|surface|shadow)\b"
PHRASES = {
    "use firefly light, with": "leave out moving=True, and use",
    "and firefly score are": "are",
    "; firefly score gives its energy for a goal": "",
    "or -o before an output": "or give it as output=",
    "put --match before a photo to match": "give a photo as match=",
    "see firefly goals": 'see firefly.names("goal")',
}


class FireflyWarning(UserWarning):
    """A picture was made, but may not be what was meant, as when a texture is missing."""


class MissingFileError(FireflyError, FileNotFoundError):
    pass


class Remarks(NamedTuple):
    warnings: list[str]
    notes: list[str]


def search_path() -> str:
    """An environment's programs, ffmpeg among them, are found even if it is not active, as under Jupyter."""
    folders = Path(__file__).with_name("bin"), Path(sys.executable).parent, os.environ.get("PATH", os.defpath)
    return os.pathsep.join(map(str, folders))


def keyword_of(option: str) -> str:
    return "for_" if option == "for" else option.replace("-", "_")


def in_python_terms(message: str) -> str:
    def keyword(found: re.Match[str]) -> str:
        name, value = keyword_of(found["name"] or ""), found["value"]
        if name not in OPTIONS:
            return found[0]
        if OPTIONS[name] == "flag":
            return f"{name}=True" + (f" {value}" if value else "")
        return f"{name}=" + ("" if not value else f'"{value}"' if value[0].isalpha() else value)

    for phrase, replacement in PHRASES.items():
        message = message.replace(phrase, replacement)
    # What stands in quotes is the user's own text. A placeholder such as FILE is dropped.
    return re.sub(
        rf'"[^"]*"|(?<![^\s(])--(?P<name>[a-z-]+)(?![.\w]\w)(?: [A-Z]{{3,}}\b| (?P<value>{VALUES}))?', keyword, message
    )


def run(arguments: Sequence[str], folder: str, scratch: Path) -> Remarks:
    """In a process of its own, so other threads run meanwhile, and no file can crash the interpreter."""
    path = search_path()
    program = shutil.which("firefly", path=path)
    if not program:
        raise FireflyError(
            "pictures need the program firefly, which is neither in this package, nor beside Python, nor on the PATH. "
            "The conda package holds it, and the .deb installs it"
        )
    done = subprocess.run(
        [program, *arguments],
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    )
    own_file = re.escape(str(scratch) + os.sep) + r"(?:\w+[/\\])?(.*?)\.(?:gltf|nrrd|nii|png|json|mp4|webp)\b"
    remarks, errors = Remarks([], []), []
    for line in re.sub(own_file, r"\1", done.stderr).splitlines():
        text = in_python_terms(line.removeprefix("firefly: "))
        if remark := re.fullmatch("(.*?): (warning|note): (.*)", text):
            is_note = remark[2] == "note"
            (remarks.notes if is_note else remarks.warnings).append(
                remark[3] if is_note else f"{remark[1]}: {remark[3]}"
            )
        else:
            errors.append(text)
    if done.returncode < 0:
        raise FireflyError(f"the program firefly was stopped: {signal.strsignal(-done.returncode)}")
    if done.returncode:
        message = "\n".join(errors) or f"the program firefly failed with status {done.returncode}"
        raise (MissingFileError if message.endswith("No such file or directory") else FireflyError)(message)
    return remarks
