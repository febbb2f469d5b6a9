from hui_framework.cli import run

run()
