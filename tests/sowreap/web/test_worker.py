import threading

import pytest

from paracore.runtime import batching
from sowreap.web.worker import BATCH_SENTENCES, Step, Worker


def batches_of(*jobs):
    """Returns the batches that serve waiting jobs, whose steps are items, kinds and sizes."""

    def serve(items):
        batches.append("".join(items))
        return [item.upper() for item in items]

    batches, worker, ready = [], Worker(), threading.Event()
    worker.submit([Step(lambda _: [ready.wait(60)], None)])
    futures = [worker.submit([Step(serve, *step) for step in job]) for job in jobs]
    ready.set()
    assert [own.result(60) for own in futures] == [[s[0].upper() for s in job] for job in jobs]
    return batches


def test_jobs_take_turns_and_only_steps_of_one_kind_share_a_batch():
    long, other = [("a", 1), ("b", 1), ("c", 1)], [("m", 1), ("n", 1)]
    assert batches_of(long, [("x", 2)], other, []) == ["am", "x", "bn", "c"]


@pytest.mark.parametrize(
    ("size", "batches"), [(BATCH_SENTENCES - 1, ["ab", "c"]), (BATCH_SENTENCES + 1, ["a", "bc"])]
)
def test_a_batch_has_a_limit_of_sentences(size, batches):
    assert batches_of([("a", 1, size)], [("b", 1, 1)], [("c", 1, 1)]) == batches


@pytest.mark.parametrize(("leaving", "finished"), [(1, ["a", "b", "c"]), (2, ["c"])])
def test_a_step_stops_at_the_models_next_batch_once_all_its_clients_have_left(leaving, finished):
    def serve(items):
        for future in futures[:leaving]:
            future.cancel()
        results = model((), [{"x": 1}] * len(items))
        served.extend(items)
        return results

    model = batching.BatchedFunction(lambda _, batch: batch["x"] + 1)
    served, worker, ready = [], Worker(), threading.Event()
    worker.submit([Step(lambda _: [ready.wait(60)], None)])
    futures = [worker.submit([Step(serve, *step)]) for step in (("a", 1), ("b", 1), ("c", 2))]
    ready.set()
    assert futures[2].result(60) == [2]
    assert served == finished
