from functools import cache
from itertools import islice

import numpy as np
import pytest
from scipy.ndimage import binary_erosion

from refimpl.vision.optical_flow import estimate_flow
from synthetic.camera import LUMA
from synthetic.crowd import exact_flow, measure_speeds, render, simulate, weidmann_speed
from synthetic.crowd.figures import BORDER, CANVAS, cover
from synthetic.crowd.rendering import scenery

EVENT = 40


@cache
def run_of(scenario):
    return simulate(scenario, frames=700, event_frame=EVENT, seed=1000)


def in_view(run, people):
    pixel = people["position"] * run.scale
    return (pixel.real > 0) & (pixel.real < 384) & (pixel.imag > 0) & (pixel.imag < 288)


def deepest_overlap(people):
    first, second = np.triu_indices(len(people), 1)
    distance = np.abs(people["position"][first] - people["position"][second])
    return (people["radius"][first] + people["radius"][second] - distance).max()


@pytest.mark.parametrize("scenario", ["normal", "blocked-exit", "fall", "station"])
def test_nobody_passes_through_anybody_or_jumps_in_view(scenario):
    run = run_of(scenario)
    assert max(map(deepest_overlap, run.people[::2])) < 0.05
    for now, then in zip(run.people, run.people[1:], strict=False):
        seen = in_view(run, now)
        assert np.abs(then["position"][: len(now)] - now["position"])[seen].max() < 0.1
        assert np.isin(then["identity"][in_view(run, then)], now["identity"]).all()


@pytest.mark.parametrize("scenario", ["normal", "blocked-exit", "fall"])
def test_nobody_passes_through_a_wall(scenario):
    people = np.concatenate(run_of(scenario).people)
    assert (people["position"].imag - people["radius"]).min() > 8 / 48 - 0.03
    assert (people["position"].imag + people["radius"]).max() < 280 / 48 + 0.03


def test_the_record_states_the_truth():
    run = run_of("blocked-exit")
    assert (run.width, run.height, run.frame_rate, run.frames) == (384, 288, 25, 700)
    assert run.abnormal == ((EVENT, 699, "blocked-exit"),)
    assert run.event_place == (383, 144)
    assert (run_of("station").abnormal, run_of("station").event_place) == ((), None)


def test_runs_agree_until_the_event():
    assert np.array_equal(run_of("normal").people[EVENT], run_of("blocked-exit").people[EVENT])
    assert np.array_equal(run_of("normal").people[EVENT - 1], run_of("fall").people[EVENT - 1])


@pytest.mark.parametrize("seed", [1001, 1002, 1003])
def test_normal_flow_is_steady_from_the_first_frame(seed):
    run = simulate(frames=2000, seed=seed)
    people = np.stack(run.people[:-1]).reshape(20, -1)
    speeds = people["velocity"].real.mean(axis=1)
    assert speeds == pytest.approx(speeds.mean(), rel=0.08)
    assert speeds.mean() == pytest.approx(weidmann_speed(2.5), abs=0.06)
    assert in_view(run, people).sum(axis=1) / 100 / (8 * 272 / 48) == pytest.approx(2.5, rel=0.06)


def test_a_blocked_crowd_stops_and_presses_against_the_exit():
    run = run_of("blocked-exit")
    before, last = run.people[EVENT], run.people[-1]
    inside = before["identity"][before["position"].real + before["radius"] < 8]
    assert np.isin(inside, last["identity"]).all()
    assert 7.95 < (last["position"].real + last["radius"]).max() < 8.05
    assert abs(last["velocity"].real.mean()) < 0.05
    assert in_view(run, last).sum() > 1.25 * in_view(run, before).sum()


def test_others_walk_round_a_fallen_person():
    run = run_of("fall")
    people = np.stack(run.people[EVENT + 25 :])
    fallen, walking = people[people["fallen"]], people[~people["fallen"]]
    assert len(fallen) == len(people)
    assert fallen["position"] * 48 == pytest.approx(complex(*run.event_place))
    own = (walking["position"] - fallen["position"][0]) / fallen["facing"][0]
    distance = np.abs(own - own.real.clip(-0.45, 0.45))
    assert (distance - walking["radius"]).min() > 0.27
    assert walking["velocity"][distance < 0.8].real.mean() > 0.25


