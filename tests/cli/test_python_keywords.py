"""The keywords of Python's `render`, which are generated from the command line's options."""

import re
import runpy
from pathlib import Path

from support import Case

GENERATOR = Path(__file__).parents[2] / "hosts/generate_options.py"


class Keywords(Case):
    def test_they_are_current(self):
        for path, text in runpy.run_path(str(GENERATOR))["generated_files"]().items():
            self.assertEqual(path.read_text(), text, f"run {GENERATOR}")

    def test_they_are_the_options_that_the_program_lists(self):
        keywords = {option.keyword.rstrip("_") for option in runpy.run_path(str(GENERATOR))["read_options"]()}
        for command in ("light", "fly"):
            listed = re.findall(r"^ +(?:-\w, )?--([a-z-]+)", self.firefly(command, "--help").stdout, re.M)
            self.assertEqual(keywords, {name.replace("-", "_") for name in listed} - {"help", "version"})
