"""What the API's routes take."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, ConfigDict

Limit = Annotated[int, Query(ge=1, le=1000)]


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid")
