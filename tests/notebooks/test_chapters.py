"""What every chapter owes its reader. Chapters and their exercises are found by their names."""

import ast
import importlib
import re
import sys
from pathlib import Path

import pytest

from book.building import chapters
from refimpl.course.exercises import exercise
from refimpl.verify.operations import OPERATIONS

FOLDER = Path(__file__).parents[2] / "notebooks"
CHAPTERS = chapters(FOLDER)
# The package, its dependencies, and what every notebook's kernel has.
INSTALLED = {"refimpl", "synthetic", "numpy", "scipy", "matplotlib", "imageio", "PIL", "IPython"}
WEEKS = re.findall(r"^\| \d.*", (FOLDER / "lecturers.md").read_text("utf-8"), re.MULTILINE)
each_chapter = pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)


def companion(package, chapter):
    return importlib.import_module(f"{package}.{chapter.stem[3:]}")


def exercises(chapter):
    members = vars(companion("refimpl.course.checks", chapter))
    return {name: value for name, value in members.items() if isinstance(value, exercise)}


def as_set(chapter, name):
    """The function that the reader is given, with nothing of the chapter but its imports."""
    tree = ast.parse(chapter.read_text(encoding="utf-8"))
    tree.body = [
        node
        for node in tree.body
        if isinstance(node, ast.Import | ast.ImportFrom) or getattr(node, "name", "") == name
    ]
    namespace = {}
    exec(compile(tree, chapter.name, "exec"), namespace)
    return namespace[name]


@each_chapter
def test_at_least_two_exercises_are_set_and_checked(chapter):
    called = re.findall(r"^checks\.(\w+)\(\1\)$", chapter.read_text(encoding="utf-8"), re.MULTILINE)
    assert sorted(called) == sorted(exercises(chapter))
    assert len(called) >= 2


@each_chapter
def test_five_exercises_or_more_run_from_paper_to_an_open_question(chapter):
    section = chapter.read_text(encoding="utf-8").partition("\n## Exercises\n")[2]
    numbers, titles = zip(*re.findall(r"^\*\*(\d+)\. (.*)", section, re.MULTILINE), strict=True)
    assert list(map(int, numbers)) == list(range(1, max(len(numbers), 5) + 1))
    assert titles[0].startswith("On paper")
    assert titles[-1].startswith("Open")


@each_chapter
def test_each_solution_passes(chapter):
    for name, check in exercises(chapter).items():
        outcome = check(getattr(companion("solutions", chapter), name))
        assert outcome.passed, f"{name}: {outcome}"


@each_chapter
def test_each_stub_and_planted_bug_fails(chapter):
    for name, check in exercises(chapter).items():
        assert not check(as_set(chapter, name)).passed, name


@each_chapter
def test_each_quoted_figure_is_in_the_prose(chapter):
    tree = ast.parse(chapter.read_text(encoding="utf-8"))
    values = [node.value for node in tree.body if isinstance(node, ast.Expr)]
    prose = " ".join(value.value for value in values if isinstance(value, ast.Constant))
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "quoted":
            figure = node.args[1].value
            assert re.search(rf"(?<![\d.]){re.escape(figure)}(?!\.?\d)", prose), figure


@each_chapter
def test_it_needs_only_the_installed_package(chapter):
    nodes = list(ast.walk(ast.parse(chapter.read_text(encoding="utf-8"))))
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [each.name for node in nodes if isinstance(node, ast.Import) for each in node.names]
    assert {name.split(".")[0] for name in names} <= INSTALLED | sys.stdlib_module_names


@each_chapter
def test_the_contents_list_it(chapter):
    assert f"({chapter.stem}.ipynb)" in (FOLDER / "README.md").read_text(encoding="utf-8")


@each_chapter
def test_the_term_has_a_week_for_it(chapter):
    assert any(f"({chapter.stem}.ipynb)" in week for week in WEEKS)


def test_each_week_marks_functions_that_its_chapters_set():
    for week in WEEKS:
        names = re.findall(r"\((\w+)\.ipynb\)", week)
        known = {name for each in names for name in exercises(FOLDER / f"{each}.py")}
        assert set(re.findall(r"\w+", week.split("|")[-2])) <= known & set(OPERATIONS)
