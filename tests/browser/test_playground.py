"""Each control of the playground, in a real JupyterLab."""

import pytest
from playwright.sync_api import expect

from .harness import KERNEL
from .views import FigureOnPage


@pytest.fixture(scope="module")
def notebook(lab):
    lab.run(
        "import shapeviz as sv",
        "p = sv.explore()\np",
        height=1300,
        permissions=["clipboard-read", "clipboard-write"],
    )
    return lab


@pytest.fixture
def output(notebook):
    notebook.command("notebook:run-all-cells")
    output = notebook.output(1)
    expect(output.get_by_role("figure")).to_contain_text("(2, 3, 4)  strides (12, 4, 1)")
    yield output
    assert notebook.page.problems == []


def test_typing_completion_and_errors(notebook, output):
    box, figure = output.get_by_label("Expression"), output.get_by_role("figure")
    box.press("End")
    box.press_sequentially(".swa")
    expect(output.get_by_role("listbox")).to_have_text("swapaxes(")
    expect(output.get_by_role("alert")).to_contain_text("knows is .swapaxes")
    expect(output.locator("mark")).to_have_text("x.swa")
    expect(figure).to_contain_text("strides (12, 4, 1)")
    box.press("Tab")
    box.press_sequentially("0, 2)[1]")
    expect(figure).to_contain_text("(3, 2) : (4, 12)")
    expect(box).to_have_value("x.swapaxes(0, 2)[1]")
    expect(output.get_by_role("alert")).to_be_empty()
    expect(notebook.page.locator(".jp-Cell")).to_have_count(2)
    shown = FigureOnPage(output)
    shown.grid(2).hover(17)
    assert shown.grid(0).outlined() == ["17"]


def test_the_last_edit_wins_while_the_kernel_is_busy(notebook, output):
    notebook.page.evaluate(f"void {KERNEL}.requestExecute({{code: 'import time; time.sleep(1)'}})")
    for text in ("x[0]", "x[1]", "x[:, 1]"):
        output.get_by_label("Expression").fill(text)
    expect(output.get_by_role("figure")).to_contain_text("(2, 4) : (12, 1)")
    expect(output.get_by_label("Expression")).to_have_value("x[:, 1]")


def test_lengths_strides_offset_and_undo(notebook, output):
    figure = output.get_by_role("figure")
    output.get_by_role("slider", name="Length of axis 2").fill("2")
    expect(figure).to_contain_text("(2, 3, 2)  strides (6, 2, 1)")
    output.get_by_role("spinbutton", name="Stride of axis 0").fill("0")
    expect(figure).to_contain_text("axis 0 repeats")
    output.get_by_role("slider", name="Offset").fill("3")
    expect(figure).to_contain_text("offset 3")
    assert notebook.python("print(p.shape, p.strides, p.offset)") == "(2, 3, 2) (0, 2, 1) 3"
    output.get_by_label("Undo").click()
    expect(output.get_by_role("slider", name="Offset")).to_have_value("0")
    output.get_by_label("Use row-major strides").click()
    expect(figure).to_contain_text("strides (6, 2, 1)")
    output.get_by_label("Drop the first axis").click()
    expect(figure).to_contain_text("(3, 2)  strides (2, 1)")
    output.get_by_label("Add an axis").click()
    expect(figure).to_contain_text("(2, 3, 2)")
    notebook.python("p.shape = (5, 2)")
    expect(output.get_by_role("spinbutton", name="Length of axis 0")).to_have_value("5")


def test_dragging_an_axis(output):
    chips, box = output.locator(".sv-chips button"), output.get_by_label("Expression")
    chips.nth(0).drag_to(chips.nth(2))
    expect(box).to_have_value("x.transpose(1, 2, 0)")
    expect(chips.nth(2)).to_have_text("axis 2: 2")
    chips.nth(2).press("ArrowLeft")
    expect(box).to_have_value("x.transpose(1, 0, 2)")


def test_presets_system_type_and_code(notebook, output):
    figure = output.get_by_role("figure")
    output.get_by_label("Preset").select_option("a view that fails")
    expect(figure).to_contain_text("No single stride makes these steps.")
    output.get_by_label("System").select_option("numpy")
    expect(figure).to_contain_text("NumPy raises AttributeError")
    output.get_by_label("Element type").select_option("int8")
    expect(figure).to_contain_text("int8, 24 B")
    output.get_by_label("Copy the equivalent code").click()
    copied = notebook.page.evaluate("navigator.clipboard.readText()")
    assert copied.strip() == notebook.python("print(p.code)")
    assert "np.arange(24).astype(np.int8)" in copied
