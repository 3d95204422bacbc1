"""A fitted Tabular model as an ONNX graph, which repeats its steps at the same precision.

Inside the graph, a table of cells has a row for each column, and a column for each of the user's rows.
"""

import json
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from sklearn.base import is_classifier

from shallownets.encoding.specs import CategorySpec
from shallownets.fitting.tabular.bins import Bins
from shallownets.fitting.tabular.forecast import Forecast
from shallownets.fitting.tabular.network import LookupNetwork
from shallownets.fitting.tabular.rows import PAIRS, UNITS

if TYPE_CHECKING:
    from shallownets.estimators.tabular_base import TabularEstimator

OPSETS = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 2)]
FLOAT, DOUBLE, INT64 = TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.INT64


class _Graph:
    """Calling it adds a node, and gives its result's name. An input that is no name becomes a constant."""

    def __init__(self, taken: list[str]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._taken, self._numbers = set(taken), count()

    def name(self, wanted: str = "") -> str:
        """One that none of the user's columns has."""
        name = wanted or f"t{next(self._numbers)}"
        while name in self._taken:
            name += "_"
        return name

    def constant(self, value: object) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), self.name()))
        return self.constants[-1].name

    def __call__(self, operator: str, *inputs: object, result: str = "", **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [self.name(result)], **attributes))
        return self.nodes[-1].output[0]

    def stacked(self, columns: list[str]) -> str:
        axis = self.constant([0])
        return self("Concat", *(self("Unsqueeze", column, axis) for column in columns), axis=0)


def exported(model: "TabularEstimator") -> onnx.ModelProto:
    specs = model.encoder_.columns
    names = [spec.name for spec in specs]
    if "" in names or len(set(names)) < len(names):
        raise ValueError("ONNX needs a name of its own for each column, but a name is empty or repeated.")
    graph = _Graph(names)
    positions = _positions(graph, model)
    outputs = _network_outputs(graph, model._network, positions)
    if model._forecast:
        outputs = _forecast_outputs(graph, model._forecast, positions, outputs)
    results = (_probabilities if is_classifier(model) else _predictions)(graph, model, outputs)

    kinds = [TensorProto.STRING if spec.kind == "category" else DOUBLE for spec in specs]
    inputs = [
        helper.make_tensor_value_info(name, kind, ["rows"]) for name, kind in zip(names, kinds, strict=True)
    ]
    described = [
        helper.make_tensor_value_info(name, DOUBLE, ["rows", *shape]) for name, shape in results.items()
    ]
    whole = helper.make_graph(graph.nodes, type(model).__name__, inputs, described, graph.constants)
    proto = helper.make_model_gen_version(whole, opset_imports=OPSETS, producer_name="shallownets")
    if is_classifier(model):
        classes = json.dumps(
            model.classes_, default=lambda each: each.tolist() if np.ndim(each) else str(each)
        )
        helper.set_model_props(proto, {"classes": classes})
    return proto


def _positions(graph: _Graph, model: "TabularEstimator") -> str:
    """(columns, rows) in float32, as `Bins.positions` gives them."""
    numbers = []
    for place, spec in enumerate(model.encoder_.numbers):
        numbers.append(graph("Mul", spec.name, np.nan) if spec.empty else spec.name)
        for period in (cycle.period for cycle in model._cycles if cycle.place == place):
            rest = graph("Mod", spec.name, period, fmod=1)  # which is negative before 1970
            numbers.append(graph("Where", graph("Less", rest, 0.0), graph("Add", rest, period), rest))
    parts = [_located(graph, model._bins, graph.stacked(numbers))] if numbers else []
    if categories := model.encoder_.categories:
        parts.append(graph("Cast", graph.stacked([_level(graph, spec) for spec in categories]), to=FLOAT))
    return graph("Concat", *parts, axis=0)


def _level(graph: _Graph, spec: CategorySpec) -> str:
    rows = {level: row for row, level in enumerate(spec.levels, 1)} | {"": 0}
    other = len(spec.levels) + 1 if spec.levels or spec.pooled else 0
    return graph(
        "LabelEncoder",
        spec.name,
        domain="ai.onnx.ml",
        keys_strings=list(rows),
        values_int64s=list(rows.values()),
        default_int64=other,
    )


