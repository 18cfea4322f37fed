import json
from pathlib import Path

import pytest

from tests.files.footage import save_video, scene

HEADER = "clip,first_frame,last_frame\n"


def save_scores(clip, scores, threshold=2.5):
    Path("out", clip).mkdir(parents=True)
    rows = [f"{t},{t / 2},{score},{int(score > threshold)}\n" for t, score in enumerate(scores)]
    Path("out", clip, "scores.csv").write_text("frame,time,score,alarm\n" + "".join(rows))


@pytest.fixture
def evaluate(refimpl):
    def run(labels, *options):
        Path("labels.csv").write_bytes(labels if isinstance(labels, bytes) else labels.encode())
        return refimpl("evaluate", "out", "--labels", "labels.csv", *options)

    return run


@pytest.fixture
def figures(evaluate):
    return lambda labels: json.loads(evaluate(labels, "--json").out)


def test_raw_scores_are_pooled(figures):
    save_scores("a", [1, 2])
    save_scores("b", [3, 4])
    assert figures(HEADER + "a,1,1\nb,1,1")["auc"] == 0.75


def test_ties_count_half(figures):
    save_scores("a", [1, 1, 1])
    result = figures(HEADER + "a,1,1")
    assert (result["auc"], result["eer"]) == (0.5, 0.5)


def test_delays_and_false_alarms(evaluate, figures):
    save_scores("a", [3, 0, 1, 1, 4, 4, 3, 0, 2])
    save_scores("b", [3, 3, 0, 5])
    labels = "clip,first_frame,last_frame,label\na,2,5,run\na,8,8\nb,3,3\n"
    result = figures(labels)
    assert result.pop("events")[:2] == [
        {"clip": "a", "first_frame": 2, "last_frame": 5, "label": "run"}
        | {"delay_frames": 2, "delay_seconds": 1.0},
        {"clip": "a", "first_frame": 8, "last_frame": 8, "label": ""}
        | {"delay_frames": None, "delay_seconds": None},
    ]
    assert [each["judged_frames"] for each in result.pop("coverage").values()] == [9, 4]
    assert result == {
        "auc": pytest.approx(30 / 42),
        "eer": pytest.approx(0.5),
        "false_alarms": 2,
        "false_alarm_frames": 4,
        "normal_frames": 7,
        "frames": {"a": 9, "b": 4},
        "left_out": [],
    }
    assert evaluate(labels).out.splitlines() == [
        "Frames        13 in 2 clips",
        "Judged        13 (100%)",
        "AUC           0.7143",
        "EER           0.5000",
        "False alarms  2; 4 of 7 normal frames are in alarm",
        "Events        2 of 3 alarmed",
        "  a, frames 2-5 (run): after 2 frames (1.00 s)",
        "  a, frames 8-8: missed",
        "  b, frames 3-3: in alarm from its first frame",
    ]


@pytest.mark.parametrize(("rows", "kind", "false"), [("", "normal", 1), ("a,0,1", "abnormal", 0)])
def test_labels_all_of_one_kind_leave_the_auc_undefined(evaluate, figures, rows, kind, false):
    save_scores("a", [1, 3])
    result = figures(HEADER + rows)
    assert (result["auc"], result["eer"], result["false_alarms"]) == (None, None, false)
    assert f"AUC           undefined, since every frame is {kind}" in evaluate(HEADER + rows).out


def test_a_clip_without_a_label_is_normal_and_is_named(evaluate):
    save_scores("a", [1, 2])
    save_scores("b", [3, 0])
    status, out, err = evaluate(HEADER + "a,1,1", "--json")
    assert (status, json.loads(out)["auc"]) == (0, pytest.approx(2 / 3))
    assert err == "refimpl: labels.csv: has no event for b, taken to be all normal\n"


@pytest.mark.parametrize(
    "labels",
    [
        "\ufeff" + HEADER + "café,12,1200",
        "clip,first_frame,last_frame\r\ncafé,12,1200\r\n",
        "clip,first_frame,last_frame\rcafé,12,1200\r",
        "sep=;\nclip;first_frame;last_frame\ncafé;12,0;1 200\n",
        "clip\tfirst_frame\tlast_frame\ncafé\t12.0\t1200.00\n",
        "CLIP, First Frame ,Last-Frame\nCAFÉ, 12, 1200 \n",
        "Labels; March,,\n,,\n\n" + HEADER + "\n,,\ncafé,12,1200,,\n,,\n",
        '"clip","first_frame","last_frame"\n"café","12","1200"',
        ',last_frame,"notes, if any",clip,first_frame\n0,1200,"two\nlines",café,12',
        HEADER + "café,12,1200\n\ufeff" + HEADER + "café,12,1200\n",
        HEADER + "cafe\u0301,12,1200",
        HEADER + "C:\\footage\\café.MP4,12,1200",
        "clip,first_frame,last_frame,label\ncafé,0,11,Normal\ncafé,12,1200,",
        "Étiquettes\n".encode("cp1252") + (HEADER + "café,12,1200").encode(),
    ],
)
def test_labels_as_people_save_them(figures, labels):
    save_scores("café", [0] * 12 + [1] * 1189 + [0])
    result = figures(labels)
    assert result["auc"] == 1
    assert [tuple(event.values())[:3] for event in result["events"]] == [("café", 12, 1200)]


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (
            HEADER + "a,0,0\n\na,1,3",
            "row 4: frame 3 is past the end of a, whose frames run from 0 to 2",
        ),
        ("Title\n" + HEADER + "b,0,1", "row 3: there are no results for a clip named 'b'"),
        (HEADER + "a.2,0,1", "row 2: there are no results for a clip named 'a.2'"),
        (HEADER + "a,2,1", "row 2: last_frame 1 comes before first_frame 2"),
        (HEADER + "a,-1,1", "row 2: first_frame is '-1'"),
        (HEADER + "a,0,1.5", "row 2: last_frame is '1.5'"),
        (HEADER + "a,0,1.000", "row 2: last_frame is '1.000'"),
        (HEADER + "a,0", "row 2: last_frame is ''"),
        (HEADER + "a,0,1,200", "row 2: has more cells"),
        ("clip,first_frame,last_frame,\na,0,1,200", "row 2: has more cells"),
        (HEADER + 'a,0,"1\na,2,2', "bad quoting"),
        ("clip,first_frame,last_frame,Clip\n", "row 1: has two clip columns"),
        ((HEADER + "café,0,1").encode("cp1252"), "save the file as CSV UTF-8"),
        ((HEADER + "a,0,1").encode("utf-16"), "must be a UTF-8 CSV file"),
        ("a,0,1", "with the header clip,first_frame,last_frame"),
        ("", "with the header clip,first_frame,last_frame"),
    ],
)
def test_bad_labels_are_refused_by_their_row(evaluate, labels, words):
    save_scores("a", [1, 2, 3])
    assert evaluate(labels).refused("labels.csv", words)


