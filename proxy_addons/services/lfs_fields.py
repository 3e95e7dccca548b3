"""What a read of the LFS API may hold. Each field is bounded, so that none can carry a payload."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from proxy_addons.formats.content import Content

BYTES_FOR_FIELDS, BYTES_PER_OBJECT = 4096, 200

type _Word = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,64}$")]
type _Count = Annotated[str, Field(pattern=r"^[0-9]{1,19}$")]
type _Text = Annotated[str, Field(max_length=1000)]


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class _Object(_Closed):
    oid: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    size: _Count


class _Ref(_Closed):
    name: _Text = ""


class _Fields(_Closed):
    operation: Literal["download", "upload"] | None = None
    objects: Annotated[list[_Object], Field(max_length=10_000)] = []
    transfers: Annotated[list[_Word], Field(max_length=16)] | None = None
    hash_algo: _Word | None = None
    ref: _Ref | None = None
    cursor: _Text | None = None
    limit: _Count | None = None


def are_bounded(content: Content) -> bool:
    """Raises `Unreadable` unless the body is JSON."""
    try:
        fields = _Fields.model_validate(content.json)
    except ValidationError:
        return False
    return len(content.text()) <= BYTES_FOR_FIELDS + BYTES_PER_OBJECT * len(fields.objects)
