"""BoardGameBench's result files, and its report on them."""
