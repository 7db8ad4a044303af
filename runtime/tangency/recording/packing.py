"""A frame as MessagePack. It is small, its size is known, and reading it runs no code."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from tangency.behaviour.activity import Activity, NodeRun, Run
from tangency.behaviour.tracing import plain
from tangency.events.types import ContactEvent, NamedEvent
from tangency.player.user_input import UserView
from tangency.scene.edits import Edit
from tangency.simulation.messages import Fault, LogLine, ScreenMessage
from tangency.simulation.step_log import QueryTrace
from tangency.world.frame import ContactArrays, Frame, Singles

_FLOAT32, _INDEX = np.dtype("<f4"), np.dtype("<u4")
_LARGEST_INTEGER = 2**63


class PlotData(Struct):
    """The part of a packed frame that plots need. The rest is skipped when this is read."""

    step: int
    time: float
    moved: memoryview
    poses: memoryview
    first: memoryview
    second: memoryview
    impulses: memoryview
    variables: dict[str, Any]
    seconds: dict[str, float]


class _Run(Struct, array_like=True):
    graph: str
    slot: str
    start: str
    contact: ContactEvent | None
    named: NamedEvent | None
    nodes: list[NodeRun]
    wires: list[tuple[str, str]]


class _Packed(PlotData, omit_defaults=True):
    blocks: memoryview
    points: memoryview
    normals: memoryview
    events: tuple[ContactEvent, ...] = ()
    named_events: tuple[NamedEvent, ...] = ()
    queries: tuple[QueryTrace, ...] = ()
    logs: tuple[LogLine, ...] = ()
    faults: tuple[Fault, ...] = ()
    screen_text: tuple[str, ...] = ()
    runs: tuple[_Run, ...] = ()
    runs_left_out: int = 0
    user: UserView | None = None
    haptics: dict[str, dict[str, float]] = {}
    message: ScreenMessage | None = None
    loaded_scene: str = ""


def _builtin(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


_ENCODER = msgspec.msgpack.Encoder(enc_hook=_builtin)
read_plot_data = msgspec.msgpack.Decoder(PlotData).decode
_read_packed = msgspec.msgpack.Decoder(_Packed).decode


def encoded(value: Any) -> bytes:
    try:
        return _ENCODER.encode(value)
    except (OverflowError, UnicodeError):
        builtins = msgspec.to_builtins(value, builtin_types=[memoryview], enc_hook=_builtin)
        return _ENCODER.encode(_encodable(builtins))


def _encodable(value: Any) -> Any:
    """A script can make an integer of any size, and text that is not Unicode."""
    match value:
        case dict():
            return {_encodable(key): _encodable(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_encodable, value))
        case str():
            return value.encode(errors="replace").decode()
        case int() if abs(value) >= _LARGEST_INTEGER:
            return float(value) if value.bit_length() < 1000 else float("inf")
    return value


def indices(data: memoryview) -> NDArray[np.uint32]:
    return np.frombuffer(data, _INDEX)


def float32s(data: memoryview, *shape: int) -> Singles:
    return np.frombuffer(data, _FLOAT32).reshape(shape)


class Packer:
    """Owns the table of ids. A frame holds indices into `names`, which only grows."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        self.names = list(names)
        self.numbers = {name: number for number, name in enumerate(names)}
        self._last_encoded: dict[str, tuple[Sequence[str], memoryview]] = {}

    def pack(self, frame: Frame) -> bytes:
        """Everything in the frame but its edits."""
        touches, activity = frame.touches, frame.activity
        packed = _Packed(
            step=frame.step,
            time=frame.time,
            moved=self._encode_ids("moved", frame.moved),
            poses=_bytes(frame.matrices[:, :3]),
            first=self._encode_ids("first", touches.first),
            second=self._encode_ids("second", touches.second),
            impulses=_bytes(touches.impulses),
            variables={str(name): value for name, value in frame.variables.items()},
            seconds=frame.seconds_by_phase,
            blocks=memoryview(touches.blocks.tobytes()),
            points=_bytes(touches.points),
            normals=_bytes(touches.normals),
            events=frame.events,
            named_events=frame.named_events,
            queries=frame.queries,
            logs=frame.logs,
            faults=frame.faults,
            screen_text=activity.screen_text,
            runs=tuple(map(_packed_run, activity.runs)),
            runs_left_out=activity.runs_left_out,
            user=frame.user,
            haptics=frame.haptics,
            message=frame.message,
            loaded_scene=frame.loaded_scene,
        )
        return encoded(packed)

    def unpack(self, data: bytes, edits: tuple[Edit, ...] = ()) -> Frame:
        """Raises ValueError or IndexError for data that `pack` did not write."""
        packed = _read_packed(data)
        moved, first, second = map(self._decode_ids, (packed.moved, packed.first, packed.second))
        matrices = np.zeros((len(moved), 4, 4), np.float32)
        matrices[:, :3], matrices[:, 3, 3] = float32s(packed.poses, len(moved), 3, 4), 1
        count = len(first)
        touches = ContactArrays(
            first,
            second,
            np.frombuffer(packed.blocks, np.uint8).reshape(len(second)).reshape(count) != 0,
            float32s(packed.points, count, 3),
            float32s(packed.normals, count, 3),
            float32s(packed.impulses, count),
        )
        runs = tuple(
            Run(
                packed.step,
                *(each.graph, each.slot, each.start),
                each.contact or each.named,
                each.nodes,
                each.wires,
            )
            for each in packed.runs
        )
        return Frame(
            step=packed.step,
            time=packed.time,
            edits=edits,
            moved=tuple(moved),
            matrices=matrices,
            touches=touches,
            events=packed.events,
            named_events=packed.named_events,
            queries=packed.queries,
            logs=packed.logs,
            faults=packed.faults,
            variables={name: plain(value) for name, value in packed.variables.items()},
            activity=Activity(packed.screen_text, runs, packed.runs_left_out),
            user=packed.user,
            haptics=packed.haptics,
            seconds_by_phase=packed.seconds,
            message=packed.message,
            loaded_scene=packed.loaded_scene,
        )

    def _encode_ids(self, column: str, ids: Sequence[str]) -> memoryview:
        """A column often equals the last frame's, and is then not encoded again."""
        last = self._last_encoded.get(column)
        if last is None or (last[0] is not ids and last[0] != ids):
            for name in sorted(set(ids).difference(self.numbers)):
                self.numbers[name] = len(self.names)
                self.names.append(name)
            numbers = np.fromiter(map(self.numbers.__getitem__, ids), _INDEX, len(ids))
            last = self._last_encoded[column] = ids, memoryview(numbers.tobytes())
        return last[1]

    def _decode_ids(self, data: memoryview) -> list[str]:
        return list(map(self.names.__getitem__, indices(data).tolist()))


def _bytes(array: Singles) -> memoryview:
    return memoryview(array.astype(_FLOAT32, copy=False).tobytes())


def _packed_run(run: Run) -> _Run:
    cause = run.cause
    contact = cause if isinstance(cause, ContactEvent) else None
    named = replace(cause, value=plain(cause.value)) if isinstance(cause, NamedEvent) else None
    return _Run(run.graph, run.slot, run.start, contact, named, run.nodes, run.wires)
