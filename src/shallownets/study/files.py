"""The workflow's own files."""

from shallownets.sources import SOURCE_ROOT

# A wheel carries them inside the package; a checkout has them at its top.
_PACKAGED = SOURCE_ROOT / "shallownets" / "workflow_files"
WORKFLOW_ROOT = _PACKAGED if _PACKAGED.is_dir() else SOURCE_ROOT.parent
DEFAULTS = WORKFLOW_ROOT / "config" / "config.yaml"
PAGE = WORKFLOW_ROOT / "workflow" / "report" / "page.html"
REFERENCE = WORKFLOW_ROOT / "reports" / "reference"
RECEIPTS = ".receipts"  # under a study's folder
