"""Entry points: one thin module for each command. Those that run on Spark are also scripts for `spark-submit`."""
