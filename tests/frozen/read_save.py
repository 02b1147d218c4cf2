#!/usr/bin/python3
"""Reads saves and parcels to their last item, and prints what each holds. usage: read_save.py FILE...

It follows docs/reference/save-format.md and shares nothing with runtime/save/, so it tests that the page is enough.
"""

import sys
from collections import Counter, deque
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgpack  # type: ignore  # Debian's has no annotations.
import xxhash
import zstandard

T = TypeVar("T")
LOCKED, IN_BRANCHES, STUB = 4, 5, 8
FAILED = 1
LEAST_LONG_STRING = 256
NEWEST_FORMAT, NEWEST_LANGUAGE = 2, 2
# Each change to the format, and the version that brought it.
CHANGES = {"read-only Objects": 2, "errors of failed processes": 2, "stores of ended starts": 2, "long Strings": 2}
CHANGES |= {"runs": 2, "overloads": 2, "host constants": 2, "renames": 2}
CHANGES |= {"dialogue": 2, "what is kept": 2}
CHANGES |= {"bundles": 2, "parcels": 2}
CHANGES |= {"data of Objects": 2, "variations": 2, "groups": 2}
CHANGES |= {"mods": 2}


class BadSave(Exception):
    """The file is not as the page says."""


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise BadSave(otherwise)


class Streams:
    """The items of streams that follow one another."""

    def __init__(self, data: bytes) -> None:
        self.runs = msgpack.Unpacker(max_buffer_size=len(data) + 65535)
        self.runs.feed(data)
        self.size = len(data)
        self.run: deque[object] = deque()

    def peek(self) -> object:
        if not self.run:
            run = next(self.runs, None)
            require(isinstance(run, list) and 1 <= len(run) <= 65535, "expected a run")
            self.run.extend(run or [])
        return self.run[0]

    def take(self, kind: type[T]) -> T:
        item = self.peek()
        if type(item) is not kind:
            raise BadSave(f"expected {kind.__name__}, found {item!r}")
        self.run.popleft()
        return item

    def nil(self) -> bool:
        return self.peek() is None and self.run.popleft() is None

    def count(self, below: int = 2**64) -> int:
        number = self.take(int)
        require(0 <= number < below, f"expected a count below {below}, found {number}")
        return number

    def many(self) -> range:
        return range(self.count())

    def texts(self) -> list[str]:
        return [self.take(str) for _ in self.many()]

    def marker(self) -> tuple[int, int]:
        marker = self.take(msgpack.ExtType)
        require(len(marker.data) in (1, 2, 4, 8), "a marker's payload has a wrong size")
        return marker.code, int.from_bytes(marker.data, "big")

    def end_stream(self, last: bool = False) -> None:
        require(not self.run, "a stream's last item does not end its run")
        require(not last or self.runs.tell() == self.size, "something follows the last stream")


