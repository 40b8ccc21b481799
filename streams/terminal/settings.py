"""Settings: each is declared once, and read from a flag, a CLAIMSTREAM_* variable or a TOML file, in that order."""

import argparse
import dataclasses
import difflib
import os
import pkgutil
import re
import tomllib
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

from claimstream.models.errors import InputError

G = TypeVar("G")

GROUPS = (
    "claimstream.streams.engine.settings:AnalysisSettings",
    "claimstream.streams.kafka.settings:KafkaSettings",
    "claimstream.streams.kafka.settings:WorkerSettings",
    "claimstream.streams.desk.settings:DeskSettings",
    "claimstream.streams.archive.settings:ArchiveSettings",
    "claimstream.streams.desk.access_settings:AccessSettings",
    "claimstream.streams.desk.webhooks.settings:WebhookSettings",
)
_UNIT_MS = {"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}


@dataclasses.dataclass(frozen=True)
class Setting:
    """A declaration. `default` is spelled as a user would spell it; `parse` raises ValueError on a bad value."""

    help: str
    default: Any
    parse: Callable[[Any], Any]
    secret: bool  # read only from CLAIMSTREAM_NAME, or from the file that CLAIMSTREAM_NAME_FILE names
    file_only: bool  # a TOML table, with no flag or variable
    repeatable: bool  # its flag may be given several times


def setting(
    default: Any,
    help: str,
    parse: Callable[[Any], Any] = str,
    *,
    secret: bool = False,
    file_only: bool = False,
    repeatable: bool = False,
) -> Any:
    """Declare a field of a frozen dataclass as a setting. A field `x_ms` is the setting `x`, given with a unit."""
    return dataclasses.field(
        default=None if default is None else parse(default),
        repr=not secret,
        metadata={"setting": Setting(help, default, parse, secret, file_only, repeatable)},
    )


def duration_ms(value: Any) -> int:
    """A positive duration with a unit.

    >>> duration_ms("1.5h")
    5400000
    """
    value = f"{value.total_seconds():.3f}s" if isinstance(value, timedelta) else value
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?(ms|s|m|h|d)", str(value).strip().lower())
    if not match or not (ms := round(float(match[1]) * _UNIT_MS[match[2]])):
        raise ValueError("expected a duration such as 30s, 90m, 24h or 7d")
    return ms


def whole(least: int, most: int) -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        if not re.fullmatch(r"-?\d{1,18}", str(value).strip()) or not least <= int(value) <= most:
            raise ValueError(f"expected a whole number from {least} to {most}")
        return int(value)

    return parse


def one_of(*choices: str) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        for choice in choices:
            if choice.lower() == str(value).strip().lower():
                return choice
        raise ValueError(f"expected one of {', '.join(choices)}")

    return parse


def boolean(value: Any) -> bool:
    return one_of("true", "yes", "1", "false", "no", "0")(value) in ("true", "yes", "1")


def words(value: Any) -> tuple[str, ...]:
    """A list, or words with commas between them."""
    if isinstance(value, Mapping | bytes):
        raise ValueError("expected a list, or words with commas between them")
    items = value if isinstance(value, Iterable) and not isinstance(value, str) else str(value).split(",")
    return tuple(word for item in items if (word := str(item).strip()))


def paths(value: Any) -> tuple[Path, ...]:
    """A list, or paths with the system's separator between them, as in PATH."""
    items = value.split(os.pathsep) if isinstance(value, str) else [value] if isinstance(value, os.PathLike) else value
    return tuple(Path(item) for item in items if item)


def declared(group: Any) -> Iterator[tuple[str, str, Setting]]:
    """The field, public name and declaration of each setting in a group."""
    for field in dataclasses.fields(group):
        yield field.name, field.name.removesuffix("_ms"), field.metadata["setting"]


def add_flags(parser: argparse.ArgumentParser, *groups: type, only: Mapping[type, Container[str]] = {}) -> None:
    """Add --config and a flag for each setting, or for those of a group that `only` names. Call it once a parser."""
    parser.add_argument("--config", metavar="TOML", help="a file of settings; flags and variables override it")
    for group in groups:
        for _, name, spec in declared(group):
            if not (spec.secret or spec.file_only) and name in only.get(group, (name,)):
                default = "" if spec.default in (None, "") else f" (default: {spec.default})"
                help_, action = (spec.help + default).replace("%", "%%"), "append" if spec.repeatable else "store"
                parser.add_argument(f"--{name.replace('_', '-')}", action=action, help=help_)


def config_path(args: argparse.Namespace) -> Path | None:
    path = getattr(args, "config", None) or os.environ.get("CLAIMSTREAM_CONFIG")
    return Path(path) if path else None


def load(group: type[G], args: argparse.Namespace) -> G:
    """Read a group of settings. Raises InputError, naming the setting and where its value came from."""
    path = config_path(args)
    table = _read_config(path) if path else {}
    values = {}
    for field, name, spec in declared(group):
        variable = f"CLAIMSTREAM_{name.upper()}"
        places: dict[str, Any] = {}
        if not spec.file_only:
            places[f"--{name.replace('_', '-')}"] = getattr(args, name, None)
            places[variable] = os.environ.get(variable) or None
        if not spec.secret:
            places[f"{name} in {path}"] = table.get(name)
        elif name in table:
            raise InputError(f"{path}: {name} is a secret: set {variable} or {variable}_FILE instead")
        elif secret_file := os.environ.get(f"{variable}_FILE"):
            places[secret_file] = _secret_in(secret_file)
        for place, value in places.items():
            if value is not None:
                values[field] = _parsed(spec, value, place)
                break
    return group(**values)


def read_secret(variable: str) -> str:
    """A secret whose name is not declared: from the variable, or the file that its `_FILE` names. Empty if neither."""
    file = os.environ.get(f"{variable}_FILE")
    return os.environ.get(variable) or (_secret_in(file) if file else "")


def _secret_in(file: str) -> str:
    return Path(file).read_text("utf-8-sig").strip()


def from_arguments(group: type[G], arguments: Mapping[str, object]) -> G:
    """A group of settings from a function's arguments alone. None is the default. Raises InputError."""
    known = {name: (field, spec) for field, name, spec in declared(group)}
    values = {}
    for name, value in arguments.items():
        if name not in known:
            raise InputError(_no_such(name, known))
        if value is not None:
            values[known[name][0]] = _parsed(known[name][1], value, name)
    return group(**values)


def _parsed(spec: Setting, value: object, place: str) -> Any:
    try:
        return spec.parse(value)
    except (ValueError, TypeError) as error:
        shown = "" if spec.secret or spec.file_only else f" {value!r}"
        raise InputError(f"bad value{shown} for {place}: {error}") from None


def _no_such(name: str, known: Iterable[str]) -> str:
    near = difflib.get_close_matches(name, list(known), n=1)
    return f"no setting is called {name!r}" + (f"; did you mean {near[0]!r}?" if near else "")


def _read_config(path: Path) -> dict[str, Any]:
    try:
        table = {key.replace("-", "_"): value for key, value in tomllib.loads(path.read_text("utf-8-sig")).items()}
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    known = [name for group in GROUPS for _, name, _ in declared(pkgutil.resolve_name(group))]
    for key in table.keys() - known:
        raise InputError(f"{path}: {_no_such(key, known)}")
    return table
