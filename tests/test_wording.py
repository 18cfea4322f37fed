from refimpl.wording import cause, clock, count


def test_count():
    assert [count(n, "clip") for n in (0, 1, 1200)] == ["no clips", "1 clip", "1,200 clips"]


def test_clock_carries_when_it_rounds():
    assert [clock(t) for t in (0, 62.5, 59.96, 3602.5)] == [
        "0:00.0",
        "1:02.5",
        "1:00.0",
        "1:00:02.5",
    ]


def test_a_cause_is_one_line_that_names_the_file():
    assert cause(FileNotFoundError(2, "No such file", "a.mp4")) == "a.mp4: No such file"
    assert cause(ValueError("two\nlines")) == "two lines"
