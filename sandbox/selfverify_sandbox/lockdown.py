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
# What reaches the network or other processes, or changes a file in a way that Landlock does not see.
_OUTSIDE_CALLS = (
    "socket connect bind io_uring_setup ptrace process_vm_readv process_vm_writev tkill pidfd_send_signal pidfd_getfd "
    "rt_sigqueueinfo rt_tgsigqueueinfo chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat truncate setxattr "
    "lsetxattr fsetxattr mount umount2 unshare setns bpf keyctl init_module finit_module kexec_load reboot"
)
_SCRATCH_FILE_BYTES = 64 << 20

Builders = dict[str, Callable[[], Callable[[], None]]]


def die_with_parent(parent: int) -> None:
    """Elsewhere than on Linux, an idle worker ends with its stdin and a busy one with its CPU timer."""
    if sys.platform == "linux":
        import ctypes

        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL, 0, 0, 0)
        if os.getppid() != parent:
            os._exit(1)


def _rlimits(memory: int, file_bytes: int = 0) -> Callable[[], None]:
    import resource

    wanted = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: file_bytes, resource.RLIMIT_CPU: LIFETIME_SECONDS}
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
    builders: Builders = {"rlimits": lambda: _rlimits(memory), "landlock": _landlock, "seccomp": _seccomp}
    return _apply({name: build for name, build in builders.items() if name in layers})


def confine(readable: list[str], writable: list[str], memory: int) -> dict[str, tuple[str, bool]]:
    """The same layers, loose enough for ordinary libraries, which import late and start threads and processes.

    Only the given paths can be used, and no network. `memory` is on top of what the process has already.
    """
    return _apply(
        {
            "rlimits": lambda: _rlimits(_address_space() + memory, file_bytes=_SCRATCH_FILE_BYTES),
            "landlock": lambda: _landlock_but_for(readable, writable),
            "seccomp": _seccomp_against_outside,
        }
    )


def _address_space() -> int:
    import psutil

    return int(psutil.Process().memory_info().vms)


def _landlock_but_for(readable: list[str], writable: list[str]) -> Callable[[], None]:
    from pathlib import Path

    from landlock import FSAccess, Ruleset

    rules, reading = Ruleset(), FSAccess.READ_FILE | FSAccess.READ_DIR | FSAccess.EXECUTE
    for paths, access in ((readable, reading), (writable, FSAccess.all())):
        for path in filter(Path.exists, map(Path, paths)):
            rules.allow(path, rules=access if path.is_dir() else access & FSAccess.all_file())
    return rules.apply  # type: ignore[no-any-return]


def _seccomp_against_outside() -> Callable[[], None]:
    import pyseccomp

    calls, denied = pyseccomp.SyscallFilter(pyseccomp.ALLOW), pyseccomp.ERRNO(errno.EPERM)
    calls.set_attr(pyseccomp.Attr.CTL_TSYNC, 1)  # also for the threads that an import has started
    for name in _OUTSIDE_CALLS.split():
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:
            calls.add_rule(denied, name)
    for name in ("kill", "tgkill"):
        calls.add_rule(denied, name, pyseccomp.Arg(0, pyseccomp.NE, os.getpid()))
    return calls.load  # type: ignore[no-any-return]


def _apply(builders: Builders) -> dict[str, tuple[str, bool]]:
    ready, missing = {}, {}
    for name in builders:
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
