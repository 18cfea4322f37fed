import pytest

from book import dead_links, links

CHAPTER = (
    "from refimpl.learning import gmm\nfrom refimpl.learning.viterbi import viterbi\nprior = 1"
)


@pytest.mark.parametrize(
    ("code", "target"),
    [
        ("refimpl.learning.gmm", "refimpl/learning/gmm.py"),
        ("learning.gmm.fit", "refimpl/learning/gmm.py#fit"),
        ("gmm.GMM.weights", "refimpl/learning/gmm.py#GMM"),
        ("viterbi", "refimpl/learning/viterbi.py#viterbi"),
        ("forward_backward.log", "refimpl/learning/forward_backward.py#log"),
        ("kmeans", "refimpl/learning/kmeans.py"),
        ("clustering.cluster_sequences", "refimpl/clustering/pipeline.py#cluster_sequences"),
        ("learning/test_gmm.py", "tests/learning/test_gmm.py"),
        ("prior", None),  # the chapter's own variable
        ("gmm.no_such_thing", None),
        ("gmm.np", None),
        ("report.html", None),
    ],
)
def test_a_name_links_to_where_it_is_defined(code, target):
    text = links.link_names(f"`{code}`", links.TOP / "notebooks", links.vocabulary_of(CHAPTER))
    assert text == (f"[`{code}`](../{target})" if target else f"`{code}`")


def test_a_chapter_is_linked_once():
    text = links.link_names("See chapter 3, and chapter 99.", links.TOP / "docs")
    assert text == "See [chapter 3](../notebooks/03_bic.ipynb), and chapter 99."
    assert links.link_names(text, links.TOP / "docs") == text


def test_links_and_blocks_of_code_are_left_alone():
    text = "[`learning.gmm`](a.md)\n\n```python\n# `learning.gmm`\n```\n"
    assert links.link_names(text, links.TOP) == text


def test_every_row_of_the_map_of_the_papers_links_to_source():
    text = (links.TOP / "docs/papers.md").read_text(encoding="utf-8")
    lines = links.link_names(text, links.TOP / "docs").splitlines()
    rows = [line for line in lines if line.startswith("|") and "/test_" in line]
    assert len(rows) > 20
    assert [row for row in rows if "](../refimpl/" not in row and "](../synth" not in row] == []


@pytest.mark.parametrize(
    ("markup", "fault"),
    [
        ('<a href="../b.html#there">', None),
        ('<a href="#here" id="here">', None),
        ('<a href="https://example.org">', None),
        ('<a href="b.html">', "is not in the book"),
        ('<a href="../">', "is not in the book"),
        ('<a href="../b.html#here">', "has no such anchor"),
        ('<img src="c.png">', "is not in the book"),
        ('<script src="https://example.org/c.js"></script>', "needs a network"),
    ],
)
def test_dead_links_are_found(tmp_path, markup, fault):
    (tmp_path / "part").mkdir()
    (tmp_path / "part/a.html").write_text(markup)
    (tmp_path / "b.html").write_text('<p id="there">')
    assert [line.split(" ", 2)[2] for line in dead_links.find(tmp_path)] == [fault] * bool(fault)
