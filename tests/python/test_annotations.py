"""Annotations are evaluated lazily, so an undefined name in one fails only when it is inspected."""

import inspect
import pydoc
import typing

import pytest

import tenwire


def evaluate_aliases(hint: object) -> None:
    if isinstance(hint, typing.TypeAliasType):
        evaluate_aliases(hint.__value__)
    for argument in hint if isinstance(hint, list) else typing.get_args(hint):
        evaluate_aliases(argument)


@pytest.mark.parametrize("name", sorted(set(tenwire.__all__) - {"PREDICT_METHOD"}))
def test_help_and_type_hints_resolve(name: str) -> None:
    value = getattr(tenwire, name)
    assert inspect.getdoc(value).splitlines()[0] in pydoc.render_doc(value)
    members = vars(value).values() if inspect.isclass(value) else [value]
    for member in members:
        function = member.fget if isinstance(member, property) else inspect.unwrap(member)
        if inspect.isfunction(function) and function.__module__.startswith("tenwire."):
            for hint in typing.get_type_hints(function).values():
                evaluate_aliases(hint)
