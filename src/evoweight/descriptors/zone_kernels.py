"""The loops over a zone's pixels. A zone is not empty."""

import numpy as np

from evoweight.support.compiled import inlined, kernel


@inlined
def _is_at_border(zone: np.ndarray, y: int, x: int) -> bool:
    is_inner = 0 < y < len(zone) - 1 and 0 < x < zone.shape[1] - 1
    return not (is_inner and zone[y - 1, x] and zone[y + 1, x] and zone[y, x - 1] and zone[y, x + 1])


@kernel("Tuple((f8[::1], f8[::1], f8, f8))(b1[:, ::1], f4[:, :, ::1], f4[:, ::1])")
def levels_in(zone: np.ndarray, planes: np.ndarray, slope: np.ndarray) -> tuple:
    """Each plane's mean and deviation, and the mean slope within the zone's border and on it.

    `planes` are (rows, columns, planes). A zone that is all border has that slope within too.
    """
    sums, squares = np.zeros(planes.shape[2]), np.zeros(planes.shape[2])
    slopes, counts = np.zeros(2), np.zeros(2)
    for y in range(len(zone)):
        for x in range(zone.shape[1]):
            if zone[y, x]:
                side = int(_is_at_border(zone, y, x))
                slopes[side], counts[side] = slopes[side] + slope[y, x], counts[side] + 1
                for at in range(len(sums)):
                    value = np.float64(planes[y, x, at])
                    sums[at], squares[at] = sums[at] + value, squares[at] + value * value
    for at in range(len(sums)):
        sums[at] /= counts[0] + counts[1]
        squares[at] = np.sqrt(max(squares[at] / (counts[0] + counts[1]) - sums[at] ** 2, 0))
    within = 0 if counts[0] else 1
    return sums, squares, slopes[within] / counts[within], slopes[1] / counts[1]


@kernel("UniTuple(f8, 6)(b1[:, ::1])")
def moments_of(zone: np.ndarray) -> tuple:
    """The area, the centre's x and y, and the covariances xx, xy and yy."""
    area = sum_x = sum_y = xx = xy = yy = 0
    for y in range(len(zone)):
        for x in range(zone.shape[1]):
            if zone[y, x]:
                area, sum_x, sum_y = area + 1, sum_x + x, sum_y + y
                xx, xy, yy = xx + x * x, xy + x * y, yy + y * y
    across, down = sum_x / area, sum_y / area
    return float(area), across, down, xx / area - across**2, xy / area - across * down, yy / area - down**2


@kernel("UniTuple(f8, 6)(b1[:, ::1], f8, f8, f8[:, ::1])")
def outline_of(zone: np.ndarray, centre_x: float, centre_y: float, directions: np.ndarray) -> tuple:
    """Of the border: its pixels' count; the mean, the deviation and the greatest of their radii; and the area
    and the length of their convex hull, from the outermost one in each direction.
    """
    reach, corners = np.full(len(directions), -np.inf), np.zeros(directions.shape)
    count = radii = squares = longest = area = length = 0.0
    for y in range(len(zone)):
        for x in range(zone.shape[1]):
            if zone[y, x] and _is_at_border(zone, y, x):
                right, down = x - centre_x, y - centre_y
                radius = np.sqrt(right * right + down * down) + 0.5
                count, radii, squares = count + 1, radii + radius, squares + radius * radius
                longest = max(longest, radius)
                for at in range(len(directions)):
                    u, v = directions[at, 0], directions[at, 1]
                    if right * u + down * v > reach[at]:
                        reach[at] = right * u + down * v
                        corners[at, 0], corners[at, 1] = right + u / 2, down + v / 2
    for at in range(len(corners)):
        (x0, y0), (x1, y1) = corners[at - 1], corners[at]
        area, length = area + (x0 * y1 - y0 * x1) / 2, length + np.hypot(x1 - x0, y1 - y0)
    return (
        count,
        radii / count,
        np.sqrt(max(squares / count - (radii / count) ** 2, 0)),
        longest,
        area,
        length,
    )
