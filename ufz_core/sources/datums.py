"""China's offset datums, GCJ-02 and BD-09, on arrays of (longitude, latitude)."""

from collections.abc import Callable

import numpy as np
from numpy import cos, ndarray, pi, sin

# GCJ-02 is defined on the Krasovsky ellipsoid.
_RADIUS_M = 6378245.0
_ECCENTRICITY_2 = 0.00669342162296594323
_BAIDU_WAVE = pi * 3000 / 180


def wgs84_to_gcj02(points: ndarray) -> ndarray:
    lon, lat = points.T
    x, y = lon - 105, lat - 35
    ripple = 20 * sin(6 * pi * x) + 20 * sin(2 * pi * x)
    east = 300 + x + 2 * y + 0.1 * x * x + 0.1 * x * y + 0.1 * np.sqrt(abs(x))
    east += (ripple + _swell(x, 150, 300)) * 2 / 3
    north = -100 + 2 * x + 3 * y + 0.2 * y * y + 0.1 * x * y + 0.2 * np.sqrt(abs(x))
    north += (ripple + _swell(y, 160, 320)) * 2 / 3

    w = 1 - _ECCENTRICITY_2 * sin(np.radians(lat)) ** 2
    parallel_m = _RADIUS_M / np.sqrt(w) * cos(np.radians(lat))
    meridian_m = _RADIUS_M * (1 - _ECCENTRICITY_2) / w**1.5
    return points + np.degrees(np.column_stack([east / parallel_m, north / meridian_m]))


def gcj02_to_bd09(points: ndarray) -> ndarray:
    x, y = points.T
    radius = np.hypot(x, y) + 0.00002 * sin(y * _BAIDU_WAVE)
    angle = np.arctan2(y, x) + 0.000003 * cos(x * _BAIDU_WAVE)
    return np.column_stack([radius * cos(angle) + 0.0065, radius * sin(angle) + 0.006])


def gcj02_to_wgs84(points: ndarray) -> ndarray:
    return _invert(wgs84_to_gcj02, points)


def bd09_to_wgs84(points: ndarray) -> ndarray:
    return gcj02_to_wgs84(_invert(gcj02_to_bd09, points))


TO_WGS84 = {"GCJ-02": gcj02_to_wgs84, "BD-09": bd09_to_wgs84}


def _swell(t: ndarray, third: float, fourth: float) -> ndarray:
    return (
        20 * sin(pi * t)
        + 40 * sin(pi * t / 3)
        + third * sin(pi * t / 12)
        + fourth * sin(pi * t / 30)
    )


def _invert(forward: Callable[[ndarray], ndarray], target: ndarray) -> ndarray:
    """The offsets vary so slowly that four fixed-point steps come within a millimetre."""
    guess = target
    for _ in range(4):
        guess = guess + target - forward(guess)
    return guess
