"""What paper B states."""

ALGORITHMS = ("elm", "usa", "cg")
CONTROL = "sd"  # steepest descent, which conjugate directions are said to improve on
IMAGES = ("mnist", "digits")  # the paper's, and its stand-in
TABLES = {"table1": ("sinc",), "table2": ("diabetes",), "table3": IMAGES}
TARGET_ACCURACY = 0.9
CROSSINGS = {"elm": 512, "usa": 128, "cg": 90}  # the units that reach the target on MNIST

# A config that differs from these departs from the paper.
SETTINGS: dict[str, dict[str, object]] = {
    "sinc": {"samples": 5000, "noise": 0, "n_hidden": [30], "iterations": 10, "ridge": 0},
    "diabetes": {"n_hidden": [150], "iterations": 10, "ridge": 0},
    **{name: {"n_hidden": [64, 128, 256, 512, 1024], "iterations": 15, "ridge": 0} for name in IMAGES},
}
