"""The tests make pages with the Python package, and use them in one headless Chromium."""
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from browser import Page

FLAGS = ["--headless=new", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update"]

# It runs before a page's own scripts, and records their faults and what they write on canvases.
RECORDER = """
    faults = [];
    addEventListener('error', event => faults.push(event.message));
    written = [];
    const {fillText} = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function(text, x, y) {
      const width = this.measureText(text).width;
      const left = x - width * ({right: 1, center: 0.5}[this.textAlign] ?? 0);
      written.push({canvas: this.canvas.ariaLabel, text, y, left, right: left + width});
      fillText.call(this, text, x, y);
    };
"""


@pytest.fixture(scope="session")
def driver():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as chrome:
        chrome.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": RECORDER})
        yield chrome


@pytest.fixture
def show(driver, tmp_path, monkeypatch):
    """Opens a page from the test's own folder. No script of it may fail."""
    monkeypatch.chdir(tmp_path)

    def opened(path, **looks):
        return Page(driver, tmp_path / path, **looks)

    yield opened
    assert driver.execute_script("return window.faults ?? []") == []
