"""The wheel's `sigmaslam` command. It lies outside the package so that it need not import it."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "sigmaslam", "bin", "sigmaslam")
    os.execv(program, ["sigmaslam", *sys.argv[1:]])