class Body(Streams):
    def __init__(self, data: bytes, version: int) -> None:
        super().__init__(data)
        self.version = version
        self.seen: Counter[str] = Counter()
        self.variables: list[int] = []  # of each script
        self.names: list[str] = []  # of each script
        self.heap: list[bool] = []  # whether each numbered value is a Map
        self.contents: deque[Callable[[], object]] = deque()
        self.key_sets: list[int] = []
        self.structs: list[int] = []
        self.messages: list[int] = []
        self.functions: list[int] = []
        self.descriptions: list[tuple[int, list[int]]] = []
        self.states: list[int] = []  # by strand number
        self.group_pauses: list[int] = []
        self.last_reference = 0
        self.long_string_count = 0

    def has(self, change: str) -> bool:
        return self.version >= CHANGES[change]

    def attachments_and_tables(self) -> None:
        sources = self.texts()
        if self.take(bytes):
            self.seen["host data"] += 1
        self.end_stream()
        self.scripts(len(sources))
        if self.has("long Strings"):
            self.long_strings()
        if self.has("runs"):
            self.known_scripts()
        if self.has("renames"):
            self.renames()
        for _ in self.many() if self.has("mods") else []:
            self.count(len(self.variables)), self.take(str)
            self.seen["sandboxed script"] += 1
        self.end_stream()

    def state_of_a_parcel(self) -> None:
        pointers = [self.count() for _ in self.many()]
        for _ in self.many():
            self.values(2)
            self.states.append(self.strands()[0])
            self.flush()
        for _ in pointers:
            self.value()
            self.flush()
        self.variations()
        for _ in self.many():
            self.script_run()

    def state_of_a_save(self) -> None:
        self.take(float), self.take(float)
        living = [self.count() for _ in range(5)][-1]
        self.objects()
        if self.has("parcels"):
            self.stowed_objects()
        self.modules_and_globals()
        if self.has("data of Objects"):
            self.object_data()
        for _ in self.many() if self.has("dialogue") else []:
            self.take(str), self.count()
            self.seen["count of seen"] += 1
        if self.has("variations"):
            self.variations()
        if self.has("groups"):
            self.groups()
        self.processes(living)
        running = {script for script, _ in self.descriptions}
        if len(running) > len({self.names[script] for script in running}):
            self.seen["frames on old source"] += 1
        self.queues_and_directing()
        if self.has("what is kept"):
            self.kept()
        for _ in self.many() if self.has("mods") else []:
            self.take(str), [self.count() for _ in self.many()]
            self.seen["sandbox with processes"] += 1
        for _ in self.many():
            self.count(len(self.variables)), self.count(), self.value()
            self.seen["repair"] += 1
        self.flush()
        if self.has("runs"):
            for _ in self.many():
                self.script_run()
        if self.has("parcels"):
            self.parcels()

    def first_use(self, table: list[T], number: int, define: Callable[[], T]) -> T:
        require(number <= len(table), f"entry {number} is used before it is defined")
        if number == len(table):
            table.append(define())
        return table[number]

    def scripts(self, sources: int) -> None:
        for _ in self.many():
            name = self.take(str)
            language = self.count()
            require(1 <= language <= NEWEST_LANGUAGE, "unknown version of the language")
            self.seen[f"language {language}"] += 1
            is_bundled = self.has("bundles") and self.nil()
            if is_bundled:
                self.seen["script of a bundle"] += 1
            self.count() if is_bundled else self.count(sources)
            self.count()
            for _ in self.many():
                self.take(str), self.count(len(self.names))
            for _ in self.many():
                self.take(str)
                self.meaning()
            if self.has("dialogue") and not self.nil():
                self.take(str), self.take(str)
                self.seen["dialogue functions"] += 1
            self.variables.append(self.count() if is_bundled else len(self.texts()))
            self.names.append(name)
            self.seen[f"script {name}"] += 1

    def meaning(self) -> None:
        if self.has("host constants") and self.peek() is True:
            self.take(bool)
            require(isinstance(self.peek(), (bool, float, str)), "a host's constant has a wrong type")
            self.run.popleft()
            self.seen["host's constant"] += 1
        elif not self.nil():
            self.take(str)

    def known_scripts(self) -> None:
        for _ in self.many():
            self.take(str), self.count()
            if not self.nil():
                self.count(), self.texts()
                self.seen["script that has run"] += 1

    def rename(self) -> None:
        for _ in range(2 + self.count(3)):
            self.take(str)

    def renames(self) -> None:
        for _ in self.many():
            self.rename()
            self.count()
            self.seen["rename"] += 1
        for _ in self.names:
            for _ in self.many():
                self.rename()
                self.seen["alias"] += 1

    def script_run(self) -> None:
        is_going = self.count(3) == 0
        self.take(bool)
        if is_going:
            self.reference("run that is going")
        self.value(), self.value()
        is_idle = self.take(bool)
        self.value()
        if is_idle:
            self.seen["idle run"] += 1
            self.take(str), self.take(bool) and self.value()
            for _ in self.many():
                self.take(str), self.take(bool) and self.value()
        made = [(self.count(len(self.variables)), self.count()) for _ in self.many()]
        for _ in self.many():
            self.reference("listener of a run"), self.count(len(made))
        self.flush()

    def long_strings(self) -> None:
        whole, size, length = b"", 0, 0
        self.long_string_count = self.count()
        for _ in range(self.long_string_count):
            if isinstance(self.peek(), str):
                text = self.take(str)
                require(not whole or whole + b"\xff" < text.encode() + b"\xff", "long Strings are out of order")
                whole = text.encode()
                size, length = len(whole), len(text)
                self.seen["whole long String"] += 1
            else:
                cut = self.count(size)
                length -= len(whole[size - cut : size].decode())
                size -= cut
                self.seen["cut long String"] += 1
            require(size >= LEAST_LONG_STRING, "a long String is short")
            self.seen["code points in long Strings"] += length

    def objects(self) -> None:
        classes: list[tuple[str, str]] = []
        for _ in self.many():
            self.count()
            name, _ = self.first_use(classes, self.count(), lambda: (self.take(str), self.take(str)))
            self.count()
            if self.count():
                self.seen["paused owner"] += 1
            if self.has("read-only Objects") and self.take(bool):
                self.seen["read-only Object"] += 1
            self.heap.append(False)
            self.seen[f"Object {name}"] += 1

    def stowed_objects(self) -> None:
        for _ in self.many():
            self.count(), self.take(str), self.take(str), self.count(), self.take(bool)
            self.heap.append(False)
            self.seen["stowed Object"] += 1

    def parcels(self) -> None:
        last = self.count()
        if not last:
            return
        self.count()
        out = self.many()
        for _ in out:
            self.count(last + 1), self.count()
            for _ in self.many():
                self.count(len(self.variables)), self.count()
                if not self.nil():
                    self.count(3), self.count()
            if self.texts():
                self.seen["mod removed since a stow"] += 1
            self.count()
            self.values(self.count())
            self.flush()
            self.seen["parcel"] += 1
        while not self.nil():
            self.value()
            self.flush()
        for _ in out:
            for _ in self.many():
                self.count(), self.value()
                self.seen["anchor"] += 1

    def modules_and_globals(self) -> None:
        for _ in self.many():
            self.value(), self.take(bool)
            self.seen["module"] += 1
        self.flush()
        for _ in self.many():
            self.take(str), self.value()
            self.seen["global"] += 1
        self.flush()

    def object_data(self) -> None:
        for _ in self.many():
            self.value()
            require(self.value(), "an Object's data is not a Map")
            self.seen["data of an Object"] += 1
        self.flush()

    def kept(self) -> None:
        last = self.count()
        for _ in self.many():
            self.count(last + 1)
            require(self.states[self.count(len(self.states))] == LOCKED, "a numbered ticket's holder is not locked")
            self.seen["numbered ticket"] += 1
        if self.value():
            self.seen["table of kept values"] += 1
        self.flush()

    def variations(self) -> None:
        for _ in self.many():
            self.value()
            if self.nil():
                self.count(len(self.variables)), self.count()
            else:
                self.take(str)
            self.count()
            used = [self.count() for _ in self.many()]
            require(used == sorted(set(used)), "a shuffle's positions do not rise")
            self.value()
            self.seen["variation"] += 1
        self.flush()

    def value(self) -> bool:
        """Returns whether it is a Map."""
        item = self.peek()
        if not isinstance(item, msgpack.ExtType):
            require(item is None or isinstance(item, (bool, int, float, str)), f"{item!r} is not a value")
            self.run.popleft()
            if isinstance(item, str):
                self.heap.append(False)
            return False
        marker, payload = self.marker()
        self.seen[f"marker {marker}"] += 1
        if marker == 0:
            require(payload < len(self.heap), f"heap number {payload} is not yet given")
            return self.heap[payload]
        if marker == 15:
            require(payload < self.long_string_count, f"there is no long String {payload}")
        if marker in (13, 15, 20):
            return False
        number = len(self.heap)
        self.heap.append(False)
        self.heap[number] = self.introduction(marker, payload) in (2, 3)
        return self.heap[number]

    def values(self, count: int) -> None:
        for _ in range(count):
            self.value()

    def introduction(self, marker: int, payload: int) -> int:
        """Returns the marker, or for a constant the inner one."""
        inside = 0
        match marker:
            case 1:
                inside = payload
            case 2:
                inside = self.first_use(self.key_sets, payload, lambda: len(self.texts()))
            case 3:
                inside = 2 * payload
            case 4:
                if payload:
                    self.take(str), self.nil() or self.count(len(self.variables)), self.value(), self.texts()
                self.seen["constant with an origin" if payload else "constant with no origin"] += 1
                if payload == 2:
                    self.seen["constant with no copy"] += 1
                    return marker
                inner, size = self.marker()
                require(inner in (1, 2, 3), "a constant is not a List or a Map")
                return self.introduction(inner, size)
            case 5:
                inside = 1
            case 6:
                require(payload < len(self.variables), "a store has no script")
                self.contents.append(lambda: self.store(payload))
            case 7:
                inside = self.first_use(self.functions, payload, self.function)
                self.value()
            case 8:
                self.take(str), self.value()
            case 9 | 10 | 21:
                self.take(str)
            case 11:
                self.take(str), self.take(str), self.value()
            case 12:
                pass
            case 14:
                ending = self.count(3)
                self.seen[f"ending {ending}"] += 1
                self.contents.append(lambda: self.ended_process(ending))
            case 16:
                inside = self.first_use(self.structs, payload, self.struct) + 1
                self.value()
            case 17:
                require(payload < len(self.variables), "a method has no script")
                self.take(str), self.value()
            case 18:
                require(payload in (2, 3), "a Vec has neither two parts nor three")
                for _ in range(payload):
                    self.take(float if isinstance(self.peek(), float) else int)
            case 19:
                self.values(self.first_use(self.messages, payload, self.message))
            case _:
                raise BadSave(f"unknown marker {marker}")
        self.contents.append(lambda: self.values(inside))
        return marker

    def ended_process(self, ending: int) -> None:
        if self.has("errors of failed processes") and ending == FAILED:
            self.take(str), self.take(str)
            self.seen["error of a failed process"] += 1
        else:
            self.value()
        if self.has("stores of ended starts") and not self.nil():
            self.value()
            self.seen["store of an ended start"] += 1

    def function(self) -> int:
        self.count(len(self.variables)), self.count()
        return len(self.texts())

    def struct(self) -> int:
        self.count(len(self.variables)), self.take(str)
        return len(self.texts())

    def message(self) -> int:
        if isinstance(self.peek(), int):
            self.count(len(self.names)), self.count()
            self.seen["message of a bundle"] += 1
        else:
            self.take(str), self.take(str), self.take(str), self.texts()
        return len(self.texts())

    def store(self, script: int) -> None:
        self.values(1 + self.variables[script])
        for _ in self.many():
            self.take(str), self.value()
            self.seen["further variable"] += 1

    def flush(self) -> None:
        while self.contents:
            self.contents.popleft()()

    def processes(self, living: int) -> None:
        branches: list[int] = []
        for _ in range(living):
            self.count(), self.take(int), self.value()
            if self.group_pauses:
                self.count(len(self.group_pauses))
            state, *further = self.strands()
            self.states.append(state)
            branches += further
            self.flush()
        self.states += branches

    def strands(self) -> list[int]:
        """Returns the state of a process, and then those of its branches."""
        states: list[int] = []
        unread = 1
        while unread:
            state, children = self.strand(is_branch=bool(states))
            states.append(state)
            unread += children - 1
        return states

    def stub(self, is_branch: bool) -> tuple[int, int]:
        state = self.count(STUB)
        self.seen["stub"] += 1
        if not is_branch:
            self.take(bool), self.take(bool)
        if state in (1, 3, 7):
            self.value()
        if state == 7:
            self.take(int)
        if state != IN_BRANCHES:
            return state, 0
        self.take(bool)
        return state, self.count()

    def strand(self, is_branch: bool) -> tuple[int, int]:
        """Returns its state, and how many branches it has."""
        state = self.count(STUB + 1)
        if state == STUB and self.has("parcels"):
            return self.stub(is_branch)
        self.seen[f"strand state {state}"] += 1
        if state not in (0, 6):
            for _ in self.many():
                self.frame()
        if state in (0, 1, 3, 6, 7):
            self.value()
        if state == 0:
            self.values(self.count())
        if state == 7:
            self.take(int)
        if state in (1, 2, 3, 4, 7) and not self.nil():
            self.value()
            self.values(self.count())
            if self.has("overloads") and self.count(256):
                self.seen["lock of a later overload"] += 1
            self.seen["native's lock"] += 1
        return state, self.count() if state == IN_BRANCHES else 0

    def description(self) -> tuple[int, list[int]]:
        script = self.count(len(self.variables))
        self.count()
        self.seen[f"resume point {self.count(3)}"] += 1
        self.count()
        roles = []
        for _ in self.many():
            role, _ = self.count(8), self.count()
            if role < 2:
                self.take(str if role == 0 else int)
            roles.append(role)
        return script, roles

    def frame(self) -> None:
        _, roles = self.first_use(self.descriptions, self.count(), self.description)
        self.value()
        is_map = False
        for role in roles:
            self.seen[f"slot role {role}"] += 1
            if role <= 4:
                is_map = self.value()
            elif role == 6 and is_map:
                self.values(self.count())
            elif role != 7:
                self.count()

    def reference(self, place: str) -> int:
        self.last_reference += self.take(int)
        require(0 <= self.last_reference < len(self.states), "a reference names no strand")
        self.seen[place] += 1
        return self.last_reference

    def groups(self) -> None:
        for _ in self.many():
            require((self.take(str) == "main") == (not self.group_pauses), "the main group is not first")
            self.take(float)
            self.group_pauses.append(self.count())
            self.count(), self.take(float), self.count(), self.take(float)
            self.seen["group"] += 1

    def queues_and_directing(self) -> None:
        placed = [self.reference("held by a group") for pauses in self.group_pauses if pauses for _ in self.many()]
        for _ in self.many() if self.group_pauses else []:
            self.count(len(self.group_pauses))
            self.seen["skipped group"] += 1
        for _ in self.many():
            strand = self.reference("ready")
            if self.take(bool):
                self.seen["queued to be cancelled"] += 1
            else:
                placed.append(strand)
        for _ in self.many():
            kind = self.count(6)
            if kind == 0:
                self.values(2)
            elif kind in (1, 2, 5):
                self.count()
            for _ in self.many():
                placed.append(self.reference(f"channel {kind}"))
                if self.states[placed[-1]] == LOCKED:
                    self.take(int)
        for _ in self.many():
            placed.append(self.reference("sleeper"))
            self.take(int), self.take(float)
        for _ in self.many():
            self.reference("directing 1")
        for _ in self.many():
            self.reference("directing 2"), self.count()
        for _ in self.many():
            placed.append(self.reference("directing 3"))
            self.take(int)
        for _ in self.many():
            placed.append(self.reference("directing 4"))
            self.take(int), self.take(bool), self.take(float)
        expected = [strand for strand, state in enumerate(self.states) if state != IN_BRANCHES]
        require(sorted(placed) == expected, "a strand is not in exactly one list")


