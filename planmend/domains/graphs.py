"""A grid's open cells as a networkx graph."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    import networkx as nx


def cell_graph(is_open: ArrayLike) -> "nx.Graph[tuple[int, int]]":
    """Return the open cells as `(row, column)` nodes, joined where they share a side."""
    import networkx as nx

    graph: nx.Graph[tuple[int, int]] = nx.Graph()
    graph.add_nodes_from((row, col) for row, col in np.argwhere(is_open).tolist())
    sides = (((r, c), other) for r, c in list(graph) for other in ((r + 1, c), (r, c + 1)))
    graph.add_edges_from(side for side in sides if side[1] in graph)
    return graph
