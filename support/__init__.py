"""Fakes and helpers that the tests, the benchmarks and the tools share. It is not shipped."""