def summarise(data: bytes) -> list[str]:
    is_parcel = data.startswith(b"\xdc\x00\x07\xabbide-parcel")
    require(is_parcel or data.startswith(b"\xdc\x00\x07\xa9bide-save"), "not a save")
    require(data[-10:] == b"\xc4\x08" + xxhash.xxh3_64_digest(data[:-10]), "wrong checksum")
    file = Streams(data[:-10])
    file.take(str)
    version = file.count()
    require(1 <= version <= NEWEST_FORMAT, "unknown version of the format")
    label, ticks, seconds, size = file.take(str), file.count(), file.take(float), file.count()
    unpacked = zstandard.ZstdDecompressor().decompress(file.take(bytes))
    file.end_stream(last=True)
    require(len(unpacked) == size, "the body has a wrong size")
    body = Body(unpacked, version)
    body.attachments_and_tables()
    body.state_of_a_parcel() if is_parcel else body.state_of_a_save()
    body.end_stream(last=True)
    heading = f"label {label!r}, tick {ticks}, {seconds:g} seconds, {len(body.states)} strands"
    return [heading] + [f"  {what}: {count}" for what, count in sorted(body.seen.items())]


def main(paths: list[str]) -> int:
    for path in paths:
        try:
            print(f"{path}:", "\n".join(summarise(Path(path).read_bytes())))
        except (BadSave, OSError, ValueError, zstandard.ZstdError) as error:
            print(f"{path}: {error}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
