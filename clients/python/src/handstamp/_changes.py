"""Which keys of a session's data a request has changed, in place or by assignment."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from ._values import Json

_text = json.JSONEncoder().encode


class Changes(NamedTuple):
    set: Json
    remove: list[str]

    def __bool__(self) -> bool:
        return bool(self.set or self.remove)


class Snapshot:
    """Compares JSON text, since `==` takes 1, 1.0 and True for the same."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        self._text = _text(data)

    def data(self) -> Json:
        data: Json = json.loads(self._text)
        return data

    def since(self, earlier: "Snapshot") -> Changes:
        if self._text == earlier._text:
            return Changes({}, [])
        old, new = earlier.data(), self.data()
        changed = {
            key: value
            for key, value in new.items()
            if key not in old or _text(old[key]) != _text(value)
        }
        return Changes(changed, [key for key in old if key not in new])
