import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Two CPU devices, so that sharded JAX arrays can be tested.
os.environ.setdefault("XLA_FLAGS", "--xla_force_host_platform_device_count=2")
os.environ.setdefault("MPLBACKEND", "agg")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("SHAPEVIZ_EXAMPLES", 200)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def truth():
    """Reads one file of answers from the real systems."""
    if "SHAPEVIZ_TRUTH" not in os.environ:
        pytest.skip("SHAPEVIZ_TRUTH does not name a folder of conformance data")
    return lambda name: json.loads(Path(os.environ["SHAPEVIZ_TRUTH"], name).read_bytes())
