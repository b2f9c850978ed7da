"""The public `Tool`: a user's function, with the schema that a model is sent for it."""

import inspect
import json
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import cached_property
from importlib import import_module
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_jsonable_python

from beaconlab.core import messages
from beaconlab.core.toolset import check_keys, read_tools
from beaconlab.errors import InputError
from beaconlab.files.schema import Mistake

Arguments = dict[str, Any]
# By the top package of a framework's tool class, the adapter that reads it.
_FRAMEWORKS = {
    "pydantic_ai": "pydantic_ai",
    "agents": "openai_agents",
    "langchain_core": "langgraph",
}


class _WithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class Tool:
    """A function with a schema that is given as it is. A plain function needs no `Tool`.

    The function is called with the model's arguments by name. If its first parameter is not one of
    those, that gets the trial's state.

    Args:
        function: The function, plain or async.
        schema: The tool's definition, as you send it to OpenAI, Anthropic or Google, or as an MCP
            server lists it. By default it comes from the function's signature and docstring.

    Example:
        >>> order = {"type": "object", "properties": {"id": {"type": "string"}}}
        >>> Tool(lambda data, id: data[id], {"name": "get_order", "parameters": order}).name
        'get_order'
    """

    def __init__(self, function: Callable[..., Any], schema: Mapping[str, Any] | None = None):
        self._model: type[BaseModel] | None = None
        self.is_async = _is_async(function)
        if adapter := _adapter_of(function):
            own = import_module(f"beaconlab.agents.own_loop.{adapter}").tool_of(function)
            self.definition = messages.Tool(own.name, own.description, own.parameters)
            self.takes_state, self._call = own.takes_state, own.call
            self.is_async = self.is_the_agents_own = True
            return
        if not callable(function):
            raise InputError(
                f"{function!r} is no tool. Give a function, or Tool(function, schema)."
            )
        parameters = list(inspect.signature(function).parameters.values())
        first = next((p for p in parameters[:1] if p.kind is not p.VAR_KEYWORD), None)
        if schema is None:
            # In `def get_tax(state: str)`, it is a part of an address.
            is_state = first and first.name == "state" and first.annotation not in (str, "str")
            self.takes_state = bool(is_state)
            self._model, schema = _from_signature(function, self.takes_state)
        self.definition = _definition(schema)
        if not self._model:
            properties = self.definition.parameters.get("properties", {})
            is_free = first and first.name not in properties and first.default is first.empty
            self.takes_state = bool(is_free)
        # An agent's framework cannot pass a `state`, so only a function without one can be its own.
        self.is_the_agents_own = not self.takes_state
        self._call = lambda state, given: function(*[state][: self.takes_state], **given)

    @property
    def name(self) -> str:
        return self.definition.name

    def choices(self, argument: str) -> list[str]:
        """The texts that the schema names for an `argument`: its enum, or its default."""
        schema = self.definition.parameters.get("properties", {}).get(argument)
        named = schema.get("enum", [schema.get("default")]) if isinstance(schema, dict) else []
        return [each for each in named if each and isinstance(each, str)]

    def read(self, given: Arguments) -> Arguments:
        """The `given` arguments as the function gets them, in JSON's types. Raises `Mistake`."""
        read = self._validated(given).items()
        numbers = {name: float(v) if isinstance(v, Decimal) else v for name, v in read}
        return dict(to_jsonable_python(numbers, fallback=str))

    def call(self, state: Any, given: Arguments) -> Any:
        """Call it on the `state` with the `given` arguments. The result may have to be awaited."""
        return self._call(state, self._validated(given))

    def _validated(self, given: Arguments) -> Arguments:
        if not self._model:
            if error := next(self._validator.iter_errors(given), None):
                raise Mistake(": ".join([*map(str, error.path), error.message]))
            return json.loads(json.dumps(given))  # type: ignore[no-any-return]
        try:
            read = self._model.model_validate(json.loads(json.dumps(given)))
        except ValidationError as failure:
            errors = (": ".join([*map(str, e["loc"]), e["msg"]]) for e in failure.errors())
            raise Mistake("; ".join(errors)) from None
        return {each.alias or "": getattr(read, n) for n, each in self._model.model_fields.items()}

    @cached_property
    def _validator(self) -> Any:
        from jsonschema import Draft202012Validator
        from referencing import Registry

        # With an empty registry, a `$ref` to an address is never fetched.
        return Draft202012Validator(self.definition.parameters, registry=Registry())


def _is_async(function: object) -> bool:
    inner = inspect.unwrap(function) if inspect.isroutine(function) else function
    return any(map(inspect.iscoroutinefunction, (function, inner, type(function).__call__)))


def _adapter_of(function: Any) -> str | None:
    for each in type(function).__mro__:
        if adapter := _FRAMEWORKS.get(each.__module__.partition(".")[0]):
            return adapter
    first = next(iter(getattr(function, "__annotations__", {}).values()), "")
    return "pydantic_ai" if re.search(r"\bRunContext\b", str(first)) else None


def _from_signature(
    function: Callable[..., Any], takes_state: bool
) -> tuple[type[BaseModel], dict[str, Any]]:
    named = getattr(function, "func", function)  # For a `partial`.
    name, fields = getattr(named, "__name__", type(named).__name__), dict[str, Any]()
    namespace = getattr(inspect.unwrap(named), "__globals__", {})
    try:
        parameters = list(inspect.signature(function).parameters.values())
        for number, each in enumerate(parameters[takes_state:]):
            if each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
                raise TypeError(f"`{each}` is not one named argument")
            hint = Any if each.annotation is each.empty else each.annotation
            # The alias lets an argument have a name that pydantic reserves, such as `schema`.
            default = ... if each.default is each.empty else each.default
            fields[f"field_{number}"] = Annotated[hint, Field(alias=each.name)], default
        model = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
        model.model_rebuild(_types_namespace=namespace)
        schema = model.model_json_schema(schema_generator=_WithoutTitles)
    except (PydanticUserError, NameError, TypeError) as error:
        raise InputError(
            f"No schema can be made from the signature of {name} ({str(error).splitlines()[0]}). "
            "Call its first parameter `state` if that is the state, or give Tool(function, schema)."
        ) from None
    del schema["title"]
    return model, {"name": name, "description": inspect.getdoc(named) or "", "parameters": schema}


def _definition(schema: Mapping[str, Any]) -> messages.Tool:
    try:
        check_keys(text := json.dumps([schema]))
        (read,) = read_tools(text).values()
    except (ValueError, TypeError) as mistake:
        raise InputError(f"Cannot use a tool's schema. {mistake}") from None
    return messages.Tool(*read)
