"""Reads the YAML file that lists several cameras. Values stay text, so a camera named 01 or no keeps its name."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

_MAX_BYTES = 1 << 20


@dataclass(frozen=True)
class Entry:
    """One setting, and the file and line where it stands."""

    key: str
    value: str
    place: str


@dataclass(frozen=True)
class Camera:
    name: str
    source: Entry
    settings: list[Entry]


@dataclass(frozen=True)
class Config:
    shared: list[Entry]
    cameras: list[Camera]


def read(path: Path) -> Config:
    """Raises ValueError with the place and the cause."""
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"{path} is too large for a list of cameras; a video goes without --config")
    try:
        # Given a file and not a string, PyYAML does not quote the faulty line, which may hold a password.
        with path.open("rb") as file:
            root = yaml.compose(file, yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None
    except RecursionError:
        raise ValueError(f"{path} is nested too deeply") from None
    config = Config([], [])
    for key, node in _items(root, "settings such as cameras:") if root else ():
        if _normalise(key) == "cameras":
            config.cameras.extend(_camera(*item) for item in _items(node, "a line NAME: SOURCE for each camera"))
        else:
            config.shared.append(_entry(key, node))
    if not config.cameras:
        raise ValueError(f"{path} lists no cameras: under cameras:, write a line NAME: SOURCE for each")
    return config


def _camera(name: str, node: yaml.Node) -> Camera:
    if isinstance(node, yaml.ScalarNode):
        return Camera(name, _entry("source", node), [])
    entries = {entry.key: entry for entry in (_entry(*item) for item in _items(node, "a source, or settings"))}
    if "source" not in entries:
        raise ValueError(f"{_place(node)}: the camera {name} has no source")
    source = entries.pop("source")
    return Camera(name, source, list(entries.values()))


def _items(node: yaml.Node, wanted: str) -> Iterator[tuple[str, yaml.Node]]:
    if not isinstance(node, yaml.MappingNode):
        raise ValueError(f"{_place(node)}: want {wanted}")
    seen = set()
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode) or not key.value:
            raise ValueError(f"{_place(key)}: want {wanted}")
        if key.value in seen:
            raise ValueError(f"{_place(key)}: {key.value} is there twice")
        seen.add(key.value)
        yield key.value, value


def _entry(key: str, node: yaml.Node) -> Entry:
    place = _place(node)
    if not isinstance(node, yaml.ScalarNode) or not node.value:
        raise ValueError(f"{place}: {key} wants one value")

    def variable(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise ValueError(f"{place}: the environment has no {match[1]}")
        return os.environ[match[1]]

    return Entry(_normalise(key), re.sub(r"\$\{(\w+)\}", variable, node.value).strip(), place)


def _normalise(key: str) -> str:
    return re.sub(r"[ _]", "-", key.strip().lower())


def _place(node: yaml.Node) -> str:
    return f"{node.start_mark.name}:{node.start_mark.line + 1}"
