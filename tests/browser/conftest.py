import pytest

from .harness import chromium, jupyter_lab, new_page
from .views import FigureOnPage


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def lab(browser, tmp_path_factory):
    with jupyter_lab(browser, tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture
def export(browser, tmp_path):
    """Opens a figure's HTML file. The page must raise no error and ask nothing of the network."""
    pages = []

    def open_export(figure, **options):
        figure.save(path := tmp_path / f"{len(pages)}.html")
        pages.append(page := new_page(browser, **options))
        page.goto(path.as_uri())
        return FigureOnPage(page.locator("body"))

    yield open_export
    problems = [problem for page in pages for problem in page.problems]
    for page in pages:
        page.close()
    assert problems == []
