import alembic.command  # noqa: F401
import httpx  # noqa: F401
import pytest  # noqa: F401
import sqlalchemy.dialects.sqlite  # noqa: F401

import proxy_addons.server.gateway  # noqa: F401
from proxy_addons.policy import parse_policy

parse_policy("version: 1")
