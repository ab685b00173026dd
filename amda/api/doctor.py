from dataclasses import asdict
from typing import Any

from amda.checkup import BROKEN, GPU_PATHS_RUN, findings


def doctor() -> dict[str, Any]:
    """Check the libraries, devices, cache and weights of this installation. Makes no request.

    Returns:
        `ok`, which is false if something is broken; `checks`, each with a `name`, a `status` of
        "ok", "absent" (for an optional part) or "broken", a `detail` and a `remedy`; and
        `gpu_paths_run`, which says how far amda's own tests have covered each way to use a GPU.
    """
    checks = list(findings())
    return {
        "ok": all(check.status != BROKEN for check in checks),
        "checks": [asdict(check) for check in checks],
        "gpu_paths_run": dict(GPU_PATHS_RUN),
    }
