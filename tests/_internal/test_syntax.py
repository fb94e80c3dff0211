"""Parsing Python from several threads."""

import ast
import gc
import time
from concurrent.futures import ThreadPoolExecutor

from selfverify._internal.syntax import parse_module

SOURCE = "def f(x):\n    return [x + 1 for _ in range(3)]\n" * 60


def nested(depth):
    return nested(depth - 1) if depth else ast.dump(parse_module(SOURCE))


def test_threads_that_switch_in_the_middle_of_a_parse_do_not_collide():
    def switch(phase, info):  # as a finalizer may, when the collector runs while a tree is being built
        time.sleep(0.0005)

    gc.callbacks.append(switch)
    try:
        with ThreadPoolExecutor(4) as threads:
            trees = set(threads.map(nested, range(40)))
    finally:
        gc.callbacks.remove(switch)
    assert trees == {ast.dump(ast.parse(SOURCE))}
