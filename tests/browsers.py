"""Real browsers with no network. Each is skipped unless it and its driver are on the PATH."""

import os
import shutil

import pytest

webdriver = pytest.importorskip(
    "selenium.webdriver", reason="the extra `browsers` is not installed"
)
WebDriverWait = pytest.importorskip("selenium.webdriver.support.wait").WebDriverWait

OFFLINE_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
OFFLINE_FIREFOX = {"network.dns.disabled": True, "network.captive-portal-service.enabled": False}


def program(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    if os.environ.get("REFIMPL_BROWSERS") == "required":
        pytest.fail(f"{names[0]} is not on the PATH")
    pytest.skip(f"{names[0]} is not on the PATH")


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser", "google-chrome")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    for argument in ["--headless", "--disable-gpu", *OFFLINE_CHROMIUM, *as_root]:
        options.add_argument(argument)
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox", "firefox-esr")
    options.add_argument("-headless")
    for name, value in OFFLINE_FIREFOX.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))
