"""The cheapest way to move one distribution onto another, and nearest neighbours by its cost.

Prices u and v with u[i] + v[j] <= cost[i, j] give the lower bound supply.u + demand.v. Shipping
along shortest paths raises that bound until it is the optimum, so a candidate that cannot be
among the nearest is given up early, most often before anything is shipped.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .jit import kernel

Array = NDArray[Any]

FAR = 1e30
_NOTHING = 1e-12


@kernel
def transport(costs: Array, sources: Array, supply: Array, demand: Array, limit: float) -> float:
    """The least cost, where source i pays `costs[sources[i]]`; or a lower bound over `limit`."""
    n, m = len(sources), len(demand)
    u, v = np.empty(n), np.empty(m)
    for j in range(m):
        v[j] = FAR
    for i in range(n):
        row = sources[i]
        for j in range(m):
            v[j] = min(v[j], costs[row, j])
    bound = 0.0
    for j in range(m):
        bound += demand[j] * v[j]
    for i in range(n):
        if bound > limit:
            return bound
        row, least = sources[i], FAR
        for j in range(m):
            least = min(least, costs[row, j] - v[j])
        u[i] = least
        bound += supply[i] * least

    flow, wanted = np.zeros((m, n)), demand.copy()
    distance, settled, came_from = np.empty(m), np.empty(m, np.bool_), np.empty(m, np.int64)
    reached, reached_by = np.empty(n), np.empty(n, np.int64)
    for source in range(n):
        left = supply[source]
        while left > _NOTHING:
            if bound > limit:
                return bound
            # Dijkstra, forwards along any edge and back along used ones, to a sink that wants more.
            for j in range(m):
                distance[j] = costs[sources[source], j] - u[source] - v[j]
                settled[j], came_from[j] = False, source
            for i in range(source):
                reached[i] = FAR
            reached[source] = 0.0
            while True:
                sink, length = -1, FAR
                for j in range(m):
                    if not settled[j] and distance[j] < length:
                        sink, length = j, distance[j]
                if sink < 0:
                    return bound  # only rounding error is left to ship
                if wanted[sink] > _NOTHING:
                    break
                settled[sink] = True
                for i in range(source):
                    if flow[sink, i] > _NOTHING and reached[i] == FAR:
                        reached[i], reached_by[i] = length, sink
                        row, base = sources[i], length - u[i]
                        for j in range(m):
                            through = base + costs[row, j] - v[j]
                            if through < distance[j] and not settled[j]:
                                distance[j], came_from[j] = through, i

            for i in range(source + 1):
                rise = max(length - reached[i], 0.0)
                u[i] += rise
                bound += supply[i] * rise
            for j in range(m):
                fall = max(length - distance[j], 0.0)
                v[j] -= fall
                bound -= demand[j] * fall

            amount, i = min(left, wanted[sink]), came_from[sink]
            while i != source:
                amount = min(amount, flow[reached_by[i], i])
                i = came_from[reached_by[i]]
            left -= amount
            wanted[sink] -= amount
            i = came_from[sink]
            flow[sink, i] += amount
            while i != source:
                j = reached_by[i]
                flow[j, i] -= amount
                i = came_from[j]
                flow[j, i] += amount
    return bound


@kernel
def nearest(
    costs: Array,
    demand: Array,
    shares: Array,
    words: Array,
    starts: Array,
    order: Array,
    bounds: Array,
    rows: Array,
    distances: Array,
) -> None:
    """Insert the nearest CSR rows into `rows` and `distances`, trying them by rising `bounds`."""
    for row in order:
        limit = distances[-1]
        if bounds[row] >= limit:
            break
        start, end = starts[row], starts[row + 1]
        distance = transport(costs, words[start:end], shares[start:end], demand, limit)
        if distance < limit:
            at = len(rows) - 1
            while at > 0 and distances[at - 1] > distance:
                rows[at], distances[at] = rows[at - 1], distances[at - 1]
                at -= 1
            rows[at], distances[at] = row, distance
