"""The interactive figure with no kernel, from an exported file."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from playwright.sync_api import expect

import shapeviz as sv

from .views import colour_at

PERMUTED = np.zeros((2, 3, 4), "f4").transpose(0, 2, 1)
HUGE = sv.layout((3 * 10**9, 3 * 10**9), dtype="int8").transpose()


def test_cells_have_their_addresses_and_colours(export):
    figure = sv.show(PERMUTED)
    shown = export(figure)
    rows = sv.layout(PERMUTED).addresses().transpose(1, 0, 2)
    assert shown.index.texts() == list(map(str, rows.ravel()))
    assert shown.memory.texts()[24:29] == ["0,0,0", "0,1,0", "0,2,0", "0,3,0", "0,0,1"]
    for address in (0, 7, 17):
        assert shown.index.fill(address) == shown.memory.fill(address) == colour_at(figure, address)


def test_a_hover_in_either_grid_lights_the_other_and_repaints_only_the_overlay(export):
    shown = export(sv.show(PERMUTED))
    for source, other in [(shown.index, shown.memory), (shown.memory, shown.index)]:
        source.hover(17)
        assert (
            shown.readout.inner_text() == "x[1, 1, 1]\n1×12 + 1×1 + 1×4 = address 17 = bytes 68–71"
        )
        assert other.outlined() == ["17"]
    place = shown.index.find(3)
    cells = shown.index.locator.locator(".sv-cells-layer")
    cells.evaluate("c => c.getContext('2d').clearRect(-99, -99, 999, 999)")
    shown.index.move(*place)
    assert "x[0, 3, 0]" in shown.readout.inner_text()
    assert not shown.index.pixels().any()


def test_shared_addresses_gaps_and_odd_bytes(export):
    windows = export(sv.show(sliding_window_view(np.zeros(6), 3)))
    windows.memory.hover(2)
    assert "3 indices land here: [2, 0] [1, 1] [0, 2]" in windows.readout.inner_text()
    assert windows.index.outlined() == ["2"] * 3
    record = export(sv.show(np.zeros(3, "u1,f4")["f1"]))
    record.memory.hover(5)
    assert record.readout.inner_text() == "byte 5\na gap: no index lands here"
    record.memory.hover(8)
    assert record.readout.inner_text() == "x[1]\n1 + 1×5 = bytes 6–9"


def test_an_axis_tells_its_stride_and_the_unit_switches(export):
    shown = export(sv.show(PERMUTED, names="N H W"))
    shown.root.get_by_text("W=3").hover()
    assert shown.readout.inner_text() == "One step along axis W moves 4 elements (16 B)."
    assert {"0", "4"} <= set(shown.memory.outlined())
    shown.choose("Unit", "bytes")
    expect(shown.root).to_contain_text("byte strides (48, 4, 16)")
    x, y = shown.index.find(4)
    shown.index.move(x - 27, y)  # the label of row 1
    assert shown.readout.inner_text() == "One step along axis H moves 1 element (4 B)."


def test_a_drag_selects_in_both_grids(export):
    shown = export(sv.show(PERMUTED))
    shown.index.drag(shown.index.find(1), shown.index.find(6))
    assert shown.readout.inner_text() == "x[0, 1:3, 0:2]\n4 elements selected"
    assert shown.memory.lit() == ["1", "2", "5", "6"]
    shown.memory.drag(shown.memory.find(10), shown.memory.find(13))
    assert sorted(shown.index.lit()) == ["10", "11", "12", "13"]


def test_axes_move_to_rows_columns_and_sliders(export):
    shown = export(sv.show(PERMUTED))
    shown.choose("Place of axis 0", "slider")
    shown.root.get_by_role("slider").fill("1")
    shown.choose("Place of axis 1", "columns")
    shown.choose("Place of axis 2", "rows")
    assert shown.index.texts() == list(map(str, range(12, 24)))
    shown.memory.click(5)
    assert shown.index.texts() == list(map(str, range(12)))
    expect(shown.root.get_by_role("slider")).to_have_value("0")


def test_a_jump_is_exact_past_what_a_double_holds(export):
    shown = export(sv.show(HUGE))
    index = (1_234_567_891, 2_999_999_001)
    address = HUGE.address(index)
    for typed in [f"x[{index[0]}, -999]", f"@{address:#x}", f" {address} "]:
        shown.root.get_by_label("Show all").first.click()
        shown.go_to(typed)
        assert shown.readout.inner_text().startswith(f"x[{index[0]}, {index[1]}]")
        assert str(address) in shown.index.texts()
    shown.memory.hover(address + 1)
    assert f"x[{index[0] + 1}, {index[1]}]" in shown.readout.inner_text()


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("1, 2", "3 entries, not 2"),
        ("0 9 0", "outside axis 1"),
        ("@24", "outside the buffer"),
        ("<b>", '"<b>"'),
    ],
)
def test_a_bad_jump_says_why(export, typed, message):
    shown = export(sv.show(PERMUTED))
    shown.go_to(typed)
    assert message in shown.readout.inner_text()


def test_zoom_from_the_whole_to_one_cell_and_pan(export):
    shown = export(sv.show(sv.layout((4096, 4096)).transpose()))
    whole = shown.index.pixels()
    assert shown.index.texts() == []
    shown.index.move(200, 200)
    pointed = shown.readout.inner_text()
    shown.page.keyboard.down("Control")
    for _ in range(9):
        shown.page.mouse.wheel(0, -100)
    shown.page.keyboard.up("Control")
    address = pointed.split("address ")[1].split()[0]
    x, y = shown.index.find(address)
    shown.page.keyboard.down("Shift")
    shown.index.drag((200, 200), (140, 150))
    assert shown.index.find(address) == pytest.approx((x - 60, y - 50), abs=1)
    shown.page.keyboard.up("Shift")
    shown.root.get_by_label("Show all").first.click()
    np.testing.assert_array_equal(shown.index.pixels(), whole)


def test_a_zoomed_out_grid_is_smooth_and_a_thin_slice_can_be_hit(export):
    striped = export(sv.show(sv.layout((3001, 2999, 3))[::2, :, 1:]))
    inner = striped.memory.pixels()[60:300, 100:300, :3].astype(int)
    down, across = (np.abs(np.diff(inner, axis=axis)).max((1 - axis, 2)) for axis in (0, 1))
    assert ((down > 15).sum(), (across > 15).sum()) == (0, 1)  # Each row of memory is half used.
    column = export(sv.show(sv.layout((4096, 4096))[:, 2001]))
    row = column.memory.pixels()[200, :, :3].astype(int)
    coloured = np.flatnonzero(np.ptp(row, axis=1)[100:] > 40) + 100
    assert 1 <= len(coloured) <= 3
    column.memory.move(int(coloured[0]) + 1, 200)
    assert column.readout.inner_text().startswith("x[")


def test_a_speck_in_the_last_corner_is_painted_and_ringed(export):
    memory = export(sv.show(sv.layout((10**6, 10**6))[-3:, -4:])).memory.pixels()[-30:, -30:]
    assert (np.ptp(memory[..., :3], axis=2) > 30).any()
    assert (memory == [0x1F, 0x23, 0x28, 255]).all(axis=2).any()


def test_a_range_by_keys_starts_at_the_last_click_and_survives_a_double_click(export):
    shown = export(sv.show((4, 6)))
    for start in (0, 20):
        shown.index.click(start)
        shown.page.keyboard.press("Shift+ArrowRight")
        assert shown.memory.lit() == [str(start), str(start + 1)]
    shown.index.locator.dblclick(position={"x": 60, "y": 60})
    assert shown.memory.lit() == ["20", "21"]


def test_a_long_readout_does_not_move_the_grid_below_it(export):
    shown = export(sv.show(sliding_window_view(np.zeros((5, 5)), (3, 3))), width=480, height=1400)
    before = shown.memory.locator.bounding_box()
    shown.memory.hover(12)
    assert "9 indices" in shown.readout.inner_text()
    assert shown.memory.locator.bounding_box() == before
    shown.memory.locator.press("End")
    assert "address 24" in shown.readout.inner_text()


def test_the_keyboard(export):
    shown = export(sv.show(PERMUTED))
    shown.index.locator.focus()
    for key in ["ArrowRight"] * 4 + ["ArrowDown"]:
        shown.page.keyboard.press(key)
    assert "x[1, 1, 0]" in shown.readout.inner_text()
    shown.page.keyboard.press("Shift+ArrowDown")
    assert shown.memory.lit() == ["13", "14"]
    shown.page.keyboard.press("Escape")
    assert len(shown.memory.lit()) == 24
    assert "swapped in memory" in shown.root.get_attribute("aria-label")


@pytest.mark.parametrize("thing", [PERMUTED, HUGE, (2,) * 40, (), np.zeros(4)[:0]], ids=range(5))
def test_nothing_overflows_a_narrow_sharp_screen(export, thing):
    shown = export(sv.show(thing), width=480, scale=2)
    assert shown.page.evaluate("document.documentElement.scrollWidth") <= 480
    pixels = shown.index.pixels()
    assert pixels.any()
    assert pixels.shape[1] == pytest.approx(2 * shown.index.locator.bounding_box()["width"], abs=1)


def test_names_stay_text(export):
    name = "</script><img/src=x>"
    shown = export(sv.show((2, 3), names=[name, "$a$"]))
    expect(shown.root).to_contain_text(f"({name}=2, $a$=3)")
    expect(shown.page.locator("img")).to_have_count(0)
