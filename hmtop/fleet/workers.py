"""Summarises logs on every core of this machine, or on a Spark cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool

import msgspec

from hmtop.errors import HmtopError
from hmtop.fleet.cache import rules_version
from hmtop.fleet.logs import Log
from hmtop.fleet.summariser import summarise
from hmtop.inputs import progress
from hmtop.model.runs import Summary
from hmtop.text import MIB

Done = Iterator[tuple[Log, Summary]]
_BATCH, _BATCH_BYTES = 32, 32 * MIB
_WORTH_A_POOL = 4
_DOWNLOADS = 8
"""Batches after which a worker is replaced, which frees its temporary copies."""
_ROUND = 20_000
"""Logs in one Spark job. The driver holds their summaries until it ends."""
_inherited: Sequence[Log] = ()
_decode = msgspec.msgpack.Decoder(list[Summary]).decode


def on_this_machine(logs: Sequence[Log]) -> Done:
    """A store's client does not survive a fork, and an archive's member has no address to open anew."""
    far = [log for log in logs if log.addresses and not (log.files and not log.files[0].remote)]
    near = [log for log in logs if log.files and not (log.files[0].remote or log.files[0].pipe)]
    pooled = {log.key for log in (*far, *near)}
    yield from _in_a_pool(near, "fork")
    yield from _in_a_pool(far, "spawn")
    yield from ((log, summarise(log)) for log in logs if log.key not in pooled)


def _in_a_pool(logs: Sequence[Log], method: str) -> Done:
    global _inherited
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    batches, forked = _batches(logs, cores), method == "fork"
    if len(logs) < _WORTH_A_POOL or cores == 1:
        yield from ((log, summarise(log)) for log in logs)
        return
    _inherited, context = logs, multiprocessing.get_context(method)
    pool = ProcessPoolExecutor(min(cores, len(batches)), context, _start_worker)
    try:
        step = len(batches) if forked else _DOWNLOADS * cores
        for start in range(0, len(batches), step):
            if start:
                pool.shutdown()
                pool = ProcessPoolExecutor(cores, context, _start_worker)
            waiting = {
                pool.submit(_summarised, part if forked else [log.portable for log in logs[part]]): part
                for part in batches[start : start + step]
            }
            for future in as_completed(waiting):
                yield from zip(logs[waiting.pop(future)], _decode(future.result()), strict=True)
    except BrokenProcessPool as error:
        remedy = "Run it again with more memory, or on fewer cores with taskset. What was read is cached"
        raise HmtopError("fleet", "a process that was reading logs was killed", remedy) from error
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in multiprocessing.active_children():
            worker.terminate()


def _batches(logs: Sequence[Log], cores: int) -> list[slice]:
    batches, start, held, most = [], 0, 0, min(len(logs) // (4 * cores) + 1, _BATCH)
    for end, log in enumerate(logs, 1):
        held += sum(file.size or 0 for file in log.files)
        if end - start == most or held >= _BATCH_BYTES or end == len(logs):
            batches.append(slice(start, end))
            start, held = end, 0
    return batches


def _start_worker() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    progress.silence()
    threading.Thread(target=end_with_parent, daemon=True).start()


def _summarised(batch: slice | Sequence[Log], version: bytes = b"") -> bytes:
    """With a `version`, nothing unless this is that hmtop."""
    if version and version != rules_version():
        return b""
    logs = _inherited[batch] if isinstance(batch, slice) else batch
    return msgspec.msgpack.encode([summarise(log) for log in logs])


def on_spark(logs: Sequence[Log], master: str) -> Done:
    """The executors need this same hmtop, and must reach the logs under the same names."""
    try:
        from pyspark import SparkContext
    except ImportError as error:
        remedy = "Install the pyspark of your cluster's release, or put its python/lib on PYTHONPATH"
        raise HmtopError("--master", "it needs PySpark", remedy) from error
    yield from on_this_machine([log for log in logs if not log.addresses])
    logs, version, context = [log for log in logs if log.addresses], rules_version(), None
    try:
        context = SparkContext(master, "hmtop fleet") if logs else None
        for start in range(0, len(logs), _ROUND):
            assert context
            own = logs[start : start + _ROUND]
            batches = [
                [log.portable for log in own[part]] for part in _batches(own, context.defaultParallelism)
            ]
            answers = (
                context.parallelize(batches, len(batches)).map(lambda b: _summarised(b, version)).collect()
            )
            if not all(answers):
                raise HmtopError(master, "its executors have another hmtop", "Install this one on every node")
            yield from zip(own, (summary for answer in answers for summary in _decode(answer)), strict=True)
    except HmtopError:
        raise
    except Exception as error:  # PySpark's have no common class
        cause = next((line for line in str(error).splitlines() if "Error: " in line), "the Spark job failed")
        remedy = "Check the master's address, and that PYSPARK_PYTHON on every node has hmtop"
        raise HmtopError(master, cause.strip(": .")[:300], remedy) from error
    finally:
        if context:
            context.stop()
