"""JupyterLab, started on the loopback address by the Makefile's own command."""

import json
import os
import re
import secrets
import shlex
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import nbformat
import pytest

from book import links
from book.links import TOP

pytest.importorskip("jupyterlab", reason="the extra `notebooks` is not installed")

PATIENCE = 120  # seconds for the server to start


@contextmanager
def started(home):
    """The server's address and token. Its settings and state are kept in `home`."""
    recipe = re.search(r"^notebooks:.*\n\t(.*)", (TOP / "Makefile").read_text(), re.MULTILINE)[1]
    command = shlex.split(recipe.replace("$(BIN)", Path(sys.executable).parent.as_posix()))
    command += ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    folders = {f"JUPYTER_{kind}_DIR": str(home) for kind in ("CONFIG", "DATA", "RUNTIME")}
    token = secrets.token_hex()
    environment = os.environ | folders | {"JUPYTER_TOKEN": token}
    with subprocess.Popen(command, cwd=TOP, env=environment) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not list(home.glob("jpserver-*-open.html")):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            [info] = home.glob("jpserver-*.json")
            yield json.loads(info.read_text())["url"], token
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with started(tmp_path_factory.mktemp("jupyter")) as address:
        yield address


def get(server, path):
    url, token = server
    request = Request(url + path, headers={"Authorization": f"token {token}"})
    with build_opener(ProxyHandler({})).open(request) as reply:
        return reply.url, reply.read()


def markdown_of(file):
    if file.suffix == ".md":
        return [file.read_text(encoding="utf-8")]
    cells = nbformat.read(file, as_version=4).cells
    outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    prose = [cell.source for cell in cells if cell.cell_type == "markdown"]
    return prose + [data.get("text/markdown", "") for data in outputs]


def test_it_opens_on_the_contents_and_shows_them_as_a_page(server):
    assert urlsplit(get(server, "")[0]).path == "/lab/tree/notebooks/README.md"
    _, settings = get(server, "lab/api/settings/@jupyterlab/docmanager-extension:plugin")
    viewers = json.loads(settings)["schema"]["properties"]["defaultViewers"]["default"]
    assert viewers == {"markdown": "Markdown Preview"}


def test_each_chapter_is_listed_once(server):
    listing = json.loads(get(server, "api/contents/notebooks")[1])["content"]
    names = sorted(each["name"] for each in listing if each["name"][0].isdigit())
    assert names == sorted(file.name for file in TOP.glob("notebooks/[0-9]*.ipynb"))


def test_every_link_opens(server):
    pages = [*TOP.glob("*.md"), *TOP.glob("docs/*.md"), *TOP.glob("notebooks/*.md")]
    paths = set()
    for page in [*pages, *TOP.glob("notebooks/[0-9]*.ipynb")]:
        for match in (m for text in markdown_of(page) for m in links.MARKUP.finditer(text)):
            url = urlsplit(match["target"] or "")
            if url.path and not url.scheme:
                paths.add(links.relative(page.parent / url.path, TOP))
    assert {"docs/verifying.md", "refimpl/learning/gmm.py"} < paths
    for path in sorted(paths):
        assert json.loads(get(server, f"api/contents/{path}?content=0")[1])["path"] == path
