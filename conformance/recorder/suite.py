"""What a family's `samples` function works with: ops, to which it adds cases."""

from dataclasses import dataclass, field, replace
from typing import Any

from . import encoding, oracle
from .encoding import Json
from .inputs import Input
from .recording import Options, Recording
from .table import Entry


class Suite:
    """The cases of one family."""

    def __init__(self, table: dict[str, Entry]) -> None:
        self.table = table
        self.lines: dict[str, str] = {}  # by id
        self.seen: set[str] = set()  # the ops that some case runs to a result
        self.samples: dict[str, list[Recording]] = {}  # those that succeed, by op

    def __call__(self, name: str, function: oracle.Function | None = None) -> "Op":
        """An op of the table. `function` stands in for the PyTorch function of the same name."""
        entry = self.table[name]
        return Op(self, entry, [function] if function else oracle.find(entry), bool(function))

    def add(self, case: Json) -> None:
        if case["id"] in self.lines:
            raise ValueError(f"two cases have the id {case['id']}")
        self.lines[case["id"]] = encoding.dumps(case)
        if "error" not in case:
            self.seen.add(case["op"])
        if "in_place" in case:
            self.seen.add(case["op"] + "_")


@dataclass(frozen=True)
class Op:
    """Arguments are the table's, by position or by name; a constant is its word."""

    suite: Suite
    entry: Entry
    functions: list[oracle.Function]
    has_own_function: bool
    options: Options = field(default_factory=Options)
    prefix: str = ""
    fixed: dict[str, Any] = field(default_factory=dict)

    def case(self, label: str, /, *args: Any, **kwargs: Any) -> None:
        """A call that succeeds."""
        self._add_result(self._recording(label, args, kwargs))

    def fails(self, label: str, /, *args: Any, **kwargs: Any) -> None:
        """A call that PyTorch refuses."""
        if self.attempt(label, *args, **kwargs):
            raise ValueError(f"PyTorch accepts {self.entry.name}/{self.prefix}{label}")

    def attempt(self, label: str, /, *args: Any, **kwargs: Any) -> bool:
        """Records the result or the refusal, and says whether the call succeeded."""
        try:
            self.case(label, *args, **kwargs)
        except oracle.RefusedError:
            if self.options.gradients:  # perhaps it only refuses to differentiate
                return self.using(gradients=False).attempt(label, *args, **kwargs)
            self.refuses(label, *args, **kwargs)
            return False
        return True

    def refuses(self, label: str, /, *args: Any, **kwargs: Any) -> None:
        """A call that Tenon must refuse whatever PyTorch does, which is not asked."""
        self.suite.add(self._recording(label, args, kwargs).refusal())

    def variant(self, label: str, /, **fixed: Any) -> "Op":
        """This op with some arguments fixed, and ids that start with the label."""
        return replace(self, prefix=f"{self.prefix}{label}-", fixed=self.fixed | fixed)

    def given(self, **fixed: Any) -> "Op":
        """This op with some arguments fixed."""
        return replace(self, fixed=self.fixed | fixed)

    def using(self, **options: Any) -> "Op":
        """This op with other recording.Options."""
        return replace(self, options=replace(self.options, **options))

    @property
    def has_in_place(self) -> bool:
        entry = self.suite.table.get(self.entry.name + "_")
        return entry is not None and entry.in_place_of == self.entry.name

    @property
    def in_place(self) -> "Op":
        """The op's `_` form."""
        entry = self.suite.table[self.entry.name + "_"]
        own = [] if self.has_own_function else oracle.named(entry.name)
        functions = own or [oracle.in_place_form(self.entry, self.functions)]
        return replace(self, entry=entry, functions=functions)

    def _recording(self, label: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Recording:
        case_id = f"{self.entry.name}/{self.prefix}{label}"
        names = self.entry.names
        given = self.fixed | dict(zip(names[: len(args)], args, strict=True)) | kwargs
        required = {parameter.name for parameter in self.entry.parameters if parameter.required}
        if not required <= set(given) <= set(names):
            raise TypeError(f"{case_id} gives {list(given)} to an op that takes {names}")
        arguments = {name: given[name] for name in names if name in given}
        return Recording(case_id, self.entry, self.functions, arguments, self.options)

    def _add_result(self, recording: Recording) -> None:
        try:
            case = recording.result()
        except Exception as error:
            error.add_note(f"while recording {recording.id}")
            raise
        self.suite.samples.setdefault(self.entry.name, []).append(recording)
        first = recording.arguments.get(self.entry.names[0])
        if self.has_in_place and isinstance(first, Input) and not first.overlaps:
            output = case["outputs"][0]
            fits = (output["dtype"], output["shape"]) == (first.dtype or "float32", [*first.shape])
            if fits and "strides" not in output:
                case["in_place"] = True
        self.suite.add(case)
