"""The timed code of `benchmarks.speed`. A side is a function that runs in a new process, perhaps a peer's Python."""
