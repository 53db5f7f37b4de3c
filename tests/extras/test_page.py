"""The report's page, in the Chromium that is on the PATH."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from planmend.evaluation.report import write_report
from planmend.evaluation.sweep import run_sweep
from tests.evaluation.sweeping import experiment, in_this_process

NAME = "</script><img src=x onerror=\"document.title='run'\"><!-- $x$ &amp;"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    label = NAME.replace('"', '\\"')
    tail = f"""
    [[blocks]]
    novelties = ["mud.toml", {{ label = "{label}", novelty = "remapaction" }}]
    """
    agents = ["oracle", "planner", "players:Raises", "repair"]
    with in_this_process():
        run_sweep(experiment(folder, tail, name=NAME, about=NAME, agents=agents), folder / "out")
        write_report(folder / "out", replay=["repair,mud.toml,0", f"{NAME},planner,0"])
    return (folder / "out" / "report.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "install Chromium, as by: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser, address):
    """Every test also shows that nothing goes wrong, and that nothing is fetched."""
    page, troubles = browser.new_page(viewport={"width": 1300, "height": 900}), []
    page.on("pageerror", troubles.append)
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda r: r.url.startswith((address, "data:")) or troubles.append(r.url))
    page.goto(address)
    yield page
    page.close()
    assert not troubles


def test_names_stay_plain_text(page):
    assert page.title() == page.inner_text("h1") == page.inner_text("#about") == NAME
    assert NAME in page.locator("#heatmap tbody th").all_inner_texts()
    assert "<b>lost</b>" in page.text_content("#appendix")
    assert page.locator("img, #appendix b").count() == 0


def test_the_heat_map_and_the_curves_follow_the_choice(page):
    cells = page.locator("#heatmap tbody tr").last.locator("td:not(:last-child)")
    assert [text.split()[0] for text in cells.all_inner_texts()] == ["100%", "0%", "0%"]
    colors = cells.evaluate_all("cells => cells.map(cell => cell.style.background)")
    assert colors[0] != colors[1] == colors[2]
    page.select_option("#metric", label="Failed trials")
    assert [text.split()[0] for text in cells.all_inner_texts()] == ["0%", "0%", "100%"]

    def planner_heights():
        points = page.locator("#curves polyline").nth(1).get_attribute("points")
        return [float(point.split(",")[1]) for point in points.split()]

    cells.first.click()
    assert planner_heights()[0] < planner_heights()[1] == planner_heights()[2]
    page.select_option("#novelty", label="mud.toml")
    assert len(set(planner_heights())) == 1


def test_the_viewer_steps_through_a_trial(page):
    def picture():
        return page.evaluate("document.getElementById('picture').toDataURL()")

    expect(page.locator("#surprise")).to_contain_text("cost 3, not 1")
    expect(page.locator("#prediction")).to_contain_text("Predicted succeeded at cost 1")
    expect(page.locator("#diff .added").last).to_contain_text("3")
    page.wait_for_timeout(300)
    surprising = picture()
    page.click("#back")
    expect(page.locator("#surprise")).to_have_text("None.")
    expect(page.locator("#diff")).to_contain_text("not changed")
    assert picture() != surprising
    page.keyboard.press("ArrowRight")
    assert picture() == surprising
    page.select_option("#episode", index=0)
    page.click("#next-surprise")
    assert picture() == surprising
    page.click("#play")
    expect(page.locator("#position")).to_contain_text("Episode 3", timeout=30_000)
    page.select_option("#replay", index=1)
    expect(page.locator("#play")).to_have_text("Play")


def test_the_panes_stand_side_by_side_and_fit_a_narrow_screen(page):
    world, prediction, diff = (
        page.locator(f"#{name}-pane").bounding_box() for name in ("world", "prediction", "diff")
    )
    assert world["y"] == prediction["y"] == diff["y"] and world["x"] < prediction["x"] < diff["x"]
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
