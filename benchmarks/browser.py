"""What a reader waits for in the browser."""

import statistics
import tempfile
from pathlib import Path

import shapeviz as sv
from tests.browser.harness import NOTEBOOK, chromium, jupyter_lab, new_page

from .measure import array, table

# From running the cell until the frame after the element that `ready` selects appears.
_EXECUTE = f"""async ([cell, ready]) => {{
    const notebook = {NOTEBOOK}.content, frame = () => new Promise(requestAnimationFrame);
    notebook.activeCellIndex = cell;
    await jupyterapp.commands.execute("notebook:clear-cell-output");
    await new Promise(done => setTimeout(done, 150));
    const start = performance.now();
    jupyterapp.commands.execute("notebook:run-cell");
    do await frame(); while (!notebook.widgets[cell].node.querySelector(ready));
    await frame();
    return performance.now() - start;
}}"""

# Each figure includes reading a pixel back, which makes the canvas finish its work.
_FRAMES = """async grid => {
    const box = grid.getBoundingClientRect(), now = () => performance.now();
    const finish = () => grid.closest(".sv").querySelectorAll("canvas").forEach(
        canvas => canvas.getContext("2d").getImageData(0, 0, 1, 1));
    const at = (x, y, more) =>
        ({clientX: box.x + box.width * x, clientY: box.y + box.height * y, ...more});
    const hovers = [], frames = [], refines = [];
    for (let k = 0; k < 100; k++) {
        await new Promise(requestAnimationFrame);
        const start = now();
        const place = at(0.1 + k * 0.37 % 0.8, 0.2 + k * 0.61 % 0.7);
        grid.dispatchEvent(new PointerEvent("pointermove", place));
        grid.offsetHeight;
        finish();
        hovers.push(now() - start);
    }
    const {requestAnimationFrame: nextFrame, setTimeout: later} = window;
    let waiting;
    window.requestAnimationFrame = draw => nextFrame(() => {
        const start = now(); draw(); finish(); frames.push(now() - start);
    });
    window.setTimeout = (draw, delay) => { const start = now(); return later(() => {
        draw(); finish(); refines.push(now() - start); waiting?.();
    }, delay) };
    grid.setPointerCapture = () => {};
    for (let k = 0; k < 120; k++) {
        if (k % 2) {
            grid.dispatchEvent(new PointerEvent("pointerdown", at(0.5, 0.5, {shiftKey: true})));
            grid.dispatchEvent(new PointerEvent("pointermove", at(0.48, 0.47)));
            grid.dispatchEvent(new PointerEvent("pointerup"));
        } else {
            const deltaY = -window.doublings * 100 / 60;
            grid.dispatchEvent(new WheelEvent("wheel", at(0.5, 0.5, {ctrlKey: true, deltaY})));
        }
        await new Promise(k % 6 == 5 ? done => waiting = done : nextFrame);
    }
    Object.assign(window, {requestAnimationFrame: nextFrame, setTimeout: later});
    return [hovers, frames, refines];
}"""

_ANIMATION = """async () => {
    const frames = [], nextFrame = window.requestAnimationFrame;
    const canvas = document.querySelector(".sv-stage canvas");
    window.requestAnimationFrame = draw => nextFrame(() => {
        const start = performance.now();
        draw();
        canvas.getContext("2d").getImageData(0, 0, 1, 1);
        frames.push(performance.now() - start);
    });
    document.querySelector("[aria-label=Play]").click();
    do await new Promise(nextFrame); while (document.querySelector("[aria-label=Pause]"));
    return frames;
}"""

# From an edit until the frame after the figure for it is on the page.
_EDIT = """async (box, text) => {
    const frame = () => new Promise(requestAnimationFrame), start = performance.now();
    box.value = text;
    box.dispatchEvent(new Event("input"));
    const shown = () => document.querySelector(".sv[role=figure]").ariaLabel;
    do await frame(); while (!shown().startsWith(text));
    await new Promise(done => setTimeout(done));
    return performance.now() - start;
}"""
_FIVE_STEPS = "x.mT.reshape(len(x), -1)[:, ::2].T.sum(1)"


