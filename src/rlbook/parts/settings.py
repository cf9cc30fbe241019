"""Typed, frozen settings. Checking, help, sliders and the reference all read the same fields."""

import typing
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
import pydantic
from pydantic import BeforeValidator, Field

from rlbook.errors import InputError, did_you_mean

MAX_WIDTH, MAX_LAYERS = 16_384, 32
# Other libraries' names for our settings, where the nearest spelling would mislead.
ELSEWHERE = {
    "learning_rate": "lr",
    "n_steps": "rollout_steps",
    "num_steps": "rollout_steps",
    "ent_coef": "entropy_bonus",
    "gradient_steps": "updates_per_step",
    "net_arch": "hidden",
}


def setting(
    default: Any, help: str, *, log: bool = False, per_run: bool = False, **limits: Any
) -> Any:
    """Declare a field.

    `default` may be a function of the fields above it. `limits` are ge, gt, le and lt. `log` asks
    for a logarithmic slider. Runs that differ only in `per_run` fields are trained in one batch.
    """
    given: Any = {"default_factory": default} if callable(default) else {"default": default}
    extra: Any = {"log": log, "per_run": per_run}
    return Field(**given, description=help, json_schema_extra=extra, **limits)


def _widths(value: Any) -> int | tuple[int, ...]:
    if isinstance(value, str):
        words = value.strip("()[] ").replace("x", ",").replace(",", " ").split()
        value = value if words == [value.strip()] else words
    many = isinstance(value, list | tuple | np.ndarray)
    try:
        widths = pydantic.TypeAdapter(tuple[int, ...]).validate_python(value if many else [value])
    except pydantic.ValidationError:
        raise ValueError("it should be a width such as 64, or widths such as (64, 32)") from None
    if len(widths) > MAX_LAYERS or not all(1 <= width <= MAX_WIDTH for width in widths):
        raise ValueError(f"it takes up to {MAX_LAYERS} widths, each from 1 to {MAX_WIDTH:,}")
    return widths if many else widths[0]


# One number means two layers of that width.
Widths = Annotated[int | tuple[int, ...], BeforeValidator(_widths)]


class SettingInfo(NamedTuple):
    """What a slider or a help page needs to know about one setting."""

    name: str
    help: str
    low: float | None
    high: float | None
    log: bool
    integer: bool
    choices: tuple[Any, ...] | None

    @property
    def text(self) -> str:
        """The help, followed by what is allowed."""
        if self.choices and self.choices != (False, True):
            return f"{self.help} One of {', '.join(map(str, self.choices))}."
        if self.low is not None and self.high is not None:
            return f"{self.help} From {self.low:,} to {self.high:,}."
        return self.help


class Settings(pydantic.BaseModel):
    """Checked when made, and never changed: `replace` makes a variant."""

    model_config = pydantic.ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True
    )

    def __init__(self, /, **values: Any) -> None:
        known = type(self).model_fields
        for name in values.keys() - known.keys():
            ours = ELSEWHERE[name] if ELSEWHERE.get(name) in known else name
            advice = did_you_mean(ours, known) or f" Its settings are {', '.join(known)}."
            raise InputError(f"{type(self).__name__} has no setting {name!r}.{advice}")
        try:
            super().__init__(**{name: self._tidy(name, value) for name, value in values.items()})
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            problem = (
                first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            )
            if first["loc"]:
                name = str(first["loc"][0])
                problem = f"{name}={values[name]!r} is not allowed: {problem}."
                problem += f" ({name}: {known[name].description})"
            raise InputError(problem) from None

    @classmethod
    def _tidy(cls, name: str, value: Any) -> Any:
        choices = cls.describe(name).choices
        if isinstance(value, np.generic):
            value = value.item()
        if value is None and "none" in (choices or ()):
            value = "none"  # The command line reads that word as None.
        if isinstance(value, bool) and choices != (False, True):
            raise InputError(f"{name}={value} is not allowed: {name} is not an on/off setting.")
        return value.lower() if choices and isinstance(value, str) else value

    def __setattr__(self, name: str, value: Any) -> None:
        raise InputError(f"Settings cannot be changed. Use config.replace({name}={value!r}).")

    def given(self) -> dict[str, Any]:
        """The settings that were chosen, as opposed to left at their defaults."""
        return {name: value for name, value in self if name in self.model_fields_set}

    def replace(self, /, **changes: Any) -> Self:
        """A copy with some settings changed. Defaults that depend on them follow."""
        return type(self)(**{**self.given(), **changes})

    def shared(self) -> dict[str, Any]:
        """The settings that all the runs of a batch must agree on."""
        return {name: value for name, value in self if not self._extra(name)["per_run"]}

    @classmethod
    def stack(cls, each: Sequence[Self]) -> Self:
        """The settings of a batch: every `per_run` field becomes an array of shape (runs, 1)."""
        names = cls.model_fields.keys() - each[0].shared().keys()
        columns = {name: np.array([[getattr(one, name)] for one in each]) for name in names}
        return each[0].model_copy(update=columns)

    @classmethod
    def _extra(cls, name: str) -> Any:
        return cls.model_fields[name].json_schema_extra or {"log": False, "per_run": False}

    @classmethod
    def describe(cls, name: str) -> SettingInfo:
        """One setting's help and range."""
        if name not in cls.model_fields:
            advice = did_you_mean(name, cls.model_fields)
            raise InputError(f"{cls.__name__} has no setting {name!r}.{advice}")
        field = cls.model_fields[name]
        low = high = None
        for limit in field.metadata:
            low = getattr(limit, "ge", getattr(limit, "gt", low))
            high = getattr(limit, "le", getattr(limit, "lt", high))
        kinds = typing.get_args(field.annotation) or (field.annotation,)
        choices = (False, True) if bool in kinds else None
        if typing.get_origin(field.annotation) is Literal:
            choices = kinds
        log = cls._extra(name)["log"]
        return SettingInfo(name, field.description or "", low, high, log, int in kinds, choices)


def layer_widths(hidden: int | Sequence[int]) -> tuple[int, ...]:
    """The widths of the hidden layers that a `hidden` setting stands for."""
    return (hidden, hidden) if isinstance(hidden, int) else tuple(hidden)
