"""Takes the manual's pictures of the viewer, for script/pictures."""

import os
from pathlib import Path

from desktop import ViewerCase
from PIL import Image

DATA = Path(os.environ["FIREFLY_DATA"])
THIRD_ROW_THUMBNAIL = (slice(410, 450), slice(1140, 1180))  # on the screen


class Screenshot(ViewerCase):
    def open(self, model, options, *keys):
        self.start_viewer(DATA / model, *options.split(), size="1200,860", ADW_DEBUG_COLOR_SCHEME="prefer-dark")
        self.do("key", *keys)

    def take(self, name):
        self.final()
        self.do("sleep", "12")  # until the notes have gone
        picture = Image.fromarray(self.screen().astype("uint8"))
        picture.crop(picture.getbbox()).save(Path(__file__).parents[2] / "docs/pictures" / name, quality=88)

    def test_parts(self):
        style = "--representation cartoon --representation P0G=spheres --hide N --color R=#cc79a7 --color P0G=#f0e442"
        self.open("molecules/3sn6.pdb", f"{style} --background-color white --outline --scale-bar", "2")
        self.enter("ctrl+f", "R")
        self.take("viewer.jpg")

    def test_figure(self):
        self.open("anatomy/skull.obj", "--view front,left,top,bottom --background-color white --dpi 150", "3")
        self.take("viewer-figure.jpg")

    def test_editor(self):
        self.open("molecules/3o5r.pdb", "--goal dramatic", "f", "e")
        self.until(lambda: bool(self.screen()[*THIRD_ROW_THUMBNAIL].max() > 60), "the thumbnails")
        self.take("viewer-editor.jpg")
