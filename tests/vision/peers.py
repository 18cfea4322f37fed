"""What OpenCV and scikit-image offer for the same tasks, with their usual settings."""

import cv2
import numpy as np
from skimage.registration import optical_flow_tvl1

cv2.setNumThreads(1)


def mog2_masks(frames, shadows=False):
    subtractor = cv2.createBackgroundSubtractorMOG2(detectShadows=shadows)
    return (subtractor.apply(frame) == 255 for frame in frames)


def farneback_flow(first, second):
    return cv2.calcOpticalFlowFarneback(first, second, None, 0.5, 3, 15, 3, 5, 1.2, 0)


def tvl1_flow(first, second):
    v, u = optical_flow_tvl1(first, second)
    return np.stack([u, v], axis=-1)


def components(mask):
    return cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=8)
