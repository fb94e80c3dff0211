"""What the operating system denies a worker. Each layer says whether it took hold."""

import errno
import os
import signal
import sys
from collections.abc import Callable

from selfverify_sandbox.limits import LIFETIME_SECONDS

# All that a computation needs. Opening files, sockets, processes and signals to others fail with EPERM.
_SYSTEM_CALLS = (
    "read write close brk mmap mmap2 munmap mremap mprotect madvise futex getpid gettid getrandom clock_gettime "
    "gettimeofday setitimer rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit exit_group"
)


def die_with_parent(parent: int) -> None:
    """Elsewhere than on Linux, an idle worker ends with its stdin and a busy one with its CPU timer."""
    if sys.platform == "linux":
        import ctypes

        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL, 0, 0, 0)
        if os.getppid() != parent:
            os._exit(1)


def _rlimits(memory: int) -> Callable[[], None]:
    import resource

    wanted = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: 0, resource.RLIMIT_CPU: LIFETIME_SECONDS}
    if sys.platform == "linux":  # macOS does not enforce it
        wanted[resource.RLIMIT_AS] = memory

    def apply() -> None:
        for kind, limit in wanted.items():
            ceiling = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (limit if ceiling == resource.RLIM_INFINITY else min(limit, ceiling),) * 2)

    return apply


def _landlock() -> Callable[[], None]:
    from landlock import Ruleset

    return Ruleset().apply  # type: ignore[no-any-return]


def _seccomp() -> Callable[[], None]:
    import pyseccomp

    calls = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    for name in _SYSTEM_CALLS.split():
        calls.add_rule(pyseccomp.ALLOW, name)
    return calls.load  # type: ignore[no-any-return]


def lock_down(layers: list[str], memory: int) -> dict[str, tuple[str, bool]]:
    """Apply `layers`. For each that did not take hold: why, and whether this system should have had it."""
    builders: dict[str, Callable[[], Callable[[], None]]] = {
        "rlimits": lambda: _rlimits(memory),
        "landlock": _landlock,
        "seccomp": _seccomp,
    }
    ready, missing = {}, {}
    for name in (name for name in builders if name in layers):
        if sys.platform == "linux" or (name == "rlimits" and os.name == "posix"):
            try:
                ready[name] = builders[name]()  # all imports come before the first restriction
            except Exception as error:
                missing[name] = _why_missing(name, error)
        else:
            missing[name] = f"{sys.platform} does not have it", False
    for name, apply in ready.items():
        try:
            apply()
        except Exception as error:
            missing[name] = _why_missing(name, error)
    return missing


def _why_missing(layer: str, error: Exception) -> tuple[str, bool]:
    if layer == "landlock" and isinstance(error, OSError) and error.errno in (errno.ENOSYS, errno.EOPNOTSUPP):
        return "this kernel was built or started without it", False
    return " ".join(f"{type(error).__name__}: {error}".split()), True