def _located(graph: _Graph, bins: Bins, numbers: str) -> str:
    """A binary search among each column's knots, and then the fraction of the way to the next."""
    starts, gaps = bins.first[: bins.n_numbers, None], np.diff(bins.first)[: bins.n_numbers, None] - 1
    knots, halved = graph.constant(bins.knots), graph("Mul", numbers, 0.5)
    below, left = graph.constant(starts), gaps - 1
    while True:
        middle = graph("Add", below, left // 2)
        below = graph("Where", graph("LessOrEqual", graph("Gather", knots, middle), halved), middle, below)
        if (left := left - left // 2).max() == 1:
            break
    low = graph("Gather", knots, below)
    width = graph("Sub", graph("Gather", knots, graph("Add", below, 1)), low)
    fraction = graph("Clip", graph("Div", graph("Sub", halved, low), width), 0.0, 1.0)
    fraction = graph("Where", graph("Greater", width, 0.0), fraction, 0.0)
    position = graph("Add", graph("Cast", graph("Sub", below, starts), to=DOUBLE), fraction)
    return graph("Cast", graph("Where", graph("IsNaN", numbers), gaps.astype(float), position), to=FLOAT)


def _network_outputs(graph: _Graph, network: LookupNetwork, positions: str) -> str:
    """(rows, k) in float64."""
    blocks = len(network.tables)
    table = network.tables.reshape(blocks, -1, UNITS).transpose(1, 0, 2).reshape(-1, blocks * UNITS)
    below = graph("Floor", positions)
    rows = graph("Add", graph("Cast", below, to=INT64), network.first[:-1, None])
    uppers = graph("Unsqueeze", graph("Sub", positions, below), [2])
    biases = graph("Expand", table[-1], graph("Shape", graph("Gather", uppers, 0)))

    # A scan over the columns holds one column's table rows at a time.
    lookup, outer, graph.nodes = graph.constant(table), graph.nodes, []
    sums, row, upper = graph.name(), graph.name(), graph.name()
    low, high = graph("Gather", lookup, row), graph("Gather", lookup, graph("Add", row, 1))
    result = graph("Add", sums, graph("Add", low, graph("Mul", upper, graph("Sub", high, low))))
    kinds = {sums: (FLOAT, 2), row: (INT64, 1), upper: (FLOAT, 2), result: (FLOAT, 2)}
    *given, found = (
        helper.make_tensor_value_info(name, kind, [None] * n) for name, (kind, n) in kinds.items()
    )
    body, graph.nodes = helper.make_graph(graph.nodes, "add_column", given, [found]), outer
    Z = graph("Scan", biases, rows, uppers, body=body, num_scan_inputs=2)

    partners = np.roll(np.arange(blocks * UNITS).reshape(blocks, UNITS), PAIRS, axis=1).ravel()
    gates = graph("Clip", graph("Gather", Z, partners, axis=1), np.float32(-1), np.float32(1))
    hidden = graph("Relu", Z)
    layer = (
        network.output_weights.reshape(blocks, 2, -1, UNITS)
        .transpose(1, 0, 3, 2)
        .reshape(2 * len(partners), -1)
    )
    outputs = graph("MatMul", graph("Concat", hidden, graph("Mul", hidden, gates), axis=1), layer)
    return graph("Add", graph("Cast", outputs, to=DOUBLE), network.output_biases.astype(float))


def _forecast_outputs(graph: _Graph, forecast: Forecast, positions: str, outputs: str) -> str:
    dates = graph("Transpose", graph("Gather", positions, forecast.columns))
    excess = graph("Sub", dates, graph("Min", graph("Max", dates, np.float32(1)), forecast.last))
    excess = graph("Where", graph("Greater", dates, forecast.last + 1), np.float32(0), excess)
    excess = graph("Cast", excess, to=DOUBLE)
    if forecast.undated:
        beyond = graph("Greater", graph("MatMul", graph("Abs", excess), forecast.dropped[:, None] * 1.0), 0.0)
        outputs = graph("Where", beyond, _network_outputs(graph, forecast.undated, positions), outputs)
    return graph("Add", outputs, graph("MatMul", excess, forecast.slopes))


def _predictions(graph: _Graph, model: Any, outputs: str) -> dict[str, list[int]]:
    """A regressor's results, each with its shape after the rows."""
    outputs = graph("Add", graph("Mul", outputs, model._targets.scale), model._targets.center)
    main = graph("Gather", outputs, 0 if model._flat_target else np.arange(model.n_outputs_), axis=1)
    main = graph("Exp" if model._logarithmic else "Identity", main, result="prediction")
    results = {main: [] if model._flat_target else [model.n_outputs_]}
    if model._ranks:
        further = graph("Gather", outputs, np.arange(1, max(model._ranks) + 2), axis=1)
        ordered = graph("TopK", further, [max(model._ranks) + 1], largest=0)
        graph.nodes[-1].output.append(graph.name())  # for the indices
        ordered = graph("Max", ordered, 0.0) if model._logarithmic else ordered
        results[graph("Gather", ordered, model._ranks, axis=1, result="quantiles")] = [len(model._ranks)]
    return results


def _probabilities(graph: _Graph, model: Any, logits: str) -> dict[str, list[int]]:
    """The same for a classifier, which has one for each array of `predict_proba`."""
    if model._multilabel:
        odds = graph("Exp", graph("Neg", logits))
        return {graph("Div", 1.0, graph("Add", odds, 1.0), result="probabilities"): [model.n_outputs_]}
    results = {}
    for index, (part, classes) in enumerate(zip(model._columns, model._classes, strict=True)):
        own = graph("Gather", logits, np.arange(part.start, part.stop), axis=1)
        own = graph("Mul", own, [0.0, 1.0]) if len(classes) == 2 else own
        name = "probabilities" if model.n_outputs_ == 1 else f"probabilities_{index}"
        results[graph("Softmax", own, result=name)] = [len(classes)]
    return results
