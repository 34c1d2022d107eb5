"""Solvers, objectives and weak learners by name."""

from collections.abc import Callable

# A job loads only the plugins that it needs. This loads the others, if one of them is asked for.
PENDING: list[Callable[[], None]] = []


class Registry[Entry](dict[str, Entry]):
    def __contains__(self, name: object) -> bool:
        while PENDING and not super().__contains__(name):
            PENDING.pop()()
        return super().__contains__(name)

    def __missing__(self, name: str) -> Entry:
        if name not in self:
            raise KeyError(name)
        return self[name]
