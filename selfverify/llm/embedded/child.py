"""The embedded server's process. Reads its settings from stdin, prints its address, and ends when stdin closes."""

import json
import os
import sys
import threading
import time
import urllib.request


def main() -> None:
    settings = json.loads(sys.stdin.readline())
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    announce = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # llama.cpp logs to both streams

    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = settings["path"]
    params.api_keys = [settings["key"]]
    params.n_parallel = settings["slots"]
    params.n_ctx = settings["context"]
    params.kv_unified = True  # the samples of one request share their prompt's cells
    params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED  # slower on a CPU
    params.cache_ram_mib = 2048
    params.verbosity = 1
    params.ui = False
    if hasattr(os, "sched_getaffinity"):  # a container may have fewer cores than llama.cpp sees
        cores = len(os.sched_getaffinity(0))
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = cores if cores <= 4 else max(4, cores // 2)
    server = xllamacpp.Server(params)
    _wait_until_loaded(server.listening_address)
    print(server.listening_address, file=announce, flush=True)
    threading.Event().wait()


def _wait_until_loaded(address: str) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(3000):
        try:
            direct.open(f"{address}/health", timeout=5).close()
        except OSError:
            time.sleep(0.2)
        else:
            return
    print("the model did not load within ten minutes", file=sys.stderr, flush=True)
    os._exit(1)


def _exit_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
