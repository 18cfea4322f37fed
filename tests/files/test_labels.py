import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl.files.labels import Event, read_labels, write_labels

text = st.text("aA é=+-@',;|\"\t\n.0", max_size=6).map(str.strip)
events = st.lists(
    st.builds(Event, text.filter(bool), st.integers(0, 1000), st.integers(1000, 10**6), text)
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("labels") / "labels.csv"


@given(events)
def test_written_labels_read_back_the_same_and_hold_no_formula(path, events):
    write_labels(path, events)
    assert read_labels(path, {event.clip: 10**7 for event in events}) == sorted(set(events))
    with path.open(encoding="utf-8", newline="") as file:
        assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)


@given(
    events,
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    st.permutations(range(4)),
)
def test_any_dialect_and_column_order_reads_the_same(path, events, delimiter, end, quoting, order):
    events = [event._replace(clip=f"c{event.clip}", label=f"l{event.label}") for event in events]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter, lineterminator=end, quoting=quoting)
        writer.writerows([row[i] for i in order] for row in [Event._fields, *events])
    assert read_labels(path, {event.clip: 10**7 for event in events}) == sorted(set(events))


@given(st.binary() | st.text('a019,."\n -\0').map(str.encode))
def test_anything_after_the_header_gives_valid_events_or_names_the_row(path, content):
    path.write_bytes(b"clip,first_frame,last_frame\na,1,9" + content)
    try:
        found = read_labels(path, {"a": 100})
    except ValueError as error:
        assert str(error).startswith(f"{path}, row ")
    else:
        assert found
        assert all(0 <= event.first_frame <= event.last_frame < 100 for event in found)
