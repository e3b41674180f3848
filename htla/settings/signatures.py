"""Functions whose keywords, and their documentation, come from declared settings."""

import inspect
import json
import textwrap
from collections.abc import Callable, Mapping
from functools import wraps
from inspect import Parameter
from typing import Any, TypeVar, cast

from htla.settings.kinds import AUTO, Setting

Result = TypeVar("Result")
Method = TypeVar("Method", bound=Callable[..., Any])


def with_keywords(
    settings: Mapping[str, Setting],
) -> Callable[[Callable[[Any], Result]], Callable[..., Result]]:
    """Give a function of one mapping these keywords. The first may also be given by position."""
    first, *others = keywords(settings)
    signature = inspect.Signature([first.replace(kind=Parameter.POSITIONAL_OR_KEYWORD), *others])

    def decorate(function: Callable[[Any], Result]) -> Callable[..., Result]:
        @wraps(function)
        def call(*arguments: Any, **given: Any) -> Result:
            return function(bind(function.__name__, signature, *arguments, **given))

        returned = inspect.signature(function).return_annotation
        vars(call)["__signature__"] = signature.replace(return_annotation=returned)
        call.__doc__ = documented(function, settings)
        return call

    return decorate


def taking(settings: Mapping[str, Setting]) -> Callable[[Method], Method]:
    """Put these settings in place of a method's `**keywords`, where scikit-learn looks for them."""

    def decorate(method: Method) -> Method:
        *own, _ = inspect.signature(method).parameters.values()
        whole = inspect.signature(method).replace(parameters=[*own, *keywords(settings)])

        @wraps(method)
        def call(*arguments: Any, **given: Any) -> Any:
            return method(**bind(method.__qualname__, whole, *arguments, **given))

        vars(call)["__signature__"], call.__doc__ = whole, documented(method, settings)
        return cast(Method, call)

    return decorate


def keywords(settings: Mapping[str, Setting]) -> list[Parameter]:
    return [
        Parameter(name, Parameter.KEYWORD_ONLY, default=_default(setting))
        for name, setting in settings.items()
    ]


def bind(name: str, signature: inspect.Signature, /, *arguments: Any, **given: Any) -> Any:
    """Every parameter's value in a call of the function with this name."""
    try:
        bound = signature.bind(*arguments, **given)
    except TypeError as error:
        raise TypeError(f"{name}() {error}") from None
    bound.apply_defaults()
    return bound.arguments


def documented(subject: Any, settings: Mapping[str, Setting]) -> str:
    """The subject's docstring, with the settings in numpydoc in place of `{parameters}`."""
    entries = "\n".join(_entry(name, setting) for name, setting in settings.items())
    return inspect.cleandoc(subject.__doc__ or "").replace("{parameters}", entries)


def _default(setting: Setting) -> Any:
    if setting.default is None:
        return AUTO if getattr(setting, "unset", "") == AUTO else None
    return {(): None, ...: Parameter.empty}.get(setting.default, setting.default)


def _entry(name: str, setting: Setting) -> str:
    default, kind = _default(setting), setting.type_name
    if default is None:
        kind += ", optional"
    elif default is not Parameter.empty:
        kind += f", default {default if isinstance(default, bool) else json.dumps(default)}"
    about = textwrap.fill(f"{setting.title}. {setting.help}", 88, break_on_hyphens=False)
    return f"{name} : {kind}\n{textwrap.indent(about, '    ')}"
