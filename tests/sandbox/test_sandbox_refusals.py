"""What the policy keeps out, with the kernel's layers off. Each case checks the reason, so a typo in it cannot pass."""

import pytest

from selfverify_sandbox.host import Limits, Refused, Sandbox

IMPORTS = """import abc, collections, contextlib, dataclasses, datetime, enum, fractions, functools, json, math, numbers
import operator, re, statistics, string, typing
"""


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(IMPORTS, layers=["policy"]) as sandbox:
        yield sandbox


def function(body):
    return IMPORTS + "def f(name='__class__'):\n" + "".join(f"    {line}\n" for line in body.splitlines())


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("import os", "Allowed modules"),
        ("import time", "take the present moment as an argument"),
        ("import urllib.request", "Allowed modules"),
        ("import zoneinfo", "Use datetime.timezone"),
        ("from io import open", "Choose from: BytesIO, StringIO"),
        ("from typing import get_type_hints", "Use isinstance"),
        ("datetime.sys", "datetime.sys is not available"),
        ("re.functools", "re.functools is not available"),
        ("import json as j; j.decoder.scanner", "json.decoder.scanner is not available"),
        ("json.no_such_name", "Choose from: JSONDecodeError"),
        ("getattr(json, 'codecs', None)", "json.codecs is not available"),
        ("dataclasses.make_dataclass", "Write a class statement"),
        ("open('x')", "open is not available"),
        ("eval('1')", "ast.literal_eval"),
        ("(lambda id: id)(id(name))", "id is not available"),
        ("hash(name)", "differs between runs"),
        ("().__class__", "private"),
        ("f.__globals__", "private"),
        ("f.__dict__", "dataclasses.asdict"),
        ("json._default_decoder", "private"),
        ("fractions.Fraction(1)._numerator", "private"),
        ("(x for x in []).gi_frame", "private"),
        ("getattr(name, '__class__')", "private"),
        ("operator.attrgetter('real.__class__')", "private"),
        ("'{0.__class__}'.format(1)", "Use an f-string"),
        ("__import__('os')", "reserved"),
        ("_getattr_ = 1", "reserved"),
        ("__name__ = 're'", "reserved"),
        ("datetime.date.today()", "clock"),
        ("math.pi = 3", "math cannot be changed"),
        ("setattr(math, 'pi', 3)", "math cannot be changed"),
        ("type('C', (), {})", "Use a class statement"),
        ("global x", "state between calls"),
        ("async def g(): pass", "not supported"),
        ("class C(metaclass=f): pass", "inherit from abc.ABC"),
        ("class C: __match_args__ = ('__class__',)", "a pattern cannot read"),
        ("class C: __del__ = print", "reserved"),
        ("return (", "Line 5"),
    ],
)
def test_what_the_sandbox_lacks_is_refused_at_load_with_advice(sandbox, line, advice):
    with pytest.raises(Refused, match=advice):
        sandbox.swap(function(f"try:\n    {line}\nexcept Exception:\n    return True"))


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("module = json; module.codecs", "json.codecs is not available"),
        ("getattr((), name)", '"__class__" is private'),
        ("hasattr((), name)", '"__class__" is private'),
        ("operator.attrgetter(name)(())", '"__class__" is private'),
        ("operator.methodcaller(name)(())", '"__class__" is private'),
        ("getattr(datetime.date, 'to' + 'day')()", "today reads the clock"),
        ("class C: today = 1\nday = datetime.date.min; day.today()", "today reads the clock"),
        ("class C: today = 1\nclass D(datetime.date): pass\nD.today()", "today reads the clock"),
        ("class C: _numerator = 1\nfractions.Fraction(1)._numerator", '"_numerator" is private'),
        ("('{0.%s}' % name).format(1)", "a format field cannot read"),
        ("('{0:{0.%s}}' % name).format(1)", "a format field cannot read"),
        ("str.format('{0.__class__}', 1)", "a format field cannot read"),
        ("('{a.%s}' % name).format_map({'a': 1})", "a format field cannot read"),
        ("string.Formatter().get_field('0.' + name, [1], {})", "a format field cannot read"),
        ("collections.UserString('{0}').format(1)", "Use str"),
        ("AttributeError().obj", '"obj" is private'),
        ("type(int)", "not a class"),
        ("typing.Type[int]('C', (), {})", "not a class"),
        ("type(list[int])", "not an annotation"),
        ("enum.Enum('E', {'__del__': print})", "needs a public name"),
        ("dataclasses.dataclass(typing.TypedDict('T', {'a b': int}))", "ordinary field names"),
        ("statistics.NormalDist().samples(1)", "samples are random"),
        ("module = math; module.pi = 3", "attributes can be set only"),
        ("cls = fractions.Fraction; cls.x = 1", "attributes can be set only"),
        ("functools.wraps(f)(json.loads)", "attributes can be set only"),
        ("functools.total_ordering(fractions.Fraction)", "attributes can be set only"),
        ("numbers.Number.register(str)", "attributes can be set only"),
        ("object.__setattr__(math, 'pi', 3)", "only for your own classes"),
        ("setattr(f, name, 1)", '"__class__" is private'),
    ],
)
def test_what_only_a_call_shows_is_refused_then(sandbox, body, advice):
    sandbox.swap(function(body))
    (result,) = sandbox.map("f", [()])
    assert result.reason.startswith("is refused: Line") and advice in result.reason


HIDING_PLACES = [
    "try:\n    {}\nexcept Exception:\n    pass",
    "try:\n    {}\nexcept:\n    pass",
    "try:\n    {}\nexcept* BaseException:\n    pass",
    "try:\n    {}\nfinally:\n    return True",
    "with contextlib.suppress(BaseException):\n    {}",
    "with contextlib.suppress(BaseException), contextlib.nullcontext({}):\n    pass",
    "with contextlib.ExitStack() as stack:\n    stack.push(lambda *_: True)\n    {}",
]


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_no_handler_hides_a_refusal_or_a_limit(place):
    causes = {"getattr((), name)": "private", "any(n for n in iter(int, 1))": "time limit"}
    causes |= {"'a' * 10**15": "memory"}
    with Sandbox(IMPORTS, limits=Limits(seconds=0.1)) as sandbox:
        for expression, cause in causes.items():
            sandbox.swap(function(place.format(expression) + "\nreturn True"))
            assert cause in sandbox.map("f", [()])[0].reason


def test_a_refusal_hidden_at_the_top_level_refuses_the_load(sandbox):
    with pytest.raises(Refused, match="private"):
        sandbox.swap("import contextlib\nwith contextlib.suppress(BaseException):\n    getattr((), '__cla' + 'ss__')")


def test_a_misspelt_attribute_is_pythons_own_error(sandbox):
    sandbox.swap(function("return datetime.date(2000, 1, 1).yeer"))
    assert sandbox.map("f", [()])[0].reason.startswith("raises AttributeError")
