from . import command, comparison

command.run("benchmarks", comparison.__doc__, comparison.benchmark, runs=3)
