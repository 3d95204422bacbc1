"""A solver for paper B's network, and a penalty for paper A's."""


def nesterov(objective, point, step, momentum=0.9):
    """Gradient descent with Nesterov's momentum. Yields the point after each iteration."""
    velocity = 0 * point.weights
    while True:
        ahead = objective.at(point.weights + momentum * velocity)
        velocity = momentum * velocity - step * objective.gradient(ahead)
        point = objective.at(point.weights + velocity)
        yield point


def elastic(t, a, mix):
    """The value and the slope, at a unit's norm t, of a blend of Group Lasso and L2."""
    return mix * t + (1 - mix) * t * t, mix + 2 * (1 - mix) * t
