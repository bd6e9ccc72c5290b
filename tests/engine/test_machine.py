from alignment_engine import machine


def test_threads_honour_omp_num_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert machine.thread_count() == 1
