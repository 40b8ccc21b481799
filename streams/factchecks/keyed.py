"""A memory that follows compacted topics, where each key's last record says all that the key brings."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from claimstream.models.memory.checks import Check

if TYPE_CHECKING:
    from claimstream.models.memory.memory import Memory

Key = str | tuple[str, str]
"""A key of `fact-checks`; or the name of a topic that outranks it, and a key there."""


class KeyedMemory:
    """Several keys may bring one id. The latest to do so stands, and the one before it returns when that one goes."""

    def __init__(self, memory: "Memory") -> None:
        self._memory = memory
        self._ids: dict[Key, tuple[str, ...]] = {}
        self._owner: dict[str, Key] = {}
        self._hidden: dict[str, dict[Key, Check]] = {}  # by id, the oldest first

    def apply(self, records: Iterable[tuple[Key, Sequence[Check]]]) -> None:
        """It blocks as `Memory.put` does."""
        changes: dict[str, Check | None] = {}
        for key, checks in records:
            for check_id in self._ids.pop(key, ()):
                self._take_back(key, check_id, changes)
            brought = {check.id: check for check in checks}
            key = next(iter(brought)) if list(brought) == [key] else key  # one string in memory, not two
            for check in brought.values():
                self._bring(key, check, changes)
            if brought:
                self._ids[key] = tuple(brought)
        self._memory.remove(check_id for check_id, check in changes.items() if check is None)
        self._memory.put(filter(None, changes.values()))

    def clear(self) -> None:
        self.apply([(key, ()) for key in self._ids])

    def _bring(self, key: Key, check: Check, changes: dict[str, Check | None]) -> None:
        owner = self._owner.get(check.id)
        if isinstance(owner, tuple) and isinstance(key, str):
            self._hidden.setdefault(check.id, {})[key] = check
            return
        if owner is not None and (standing := changes.get(check.id) or self._memory.get(check.id)):
            self._hidden.setdefault(check.id, {})[owner] = standing
        self._owner[check.id], changes[check.id] = key, check

    def _take_back(self, key: Key, check_id: str, changes: dict[str, Check | None]) -> None:
        hidden = self._hidden.pop(check_id, {})
        if hidden.pop(key, None) is None:
            del self._owner[check_id]
            changes[check_id] = None
            if hidden:
                heir = max(reversed(hidden), key=lambda key: isinstance(key, tuple))
                self._owner[check_id], changes[check_id] = heir, hidden.pop(heir)
        if hidden:
            self._hidden[check_id] = hidden
