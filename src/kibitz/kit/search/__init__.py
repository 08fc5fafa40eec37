"""What compiled engines share. These modules import Numba, so import them only when searching."""
