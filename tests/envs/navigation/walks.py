"""Boards read with networkx alone, as a second opinion on the compiled searches."""

import networkx as nx
import numpy as np

import planmend

WALL, FLOOR, AGENT, TARGET, HOLE, FIRST_NEW = range(6)
MOVES = {(-1, 0): 0, (0, 1): 1, (1, 0): 2, (0, -1): 3}


def boards(name, count, seed=0, **options):
    envs = planmend.make_vec(name, count, **options)
    flat = envs.reset(seed=seed)[0]
    return flat.reshape(count, len(envs.snapshot()[0]["grid"]), -1)


def cell_of(board, code):
    ((row, col),) = np.argwhere(board == code).tolist()
    return row, col


def graph_of(board, closed=(WALL, HOLE)):
    cells = {(row, col) for row, col in np.argwhere(~np.isin(board, closed)).tolist()}
    sides = (((r, c), near) for r, c in cells for near in ((r + 1, c), (r, c + 1)) if near in cells)
    graph = nx.Graph(sides)
    graph.add_nodes_from(cells)
    return graph


def path_on(board, closed=(WALL, HOLE), start=AGENT, end=TARGET):
    """Return the cells of a shortest path, or None."""
    try:
        return nx.shortest_path(graph_of(board, closed), cell_of(board, start), cell_of(board, end))
    except nx.NetworkXNoPath:
        return None


def actions_along(path):
    return [MOVES[tuple(step)] for step in np.diff(path, axis=0).tolist()]
