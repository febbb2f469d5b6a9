import os
import shutil

import pytest

import hui_framework as hui

PROGRAMS = shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("chromedriver")
QUIET = "headless", "disable-gpu", "disable-background-networking", "disable-component-update"
NAMES = ["tea", "a very long name of a product " * 4, "<img src=x onerror=document.title=1>"]


@pytest.mark.skipif(not all(PROGRAMS), reason="it needs Chromium and its driver")
def test_the_page_fits_searches_and_sorts(tmp_path):
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = PROGRAMS[0]
    for flag in (*QUIET, *["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)):
        options.add_argument(f"--{flag}")
    hui.mine([dict(zip(NAMES, (900, 1000, 20), strict=True))], output=tmp_path / "page.html")
    with webdriver.Chrome(options, webdriver.ChromeService(PROGRAMS[1])) as browser:

        def utilities():
            cells = browser.find_elements("css selector", "tbody tr:not([hidden]) td:nth-child(2)")
            return [int(cell.text.replace(",", "")) for cell in cells]

        browser.get((tmp_path / "page.html").as_uri())
        for width in (360, 1300):
            size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
            browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
            assert not browser.execute_script(
                "return [...document.querySelectorAll('html, .name')]"
                ".some(one => one.scrollWidth > one.clientWidth)"
            )
        assert browser.title == "7 high-utility itemsets"
        for _ in range(2):
            browser.find_elements("css selector", "th")[1].click()
        assert utilities() == [20, 900, 920, 1000, 1020, 1900, 1920]
        browser.find_element("css selector", "input").send_keys("TEA long")
        assert utilities() == [1900, 1920]
