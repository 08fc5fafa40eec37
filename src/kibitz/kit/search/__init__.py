"""Search code that the board games' compiled engines share.

These modules import Numba, which is slow to load, so import them only when a search is needed.
"""
