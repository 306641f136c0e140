"""Takes the README's picture of the viewer, for script/pictures."""

import os
from pathlib import Path

from desktop import ViewerCase
from PIL import Image


class Screenshot(ViewerCase):
    def test_it_is_taken(self):
        model = Path(os.environ["FIREFLY_DATA"]) / "molecules" / "3o5r.pdb"
        self.view(model, "--goal", "dramatic", size="1200,860", ADW_DEBUG_COLOR_SCHEME="prefer-dark")
        self.do("key", "e", "bracketright", "sleep", "6")
        self.settled()
        picture = Image.fromarray(self.screen().astype("uint8"))
        picture.crop(picture.getbbox()).save(Path(__file__).parents[2] / "docs/pictures/viewer.jpg", quality=88)