def execute_to_interactive() -> None:
    cells = {
        "bare HTML": ("HTML('<p class=done>done</p>')", ".done"),
        "(4, 6)": ("sv.show(small)", ".sv canvas[width]"),
        "(4096, 4096)": ("sv.show(large)", ".sv canvas[width]"),
    }
    setup = (
        "from IPython.display import HTML; import shapeviz as sv, numpy as np\n"
        "small, large = np.empty((6, 4)).T, np.empty((4096, 4096)).T"
    )
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:  # noqa: SIM117
        with jupyter_lab(browser, Path(folder)) as lab:
            page = lab.run(setup, *[code for code, _ in cells.values()], height=1400)
            times = [
                statistics.median(page.evaluate(_EXECUTE, [cell, ready]) for _ in range(15))
                for cell, (_, ready) in enumerate(cells.values(), 1)
            ]
    rows = [[name, float(ms), ms / times[0]] for name, ms in zip(cells, times, strict=True)]
    table("Execute to interactive in JupyterLab, median", ["output", "ms", "ratio"], rows)


def frames() -> None:
    cases = [
        ((4, 6), "transposed", 3),
        ((32, 32), "broadcast", 4),
        ((4096, 4096), "transposed", 10),
    ]
    cases += [((8, 12, 1024, 64), "sliced", 11), ((10**6, 10**6), "layout", 18)]
    things = [(f"{shape} {kind}", array(shape, kind), zoom) for shape, kind, zoom in cases]
    things.append(("every third of 3x10^6", sv.layout((3 * 10**6,))[::3], 9))
    things.append(("windows of 400 in 10^6", sv.layout((10**6, 400), (1, 1)), 17))
    figures = [(name, sv.show(thing), doublings) for name, thing, doublings in things]
    figures.append(("a trace of (8, 12, 1024, 64)", sv.trace(_FIVE_STEPS, x=(8, 12, 1024, 64)), 12))
    rows = []
    with chromium() as browser:
        for name, figure, doublings in figures:
            page = new_page(browser, scale=2)
            page.set_content(figure.to_html())
            page.wait_for_selector("canvas[width]")
            page.evaluate(f"window.doublings = {doublings}")
            runs = [grid.evaluate(_FRAMES) for grid in page.locator(".sv-grid").all()]
            worst = [max(map(_percentile_95, times)) for times in zip(*runs, strict=True)]
            hover = max(float(statistics.median(hovers)) for hovers, _, _ in runs)
            rows.append([name, hover, *worst])
            page.close()
    title = "In the browser at 2x pixel ratio: 95th percentile of the slowest grid, ms"
    table(title, ["input", "hover, median", "hover", "pan or zoom frame", "until refined"], rows)


def animation() -> None:
    rows = []
    with chromium() as browser:
        for shape in [(2, 3, 4), (4, 10, 12), (8, 12, 1024, 64)]:
            page = new_page(browser, scale=2)
            page.set_content(sv.trace(_FIVE_STEPS, x=shape).to_html())
            page.wait_for_selector("canvas[width]")
            times = page.evaluate(_ANIMATION)
            rows.append([shape, _percentile_95(times), float(max(times))])
            page.close()
    table("A frame of playing five steps, ms", ["shape", "95th percentile", "worst"], rows)


def playground() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:  # noqa: SIM117
        with jupyter_lab(browser, Path(folder)) as lab:
            for shape in [(2, 3, 4), (8, 12, 1024, 64)]:
                page = lab.run(f"import shapeviz as sv; sv.explore({shape})", height=1400)
                box, times = page.get_by_label("Expression"), []
                for step in range(2, 22):
                    times.append(box.evaluate(_EDIT, f"x.mT.reshape(-1)[::{step}]"))
                    page.wait_for_timeout(200)
                rows.append([shape, float(statistics.median(times))])
    table("From a playground edit to its picture, three steps, median", ["shape", "ms"], rows)


def _percentile_95(times: list[float]) -> float:
    return float(statistics.quantiles(times, n=20, method="inclusive")[-1])
