"""Group tests that kill alike, so that a suite can take some of each kind."""

from collections.abc import Sequence
from itertools import zip_longest


def medoids_in_turn(columns: Sequence[frozenset[int]], clusters: int) -> list[int]:
    """All places in `columns`: each K-means cluster's medoid, then each one's next most central test, and so on."""
    clusters = min(clusters, len(set(columns)))
    if clusters < 2:
        return list(range(len(columns)))

    import numpy
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    faults = sorted(frozenset[int]().union(*columns))
    points = numpy.array([[fault in column for fault in faults] for column in columns], dtype=float)
    with threadpool_limits(1):  # the order of a parallel sum would change the result
        fitted = KMeans(clusters, n_init=1, random_state=0).fit(points)
    distances = ((points - fitted.cluster_centers_[fitted.labels_]) ** 2).sum(axis=1).round(6)
    groups: dict[int, list[int]] = {}
    for place in sorted(range(len(columns)), key=lambda place: distances[place]):
        groups.setdefault(int(fitted.labels_[place]), []).append(place)
    strongest_first = sorted(groups.values(), key=lambda group: -len(columns[group[0]]))
    return [place for turn in zip_longest(*strongest_first) for place in turn if place is not None]
