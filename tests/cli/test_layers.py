"""What may include what. Only the #include lines are read, so this needs no build."""

import graphlib
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]

# A folder may include from itself and from those before it. One that is not listed counts as its parent.
LAYERS = """
    include/firefly
    src/core
    src/photo src/stage src/bindings
    src/studio/platform src/studio/io src/studio/vision
    src/studio/scene/model src/studio/scene/molecule src/studio/scene/volume src/studio/scene/gltf
    src/studio/scene/formats src/studio/scene/subject src/studio/scene
    src/studio/render src/studio/render/cpu src/studio/render/gl src/studio/render/measures
    src/studio/camera src/studio/playback src/studio/export src/studio/job
    apps
""".split()

# The studio's public headers lie in one folder, but each belongs to a layer. The rest are the job's.
PUBLIC_HEADERS = {
    "platform": "platform",
    "io": "base json photo picture svg",
    "scene/model": "scene",
    "render": "render floor sheet",
    "render/cpu": "depth_cues",
    "render/gl": "gl",
    "camera": "camera",
    "playback": "play",
    "export": "export files",
}


def layer_of(path: Path) -> int:
    if path.parent == Path("include/firefly/studio"):
        folder = next((folder for folder, names in PUBLIC_HEADERS.items() if path.stem in names.split()), "job")
        return LAYERS.index(f"src/studio/{folder}")
    for folder in path.parents:
        if folder.as_posix() in LAYERS:
            return LAYERS.index(folder.as_posix())
    raise AssertionError(f"{path} is in no layer: add its folder to LAYERS")


def read_includes() -> dict[Path, set[Path]]:
    """For each file, the project's files that it includes. Generated headers are left out."""
    files = {
        path.relative_to(ROOT)
        for top in ("include", "src", "apps")
        for path in (ROOT / top).rglob("*")
        if path.suffix in (".c", ".h", ".cpp", ".inc")
    }
    return {
        path: files
        & {
            Path(folder, name)
            for name in re.findall(r'^#include "(.+)"', (ROOT / path).read_text(), re.MULTILINE)
            for folder in (path.parent, "include", "src", "apps")
        }
        for path in files
    }


INCLUDES = read_includes()


class Layers(unittest.TestCase):
    def assert_no_circle(self, graph: dict[Path, set[Path]]) -> None:
        try:
            graphlib.TopologicalSorter({node: uses - {node} for node, uses in graph.items()}).prepare()
        except graphlib.CycleError as error:
            self.fail(" includes ".join(map(str, reversed(error.args[1]))))

    def test_nothing_includes_a_later_layer(self) -> None:
        pairs = [(path, used) for path, uses in INCLUDES.items() for used in uses]
        self.assertGreater(len(pairs), len(INCLUDES))
        self.assertEqual([f"{path} includes {used}" for path, used in pairs if layer_of(used) > layer_of(path)], [])

    def test_only_the_platform_folder_names_a_system(self) -> None:
        marks = re.compile(
            r'__linux__|__APPLE__|_WIN32|"/proc/|<(malloc|sys/prctl|epoxy/egl|(linux|mach-o|OpenGL)/\w+)\.h>'
        )
        studio = [path for path in INCLUDES if "studio" in path.parts or "apps" in path.parts]
        folders = {path.parent.parent for path in studio if marks.search((ROOT / path).read_text())}
        self.assertEqual(folders, {Path("src/studio/platform")})

    def test_no_files_include_each_other(self) -> None:
        self.assert_no_circle(INCLUDES)

    def test_no_modules_include_each_other(self) -> None:
        """A module is a source with its header, so a.c -> b.h and b.c -> a.h is a circle too."""
        modules: dict[Path, set[Path]] = {path.with_suffix(""): set() for path in INCLUDES if path.suffix == ".c"}
        for path, uses in INCLUDES.items():
            if path.with_suffix("") in modules:
                modules[path.with_suffix("")].update(used.with_suffix("") for used in uses)
        self.assert_no_circle(modules)

    def test_no_folders_include_each_other(self) -> None:
        folders: dict[Path, set[Path]] = {}
        for path, uses in INCLUDES.items():
            folders.setdefault(path.parent, set()).update(used.parent for used in uses)
        self.assert_no_circle(folders)
