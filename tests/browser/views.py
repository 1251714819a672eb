"""Drives a figure as a reader does: by what is painted, never through its internals."""

from base64 import b64decode
from io import BytesIO

import numpy as np
from PIL import Image

from shapeviz.scene.colour import colours

# Repaints a grid while noting where each text lands.
_LABELS = """async grid => {
    const found = [], {fillText} = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
        const at = this.getTransform().transformPoint({x, y: y - 4});
        if (grid.contains(this.canvas) && x > 0 && y > 0)
            found.push([text, at.x / devicePixelRatio, at.y / devicePixelRatio]);
        fillText.call(this, text, x, y);
    };
    grid.closest(".sv").querySelector("[aria-label=Unit]").dispatchEvent(new Event("change"));
    CanvasRenderingContext2D.prototype.fillText = fillText;
    return found;
}"""


def colour_at(figure, address):
    (code,) = colours(figure._scene["tensors"][0]["ramps"][0], [address])
    return list(bytes.fromhex(code[1:]))


class FigureOnPage:
    def __init__(self, container):
        self.root, self.page = container.locator(".sv[role=figure]").first, container.page
        self.root.locator("canvas[width]").first.wait_for()
        self.readout = self.root.locator(".sv-readout")
        self.index, self.memory = self.grid(0), self.grid(1)

    def grid(self, number):
        return GridOnPage(self.root.locator(".sv-grid").nth(number))

    def choose(self, label, option):
        self.root.get_by_label(label, exact=True).select_option(option)

    def go_to(self, text):
        self.root.locator(".sv-jump").fill(text)
        self.root.locator(".sv-jump").press("Enter")


class GridOnPage:
    def __init__(self, locator):
        self.locator, self.page = locator, locator.page

    def labels(self):
        """The text in the cells, with where it is."""
        return self.locator.evaluate(_LABELS)

    def texts(self):
        return [text for text, _, _ in self.labels()]

    def find(self, label, nth=0):
        return [(x, y) for text, x, y in self.labels() if text == str(label)][nth]

    def hover(self, label, nth=0):
        self.move(*self.find(label, nth))

    def click(self, label, nth=0):
        self.hover(label, nth)
        self.page.mouse.down()
        self.page.mouse.up()

    def move(self, x, y, steps=1):
        self.locator.scroll_into_view_if_needed()
        box = self.locator.bounding_box()
        self.page.mouse.move(box["x"] + x, box["y"] + y, steps=steps)

    def drag(self, start, end):
        self.move(*start)
        self.page.mouse.down()
        self.move(*end, steps=3)
        self.page.mouse.up()

    def pixels(self, layer="cells"):
        """RGBA of one canvas, once any frame that is due has been drawn."""
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 80)))")
        return self.decode(self.locator.locator(f".sv-{layer}-layer"))

    @staticmethod
    def decode(canvas):
        address = canvas.evaluate("c => c.toDataURL()")
        return np.asarray(Image.open(BytesIO(b64decode(address.split(",")[1]))).convert("RGBA"))

    def fill(self, label, nth=0):
        x, y = self.find(label, nth)
        return self.pixels()[round(y), round(x) - 12, :3].tolist()

    def outlined(self):
        """The labels of the cells that have an outline to their left and right."""
        labels = [label for label in self.labels() if label[0].isdigit()]
        ink = self.pixels("pointer")[..., 3] > 200
        return [
            text
            for text, x, y in labels
            for row in [ink[round(y)]]
            if row[max(0, round(x) - 17) : round(x) - 8].any() and row[round(x) + 8 :][:9].any()
        ]

    def lit(self):
        """The labels of the cells that a selection leaves undimmed."""
        labels = [label for label in self.labels() if label[0].isdigit()]
        veil = self.pixels("selection")[..., 3]
        return [text for text, x, y in labels if veil[round(y), round(x)] == 0]