def test_the_fall_is_in_the_middle_at_a_place_that_varies():
    places = np.array([simulate("fall", 1, 0, seed).event_place for seed in range(4)])
    assert (np.abs(places / (384, 288) - 0.5) < 0.27).all()
    assert np.ptp(places, axis=0).min() > 32


def test_the_station_keeps_moving_in_several_directions():
    velocity = np.stack(run_of("station").people)["velocity"]
    quarter = np.rint(np.angle(velocity) / (np.pi / 2)).astype(int) % 4
    assert np.bincount(quarter.ravel()).min() > 0.08 * quarter.size
    assert np.abs(velocity).mean(axis=1).min() > 0.8


def test_speed_falls_with_density_as_weidmann_found():
    densities = [0.5, 1, 2, 3, 4]
    speeds = measure_speeds(densities, frames=50, seed=1000)
    assert (np.diff(speeds) < -0.05).all()
    assert speeds == pytest.approx(weidmann_speed(densities), abs=0.12)


def test_weidmann_known_values():
    assert weidmann_speed([0.01, 1, 5.4, 7]) == pytest.approx([1.34, 1.0581, 0, 0], abs=1e-4)


def test_frames_repeat_and_grey_is_the_same_picture():
    run = run_of("normal")
    colour, grey = next(render(run)), next(render(run, grey=True))
    assert (colour.shape, colour.dtype, grey.shape) == ((288, 384, 3), np.uint8, (288, 384))
    assert np.array_equal(colour, next(render(run)))
    assert np.abs(colour @ LUMA - grey).max() < 2.5


def test_the_floor_is_the_same_for_every_seed_up_to_sensor_noise():
    runs = [simulate(frames=1, seed=seed, density=0.01) for seed in (1, 2)]
    first, second = (next(render(run, grey=True)).astype(float) for run in runs)
    assert 1 <= np.median(np.abs(first - second)) <= 2
    floor = scenery(runs[0].place)[BORDER:-BORDER, BORDER:-BORDER] @ LUMA
    assert np.median(first - floor) == pytest.approx(0, abs=0.5)


def test_exact_flow_at_a_persons_centre_is_their_step():
    run = run_of("normal")
    now, then = run.people[:2]
    seen = in_view(run, now)
    centre = now["position"][seen] * 48
    flow = next(exact_flow(run))[centre.imag.astype(int), centre.real.astype(int)]
    assert flow @ [1, 1j] == pytest.approx(then["position"][seen] * 48 - centre, abs=0.06)


@pytest.mark.parametrize("scenario", ["normal", "station"])
def test_exact_flow_agrees_with_flow_estimated_from_the_frames(scenario):
    run = run_of(scenario)
    exact = next(exact_flow(run)) @ [1, 1j]
    estimated = estimate_flow(*islice(render(run, grey=True), 2)) @ [1, 1j]
    bodies = binary_erosion(exact != 0, iterations=2)
    assert np.median(np.abs(estimated - exact)[bodies]) < 0.25  # px; limbs swing besides
    assert np.vdot(exact[bodies], estimated[bodies]) == pytest.approx(
        np.vdot(exact[bodies], exact[bodies]), rel=0.1
    )


def test_block_flow_is_the_median_of_pixel_flow():
    run = run_of("fall")
    field, blocks = (next(islice(exact_flow(run, b), 70, None)) for b in (False, True))
    assert blocks == pytest.approx(np.median(field.reshape(36, 8, 48, 8, 2), axis=(1, 3)))
    x, y = map(round, run.event_place)
    assert (y + BORDER) * CANVAS[1] + x + BORDER in cover(run, 70).pixel
    assert not field[y, x].any()


@pytest.mark.parametrize("scale", [10, 80])
def test_the_extreme_scales_give_a_frame_and_a_flow_for_each_frame(scale):
    run = simulate("fall", 25, 0, density=0.3, scale=scale)
    assert len(list(render(run))) == len(list(exact_flow(run))) == 25


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scenario": "riot"}, "scenario must be one of"),
        ({"frames": 0}, "frames must be at least 1"),
        ({"scenario": "fall", "frames": 900}, "from 0 to 899, not 900"),
        ({"scenario": "blocked-exit", "event_frame": -1}, "event frame"),
        ({"seed": -1}, "seed"),
        ({"density": 0}, "density"),
        ({"density": float("nan")}, "density"),
        ({"scenario": "station", "density": 2}, "at most 0.6"),
        ({"scale": 500}, "scale"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        simulate(**options)
