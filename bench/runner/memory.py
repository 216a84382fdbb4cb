"""Redis bytes a session."""

import time

from .deployment import Deployment
from .results import Memory

_SESSIONS = 6_000


def measure_memory(deployment: Deployment) -> Memory:
    """Empties the contender's Redis, so it must come before any seeding."""
    with deployment.awake(seeder=True):
        deployment.redis.flush(deployment.contender.uncounted_keys)
        return Memory(deployment.contender.name, _bytes(deployment, 1), _bytes(deployment, 3))


def _bytes(deployment: Deployment, per_user: int) -> float:
    deployment.send_each("login", deployment.new_users(_SESSIONS // per_user) * per_user)
    # Redis holds two tables until its timer has finished growing one.
    time.sleep(0.3)
    return deployment.redis.flush(deployment.contender.uncounted_keys) / _SESSIONS
