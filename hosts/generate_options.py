"""Writes the keywords of Python's `render` from the command line's table of options. Run it after changing that."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

HOSTS = Path(__file__).parent
NOTE = "Written by hosts/generate_options.py from options.c."
STRING = r'"(?:[^"\\]|\\.)*"'

NUMBER_TYPES = {"CLI_WHOLE": "int", "CLI_NUMBER": "float", "CLI_SIZE": "Sequence[int]", "CLI_TRIPLE": "Vector"}
PLACEHOLDER_TYPES = {
    "FILE": "File",
    "FILE|-": "File",
    "NAME|FILE": "File",
    "PHOTO": "Photo",
    "COLOR": "Color",
    "AXIS": "str | Vector",
    "X,Y,W,H": "Vector",
    "NAME": "str | int",
    "A": "float",
    "LEVEL": "Level | Sequence[Level]",
    "STYLE": "str | Sequence[str]",
    "VALUE": "str | float",
    "AZ,EL": "Vector",
}
# What Python takes besides a file.
OWN_TYPES = {"rig": "File | Rig", "photo_mask": "Photo", "texture_base_color": "Photo", "texture_normal": "Photo"}
OWN_TYPES["variant"] = "str | int"  # a call gives one picture

HEAD = f'''"""{NOTE}"""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from .photo import Photo as Pixels
from .picture import Picture, draw
from .rig import Rig
from .things import Camera, Vector

File = str | os.PathLike[str]
Photo = File | Pixels
Color = str | Vector
Level = str | float


def render(
    source: Any = None,
    *,
    moving: bool = False,
    camera: Camera | None = None,
'''
SUMMARY = """Lights a model and draws it. Returns a Picture; or a Loop, if the light, the camera or the model moves.

    source: a path; (points, triangles); an array of points or of voxels; Mesh, Spheres, Lines or Volume; an object of
        PyVista, VTK, trimesh or nibabel; or a list or dict of these, for one picture of them all
    moving: the key light flies a closed path
    camera: the view; one is searched for if it is not given
"""
BODY = '''    """
    options = dict(locals())
    return draw(options.pop("source"), options.pop("moving"), options.pop("camera"), options)
'''


class Option(NamedTuple):
    keyword: str
    kind: str
    placeholder: str
    help: str


def commands_in(expression: str, sets: dict[str, str]) -> set[str]:
    """Of a union of sets, from which one may be taken away with `& ~`."""
    taken, _, left_out = expression.partition("~")
    excluded, *rest = re.findall(r"[A-Z_]{3,}", left_out) or [""]
    found = set()
    for name in re.findall(r"[A-Z_]{3,}", taken) + rest:
        found |= commands_in(sets[name], sets) if name in sets else {name}
    return found - (commands_in(excluded, sets) if excluded else set())


def read_options() -> list[Option]:
    """Those that `firefly light` and `firefly fly` take."""
    text = (HOSTS.parent / "apps/cli/options.c").read_text()
    sets = dict(re.findall(r"^    ([A-Z_]+) = (.*),$", text, re.MULTILINE))
    table = re.sub(r'"\s+"', "", text.partition("cli_options[] = {")[2].partition("\n};")[0])
    options = []
    for entry in re.split(r'\n    (?=[A-Z]+\(|\{")', table):
        strings = [string[1:-1].replace('\\"', '"') for string in re.findall(STRING, entry)]
        code = re.sub(STRING, "", entry)
        if len(strings) < 2 or strings[0] in ("help", "version"):
            continue
        kind = "CLI_FLAG" if code.startswith("FLAG") else re.findall(r"CLI_[A-Z]+", code)[0]
        if any("CLI_LIGHT" in commands_in(argument, sets) for argument in code.split(",")[1:]):
            keyword = "for_" if strings[0] == "for" else strings[0].replace("-", "_")
            options.append(Option(keyword, kind, strings[1] if len(strings) > 2 else "", strings[-1]))
    return options


def type_of(option: Option) -> str:
    if option.keyword in OWN_TYPES or option.kind in NUMBER_TYPES:
        return OWN_TYPES.get(option.keyword) or NUMBER_TYPES[option.kind]
    if re.fullmatch(r"[a-z]+(\|[a-z]+)+", option.placeholder):
        return "Literal[{}]".format(", ".join(f'"{choice}"' for choice in option.placeholder.split("|")))
    name, _, value = option.placeholder.rpartition("=")
    single = PLACEHOLDER_TYPES.get(value.lstrip("]"), "str")
    if option.kind != "CLI_LIST":
        return single
    if not name:
        return f"{single} | Sequence[{single}]"
    alone = f"{single} | " if name.startswith("[") else ""
    return f"{alone}str | Sequence[str] | Mapping[Any, {single}]"


def signature(option: Option) -> str:
    if option.kind == "CLI_FLAG":
        return f"    {option.keyword}: bool = False,\n"
    members = dict.fromkeys(re.findall(r"\w+(?:\[.*?\]+(?= \||$))?", type_of(option)))
    line = f"    {option.keyword}: {' | '.join(members)} | None = None,\n"
    return line if len(line) <= 121 else line.replace(" | ", "\n    | ")


def generated_files() -> dict[Path, str]:
    options = read_options()
    wrap = textwrap.TextWrapper(120, initial_indent=" " * 4, subsequent_indent=" " * 8)
    helps = "".join(wrap.fill(f"{option.keyword}: {option.help}") + "\n" for option in options)
    render = f'{HEAD}{"".join(map(signature, options))}) -> Picture:\n    """{SUMMARY}{helps}{BODY}'
    kinds = {"CLI_FLAG": "flag", "CLI_LIST": "list"}
    table = "".join(f'    "{option.keyword}": "{kinds.get(option.kind, "value")}",\n' for option in options)
    return {
        HOSTS / "python/firefly/_render.py": render,
        HOSTS / "python/firefly/_options.py": f'"""How each keyword is passed. {NOTE}"""\n\nOPTIONS = {{\n{table}}}\n',
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text)
