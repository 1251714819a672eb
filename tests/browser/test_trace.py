"""Following elements across steps, and the animation, with no kernel."""

import numpy as np
from playwright.sync_api import expect

import shapeviz as sv

from .harness import wait_for
from .views import FigureOnPage

COPYING = sv.trace("x.T.reshape(-1)[::2]", x=(2, 3))


def stage_pixels(shown):
    """The rows of the stage that show index space, the old memory and the new."""
    pixels = shown.grid(0).decode(shown.root.locator(".sv-stage canvas"))
    return pixels[:190], pixels[222:244], pixels[278:300]


def test_an_element_lights_up_at_every_step_and_keeps_its_colour(export):
    shown = export(COPYING)
    grids = [shown.grid(number) for number in range(4)]
    assert grids[2].texts() == ["0", "3", "1", "4", "2", "5"]
    for source in grids:
        source.hover(1)
        assert [grid.outlined() for grid in grids] == [["1"]] * 4
    assert shown.readout.inner_text() == "result[1]\n1×2 = address 2 = bytes 8–11\nfrom x[0, 1]"
    assert len({tuple(grid.fill(2)) for grid in grids}) == 1
    grids[0].hover(3)
    assert grids[3].outlined() == []


def test_the_contributors_of_a_product_light_up(export):
    shown = export(sv.trace("a @ b", a=(2, 1), b=(1, 3)))
    shown.grid(2).move(4 + 2.5 * 29, 4 + 1.5 * 29)
    assert (shown.grid(0).outlined(), shown.grid(1).outlined()) == (["1"], ["2"])
    summed = export(sv.trace("(x.T @ x).sum(0)", x=(10**6, 500)))
    summed.go_to("7")
    assert summed.readout.inner_text().endswith("from x[0:1000000, 7] and x[0:1000000, 0:500]")


def test_a_broadcast_links_the_result_to_its_ghosts(export):
    shown = export(sv.broadcast((3, 1), (4,)))
    shown.grid(2).move(4 + 2.5 * 29, 4 + 1.5 * 29)
    assert (shown.grid(0).outlined(), shown.grid(1).outlined()) == (["1"], ["2"])
    assert shown.readout.inner_text().endswith("from a[1, 0] and b[2]")


def test_compare_links_by_address_or_by_index(export):
    x = np.zeros((2, 3))
    shared = export(sv.compare(x.reshape(3, 2), x.T))
    shared.grid(0).hover(1)
    assert shared.grid(1).outlined() == ["1"]
    apart = export(sv.compare((3, 2), x.T))
    apart.grid(0).hover(1)
    assert apart.grid(1).outlined() == ["3"]


def test_a_failed_view_shows_its_steps(export):
    shown = export(sv.trace("x.t().view(-1)", x=(2, 3)))
    assert shown.grid(2).texts() == [*"031425", "", "+3", "-2", "+3", "-2", "+3"]
    shown.grid(2).hover(3)
    assert shown.readout.inner_text() == "result[1]\nfrom x[1, 0]"


def test_a_drag_dims_all_that_it_does_not_reach(export):
    shown = export(COPYING)
    shown.grid(0).drag(shown.grid(0).find(1), shown.grid(0).find(5))
    assert (shown.grid(2).lit(), shown.grid(3).lit()) == (["1", "4", "2", "5"], ["1", "2"])


def test_memory_stays_still_for_a_view_and_is_rewritten_for_a_copy(export):
    shown = export(COPYING)
    frames = {}
    for stop in (1, 50, 100, 101, 200):
        shown.root.get_by_label("Scrub").fill(str(stop))
        frames[stop] = stage_pixels(shown)
    assert not np.array_equal(frames[1][0], frames[50][0])
    assert not np.array_equal(frames[50][0], frames[100][0])
    assert np.abs(frames[1][1].astype(int) - frames[100][1]).max() < 60
    assert not frames[100][2].any()
    old, before, after = (
        row[2, 17:200:34, :3].tolist() for row in (frames[200][1], frames[101][2], frames[200][2])
    )
    assert before == [[0xEC, 0xEF, 0xF2]] * 6
    assert after == [old[address] for address in (0, 3, 1, 4, 2, 5)]


def test_play_pause_and_step(export):
    shown = export(COPYING)
    scrubber = shown.root.get_by_label("Scrub")
    shown.root.get_by_label("Play").click()
    expect(shown.root.locator(".sv-stage")).to_contain_text("Step 2 of 3, .reshape(-1). A copy")
    shown.root.get_by_label("Pause").click()
    expect(shown.root.get_by_label("Play")).to_be_visible()
    scrubber.fill("150")
    shown.root.get_by_label("Step forward").click()
    expect(scrubber).to_have_value("200")
    shown.root.get_by_label("Step back").click()
    expect(scrubber).to_have_value("100")


def test_quick_steps_add_up(export):
    shown = export(COPYING)
    shown.root.get_by_label("Step forward").click(click_count=3)
    expect(shown.root.get_by_label("Scrub")).to_have_value("300")


def test_reduced_motion_jumps(export):
    shown = export(COPYING, reduced_motion="reduce")
    shown.root.get_by_label("Step forward").click()
    assert shown.root.get_by_label("Scrub").input_value() == "100"
    end = stage_pixels(shown)[0]
    shown.root.get_by_label("Scrub").fill("60")
    np.testing.assert_array_equal(stage_pixels(shown)[0], end)


def test_a_large_trace_plays_a_sample_on_a_narrow_page(export):
    shown = export(sv.trace("x.mT.reshape(96, -1).sum(1)", x=(8, 12, 1024, 64)), width=480)
    for stop in ("50", "150", "250"):
        shown.root.get_by_label("Scrub").fill(stop)
        expect(shown.root).to_contain_text("These cells are a sample.")
    assert shown.page.evaluate("document.documentElement.scrollWidth") <= 480


def test_a_selection_in_any_step_reaches_python_as_one_of_the_result(lab):
    lab.run("import shapeviz as sv\nfig = sv.trace('x.T.reshape(-1)', x=(2, 3))\nfig")
    shown = FigureOnPage(lab.output(0))
    shown.grid(0).click(1)
    wait_for(lambda: lab.python("print(fig.selection)"), "Selection([2])")
    lab.page.mouse.move(0, 0)
    lab.python("fig.selection = 1")
    expect(shown.readout).to_contain_text("from x[1, 0]")