def test_names_that_a_spreadsheet_changes_are_matched_unless_ambiguous(evaluate, figures):
    for name in "007", "=1+1", "01", "001":
        save_scores(name, [1, 2])
    events = figures(HEADER + "7,0,0\n'=1+1,0,0\n01,0,0")["events"]
    assert [event["clip"] for event in events] == ["007", "01", "=1+1"]
    assert evaluate(HEADER + "1,0,0").refused("row 2: '1' could be 001 or 01")


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("", "has no rows"),
        ("1,0,1,0\n0,0,1,0", "row 2: should be frame 0"),
        ("0,0,nan,0", "row 2: score is 'nan'"),
        ("0,soon,1,0", "row 2: time is 'soon'"),
        ("0,0,1,2", "row 2: alarm is 2"),
    ],
)
def test_damaged_scores_are_refused(evaluate, rows, words):
    save_scores("a", [])
    Path("out/a/scores.csv").write_text("frame,time,score,alarm\n" + rows)
    assert evaluate(HEADER).refused("scores.csv", words)


def test_missing_results_or_labels_are_refused(refimpl, evaluate):
    assert evaluate(HEADER).refused("out: No such file")
    Path("out").mkdir()
    assert evaluate(HEADER).refused("out: holds no results")
    save_scores("a", [1])
    assert refimpl("evaluate", "out", "--labels", "none.csv").refused("none.csv: No such file")
    Path("out/a/origin.json").write_text("[]")
    assert evaluate(HEADER).refused("origin.json: is damaged")


def test_the_remains_of_a_run_that_another_model_replaced_are_refused(refimpl, detect, evaluate):
    clip = save_video(Path("a.mp4"), scene(4, {2: 200}))
    detect(clip, "normal.mp4")
    detect(clip)
    assert "AUC           1.0000" in evaluate(HEADER + "a,2,2").out
    refimpl("fit", "brightness", "normal.mp4", "-o", "model.npz", "--published")
    detect(clip)
    assert evaluate(HEADER + "a,2,2").refused("normal and a were run together", "different models")


def test_separate_runs_with_their_own_models_are_pooled_and_said_to_be(refimpl, detect, evaluate):
    detect(save_video(Path("a.mp4"), scene(4, {2: 200})))
    refimpl("fit", "brightness", "normal.mp4", "-o", "model.npz", "--published")
    detect(save_video(Path("b.mp4"), scene(10, {5: 200})))
    status, out, err = evaluate(HEADER + "a,2,2\nb,5,5")
    assert status == 0
    assert "14 in 2 clips" in out
    assert err == "refimpl: out: pools the scores of 2 different models\n"


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_another_runs_events_do_not_pass_for_false_alarms(detect, evaluate, figures, order):
    save_video(Path("a.mp4"), scene(4, {2: 200}))
    save_video(Path("b.mp4"), scene(6, {3: 250}))
    for name in order:
        detect(f"{name}.mp4", *(["normal.mp4"] if name == "a" else []))
    result = figures(HEADER + "a,2,2")
    assert (result["auc"], result["false_alarms"], result["left_out"]) == (1, 0, ["b"])
    assert result["frames"] == {"a": 4, "normal": 10}
    assert "out: left out b, from another run" in evaluate(HEADER + "a,2,2").err


def test_a_run_with_no_event_counts_if_it_is_called_normal_or_all_are_asked_for(detect, evaluate):
    detect(save_video(Path("a.mp4"), scene(4, {2: 200})))
    detect("normal.mp4")
    status, out, err = evaluate("clip,first_frame,last_frame,label\na,2,2\nnormal,,,normal")
    assert (status, "14 in 2 clips" in out, err) == (0, True, "")
    assert "14 in 2 clips" in evaluate(HEADER + "a,2,2", "--all-runs").out
    assert evaluate(HEADER).refused("several runs", "--all-runs")


def test_what_was_not_judged_is_said(detect, evaluate, figures):
    detect(save_video(Path("a.mp4"), scene(10, {0: 61, 5: 62, 6: 62})))
    assert evaluate(HEADER + "a,4,6").out.splitlines()[1:3] == [
        "Judged        7 (70%)",
        "  a: 70% judged (still settling: frame 0; frozen: frames 5-6)",
    ]
    assert "a, frames 4-6: missed, with 2 frames not judged" in evaluate(HEADER + "a,4,6").out
    assert figures(HEADER)["coverage"]["a"]["unjudged"][1] == {
        "first_frame": 5,
        "last_frame": 6,
        "first_time": 0.2,
        "last_time": 0.24,
        "reason": "frozen",
    }
