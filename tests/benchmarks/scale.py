"""Time and memory at the usual size and far beyond it, each in its own process."""

import math
import sys

import av

from refimpl.files.video import QUICK, video_writer, write_video
from synthetic import crowd
from tests.behaviour.scenes import ROOM, room
from tests.benchmarks.processes import cost, refimpl

CLUSTER = """
import sys
from refimpl.clustering import cluster_sequences
from synthetic.sequences import Setting, draw
sequences = draw(Setting(sizes=4 * (int(sys.argv[1]) // 4,), lengths=(40, 120)), 1000).sequences
assert cluster_sequences(sequences).n_clusters == 4
"""


def loop(source, target, times):
    """A long clip that is a short one over and over, without encoding it again."""
    with av.open(target, "w") as output:
        with av.open(source) as clip:
            stream = output.add_stream_from_template(clip.streams.video[0])
            length = clip.streams.video[0].duration
        for turn in range(times):
            with av.open(source) as clip:
                for packet in clip.demux(video=0):
                    if packet.dts is not None:
                        packet.pts += turn * length
                        packet.dts += turn * length
                        packet.stream = stream
                        output.mux(packet)


def full_hd(path, n_frames):
    """A 16:9 part of the simulated crowd, enlarged to 1920×1080."""
    with video_writer(path, 25, QUICK) as write:
        for frame in crowd.render(crowd.simulate("normal", n_frames, seed=1000)):
            write(frame[36:252].repeat(5, axis=0).repeat(5, axis=1))


def ten_busy_hours(folder):
    """`fit behaviour` keeps something of each frame with motion, whatever the picture's size."""
    pictures, _ = room(["right", "left", "down"] * 200, seed=1000, gap=0)
    write_video(folder / "room.mp4", pictures, ROOM.frame_rate)
    times = math.ceil(10 * 3600 * ROOM.frame_rate / len(pictures))
    loop(folder / "room.mp4", folder / "day.mp4", times)
    return refimpl("fit behaviour day.mp4 -o day.npz", folder)


def run_all(folder):
    full_hd(folder / "hd.mp4", 200)
    loop(folder / "hd.mp4", folder / "hd-long.mp4", 10)
    refimpl("fit crowd hd.mp4 -o hd.npz", folder)
    refimpl("simulate crowd --frames 2000 --seed 1000 -o short.mp4", folder)
    loop(folder / "short.mp4", folder / "hour.mp4", 45)
    return {
        "`detect`, 1080p, 200 frames": refimpl("detect hd.npz hd.mp4 -o hd", folder),
        "`detect`, 1080p, 2,000 frames": refimpl("detect hd.npz hd-long.mp4 -o hd", folder),
        "`fit crowd`, 90,000 frames": refimpl("fit crowd hour.mp4 -o hour.npz", folder),
        "`fit behaviour`, ten hours of motion at 64×48 and 10 Hz": ten_busy_hours(folder),
        "`cluster_sequences`, 200 sequences": cost([sys.executable, "-c", CLUSTER, 200], folder),
        "`cluster_sequences`, 2,000 sequences": cost([sys.executable, "-c", CLUSTER, 2000], folder),
    }
